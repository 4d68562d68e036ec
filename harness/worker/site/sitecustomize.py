"""On PYTHONPATH for command targets, so that each Python they start reports the TensorFlow that it imports."""

import json
import os
import runpy

if "TENSORBISECT_JOB" in os.environ:
    with open(os.environ["TENSORBISECT_JOB"], encoding="utf-8") as file:
        job = json.load(file)
    load = runpy.run_path(os.path.join(os.path.dirname(os.path.dirname(__file__)), "main.py"))["load"]
    load("events").send_to(job["events"])
    load("startup").prepare(job)
    load("failures").report_uncaught()
