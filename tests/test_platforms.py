"""Locks for every platform, and what differs between systems."""

import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import psutil
import pytest

from harness import system
from harness.envs import local_sources
from harness.envs.cache import open_cache
from harness.envs.resolve import Resolver, cut_off
from harness.errors import BuildError, InputError
from harness.judge.verdict import judged
from harness.maintenance import relock
from harness.model import Device, EnvironmentSpec, Observation, Outcome, Requirements, changes_between, name_of
from harness.processes import WORKER
from harness.progress import Progress
from harness.releases import locks, selector
from harness.releases.catalogue import Catalogue
from harness.releases.locks import lock_for
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, recipes
from tests.conftest import CASES, ROOT

PLATFORMS = list(recipes()["platforms"])


@pytest.fixture
def catalogue_on(tmp_path, monkeypatch):
    def make(platform):
        with monkeypatch.context() as patch:
            patch.setenv("UV_OFFLINE", "1")
            monkeypatch.setattr(system, "this_platform", lambda: platform)
            return Catalogue(tmp_path)

    return make


def locked(catalogue, version, notices=None):
    progress = Progress()
    progress.warn = (notices if notices is not None else []).append
    return Resolver(None, progress).resolve(catalogue[version], Device.CPU, EnvironmentSpec())


@pytest.mark.parametrize(("platform", "least"), [*zip(PLATFORMS, [73, 25, 28, 62, 72], strict=True)])
def test_every_release_with_a_wheel_has_a_lock_with_one_tensorflow(catalogue_on, platform, least):
    catalogue = catalogue_on(platform)
    assert len(catalogue.installable) >= least
    for version in catalogue.installable:
        packages = locked(catalogue, version)
        assert packages.pins == lock_for(version, platform).pins
        assert [pin for pin in packages.pins if name_of(pin) in TENSORFLOW_DISTRIBUTIONS] == [
            f"{packages.distribution}=={version}"
        ]
        assert "numpy" in packages.versions and not any("/" in pin for pin in packages.pins)


@pytest.mark.real
def test_every_locked_package_installs_without_a_compiler(catalogue_on):
    for platform in PLATFORMS:
        catalogue = catalogue_on(platform)
        for packages in (locked(catalogue, version) for version in catalogue.installable):
            assert relock.lacking_wheels(packages.pins, packages.python, platform) == [], (platform, packages.release)
    assert relock.lacking_wheels(["numpy==1.19.5", "termcolor==1.1.0"], "3.8", "macos-arm64") == ["numpy==1.19.5"]


def test_a_lock_that_fails_loses_no_other(catalogue_on, tmp_path, cold_cache, monkeypatch):
    linux, windows = "linux-x86_64", "windows-x86_64"
    known = catalogue_on(linux)

    def resolve(_, release):
        if (release.version, release.platform) in (("2.19.0", linux), ("2.19.1", windows)):
            raise BuildError("No wheel.")
        return locks.Lock((f"numpy=={PLATFORMS.index(release.platform)}",))

    monkeypatch.setattr(relock, "resolve_lock", resolve)
    monkeypatch.setattr(relock.catalogue, "fetch", lambda *_: [known[one] for one in ("2.18.1", "2.19.0", "2.19.1")])
    monkeypatch.setattr(relock.catalogue, "SHIPPED", tmp_path / "shipped.json")
    monkeypatch.setattr(locks, "_FOLDER", tmp_path / "locks")
    monkeypatch.setattr(locks, "_differences", cache(locks._differences.__wrapped__))
    first, second = relock.relock(everything=False)
    assert f"2.19.0 was not locked for {linux}" in first and f"2.19.1 was not locked for {windows}" in second
    assert relock.catalogue.shipped_versions() == ["2.18.1", "2.19.1"]
    assert [bool(lock_for(one, windows).pins) for one in ("2.18.1", "2.19.0", "2.19.1")] == [True, False, False]
    assert lock_for("2.19.1", "macos-arm64").pins == ("numpy==2",)


@pytest.mark.parametrize(
    ("platform", "version", "distribution", "day"),
    [
        ("windows-x86_64", "2.9.3", "tensorflow-cpu", "2022-11-17"),
        ("windows-x86_64", "2.10.1", "tensorflow-intel", "2023-03-15"),
        ("windows-x86_64", "2.18.1", "tensorflow-cpu", "2025-03-13"),
        ("macos-arm64", "2.12.0", "tensorflow-macos", "2023-05-16"),
        ("macos-arm64", "2.16.1", "tensorflow", "2024-03-10"),
        ("linux-aarch64", "2.15.1", "tensorflow-cpu-aws", "2024-03-15"),
    ],
)
def test_the_real_wheel_and_its_own_day_are_taken(catalogue_on, platform, version, distribution, day):
    release = catalogue_on(platform)[version]
    assert (release.distribution(), cut_off(release, distribution)[:10]) == (distribution, day)


