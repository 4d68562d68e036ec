"""All runs together stay within the machine's memory."""

import psutil
import pytest

from harness import system
from harness.execute import memory

MB = 2**20
HOLDS = "import time\nkept = b'x' * 300 * 2**20\ntime.sleep(1.5)"


@pytest.fixture
def small_machine(monkeypatch):
    """Has this much for runs, beyond its reserve."""

    def with_room(megabytes):
        def available():
            runs = (one for one in psutil.Process().children(recursive=True))
            sizes = (getattr(one.as_dict(["memory_info"])["memory_info"], "rss", 0) for one in runs)
            return (megabytes + 200) * MB - sum(size for size in sizes if size > 100 * MB)

        monkeypatch.setattr(memory, "available", available)
        monkeypatch.setattr(memory, "reserve", lambda: 200 * MB)

    return with_room


def test_runs_that_do_not_fit_together_take_turns(user, small_machine, shared):
    small_machine(500)
    log = shared / "log"
    for name in "ab":
        user.script(f"{HOLDS}\nprint(time.time(), file=open({str(log)!r}, 'a'))", f"all/{name}.py")
    assert user.json("matrix", "all", "--tf", "9.4", "--jobs", 2, "--share", shared).outcomes == ["pass"] * 2
    first, second = map(float, log.read_text().split())
    assert second - first >= 1.5


def test_a_run_that_does_not_fit_alone_has_no_verdict(user, small_machine):
    small_machine(200)
    reply = user.json("run", user.script(HOLDS), "--tf", "9.4", "--verbose", status=3)
    (run,) = reply.json["runs"]
    assert run["outcome"] == "broken" and "short of memory" in run["detail"]
    assert "MB left on the machine" in reply.err and "Repeating repro on 9.4.0 alone" in reply.err


@pytest.mark.posix
def test_a_run_that_the_kernel_kills_for_memory_is_no_crash(user, monkeypatch):
    counts = iter(range(100))
    monkeypatch.setattr(memory, "kills", lambda: next(counts))
    assert user.json("run", user.script("import os\nos.kill(0, 9)"), "--tf", "9.4", status=3).outcomes == ["broken"]


@pytest.mark.parametrize(
    ("own", "folder", "names"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "")),
        ("4:memory:/job/step\n0::/", "memory/job", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")),
        ("4:memory:/docker/unseen", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")),
    ],
)
def test_the_limit_of_our_cgroup_or_of_one_above_it_counts(tmp_path, monkeypatch, own, folder, names):
    (tmp_path / "own").write_text(own)
    (group := tmp_path / folder).mkdir(parents=True)
    (group / names[0]).write_text(str(100 * MB))
    (group / names[1]).write_text(str(70 * MB))
    (group / "memory.stat").write_text(f"{names[2]}inactive_file {20 * MB}\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_cgroups", memory._cgroups.__wrapped__)
    assert (memory.total(), memory.available()) == (100 * MB, 50 * MB)


def test_the_memory_limit_needs_no_figure_that_macos_refuses(user, monkeypatch):
    def refuse(process):
        raise psutil.AccessDenied(process.pid)

    script = user.script("import time\nkept = b'x' * 2**29\ntime.sleep(20)")
    monkeypatch.setattr(psutil.Process, "memory_full_info", refuse)
    monkeypatch.setattr(system, "IS_LINUX", False)
    assert user.json("run", script, "--tf", "9.4", "--memory", 0.3).outcomes == ["oom"]
