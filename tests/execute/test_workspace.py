"""A script means what it means to Python, and finds the files that it would find there."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import system
from tests.support import lay_out_project

SHAPES = {
    "computed_name": "assert open('txt.sthgiew'[::-1]).read() == '3'",
    "file_above": "from pathlib import Path\nassert (Path(__file__).resolve().parents[1] / 'data/x.csv').read_text()",
    "module_above": "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), '../lib'))\nimport sizes",
    "module_by_name": "import importlib\nimportlib.import_module('neigh' + 'bour')",
    "empty_folder": "open('out/model.bin', 'w').write('x')",
    "linked_folder": "import os\nassert os.listdir('linked') == ['x.csv'] and os.path.islink('linked')",
    "writes_through_a_link": "open('linked/x.csv', 'a').write('!')\nassert open('../data/x.csv').read().endswith('!')",
    "executable": "import subprocess\nassert subprocess.check_output('./prep.sh') == b'3'",
    "a_child_writes": "import os\nassert not os.system('echo 4 > weights.txt')",
    "hidden_file": "assert open('.settings').read()",
    "deletes": "import os, shutil\nos.remove('weights.txt')\nshutil.rmtree('../data')",
    "renames": "import os\nos.rename('weights.txt', 'old.txt')\nassert not os.path.exists('weights.txt')",
    "walks": "import glob\nassert len(glob.glob('../*/*.csv')) == 1",
    "changes_folder": "import os\nos.chdir('../data')\nopen('x.csv')",
    "its_own_name": "import os, sys\nassert sys.argv == ['its_own_name.py'] and os.getcwd().endswith('code')",
    "its_own_source": "import inspect\ndef f(): return 'mark'\nassert 'mark' in inspect.getsource(f)",
    "arguments": "import argparse\nargparse.ArgumentParser().parse_args()",
    "pickles": "import pickle\nclass A: pass\nassert pickle.loads(pickle.dumps(A()))",
    "spawns": "import multiprocessing as m\ndef f(x): return x\nif __name__ == '__main__':\n"
    "    with m.get_context('spawn').Pool(1) as pool: assert pool.map(f, [1]) == [1]",
    "main_guard": "def main(): assert False\nif __name__ == '__main__': main()",
    "calls_its_test": "def test_a(): assert False\ntest_a()",
    "a_test_step": "def test_step(batch): assert False\nprint('trained')",
    "missing_file": "open('nowhere.txt')",
    "exits_0": "raise SystemExit\nassert False",
    "exits_130": "raise SystemExit(130)",
    "interrupts_itself": "raise KeyboardInterrupt",
    "a_thread_fails": "import threading\nthreading.Thread(target=lambda: 1 / 0).start()",
    "replaces_stdout": "import io, sys\nsys.stdout = io.StringIO()",
    "pickles_built_ins": "import os, multiprocessing as m\nif __name__ == '__main__':\n"
    "    with m.Pool(1) as pool: pool.map(os.stat, ['.']), pool.map(os.listdir, ['.'])",
    "inspects_built_ins": "import copy, inspect, io, os, pickle\nfor f in (os.stat, open, os.remove):\n"
    "    assert inspect.isbuiltin(f) and inspect.signature(f) and pickle.loads(pickle.dumps(f)) is copy.copy(f) is f\n"
    "assert io.open is open and os.stat in os.supports_fd",
    "recurses": "def f(n): return f(n - 1) if n else open('weights.txt')\nf(990)",
    "recurses_to_the_limit": "def f(n): return n and f(n - 1)\nf(995)",
    "recurses_too_far": "def f(n): return n and f(n - 1)\nf(1100)",
    "forbids": "raise PermissionError('only admins may train')",
    "forbids_with_a_number": "raise PermissionError(13, 'Permission denied')",
    "imports_pip": "try: import pip\nexcept ImportError: pass\nelse: pip.__version__",
    "renames_a_folder": "import os\nos.rename('../data', 'mine')\nopen('mine/x.csv')",
    "mocks_open": "from unittest import mock\nwith mock.patch('builtins.open'), mock.patch('os.stat'): open('x')",
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def check_shapes(user, release, preamble):
    project = lay_out_project(user)
    scripts = [user.write(f"project/code/{name}.py", preamble + SHAPES[name]) for name in SHAPES]
    before = contents(project)
    ours = {run["scenario"]: run["outcome"] for run in user.json("matrix", *scripts, "--tf", release).json["runs"]}
    assert contents(project) == before
    note = user.write("where.py", "import sys, tensorbisect as tb\ntb.note(python=sys.executable[::-1])")
    python = user.json("run", note, "--tf", release).json["runs"][0]["notes"]["python"][::-1]
    by_hand = {}
    for name in SHAPES:
        copy = shutil.copytree(project, user.folder.parent / name, symlinks=True)
        status = subprocess.run([python, f"{name}.py"], cwd=copy / "code", capture_output=True).returncode
        by_hand[name] = "bad" if status else "pass"
    assert {name: "bad" if one in ("wrong", "error") else one for name, one in ours.items()} == by_hand


@pytest.mark.posix
@pytest.mark.parametrize("strongest", ["overlay", "copies"])
def test_every_shape_gets_pythons_verdict_and_leaves_the_files_alone(user, monkeypatch, strongest):
    monkeypatch.setenv("TENSORBISECT_GUARD", strongest)
    check_shapes(user, "9.4", "import tensorflow as tf\n")


@pytest.mark.real
@pytest.mark.posix
def test_the_same_on_python_3_7_which_has_no_audit_hook(real_user):
    check_shapes(real_user, "2.0", "")


def test_nothing_that_a_command_leaves_reaches_the_next_release(user):
    user.script(
        "import os\nif not os.path.exists('model'):\n    assert tf.V < (9, 3)\n    open('model', 'w')", "train.py"
    )
    found = user.json("bisect", "--good", "9.2.0", "--bad", "9.3", "--", "python", "train.py")
    assert found.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert not Path("model").exists()


def test_a_script_reads_copies_of_its_neighbours(user):
    user.write("my prøject/helper.py", "def read(): return open('../data/value.txt').read()")
    user.write("data/value.txt", "7")
    script = user.script(
        "import helper\nassert helper.read() == '7'\n"
        "open('../data/value.txt', 'w').write('spoilt')\nopen('litter', 'w')",
        "my prøject/répro.py",
    )
    assert user.json("run", script, "--tf", "9.4").outcomes == ["pass"]
    assert (user.folder / "data/value.txt").read_text("utf-8") == "7"
    assert sorted(os.listdir(user.folder / "my prøject")) == ["helper.py", "répro.py"]


@pytest.mark.posix
def test_downloads_are_kept_between_runs(user):
    user.script(
        "import os\np = os.path.expanduser('~/.keras/models/w')\nassert os.path.exists(p) or not open(p, 'w')", "t.py"
    )
    assert user.json("matrix", "--tf", "9.3,9.4", "--", "python", "t.py").outcomes.count("pass") == 1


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


@pytest.mark.real
@pytest.mark.parametrize("release", ["2.16.1", pytest.param("2.17", marks=pytest.mark.slow)])
def test_scripts_get_pythons_verdict_unless_they_check_nothing(reporter, release):
    scripts = [
        "tutorial_step.py",
        "base_class_tests.py",
        "never_called.py",
        "beside/code/repro.py",
        "server_is_down.py",
    ]
    runs = reporter.json("matrix", *scripts, "--tf", release, status=3).json["runs"]
    assert [run["outcome"] for run in runs] == ["pass", "wrong", "unsupported", "pass", "broken"]
    assert [test["id"] for test in runs[1]["tests"]] == ["base_class_tests.py::SumTest::test_sum"]
    assert "work() is never called" in runs[2]["detail"]
