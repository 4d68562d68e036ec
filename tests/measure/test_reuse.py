"""A stored result is reused only while nothing that it depends on has changed."""

import os
import shutil

import pytest

from tests.support import lay_out_project


def test_nothing_is_measured_twice_unless_something_changed(user):
    user.write("data.txt", "1")
    script = user.script("print('heard', open('data.txt').read())")

    def source(*flags):
        return user.json("run", script, "--tf", "9.4", *flags).json["runs"][0]["source"]

    assert "heard 1" in user("run", script, "--tf", "9.4").out
    assert "reused from earlier" in user("run", script, "--tf", "9.4").out
    assert [source(), source("--rerun"), source("--with", "late"), source()] == [
        "stored",
        "measured",
        "measured",
        "stored",
    ]
    user.write("data.txt", "2")
    assert source() == "measured"
    shutil.rmtree(user.folder / "results/.local")
    assert source() == "published"


def test_a_result_from_another_kind_of_machine_is_not_reused(user):
    script = user.script("")
    machine = user.json("run", script, "--tf", "9.4").json["runs"][0]["machine"]
    path = user.folder / "results/runs/repro/9.4.0.jsonl"
    path.write_text(path.read_text("utf-8").replace(machine, "elsewhere"))
    assert user.json("run", script, "--tf", "9.4").json["runs"][0]["source"] == "measured"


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
    lay_out_project(user)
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
    project = lay_out_project(user)
    user.write("../elsewhere/other", "")
    script = user.script(f"import importlib, os, shutil, subprocess, sys\n{needing}", "project/code/s.py")
    assert user.json("run", script).outcomes != ["pass"]
    user.script("", "project/code/unrelated.py")
    assert user.json("run", script).json["runs"][0]["source"] == "stored"
    (user.folder / user.write(project / lacking, "#!/bin/sh\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path / 'bin'}")
    assert user.json("run", script).outcomes == ["pass"]


@pytest.mark.real
@pytest.mark.slow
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


def test_the_log_says_which_results_were_reused_and_which_retired(user, cold_cache):
    for flags in ((), (), ("--rerun",)):
        user("run", user.script(""), "--tf", "9.4", *flags)
    first, second = (record["id"] for record in user.records())
    logged = (cold_cache / "tensorbisect.log").read_text("utf-8")
    assert f"reuses {first}" in logged and f"{first} is not reused, since a new run was asked for" in logged
    assert f"{second} retires the earlier ones" in logged