@pytest.mark.parametrize(
    ("platform", "pair"),
    [
        ("windows-x86_64", ("2.9.3", "2.10.0")),
        ("macos-arm64", ("2.15.0", "2.16.1")),
        ("linux-aarch64", ("2.15.1", "2.16.1")),
    ],
)
def test_blame_sees_one_tensorflow_where_its_name_changes(catalogue_on, platform, pair):
    catalogue = catalogue_on(platform)
    changed = [change.package for change in changes_between(*(locked(catalogue, one) for one in pair))]
    assert [name for name in changed if name in TENSORFLOW_DISTRIBUTIONS] == ["tensorflow"]


def test_a_lock_that_overrules_tensorflow_says_so(catalogue_on):
    notices = []
    locked(catalogue_on("macos-arm64"), "2.5.0", notices)
    assert "numpy==1.21.0" in notices[0] and "no wheel for macos-arm64" in notices[0]


@pytest.mark.parametrize("text", ["2.3", "<2.5", "2.11.1"])
def test_a_release_with_no_wheel_is_refused_with_the_range_that_has(catalogue_on, text):
    with pytest.raises(InputError, match="wheel for macos-arm64") as refusal:
        selector.many(text, catalogue_on("macos-arm64"))
    assert "on macos-arm64 is 2.5.0 to 2.2" in refusal.value.advice and "Dockerfile" in refusal.value.advice


@pytest.mark.parametrize(
    ("status", "outcome", "detail"),
    [
        (0xC0000005, "crash", "killed by STATUS_ACCESS_VIOLATION"),
        (0xC0000139, "crash", "killed by 0xC0000139"),
        (-7, "crash", "killed by SIGBUS"),
        (-9, "crash", "killed by SIGKILL"),
        (0xFFFFFFFF, "error", "exit status 4294967295"),
        (3, "error", "exit status 3"),
    ],
)
def test_a_status_reads_the_same_on_every_system(status, outcome, detail):
    seen = judged(Observation(Outcome.PASS, facts={"kind": "script", "started": True, "status": status}))
    assert (seen.outcome, seen.detail) == (outcome, detail)


def test_the_memory_limit_needs_no_figure_that_macos_refuses(user, monkeypatch):
    def refuse(process):
        raise psutil.AccessDenied(process.pid)

    script = user.script("import time\nkept = b'x' * 2**29\ntime.sleep(20)")
    monkeypatch.setattr(psutil.Process, "memory_full_info", refuse)
    monkeypatch.setattr(system, "IS_LINUX", False)
    assert user.json("run", script, "--tf", "9.4", "--memory", 0.3).outcomes == ["oom"]


def test_a_command_gets_the_releases_python_and_its_crash_is_seen(user):
    user.script("import os\nif tf.V >= (9, 4): os.abort()")
    runs = user.json("matrix", "--tf", "9.3,9.4", "--", "python", "repro.py").json["runs"]
    assert [run["outcome"] for run in runs] == ["pass", "crash"] and runs[1]["detail"].startswith("killed by SIGABRT")


def test_where_links_are_refused_a_file_that_was_not_copied_gives_no_verdict(user, monkeypatch):
    monkeypatch.setenv("TENSORBISECT_GUARD", "copies")
    monkeypatch.setattr(system, "link", lambda place, target: False)
    user.write("small.txt", "1")
    user.write("node_modules/big.txt", "2")
    user.script("import os\nopen('small.txt').read(), os.listdir()", "all_small.py")
    user.script("import os\nassert os.stat('_'.join(['node', 'modules/big.txt']))", "looks.py")
    user.script("raise RuntimeError('_'.join(['node', 'modules/big.txt; No such file']))", "native.py")
    runs = user.json("matrix", "all_small.py", "looks.py", "native.py", "--tf", "9.4", status=3).json["runs"]
    assert [run["outcome"] for run in runs] == ["pass", "broken", "broken"]
    assert "node_modules, which was not copied" in runs[1]["detail"] and "Developer Mode" in runs[1]["detail"]


