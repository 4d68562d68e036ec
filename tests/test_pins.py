"""A project's pins, and the files that hold them."""

import json
import os
import shutil
import subprocess

import pytest
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from harness.envs import unstated
from harness.targets.project.reading import ProjectChoice, from_path, from_project
from harness.targets.requirements import applying
from tests.standin.index import PYTHON, wheel


def run(user, *flags, release="9.4", code="", status=0):
    return user.json("run", "--tf", release, *flags, "--", "python", user.script(code), status=status)


def moved(reply):
    return {pin["name"]: pin["after"] for pins in reply.json["moved_pins"].values() for pin in pins}


def test_only_the_pins_that_a_release_rules_out_move_and_by_the_least(user):
    user.write("requirements.txt", "tensorflow==9.1.0\nkeras==1.1.0\naddon==1.0\nhelper==1.0\n")
    assert moved(run(user, release="9.1.0")) == {}
    reply = run(user, code="import keras, addon, helper\nassert (keras.V, addon.V, helper.V) == ((1, 2, 0), 2, 1)")
    assert (reply.outcomes, moved(reply)) == (["pass"], {"keras": "1.2.0", "addon": "2.0"})
    text = user("run", "--tf", "9.4", "--", "python", "repro.py").out
    assert "keras==1.1.0 (requirements.txt:2)" in text and "depends on keras>=1.2" in text


def test_a_pin_without_a_wheel_moves_to_the_nearest_that_has_one(user):
    user.write("requirements.txt", "native==1.0\n")
    ((pin,),) = run(user).json["moved_pins"].values()
    assert (pin["after"], pin["reason"]) == ("1.1", f"it has no wheel for Python {PYTHON}")


def test_binding_pins_conflict_by_their_line_before_anything_is_run(user):
    user.write("requirements.txt", "helper\nkeras==1.1.0\n")
    script = user.script("")
    reply = user.json("compare", "9.1.0", "9.4", "--keep-pins", "--", "python", script, status=3)
    (change,) = reply.json["changes"]
    assert "See keras==1.1.0 (requirements.txt:2). Leave out --keep-pins." in change["after"]["detail"]
    assert change["before"]["detail"].startswith("not run")
    assert run(user, "--with", "keras==1.1.0").outcomes == ["unsupported"]
    assert run(user, "--no-project", "--keep-pins").outcomes == ["pass"]


def test_an_unknown_package_is_named_with_its_line(user):
    user.write("requirements.txt", "helper\nnot-there==1\n")
    assert "requirements.txt:2" in run(user, status=2).err


def test_a_failed_import_names_the_package_that_raised(user):
    user.write("requirements.txt", "fragile==1.0\n")
    assert "fragile" in run(user, code="import fragile").json["runs"][0]["detail"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_wheels_folders_and_repositories(user):
    name, content = wheel("local", "1.0", {"local.py": ""})
    user.write("wheels/keep", "")
    (user.folder / "wheels" / name).write_bytes(content)
    for project in ("folder", "repository"):
        built, content = wheel(project, "1.0", {f"from_{project}.py": ""})
        user.write(
            f"{project}/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]'
        )
        user.write(
            f"{project}/own.py",
            f"def build_wheel(to, *_, **__):\n    open(to + '/{built}', 'wb').write({content!r})\n    return '{built}'",
        )
    for arguments in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mx"]):
        subprocess.run(["git", *arguments], cwd=user.folder / "repository", check=True, capture_output=True)
    lines = [f"wheels/{name}", "-e ./folder", f"git+{(user.folder / 'repository').as_uri()}", "helper==1.0 -C k=v"]
    user.write("requirements.txt", "\n".join(lines))
    assert run(user, code="import local, from_folder, from_repository").outcomes == ["pass"]
    assert sorted(path.name for path in (user.folder / "folder").iterdir()) == ["own.py", "pyproject.toml"]


def test_keras_follows_tensorflow_only_while_it_shares_its_numbers():
    assert list(unstated.in_step({"keras": SpecifierSet("==2.14.0")}, "", "2.15.1")) == ["keras"]
    assert not unstated.in_step({"keras": SpecifierSet("==2.14.0")}, "", "2.14.1")
    assert not unstated.in_step({"keras": SpecifierSet("==3.3.3")}, "2.16.1", "2.17.0")


PYPROJECT = """
    [project]
    name = "ours"
    dependencies = ["tensorflow==9.1.0", "helper"]
    optional-dependencies = {plots = ["addon<2"], all = ["ours[plots]"]}
    [dependency-groups]
    lint = ["late"]
    test = ["pytest", {include-group = "lint"}]
"""
POETRY = """
    [tool.poetry.dependencies]
    python = "^3.9"
    tensorflow = "~9.1"
    helper = "^1.2.3"
    old = {version = "0.1", python = "<3.8"}
    addon = {version = "^0.2", optional = true}
    [tool.poetry.extras]
    all = ["addon"]
    [tool.poetry.group.test.dependencies]
    pytest = "*"
"""
SETUP = "NEEDS = ['helper>=1']\nsetup(install_requires=NEEDS, extras_require={'all': ['addon'], 'tests': ['pytest']})"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("pyproject.toml", PYPROJECT, {"helper", "addon<2", "late", "pytest"}),
        ("pyproject.toml", POETRY, {"helper<2,>=1.2.3", "addon<0.3,>=0.2", "pytest"}),
        ("setup.py", SETUP, {"helper>=1", "addon", "pytest"}),
    ],
)
def test_declared_dependencies_with_extras_and_groups(user, name, text, expected):
    user.write(name, text)
    declared = from_project(user.folder, ProjectChoice(("all",)), True, [])
    assert {line.requirement for line in applying(declared, "3.11")} == expected


