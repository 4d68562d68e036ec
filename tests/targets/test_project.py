"""Reading a project's declared dependencies and lock files."""

import json
import os
import subprocess

import pytest
from uv import find_uv_bin

from harness.targets.project.reading import ProjectChoice, from_path, from_project
from harness.targets.requirements import applying
from tests.standin.index import PYTHON
from tests.support import moved_pins, run_as_command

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
    assert moved_pins(run_as_command(user)) == {"keras": "1.2.0"}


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


def test_two_uv_locks_of_other_names_are_the_sides_of_blame(user):
    for name, keras in (("old.lock", "1.2.0"), ("new.lock", "1.3.0")):
        project = f'[project]\nname = "a"\nversion = "0"\nrequires-python = "=={PYTHON}.*"\n'
        user.write("pyproject.toml", f'{project}dependencies = ["tensorflow==9.3.0", "keras=={keras}"]')
        subprocess.run([find_uv_bin(), "lock", "--quiet"], check=True)
        os.rename("uv.lock", name)
    os.remove("pyproject.toml")
    script = user.script("import keras\nassert keras.V < (1, 3)")
    reply = user.json("blame", script, "--no-switches", "--between", "old.lock", "new.lock")
    assert reply.json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}


def test_a_side_of_blame_needs_exact_versions_except_where_conda_left_none(user):
    asked = ("blame", user.script(""), "--no-switches", "--between", "old.txt", "9.3.0")
    user.write("old.txt", "tensorflow==9.3.0\nhelper")
    assert "'helper' has no exact version" in user(*asked, status=2).err
    user.write("old.txt", "tensorflow==9.3.0\nhelper @ file:///croot/helper_1700000000000/work")
    assert "its version is not known" in user(*asked).err