def test_a_cache_too_deep_for_the_system_is_refused_with_the_way_out(user, cold_cache, monkeypatch):
    monkeypatch.setattr(system, "path_limit", lambda: len(str(cold_cache)) + 20)
    (run,) = user.json("run", user.script(""), "--tf", "9.4", status=3).json["runs"]
    assert run["outcome"] == "broken" and "TENSORBISECT_CACHE" in run["detail"]


def test_a_deep_read_only_tree_is_removed(tmp_path):
    deep = Path("\\\\?\\" * system.IS_WINDOWS + str(tmp_path), "top", *["header" * 8] * 6)
    deep.mkdir(parents=True)
    (deep / "op.h").touch(0o444)
    system.remove_tree(tmp_path / "top")
    assert os.listdir(tmp_path) == []


def test_results_of_another_platform_are_labelled_and_stand_for_nothing_here(user):
    script = user.script("assert tf.V < (9, 4)")
    user("matrix", script, "--tf", ">=9.2", "--results", "theirs")
    (machine,) = user.folder.glob("theirs/machines/*.json")
    machine.with_name("elsewhere.json").write_text(
        json.dumps({**json.loads(machine.read_text("utf-8")), "system": "plan9"})
    )
    for path in user.folder.glob("theirs/runs/*/*.jsonl"):
        path.write_text(path.read_text("utf-8").replace(machine.stem, "elsewhere"))
    user("merge", "theirs")
    counts = user.json("matrix", script, "--tf", "9.3,9.4", "--missing").json["run_counts"]
    assert counts == {"measured": 2, "stored": 0, "published": 0}
    theirs, ours = json.loads((user.folder / "reports/atlas.json").read_text("utf-8"))["scenarios"][0]["variants"]
    assert [result["machine"][:5] for result in theirs["results"]] == ["plan9"] * 2
    assert system.this_platform() in ours["label"] and ours["affected"]


def test_known_says_when_nothing_is_published_for_this_platform(user, monkeypatch):
    monkeypatch.setattr(system, "this_platform", lambda: "macos-arm64")
    assert "Nothing is published for macos-arm64" in user("known", "2.16.1").out


@pytest.mark.real
def test_a_real_bug_is_bisected_on_this_platform(real_user):
    """Every platform has these releases, and on two of them the distribution's name changes in between."""
    script = shutil.copy(CASES / "module_loses_keras_vars.py", ".")
    reply = real_user.json("bisect", script, "--good", "2.15.1", "--bad", "2.16.1")
    assert reply.transitions == [("introduced", "2.15.0", "2.16.1")]


def test_a_pin_names_a_local_package_where_the_user_has_it(tmp_path, cold_cache):
    (wheel := tmp_path / "local-1.0-py3-none-any.whl").touch()
    (copy,) = local_sources.with_copies(Requirements(addresses=(wheel.as_uri(),)), open_cache()).addresses
    assert copy != wheel.as_uri() == local_sources.with_original(copy)


@pytest.mark.posix
def test_a_daemon_is_ended_where_orphans_cannot_be_adopted(request):
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    target = f"import subprocess as s; print(s.Popen({sleep}, start_new_session=True).pid)"
    code = "import sys, supervise; supervise._adopt_orphans = lambda: False; supervise._run(sys.argv[1:])"
    argv = [sys.executable, "-c", f"import sys; sys.path.append({str(WORKER)!r}); {code}", sys.executable, "-c", target]
    bystander = subprocess.Popen(sleep)
    request.addfinalizer(bystander.kill)
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as supervisor:
        # The daemon holds this pipe for as long as it lives.
        assert int(supervisor.stdout.readline())
        assert select.select([supervisor.stdout], [], [], 60)[0] and supervisor.stdout.read() == b""
    assert bystander.poll() is None


@pytest.mark.linux
def test_the_docker_image_runs_as_the_owner_of_the_project():
    if os.geteuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("needs root, as a container starts")
    with tempfile.TemporaryDirectory() as project:
        os.chown(project, 1234, 1234)
        Path(project, "tensorbisect").write_text('#!/bin/sh\nmkdir "$1" "$HOME/.config"')
        Path(project, "tensorbisect").chmod(0o755)
        env = {"PATH": f"{project}:{os.environ['PATH']}", "TMPDIR": project}
        subprocess.run(["sh", ROOT / "docker-entrypoint.sh", "results"], cwd=project, env=env, check=True)
        assert Path(project, "results").stat().st_uid == 1234
