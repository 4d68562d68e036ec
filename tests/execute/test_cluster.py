"""A real Dask scheduler and workers on loopback, and shards for CI without one."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from harness.execute.remote import Parcel
from harness.execute.run import RunRequest
from harness.model import Device, PackageSet
from harness.targets.from_command import load_command
from harness.targets.project.reading import ProjectChoice
from tests.support import ROOT, pretend_gpus, survivors, wait_for


def verdicts(reply):
    return {(run["scenario"], run["release"], run["device"]): run["outcome"] for run in reply["runs"]}


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        listing = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", listing)
        wait_for(lambda: listing.exists() and listing.read_text("utf-8").endswith("}"))
        self.address = json.loads(listing.read_text("utf-8"))["address"]

    def _start(self, *arguments, **env):
        quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *quiet],
            env={**os.environ, "PYTHONPATH": str(ROOT), **env},
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def add_workers(self, **settings):
        from distributed import Client

        workers = {
            name: self._start(
                *("worker", self.address, "--no-nanny", "--nthreads", "1"),
                **{"TENSORBISECT_CACHE": str(self.folder / name), "TMPDIR": str(self.folder), **env},
            )
            for name, env in settings.items()
        }
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(workers), timeout=60)
        return workers

    def environments(self, name):
        return {path.name.partition("-")[0] for path in (self.folder / name).glob("envs/*")}


@pytest.fixture
def cluster(user, tmp_path):
    (tmp_path / "cluster").mkdir()
    with ExitStack() as stack:
        yield Cluster(tmp_path / "cluster", stack)


def test_a_worker_killed_in_mid_run_changes_no_verdict(user, cluster, shared):
    workers = cluster.add_workers(first={}, second={})
    user.write("all/_limits.py", "FIRST_BAD = (9, 2)")
    user.script("import _limits\nassert tf.V < _limits.FIRST_BAD", "all/regression.py")
    user.script("import os\nif tf.V[1] == 1: os.abort()", "all/crash.py")
    # The first time that it runs on the second worker, it says so and hangs.
    user.script(
        "import os, time\nif '/second/' in tf.__file__:\n  open(os.environ['FLAG'], 'w').close()\n  time.sleep(600)",
        "all/slow.py",
    )
    command = ("matrix", "all", "--tf", ">=9", "--env", f"FLAG={shared}/running", "--share", shared)
    with user.start(*command, "--json", "--scheduler", cluster.address, "--results", "on_cluster") as controller:
        wait_for((shared / "running").exists)
        workers["second"].kill()
        out, err = controller.communicate()
    assert controller.returncode == 0, err
    assert "will be done again" in err
    assert verdicts(json.loads(out)) == verdicts(user.json(*command).json)
    assert len(user.records("on_cluster")) == 27
    assert survivors(cluster.folder / "second") == []


def test_work_goes_to_the_right_worker(user, cluster, tmp_path, shared):
    with_card = {"PATH": pretend_gpus(tmp_path / "bin", "NVIDIA A100, 550.54, 8.0"), "CUDA_VISIBLE_DEVICES": "0"}
    cluster.add_workers(plain={}, card=with_card)
    remotely = ("--scheduler", cluster.address)
    user("matrix", user.script(""), "--tf", "9.1,9.2", *remotely)
    built = {name: cluster.environments(name) for name in ("plain", "card")}
    assert [len(releases) for releases in built.values()] == [1, 1]
    for release in ("9.2", "9.1"):
        user("run", user.script("changed = 1"), "--tf", release, *remotely)
    assert user.json("run", "repro.py", "--tf", "9.4", "--device", "gpu", *remotely).outcomes == ["pass"]
    assert (cluster.environments("plain"), cluster.environments("card")) == (built["plain"], built["card"] | {"9.4.0"})

    timed = user.script("import time\ndef work(): time.sleep(0.004 if tf.V[1] else 0.001)", "timed.py")
    (row,) = user.json("compare", "9.0", "9.3", timed, "--metric", "time", *remotely).json["changes"]
    assert row["metrics"]["time"]["processes"][0] >= 3

    # Ending the controller ends what it had started on a worker.
    hanging = user.script("import os, time\nopen(os.environ['FLAG'], 'w').close()\ntime.sleep(600)")
    with user.start(
        "run", hanging, "--tf", "9.1", "--env", f"FLAG={shared}/running", "--share", shared, *remotely
    ) as controller:
        wait_for((shared / "running").exists)
        controller.kill()
    assert survivors(cluster.folder / "plain") + survivors(cluster.folder / "card") == []


def test_three_merged_shards_give_the_report_of_one_run(user):
    user.script("assert tf.V < (9, 2), 'the bug'", "all/a.py")
    user.script("", "all/b.py")
    command = ("matrix", "all", "--tf", ">=9")
    user(*command, "--results", "whole", "--reports", "whole_report")
    shards = [
        user.json(*command, "--shard", f"{n}/3", "--results", f"s{n}", "--reports", "unused").json for n in (1, 2, 3)
    ]
    assert sum(len(shard["runs"]) for shard in shards) == 18 and all(shard["runs"] for shard in shards)
    assert [user.json("merge", "s1", "s2", "s3").json["added"] for _ in range(2)] == [18, 0]
    user("report")

    def pages(folder):
        # No two runs take the same wall time.
        paths = [path for path in (user.folder / folder).rglob("*") if path.is_file()]
        return {path.name: path.read_text("utf-8").partition("## Wall time")[0] for path in paths}

    assert pages("reports") == pages("whole_report")
    user("merge", "s3", "s1", "s2", "--results", "other_order")
    user("report", "--results", "other_order", "--check")


def test_a_file_that_is_held_back_is_not_sent_as_a_rewritten_copy(user, tmp_path):
    user.write("lib.py", "")
    user.write("settings.py", "ADDRESS = 'https://ada:hunter22@example.invalid'")
    case = load_command(["python", "lib.py"], user.folder, ProjectChoice()).primary
    rewritten = {(user.folder / name).resolve(): b"changed" for name in ("lib.py", "settings.py")}
    packages = PackageSet("9.4.0", "tensorflow", "3.11", ())
    (run,) = Parcel.of([RunRequest(case, Device.CPU, packages, rewritten=rewritten)]).unpack(tmp_path / "there")
    assert list(run.rewritten) == [run.case.folder / "lib.py"]
