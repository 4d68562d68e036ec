"""The worker's independence, the nox sessions, the package, the image and the workflows."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from harness import system
from harness.envs import conda
from harness.envs.cache import open_cache
from harness.targets.analysis import imports
from tests.support import ROOT


def test_the_worker_is_python_3_7_and_needs_nothing_of_ours():
    for path in (ROOT / "harness/worker").rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"), feature_version=(3, 7))
        assert "harness" not in {name.split(".")[0] for name in imports(tree)}, path


def nox(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "nox", "-f", ROOT / "noxfile.py", *arguments], capture_output=True, text=True
    )


def test_each_minor_line_has_a_session():
    names = nox("--list").stdout.split()
    assert {"matrix", "bisect", "report", "tf-2-0", "tf-2-1", "tf-2-10", "tf-2-22"} <= set(names)


@pytest.mark.parametrize(("arguments", "status"), [((), 0), (("--good", "9.4"), 3), (("--wat",), 2)])
def test_sessions_pass_the_exit_status_and_json_through(user, arguments, status):
    done = nox("-s", "bisect", "--", user.script("assert tf.V < (9, 4)"), "--tf", ">=9.3", "--json", *arguments)
    assert (done.returncode, json.loads(done.stdout)["format"]) == (status, 1)


def test_a_lock_that_fails_does_not_stop_the_later_sessions(user, monkeypatch):
    user("run", user.script(""), "--tf", "9.4")
    monkeypatch.setenv("UV_OFFLINE", "1")
    done = nox("-s", "lock", "report")
    assert done.returncode == 1 and "UV_OFFLINE is set" in done.stderr
    assert "report: success" in done.stderr and (user.folder / "reports/README.md").exists()


@pytest.mark.real
def test_every_file_of_the_worker_compiles_on_python_3_7(real_user):
    files = sorted(map(str, (ROOT / "harness/worker").rglob("*.py")))
    script = real_user.write("s.py", f"for name in {files}:\n    compile(open(name, 'rb').read(), name, 'exec')")
    assert real_user.json("run", script, "--tf", "2.0").outcomes == ["pass"]


@pytest.mark.real
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_command_has_its_scenarios(real_user, tmp_path, origin):
    def run(*argv):
        env = {**os.environ, "PYTHONPATH": "", "UV_CACHE_DIR": str(tmp_path.parent / "uv")}
        return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout

    uv = (sys.executable, "-m", "uv")
    if origin == "wheel":
        run(*uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT)
    elif not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    run(*uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    source = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    run(*uv, "pip", "install", "--quiet", "--python", tmp_path / "venv", source)
    assert "pass 2.0.4" in run(
        system.python_in(tmp_path / "venv").with_stem("tensorbisect"), "matrix", "matmul_65536:batched", "--tf", "2.0"
    )
    assert (real_user.folder / "reports/matrix.svg").exists()
    assert "embedding_rejects_bad_id" in run(
        system.python_in(tmp_path / "venv").with_stem("tensorbisect"), "known", "2.16.1"
    )


@pytest.mark.real
@pytest.mark.posix
def test_the_workflows_pass_actionlint():
    prefix = conda.ensure(open_cache(), ("actionlint",), threading.Event())
    done = subprocess.run(
        [prefix / "bin/actionlint", *ROOT.glob(".github/workflows/*")], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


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


def test_ci_runs_the_readmes_two_commands_as_written():
    readme, script = ((ROOT / name).read_text("utf-8").splitlines() for name in ("README.md", ".ci/run"))
    commands = [row for row in readme if row.startswith(("python3 -m venv", ".venv/bin/nox"))]
    assert len(commands) == 2 and set(commands) <= set(script) and not any("PATH=" in row for row in script)