DYNAMIC = '[project]\ndynamic = ["dependencies"]\noptional-dependencies = {plots = ["late"]}\n'
EXTRA = '[project]\nname = "ours"\noptional-dependencies = {test = ["addon"], dev = ["late"]}'
PROJECTS = {
    "groups beside setup.py": {
        "pyproject.toml": '[dependency-groups]\ntest = ["addon"]',
        "setup.py": "setup(install_requires=['helper'])",
    },
    "dynamic": {
        "pyproject.toml": DYNAMIC + '[tool.setuptools.dynamic]\ndependencies = {file = ["in.txt"]}',
        "in.txt": "helper  # ours\naddon",
    },
    "file: in setup.cfg": {
        "setup.cfg": "[options]\ninstall_requires = file: in.txt\n[options.extras_require]\ntest = addon",
        "in.txt": "helper",
    },
    "+=": {"setup.py": "R = ['helper']\nR += ['addon']\nsetup(install_requires=R)"},
    "dict()": {
        "setup.py": "R = []\nR.append('helper')\nsetup(install_requires=R, extras_require=dict(test=['addon']))"
    },
    "a marker as an extra": {
        "setup.py": """setup(extras_require={':os_name!="x"': ['helper', 'addon'], ':os_name=="x"': ['late']})"""
    },
    "an extra beside requirements.txt": {"requirements.txt": "helper", "pyproject.toml": EXTRA},
    "requirements-dev.txt": {"requirements.txt": "helper", "requirements-dev.txt": "-r requirements.txt\naddon"},
    "a variable": {"requirements.txt": "${FIRST}\n-r file:more.txt", "more.txt": "addon"},
    "conda": {
        "environment.yml": "dependencies: [cpuonly, jpeg, make, pixman=0.4, addon=1.0=py_0, \"helper[version='>=1']\"]",
        "train.py": "import os, helper",
    },
}


@pytest.mark.parametrize("form", PROJECTS)
def test_no_dependency_is_dropped_and_none_is_made_up(user, monkeypatch, form):
    monkeypatch.setenv("FIRST", "helper")
    for name, text in PROJECTS[form].items():
        user.write(name, text)
    assert {line.name for line in applying(from_project(user.folder, ProjectChoice(), True, []), "3.11")} == {
        "helper",
        "addon",
    }


@pytest.mark.parametrize("code", ["R = read()", "R = ['helper']\nif old: R += ['late']", "R = ['helper'] + more()"])
def test_requirements_that_setup_py_computes_are_said_to_be_unread(user, code):
    user.write("setup.py", f"{code}\nsetup(install_requires=R)")
    from_project(user.folder, ProjectChoice(), False, notices := [])
    assert "setup.py computes" in notices[0]


