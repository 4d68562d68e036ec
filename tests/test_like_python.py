"""A script means what it means to Python: each shape is run by the environment's own interpreter, and by us."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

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


def lay_out(user):
    for name, text in {"code/weights.txt": "3", "data/x.csv": "1,2", "lib/sizes.py": "", "code/.settings": "x"}.items():
        user.write(f"project/{name}", text)
    code = user.folder / "project/code"
    (code / "neighbour.py").touch()
    (code / "out").mkdir()
    (code / "linked").symlink_to("../data")
    (code / "prep.sh").write_text("#!/bin/sh\ncat weights.txt\n")
    (code / "prep.sh").chmod(0o755)
    return code.parent


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def check_shapes(user, release, preamble):
    project = lay_out(user)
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


@pytest.mark.parametrize(
    ("reading", "changed"),
    [
        ("open('txt.sthgiew'[::-1]).read()", "project/code/weights.txt"),
        ("os.system('./prep.sh')", "project/code/weights.txt"),
        ("open(os.path.join(os.pardir, 'da' + 'ta', 'x.' + 'csv')).read()", "project/data/x.csv"),
        ("os.path.exists('ne' + 'w.txt')", "project/code/new.txt"),
        ("os.listdir('o' + 'ut')", "project/code/out/new.txt"),
        ("open('{elsewhere}/' + 'x.txt').read()", "../elsewhere/x.txt"),
    ],
)
def test_a_changed_input_is_never_answered_from_an_old_result(user, reading, changed):
    lay_out(user)
    user.write("../elsewhere/x.txt", "1")
    script = user.script(
        f"import os\n{reading.format(elsewhere=(user.folder.parent / 'elsewhere').as_posix())}", "project/code/s.py"
    )

    def source():
        return user.json("run", script).json["runs"][0]["source"]

    assert [source(), source()] == ["measured", "stored"]
    user.write(changed, "changed")
    assert [source(), source()] == ["measured", "stored"]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("needing", "lacking"),
    [
        ("assert not os.system('test -f shard%d.bin' % 0)", "code/shard0.bin"),
        ("assert not os.system('cat ../../../el' + 'sewhere/x.bin')", "../../elsewhere/x.bin"),
        ("importlib.import_module('plug' + 'in')", "code/plugin.py"),
        ("sys.path.append('../l' + 'ib'); importlib.import_module('plug' + 'in')", "lib/plugin.py"),
        ("subprocess.run(['a-program'])", "../../bin/a-program"),
        ("assert not os.system('a-program 2>/dev/null')", "../../bin/a-program"),
        ("assert shutil.which('a-program')", "../../bin/a-program"),
    ],
)
def test_a_failure_is_not_reused_once_what_it_lacked_is_there(user, tmp_path, monkeypatch, needing, lacking):
    project = lay_out(user)
    user.write("../elsewhere/other", "")
    script = user.script(f"import importlib, os, shutil, subprocess, sys\n{needing}", "project/code/s.py")
    assert user.json("run", script).outcomes != ["pass"]
    user.script("", "project/code/unrelated.py")
    assert user.json("run", script).json["runs"][0]["source"] == "stored"
    (user.folder / user.write(project / lacking, "#!/bin/sh\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path / 'bin'}")
    assert user.json("run", script).outcomes == ["pass"]


@pytest.mark.real
def test_a_shard_that_real_tensorflow_lacked(real_user):
    script = real_user.script("for k in range(1): tf.io.read_file('shard' + str(k) + '.tfrecord')")
    assert real_user.json("run", script, "--tf", "2.15.1").outcomes == ["error"]
    real_user.write("shard0.tfrecord", "hi")
    assert real_user.json("run", script, "--tf", "2.15.1").outcomes == ["pass"]


@pytest.mark.posix
def test_a_large_file_that_another_program_read_counts_as_an_input(user):
    (user.folder / "large.bin").write_bytes(bytes(9 * 2**20))
    script = user.script("import os\nassert not os.system('cmp -n 1 /dev/zero lar' + 'ge.bin')")
    assert user.json("run", script).outcomes == ["pass"]
    (user.folder / "large.bin").write_bytes(b"x" * 9 * 2**20)
    assert user.json("run", script).outcomes == ["wrong"]


def test_nothing_that_a_command_leaves_reaches_the_next_release(user):
    user.script(
        "import os\nif not os.path.exists('model'):\n    assert tf.V < (9, 3)\n    open('model', 'w')", "train.py"
    )
    found = user.json("bisect", "--good", "9.2.0", "--bad", "9.3", "--", "python", "train.py")
    assert found.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert not Path("model").exists()


def test_a_run_stored_without_values_still_serves_as_a_reference(user):
    script = user.script("def work(): return [float(tf.V >= (9, 3))]\nprint('ready')\nwork()")
    user("run", script, "--tf", "9.2")
    assert user.json("run", script, "--tf", "9.2,9.3", "--same-as", "9.2").outcomes == ["pass", "wrong"]
