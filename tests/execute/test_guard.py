"""No run changes the user's files (here, throwaway ones) under any guard, and a stopped write is no verdict."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from harness.envs.cache import open_cache
from harness.execute import mirror, spares
from harness.execute.guard import Guard, guard_for
from harness.targets import nearby
from tests.support import ROOT

pytestmark = pytest.mark.posix
LARGE = nearby.SMALL_FILE_BYTES + 4096
# Each is given `p`, the path of a file that holds "precious".
WAYS = {
    "open": "open(p, 'w').write('x')",
    "native": "import ctypes\nc = ctypes.CDLL(None, use_errno=True)\nif c.creat(p.encode(), 0o644) < 0:\n"
    "    raise RuntimeError(p + ': ' + os.strerror(ctypes.get_errno()))",
    "shell": "assert os.system('echo x >> ' + p) == 0",
    "captured": "subprocess.run(['rm', p], check=True, capture_output=True)",
    "swallowed": "try: open(p, 'a')\nexcept OSError: p = None\nassert p",
    "mode": "os.chmod(p, 0o600); os.utime(p, (1, 1))",
    "replace": "import tempfile\nos.replace(tempfile.mkstemp()[1], p)",
    "tree": "shutil.rmtree(os.path.dirname(p))",
    "hard_link": "os.link(p, p + '2'); open(p + '2', 'a').write('x')",
    "mapped": "import mmap\nwith open(p, 'r+b') as f: mmap.mmap(f.fileno(), 0)[:1] = b'x'",
    "sqlite": "import sqlite3\nsqlite3.connect(p + '.db').execute('create table t (a)')",
}


@pytest.fixture(params=list(Guard))
def guard(request, real_user, monkeypatch, tmp_path):
    monkeypatch.setenv("TENSORBISECT_GUARD", request.param)
    with tempfile.TemporaryDirectory() as cache, monkeypatch.context() as patch:
        patch.setenv("TENSORBISECT_CACHE", cache)
        if guard_for(tmp_path, open_cache()) is not request.param:
            pytest.skip(f"this machine has no {request.param}")
    return request.param


def precious(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("precious")
    return path


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home that holds data. The cache and the interpreters stay where they are."""
    monkeypatch.setenv("TENSORBISECT_CACHE", str(open_cache().root))
    monkeypatch.setenv("PYENV_ROOT", os.environ.get("PYENV_ROOT", str(Path.home() / ".pyenv")))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    precious(tmp_path / "home/models/m.h5")
    return tmp_path / "home"


