"""On PYTHONPATH for command targets, so that each Python they start reports what happens in it."""

import json
import os
import runpy

if "TENSORBISECT_JOB" in os.environ:
    with open(os.environ["TENSORBISECT_JOB"], encoding="utf-8") as file:
        job = json.load(file)
    load = runpy.run_path(os.path.join(os.path.dirname(os.path.dirname(__file__)), "main.py"))["load"]
    load("reporting").start(job)
    load("failures").report_uncaught()
