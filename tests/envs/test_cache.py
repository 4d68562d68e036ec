"""The cache of environments: its cap, its locks and sharing it between commands."""

import json
import subprocess
import threading
import time

import pytest

from harness import system
from harness.envs.cache import Cache


def disk_used(folder):
    return int(subprocess.check_output(["du", "-sB1", folder]).split()[0])


def test_two_commands_share_a_cache_and_a_results_folder(user, cold_cache, monkeypatch):
    # So small that each wants to evict what the other is using.
    monkeypatch.setenv("TENSORBISECT_CACHE_GB", "0.002")
    scripts = [user.script("import time\ntime.sleep(0.2)\nopen(tf.__file__).read()", name) for name in ("a.py", "b.py")]
    controllers = [user.start("matrix", script, "--tf", ">=9.1", "--json") for script in scripts]
    for controller in controllers:
        assert {run["outcome"] for run in json.loads(controller.communicate()[0])["runs"]} == {"pass"}
    assert len(user.records()) == 14
    user("report", "--check")


@pytest.mark.linux
def test_the_cap_is_kept_by_dropping_the_least_recently_used(user, cold_cache, monkeypatch):
    script = user.script("")
    user("matrix", script, "--tf", "9.0,9.1,9.2,9.3,9.4", "--jobs", 1)
    for release in ("9.0", "9.3"):
        user("run", script, "--tf", release, "--rerun")
    full = disk_used(cold_cache)
    assert user.json("cache").json["bytes"] == pytest.approx(full, rel=0.05)
    monkeypatch.setenv("TENSORBISECT_CACHE_GB", str((full - 2_800_000) / 1e9))
    user("cache", "trim")
    assert disk_used(cold_cache) <= full - 2_800_000
    assert sorted(path.name[:3] for path in cold_cache.glob("envs/*")) == ["9.0", "9.3"]
    assert user.json("run", script, "--tf", "9.1", "--rerun").outcomes == ["pass"]


def test_an_entry_in_use_is_never_evicted(tmp_path):
    cache = Cache(tmp_path, cap=1)
    with cache.lease("envs/busy") as folder:
        folder.mkdir(parents=True)
        (tmp_path / "envs/idle").mkdir()
        cache.trim()
        cache.clear()
        assert cache.entries() == ["envs/busy"]


def test_a_timing_waits_for_other_work_and_holds_back_new_work(tmp_path):
    cache, cancel, order = Cache(tmp_path, cap=1), threading.Event(), []

    def take(name, turn):
        with turn(cancel):
            order.append(name)

    threads = [
        threading.Thread(target=take, args=a) for a in (("timing", cache.machine_alone), ("new", cache.machine_shared))
    ]
    with cache.machine_shared(cancel):
        for thread in threads:
            thread.start()
            time.sleep(0.3)
        order.append("old")
    for thread in threads:
        thread.join()
    assert order == ["old", "timing", "new"]


def test_a_warm_cache_works_with_the_index_down(user, cold_cache, index):
    user("run", user.script(""), "--tf", "9.4")
    index.down, index.requests = True, []
    assert user.json("run", user.script("changed = 1"), "--tf", "9.4").outcomes == ["pass"]
    assert index.requests == []


def test_the_environments_of_an_older_cache_are_not_trusted(user, cold_cache):
    user("run", user.script(""), "--tf", "9.4")
    (cold_cache / "tensorbisect-cache.json").write_text('{"format": 1}')
    assert user.json("cache").json["entries"] == ["downloads/kept"]
    assert not list(cold_cache.glob("uv/archive-v*/*"))


def test_an_eviction_waits_for_an_install_without_holding_it_up(tmp_path):
    cache, cancel = Cache(tmp_path, cap=1), threading.Event()
    (tmp_path / "envs/idle").mkdir(parents=True)
    with cache.installing(cancel):
        eviction = threading.Thread(target=cache.trim, args=(10,))
        eviction.start()
        eviction.join(0.5)
        with cache.scratch():
            assert eviction.is_alive() and cache.entries() == ["envs/idle"]
    eviction.join()
    assert cache.entries() == []


def test_two_builds_at_once_make_room_for_both(tmp_path):
    cache, cancel = Cache(tmp_path, cap=2_500_000), threading.Event()
    (tmp_path / "envs/idle").mkdir(parents=True)
    (tmp_path / "envs/idle/file").write_bytes(b"x" * 10**6)
    with cache.room_for(10**6, cancel):
        assert cache.entries() == ["envs/idle"]
        with cache.room_for(10**6, cancel):
            assert cache.entries() == []


def test_a_cache_too_deep_for_the_system_is_refused_with_the_way_out(user, cold_cache, monkeypatch):
    monkeypatch.setattr(system, "path_limit", lambda: len(str(cold_cache)) + 20)
    (run,) = user.json("run", user.script(""), "--tf", "9.4", status=3).json["runs"]
    assert run["outcome"] == "broken" and "TENSORBISECT_CACHE" in run["detail"]