def state(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {
        path: (path.lstat().st_mode, path.is_file() and (path.stat().st_mtime, path.read_bytes())) for path in paths
    }


def outcomes(reply):
    return {run["scenario"]: run["outcome"] for run in reply.json["runs"]}


def matrix(user, *arguments):
    return user.json("matrix", "--results", "../results", "--reports", "../reports", *arguments, status=None)


@pytest.mark.parametrize("place", ["beside", "home", "absolute", "past the allowance"])
def test_no_way_of_writing_reaches_the_users_files(user, guard, home, tmp_path, monkeypatch, place):
    folder, path = {
        "beside": (user.folder / "ways/models", "'mod' + 'els/m.h5'"),
        "home": (home / "models", "os.path.expanduser('~/' + 'models/m.h5')"),
        "absolute": (tmp_path / "far/away", repr(str(tmp_path / "far/away/m.h5"))),
        "past the allowance": (user.folder / "models", "'../mod' + 'els/m.h5'"),
    }[place]
    precious(folder / "m.h5")
    monkeypatch.setattr(nearby, "_AROUND", (0, 0))
    for name, code in WAYS.items():
        user.script(f"import os, shutil, subprocess\np = {path}\n{code}", f"ways/{name}.py")
    before = state(user.folder, home, folder.parent)
    found = outcomes(matrix(user, "ways", "--tf", "9.4"))
    assert state(user.folder, home, folder.parent) == before
    expected = dict.fromkeys(WAYS, "pass" if guard is Guard.OVERLAY or place == "beside" else "broken")
    if place == "home":
        # It is a link, by way of which Python deletes no tree.
        expected["tree"] = "broken"
    assert found == expected


def test_pythons_own_write_to_a_computed_path_is_stopped_in_a_timing_too(user, guard, tmp_path):
    far = precious(tmp_path / "far/away/m.h5")
    script = user.script(f"def work():\n    open({str(far)[::-1]!r}[::-1], 'w').close()\nwork()")
    user("bisect", script, "--metric", "time", "--min-effect", "9", "--tf", ">=9.3", status=None)
    assert far.read_text() == "precious"
    assert {record["outcome"] for record in user.records()} == {"pass" if guard is Guard.OVERLAY else "broken"}


def test_a_scenario_writes_beside_itself_and_renames_a_folder(user, guard):
    weights = precious(user.folder / "run1/weights.h5")
    code = "import os; os.system('echo x > run%d/weights.h5' % n); os.rename('run%d' % n, 'old')"
    scenario = user.write("sc.yaml", f'title: t\nparams: {{n: 1}}\ncode: "{code}"\nchecks: [assert: n == 1]')
    assert user.json("run", scenario, "--tf", "9.4").outcomes == ["pass"]
    assert weights.read_text() == "precious"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("is_small", [True, False])
def test_a_commit_leaves_the_repository_alone(user, guard, monkeypatch, is_small):
    commit = "git add . && git -c user.name=a -c user.email=a@example.com commit -qm x"
    script = user.script(f"import subprocess\nopen('a', 'w').write('2')\nsubprocess.check_call({commit!r}, shell=True)")
    subprocess.run(f"git init -q && {commit}", shell=True, check=True)
    if not is_small:
        monkeypatch.setattr(nearby, "_AROUND", (3, 10**6))
    before = state(user.folder)
    assert matrix(user, script, "--tf", "9.4").outcomes == ["pass" if is_small or guard is Guard.OVERLAY else "broken"]
    assert state(user.folder) == before


@pytest.mark.parametrize("command", ["pip install x", "python -m pip install x", "pip3.8 install x", "conda install x"])
def test_an_installer_on_the_users_path_is_never_reached(user, tmp_path, monkeypatch, command):
    monkeypatch.setenv("TENSORBISECT_GUARD", "copies")
    program = precious(tmp_path / "bin" / command.split()[0].replace("python", "pip"))
    program.write_text(f"#!/bin/sh\ntouch {tmp_path / 'installed'}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    script = user.script(f"import os\nos.system({command!r})\nimport x")
    for target in ([script], ["--", "sh", "-c", f"{command} && python {script}"]):
        (run,) = matrix(user, "--tf", "9.4", *target).json["runs"]
        assert run["outcome"] == "broken" and "--with" in run["detail"]
    assert not (tmp_path / "installed").exists()


@pytest.mark.parametrize(
    "how", ["open(helper.__file__, 'a').write('V = 0')", "os.system('echo V = 0 >> ' + helper.__file__)"]
)
def test_editing_an_installed_module_changes_no_other_run(user, cold_cache, guard, how):
    innocent = user.script("import helper\nassert helper.V == 1", "innocent.py")
    user("run", innocent, "--tf", "9.0")
    guilty = user.script(f"import os, importlib, helper\n{how}\nassert importlib.reload(helper).V == 0", "guilty.py")
    assert matrix(user, guilty, "--tf", "9.1").outcomes == ["pass" if guard is Guard.OVERLAY else "broken"]
    assert user.json("run", innocent, "--tf", "9.0,9.1,9.2", "--rerun").outcomes == ["pass"] * 3


def test_a_command_in_the_users_folder_runs_once_and_keeps_only_what_it_writes_there(user, guard, tmp_path):
    far = precious(tmp_path / "far/m.h5")
    code = f"open('count', 'a').write('x')\ntry: open({str(far)[::-1]!r}[::-1], 'w').write('x')\nfinally: os.kill(0, 9)"
    reply = user("run", "--tf", "9.4", "--", "python", user.script(f"import os\n{code}"), status=None)
    assert ((user.folder / "count").read_text(), far.read_text()) == ("x", "precious")
    assert "--share" in reply.out + reply.err
    user.script(
        "def test_a(): open('count', 'a').write('y'); __import__('os').abort()\ndef test_b(): pass", "test_it.py"
    )
    user.write("conftest.py", "with open('count', 'a') as file: file.write('c')")
    user("run", "--tf", "9.4", "--", "pytest")
    assert (user.folder / "count").read_text().count("c") == 1


def test_what_the_user_shares_is_really_written(user, guard, home, tmp_path):
    near, far = precious(user.folder / "data/inner/m.h5"), precious(tmp_path / "far/m.h5")
    names = ["data/inner/m.h5", "~/models/m.h5", str(far)]
    script = user.script(f"import os\nfor name in {names}: assert not os.system('echo x > ' + name)")
    shares = [word for path in (near.parent, home / "models", far) for word in ("--share", path)]
    assert user.json("run", script, "--tf", "9.4", *shares).outcomes == ["pass"]
    assert [path.read_text() for path in (near, home / "models/m.h5", far)] == ["x\n"] * 3
    assert "holds the target itself" in user("run", script, "--share", ".", status=2).err


def test_with_no_guard_data_that_was_not_copied_is_refused_by_name(user, home, monkeypatch):
    monkeypatch.setenv("TENSORBISECT_GUARD", "copies")
    script = user.script("import os\nassert os.path.exists(os.path.expanduser('~/models/m.h5'))")
    (run,) = user.json("run", script, "--tf", "9.4", status=3).json["runs"]
    assert "models, which was not copied" in run["detail"] and "--share" in run["detail"]


@pytest.mark.linux
def test_mapping_a_large_file_copies_nothing_unless_it_is_written(user, guard, tmp_path):
    if guard is Guard.COPIES:
        pytest.skip("with no guard, such a file is refused")
    (large := precious(tmp_path / "far/large.bin")).write_bytes(bytes(LARGE))
    maps = f"import numpy, os\np = {str(large)!r}\nchanged = os.stat(p).st_ctime_ns\narray = numpy.memmap(p)\n"
    # A copy would have a time of its own.
    reads = user.script(f"{maps}assert not array.any() and os.stat(p).st_ctime_ns == changed", "reads.py")
    writes = user.script(f"{maps}array[0] = 7\narray.flush()\nassert open(p, 'rb').read(1)[0] == 7", "writes.py")
    assert matrix(user, reads, writes, "--tf", "9.4").outcomes == [
        "pass",
        "pass" if guard is Guard.OVERLAY else "broken",
    ]
    assert not any(large.read_bytes())


def test_a_large_file_is_copied_once_for_a_command_and_no_run_sees_anothers_changes(user, guard, monkeypatch):
    (user.folder / "large.bin").write_bytes(bytes(LARGE))
    opens = "import os, tensorbisect as tb\nwith open('large.bin', 'r+b') as file:\n    assert not any(file.read(9))\n"
    copied = []
    monkeypatch.setattr(spares, "copy", lambda *paths: copied.append(paths) or mirror.copy(*paths))
    taken, take = [], spares.Spares._take
    monkeypatch.setattr(spares.Spares, "_take", lambda *given: taken.append(take(*given)) or taken[-1])
    assert matrix(user, user.script(opens), "--tf", "9.2,9.3,9.4", "--jobs", 1).outcomes == ["pass"] * 3
    assert (len(copied), taken.count(True)) == (0 if guard is Guard.OVERLAY else 1, 2)
    spoils = user.script(f"{opens}    file.seek(0); file.write(b'x')")
    assert matrix(user, spoils, "--tf", "9.2,9.3,9.4", "--jobs", 1).outcomes == ["pass"] * 3


def test_doctor_names_the_guard(user, guard, monkeypatch):
    assert user.json("doctor").json["guard"] == guard
    monkeypatch.setenv("TENSORBISECT_GUARD", "strong")
    assert "overlay, landlock, copies" in user("doctor", status=2).err


REAL_WRITERS = """
    import os, h5py, numpy, tensorbisect as tb
    model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
    model(numpy.ones((1, 2), "float32"))
    writers = {
        "h5py": lambda path: h5py.File(path, "w").close(),
        "gfile": lambda path: tf.io.gfile.GFile(path, "w").write("x"),
        "op": lambda path: tf.io.write_file(path, "x"),
        "records": lambda path: tf.io.TFRecordWriter(path).close(),
        "checkpoint": lambda path: tf.train.Checkpoint(step=tf.Variable(1)).write(path),
        "keras": lambda path: model.save_weights(path),
        "saved_model": lambda path: tf.saved_model.save(tf.Module(), os.path.dirname(path)),
    }
    refusals, wrote = [], []
    for place, path in {"beside": "run" + "1/m.h5", "home": os.path.expanduser("~/mod" + "els/m.h5"), FAR}.items():
        for name, write in writers.items():
            try:
                write(path)
                wrote.append(place)
            except Exception as error:
                refusals.append(error)
    tb.note(**{place: wrote.count(place) for place in wrote})
    if refusals:
        raise refusals[0]
"""


def check_real_writers(guard, project, home, far, ask):
    """With no guard, a path that is given in full is refused before the run, so it is tried apart."""
    for folder in (project / "run1", home / "models", far):
        precious(folder / "m.h5")
    text = "import tensorflow as tf\n" + "\n".join(row[4:] for row in REAL_WRITERS.splitlines())
    (project / "near.py").write_text(text.replace("FAR", ""))
    (project / "far.py").write_text(text.replace("FAR", f"'far': {str(far / 'm.h5')!r}"))
    before = state(project, home / "models", far)
    runs = {run["scenario"]: run for run in ask(["near.py", "far.py"] if guard is Guard.COPIES else ["far.py"])}
    assert state(project, home / "models", far) == before
    if guard is Guard.OVERLAY:
        assert (runs["far"]["outcome"], runs["far"]["notes"]) == ("pass", {"beside": 7, "home": 7, "far": 7})
    else:
        assert all(run["outcome"] == "broken" and "--share" in run["detail"] for run in runs.values()), runs
        assert runs.get("near", runs["far"])["notes"]["beside"] == 7


@pytest.mark.real
def test_real_writers_change_nothing(real_user, guard, home, tmp_path):
    def ask(scripts):
        return matrix(real_user, *scripts, "--tf", "2.15.1").json["runs"]

    check_real_writers(guard, real_user.folder, home, tmp_path / "far/away", ask)


NOBODY = 65534
# Root's own interpreter and cache may lie in a folder that only root can enter. In mounts that only this process has,
# each such folder is replaced by one that anybody can enter, with the same entries.
AS_NOBODY = f"""
import ctypes, os, sys
mount = ctypes.CDLL(None).mount
for closed in filter(None, sys.argv[1].split(os.pathsep)):
    original, names = os.open(closed, os.O_RDONLY), os.listdir(closed)
    assert not mount(b"tmpfs", closed.encode(), b"tmpfs", 0, b"mode=755")
    for name in names:
        if os.path.isdir(source := f"/proc/self/fd/{{original}}/{{name}}"):
            os.mkdir(f"{{closed}}/{{name}}")
            assert not mount(source.encode(), f"{{closed}}/{{name}}".encode(), None, 0x5000, None)
os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
os.execv(sys.argv[2], sys.argv[2:])
"""


@pytest.fixture(scope="session")
def nobodys_folder():
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs root, to become another user. An ordinary user runs all the other tests as one")
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, NOBODY, NOBODY)
        yield Path(name)


@pytest.mark.real
@pytest.mark.linux
def test_real_writers_change_nothing_as_an_ordinary_user(nobodys_folder):
    top = nobodys_folder
    needed = (Path(path).resolve() for path in (sys.executable, sys.prefix, ROOT))
    closed = sorted({str(one) for path in needed for one in path.parents if not one.stat().st_mode & 0o001})

    for guard in Guard:

        def ask(scripts, guard=guard):
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", "project", "home", "far"], cwd=top, check=True)
            env = {"HOME": top / "home", "TENSORBISECT_CACHE": top / "cache", "TENSORBISECT_GUARD": guard}
            env = {**os.environ, **env, "PYTHONPATH": ROOT, "TMPDIR": top, "CUDA_VISIBLE_DEVICES": ""}
            command = ["unshare", "--mount", sys.executable, "-c", AS_NOBODY, os.pathsep.join(closed), sys.executable]
            command += ["-m", "harness", "run", "--json", "--tf", "2.15.1", "--rerun", "--results", "../results"]
            replies = [
                subprocess.run([*command, one], cwd=top / "project", env=env, capture_output=True) for one in scripts
            ]
            assert all(reply.stdout for reply in replies), replies[0].stderr
            return [run for reply in replies for run in json.loads(reply.stdout)["runs"]]

        check_real_writers(guard, top / "project", top / "home", top / "far/away", ask)
    assert not list(top.glob("tensorbisect-*"))


@pytest.mark.linux
def test_the_log_says_which_guard_was_chosen_and_why_no_stronger_one(user, monkeypatch):
    monkeypatch.delenv("TENSORBISECT_GUARD", raising=False)
    monkeypatch.setattr("harness.execute.guard._chosen", {})
    monkeypatch.setattr("harness.execute.guard._TRIAL", "raise SystemExit('it is refused')")
    logged = user.json("run", user.script(""), "--tf", "9.4", "--verbose").err
    assert "The guard 'overlay' does not work here: " in logged and "Chose the guard 'copies'" in logged
