"""Sides written RELEASE@REVISION, in `compare` and `why`."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.targets.from_command import ignored_by_git
from harness.targets.repository import Repository
from harness.targets.revision import Tree, copy_out
from tests.support import ROOT


def git(*words, folder="."):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always")
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(user, files, folder="."):
    for name, text in files.items():
        user.write(f"{folder}/{name}", text)
    git("init", "-q", folder=folder)
    git("add", *files, folder=folder)
    git("commit", "-qm", "A change", folder=folder)


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and not {"results", "reports"} & {*path.parts})
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


TRAIN = "import tensorflow as tf\nimport model\nprint('loss', model.loss(tf))\n"
MODEL = "NAME = 'a'\n\ndef loss(tf):\n    return {}\n"


@pytest.mark.parametrize(
    ("old", "new", "moved_by"),
    [
        ("1.5", "2.5", "edits"),
        ("tf.half(3)", "tf.half(3) + 0.0", "release"),
        ("tf.half(3)", "tf.half(3) + 7", "both"),
        ("1.5", "tf.half(3)", "together"),
    ],
)
def test_compare_tells_whether_the_edits_or_the_release_moved_a_number(user, old, new, moved_by):
    commit(user, {"train.py": TRAIN, "model.py": MODEL.format(old)})
    user.write("model.py", MODEL.format(new))
    found = user.json("compare", "9.1.0@HEAD", "9.2.0", "train.py", "--same-as", "9.1.0", "--check", status=1).json
    assert [(row["change"], row["moved_by"]) for row in found["changes"]] == [("newly broken", moved_by)]
    assert (found["before"], found["reference"], found["edited"]) == ("9.1.0@HEAD", "9.1.0@HEAD", ["model.py"])


def test_a_port_is_proved_and_a_stored_proof_does_not_outlive_an_edit(user):
    commit(user, {"train.py": TRAIN.replace("import model", "model = __import__('mo' + 'del')")})
    commit(user, {"model.py": MODEL.format("tf.removed_in_9_3() / 2")})
    asked = ("compare", "9.2.0@HEAD", "9.3.0", "train.py", "--same-as", "9.2.0@HEAD", "--check")
    user.write("model.py", MODEL.format("0.5"))
    assert "Numbers were compared with those of 9.2.0@HEAD." in user(*asked).out
    user.write("model.py", MODEL.format("0.75"))
    assert "The edits alone change it. Whether the release does too is not known." in user(*asked, status=1).out


def test_a_suite_in_a_subfolder_gets_ignored_data_and_nothing_of_the_users_changes(user, monkeypatch):
    suite = """
        import pathlib, shutil, tensorflow as tf, local_settings, never_committed, lib
        def test_data():
            assert open("../data/x.csv").read() + open("loose.txt").read() + open("../../far.txt").read() == "123"
            shutil.rmtree("out")
        def test_edited(): assert lib.SIZE == 1
        def test_release(): tf.removed_in_9_3()
        def test_always(): assert lib.SIZE == 0, "since forever"
    """
    commit(user, {".gitignore": "data/\nout/\nlocal_settings.py\n", "app/test_it.py": suite, "app/lib.py": "SIZE = 1"})
    loose = {"data/x.csv": "1", "app/loose.txt": "2", "../far.txt": "3", "app/out/old.log": ""}
    for name, text in {**loose, "app/local_settings.py": "", "app/never_committed.py": ""}.items():
        user.write(name, text)
    # The new conftest.py is one of the edits, and the new first line moves every failure down.
    user.write("app/conftest.py", "import lib\nlib.SIZE = 2\n")
    Path("app/test_it.py").write_text("# Ported.\n" + Path("app/test_it.py").read_text())
    before = snapshot(user.folder)
    monkeypatch.chdir("app")
    monkeypatch.setenv("GIT_INDEX_FILE", str(user.folder / ".git/index"))
    found = user.json("compare", "9.2.0@HEAD", "9.3.0", "--", "pytest").json
    assert {test["id"].partition("::")[2]: (test["change"], test["moved_by"]) for test in found["tests"]} == {
        "test_data": ("still passing", None),
        "test_edited": ("newly broken", "edits"),
        "test_release": ("newly broken", "release"),
        "test_always": ("still failing", None),
    }
    assert snapshot(user.folder) == before


def test_a_folder_on_one_release_names_what_came_and_went(user):
    passing = "import tensorflow as tf\n"
    commit(user, {"jobs/kept.py": passing, "jobs/gone.py": passing})
    os.remove("jobs/gone.py")
    user.write("jobs/new.py", passing)
    # A call that only a later release has is a breakage, and not a release that is too old.
    user.write("jobs/kept.py", passing + "tf.added_in_9_2()")
    found = user.json("compare", "9.1.0@HEAD", "9.1.0", "jobs", "--check", status=1).json
    assert [(row["scenario"], row["moved_by"]) for row in found["changes"]] == [("kept", "edits")]
    assert [item["label"] for item in found["unchecked"]] == ["gone"]
    assert "new is new since 9.1.0@HEAD, so it was not run." in found["notices"]


def test_each_side_has_its_own_requirements_and_absolute_paths_lead_into_its_own_copy(user):
    code = f"import sys; sys.path.insert(0, {(user.folder / 'src').as_posix()!r})\n"
    code += "import tensorflow, native, wanted\nassert native.V == wanted.V\n"
    commit(user, {"run.py": code, "requirements.txt": "native==1.1", "src/wanted.py": "V = 1.1"})
    commit(user, {"requirements.txt": "native==2.0", "src/wanted.py": "V = 2.0"})
    found = user.json("compare", "9.1.0@HEAD~1", "9.1.0@HEAD", "--", "python", user.folder / "run.py").json
    assert [row["change"] for row in found["changes"]] == ["still passing"]


def test_a_new_script_drives_old_code_with_its_submodule_but_is_never_compared_with_itself(user):
    commit(user, {"size.py": "SIZE = 1"}, folder="../library")
    commit(user, {"model.py": "from library.size import SIZE"})
    git("submodule", "add", "../library")
    git("commit", "-qm", "Add the library")
    user.write("library/size.py", "SIZE = 2")
    driver = user.script("import model\nassert model.SIZE == 1")
    assert user.json("compare", "9.1.0@HEAD", "9.1.0", driver).json["changes"][0]["change"] == "newly broken"
    alone = user.script("print(1)", "alone.py")
    assert "There is no alone.py at HEAD." in user("compare", "9.1.0@HEAD", "9.1.0", alone, status=2).err


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ("9.1.0@v1.1", "Did you mean 'v1.0'?"),
        ("9.1.0@HEAD~5", "has no commit 'HEAD~5'"),
        ("9.1.0@HEAD:run.py", "has no commit"),
        ("9.1.0@v1.0..HEAD", "has no commit"),
        ("9.1.0@^HEAD", "has no commit"),
        ("9.1.0@--output=x", "has no commit"),
        ("9.1.0@", "Write both"),
        ("@HEAD", "Write both"),
        ("9.1.0@v1.0", "At v1.0: v1.0:run.py"),
    ],
)
def test_a_bad_revision_is_named(user, side, message):
    commit(user, {"run.py": "def ("})
    git("tag", "v1.0")
    commit(user, {"run.py": "import tensorflow"})
    assert message in user("compare", side, "9.1.0", "run.py", status=2).err
    assert message in user("why", "run.py", "--between", side, "9.1.0", status=2).err


def test_a_revision_needs_a_repository_and_a_command_that_takes_one(user):
    assert "not in a git repository" in user("compare", "9.1.0@HEAD", "9.1.0", user.script(""), status=2).err
    assert "`why` and `compare` do" in user("blame", "repro.py", "--between", "9.1.0@HEAD", "9.1.0", status=2).err


def test_why_names_the_one_edit_that_moved_a_number(user):
    commit(user, {"train.py": TRAIN, "model.py": MODEL.format("1.5")})
    user.write("model.py", MODEL.format("2.5").replace("'a'", "'b'"))
    user.write("train.py", "# Ported.\n" + TRAIN)
    found = user.json("why", "train.py", "--between", "9.1.0@HEAD", "9.2.0").json
    cause = found["cause"]
    assert (found["moved_by"], cause["kind"], cause["file"], cause["line"]) == ("edits", "edit", "model.py", 4)
    assert cause["diff"].endswith("-    return 1.5\n+    return 2.5")


def test_why_goes_into_the_release_when_the_edits_are_innocent(user):
    commit(user, {"check.py": "import tensorflow as tf\nassert tf.half(3) == 1.5\n"})
    user.script("\n\nassert tf.half(3) == 1.5", "check.py")
    found = user.json("why", "check.py", "--between", "9.1.0@HEAD", "9.2.0").json
    assert (found["moved_by"], found["cause"]["name"], found["cause"]["verified"]) == ("release", "half", True)
    assert "behaves the same" in user("why", "check.py", "--between", "9.2.0@HEAD", "9.2.0").out


def test_why_follows_a_test_to_the_edit_that_broke_it(user):
    commit(user, {"test_it.py": "import tensorflow, lib\ndef test_a(): assert lib.A\ndef test_b(): pass\n"})
    commit(user, {"lib.py": "A = 1\nB = 1\n"})
    user.write("lib.py", "A = 0\nB = 2\n")
    found = user.json("why", "--between", "9.1.0@HEAD", "9.1.0", "--", "pytest").json
    assert (found["test"], found["cause"]["file"], found["cause"]["line"]) == ("test_it.py::test_a", "lib.py", 1)


def test_why_reads_a_sides_file_of_pins_as_of_its_revision(user):
    commit(user, {"pins.txt": "tensorflow==9.1.2", "check.py": "import tensorflow as tf\nassert tf.half(3) == 1.5\n"})
    user.write("pins.txt", "tensorflow==9.2.0")
    found = user.json("why", "check.py", "--between", "pins.txt@HEAD", "pins.txt").json
    assert (found["moved_by"], found["cause"]["name"]) == ("release", "half")


def test_a_copy_has_large_files_and_keeps_todays_secrets_ignored(user, tmp_path):
    key = "ab" * 32
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{key}\nsize 7\n"
    commit(user, {"weights.h5": pointer, "lost.h5": pointer.replace("ab", "cd"), ".gitattributes": "* export-ignore"})
    user.write(f".git/lfs/objects/ab/ab/{key}", "weights")
    user.write(".gitignore", "*.key")
    user.write("my [own].key", "secret")
    user.write(".venv/pyvenv.cfg", "")
    user.write(".venv/.gitignore", "*")
    repository, notices = Repository.around(user.folder), []
    tree = Tree(repository, tmp_path / "scratch/project", "HEAD", repository.commit("HEAD"))
    copy_out(tree, (), (), notices)
    assert (tree.folder / "weights.h5").read_text() == "weights"
    assert notices[0].startswith("lost.h5 is only a pointer")
    assert not (tree.folder / ".venv").exists()
    (tree.folder / ".gitignore").unlink(missing_ok=True)
    assert ignored_by_git(tree.folder) == {Path("my [own].key")}


@pytest.mark.real
@pytest.mark.slow
def test_on_real_releases_an_edit_to_a_model_is_found_in_its_layer_and_line(real_user):
    model = """
        import tensorflow as tf
        model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(3, "tanh", name="hidden")])
        print(model(tf.ones((1, 2))))
    """
    commit(real_user, {"model.py": model})
    real_user.write("model.py", model.replace("tanh", "sigmoid"))
    found = real_user.json("why", "model.py", "--between", "2.15.1@HEAD", "2.15.1").json
    assert [found["cause"][key] for key in ("kind", "name", "file", "line")] == ["layer", "hidden", "model.py", 3]
    assert (found["moved_by"], found["settings"]) == ("edits", {"activation": ["tanh", "sigmoid"]})


@pytest.mark.real
@pytest.mark.slow
def test_on_real_releases_a_harmless_edit_is_not_blamed_for_the_releases_change(real_user):
    shutil.copy(ROOT / "tests/inputs/gate_activation.py", "gate.py")
    code = Path("gate.py").read_text()
    commit(real_user, {"gate.py": code})
    real_user.write("gate.py", f"# Ported.\n{code}")
    found = real_user.json("why", "gate.py", "--between", "2.15.1@HEAD", "2.16.1").json
    assert (found["moved_by"], found["cause"]["kind"], found["cause"]["name"]) == ("release", "layer", "gate")


def test_a_suites_numbers_are_compared_and_pytests_own_counts_are_not(user):
    suite = "import tensorflow as tf, model\ndef test_a(): print('loss', model.loss(tf))\n"
    commit(user, {"test_it.py": suite, "model.py": MODEL.format("1.5")})
    user.write("test_it.py", suite + "def test_new(): import warnings; warnings.warn('in 2 years')\n")
    asked = ("compare", "9.1.0@HEAD", "9.1.0", "--same-as", "9.1.0", "--check", "--", "pytest", "-v")
    user(*asked)
    user.write("model.py", MODEL.format("2.5"))
    assert "1 of 1 printed numbers differ" in user(*asked, status=1).out