@pytest.mark.parametrize("name", ["uv.lock", "pylock.toml", "exported.txt"])
def test_locks_that_uv_wrote(user, name):
    needs = ["tensorflow==9.1.0", "keras==1.1.0", f"helper==1.0; os_name == '{os.name}'"]
    needs.append(f"helper==2.0; os_name != '{os.name}'")
    user.write(
        "pyproject.toml",
        f'[project]\nname = "a"\nversion = "0"\nrequires-python = "=={PYTHON}.*"\ndependencies = {needs}',
    )
    subprocess.run([find_uv_bin(), "export", "--quiet", "-o", name.replace("uv.lock", "other.txt")], check=True)
    pins = {line.requirement.split(";")[0] for line in applying(from_path(user.folder / name, (), []), PYTHON)}
    assert pins == {"tensorflow==9.1.0", "keras==1.1.0", "helper==1.0"}
    assert moved(run(user)) == {"keras": "1.2.0"}


LOCKS = {
    "poetry.lock": """
        package = [
          {name = "tensorflow", version = "9.1.0", groups = ["main"]},
          {name = "keras", version = "1.1.0", groups = ["main"], markers = 'python_version >= "3.8"'},
          {name = "keras", version = "1.0.0", groups = ["main"], markers = 'python_version < "3.8"'},
          {name = "late", version = "1.0", groups = ["docs"]},
        ]
        [metadata]
        lock-version = "2.1"
    """,
    "Pipfile.lock": json.dumps(
        {
            "_meta": {},
            "default": {"tensorflow": {"version": "==9.1.0"}, "keras": {"version": "==1.1.0"}},
            "develop": {"late": {"version": "==1.0"}},
        }
    ),
    "environment.yml": """
        dependencies:
          - python=3.11
          - cudatoolkit=11.2
          - conda-forge::tensorflow=9.1.0=cpu_py311
          - pip
          - pip: [keras==1.1.0]
    """,
    "freeze.txt": "tensorflow==9.1.0\nkeras==1.1.0\npywin32==306 ; sys_platform == 'cygwin'\n",
}


@pytest.mark.parametrize("name", LOCKS)
def test_other_tools_locks(user, name):
    declared = from_path(user.folder / user.write(name, LOCKS[name]), (), [])
    pins = {line.requirement.split(";")[0] for line in applying(declared, "3.11")}
    assert pins == {"tensorflow==9.1.0", "keras==1.1.0"}


def test_a_lock_that_is_not_one_is_refused_by_name(user):
    assert "uv.lock is not in the form" in run(user, "-r", user.write("uv.lock", "a = 1"), status=2).err


def test_an_installed_environment_is_one_side_of_blame(user):
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", PYTHON, "old"], check=True)
    subprocess.run(
        [find_uv_bin(), "pip", "install", "-q", "-p", "old", "tensorflow==9.3.0", "keras==1.2.0"], check=True
    )
    asked = ("blame", user.script("import keras\nassert keras.V < (1, 3)"), "--no-switches", "--between", "old")
    assert user.json(*asked, "9.3.0").json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}


def test_a_freeze_with_two_tensorflows_is_refused_and_a_stub_is_not_a_second(user):
    asked = ("blame", user.script("assert tf.V < (9, 3)"), "--no-switches", "--between", "old.txt", "9.3.0")
    user.write("old.txt", "tensorflow==9.2.0\ntensorflow-gpu==9.1.0\n")
    assert "There are two TensorFlows" in user(*asked, status=2).err
    user.write("old.txt", "tensorflow==9.2.0\ntensorflow-intel==9.2.0\n")
    assert user.json(*asked).json["cause"]["package"] == "tensorflow"


@pytest.mark.real
@pytest.mark.slow
def test_an_ordinary_project_crosses_numpy_2_at_the_first_try(real_user):
    real_user.write("requirements.txt", "tensorflow==2.13.1\nnumpy==1.24.3\npandas==2.0.3\npytest\n")
    real_user.script(
        """
        import pandas as pd
        def test_frame(): assert tf.constant(pd.DataFrame({"a": [1]})).shape == (1, 1)
        def test_estimator(): assert tf.estimator
        """,
        "test_it.py",
    )
    reply = real_user.json("compare", "2.13", "2.19", "--", "pytest")
    assert [(test["before"], test["after"]) for test in reply.json["tests"]] == [("pass", "pass"), ("pass", "error")]
    assert moved(reply) == {"numpy": "1.26.0"}


@pytest.mark.real
@pytest.mark.slow
def test_a_wheel_built_for_numpy_1_moves_where_numpy_2_is_required(real_user):
    real_user.write("requirements.txt", "numpy==2.0.2\npandas==2.0.3\nkeras==2.13.1\n")
    reply = run(real_user, release="2.19", code="import pandas")
    assert (reply.outcomes, "keras" in moved(reply), len(moved(reply))) == (["pass"], True, 2)
