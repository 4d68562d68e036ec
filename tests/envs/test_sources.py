"""Each package comes from the source that the project names, with its hash and within the user's limits."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading

import pytest
from uv import find_uv_bin

from harness.envs.cache import open_cache
from harness.envs.uv import Uv
from harness.errors import SourceBuildError
from harness.releases.index_settings import IndexSettings
from tests.standin.index import PYTHON, Index, wheel

# The default index has a stranger's package of the same name, in an older, an equal and a newer version.
USES_OURS = "import corp_utils\nassert corp_utils.WHOSE == 'ours'"


def corp_utils(whose, *versions, tag=None):
    files = {"corp_utils.py": f"WHOSE = {whose!r}\n"}
    wheels = (wheel("corp-utils", version, files, **({"tag": tag} if tag else {})) for version in versions)
    return {name: (content, 1) for name, content in wheels}


def hash_of(project, version=""):
    (content,) = (content for name, (content, _) in project.items() if f"-{version}" in name)
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def run(user, code="", *flags, status=0):
    return user.json("run", "--tf", "9.4", *flags, "--", "python", user.script(code), status=status)


def buildable(user, folder, name, files, more=""):
    """A project that builds with no tool from the index."""
    built, content = wheel(name, "1.0", files, requires=json.loads(more.partition("\n")[0].partition("=")[2] or "[]"))
    user.write(
        f"{folder}/pyproject.toml",
        f'[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n'
        f'[project]\nname = "{name}"\nversion = "1.0"\n{more}',
    )
    code = f"def build_wheel(to, *_, **__):\n    open(to + '/{built}', 'wb').write({content!r})\n    return '{built}'"
    user.write(f"{folder}/own.py", code)


def commit(folder):
    for arguments in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mx"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def private(index, monkeypatch):
    monkeypatch.setitem(index.projects, "corp-utils", corp_utils("a stranger's", "0.0.1", "1.2.0", "99.0"))
    server = Index({**index.projects, "corp-utils": corp_utils("ours", "1.2.0")})
    yield server
    server.shutdown()


@pytest.mark.parametrize("project", ["tensorflow-cpu", "keras"])
def test_a_wheel_that_differs_from_the_indexs_hash_is_not_installed(user, cold_cache, index, project):
    index.tampered = {project}
    (found,) = user.json("run", user.script(""), "--tf", "9.4", status=3).json["runs"]
    assert found["outcome"] == "broken" and "not the file that its hash names" in found["detail"]


HASHED = {
    "requirements.txt": "helper==1.0 --hash=HASH",
    "Pipfile.lock": '{"_meta": {}, "default": {"helper": {"version": "==1.0", "hashes": ["HASH"]}}}',
    "poetry.lock": '[[package]]\nname = "helper"\nversion = "1.0"\nfiles = [{hash = "HASH"}]\n[metadata]',
    "pylock.toml": 'lock-version = "1.0"\n[[packages]]\nname = "helper"\nversion = "1.0"\n'
    'wheels = [{hashes = {sha256 = "HEX"}}]',
    "uv.lock": """
        version = 1
        requires-python = ">=3.9"
        [[package]]
        name = "ours"
        source = {virtual = "."}
        dependencies = [{name = "helper"}]
        [[package]]
        name = "helper"
        version = "1.0"
        source = {registry = "INDEX"}
        wheels = [{url = "INDEX/helper-1.0-py3-none-any.whl", hash = "HASH"}]
    """,
}


@pytest.mark.parametrize("name", HASHED)
def test_the_users_own_hashes_are_checked_even_where_that_version_is_installed_already(user, index, name):
    def with_hash(digest):
        user.write(name, HASHED[name].replace("HASH", digest).replace("HEX", digest[7:]).replace("INDEX", index.url))
        return run(user, status=None)

    assert with_hash(hash_of(index.projects["helper"], "1.0")).outcomes == ["pass"]
    refused = with_hash("sha256:" + "0" * 64)
    assert refused.outcomes == ["broken"] and "not the file that its hash names" in refused.out


POETRY = '[[tool.poetry.source]]\nname = "corp"\nurl = "URL"\npriority = "explicit"\n'
UV = '[[tool.uv.index]]\nname = "corp"\nurl = "URL"\nexplicit = true\n[tool.uv.sources]\ncorp-utils = {index = "corp"}'
DECLARED = '[project]\nname = "ours"\nversion = "0"\ndependencies = ["corp-utils"]\n'
SOURCES = {
    "--index-url": {"requirements.txt": "--index-url URL\ncorp-utils"},
    "poetry": {"pyproject.toml": POETRY + '[tool.poetry.dependencies]\ncorp-utils = {version = "*", source = "corp"}'},
    "poetry's primary source": {
        "pyproject.toml": POETRY.replace("explicit", "primary") + '[tool.poetry.dependencies]\ncorp-utils = "*"'
    },
    "poetry.lock": {
        "poetry.lock": '[[package]]\nname = "corp-utils"\nversion = "1.2.0"\n'
        'source = {type = "legacy", url = "URL", reference = "corp"}\n[metadata]'
    },
    "Pipfile.lock": {
        "Pipfile.lock": '{"_meta": {"sources": [{"name": "corp", "url": "URL"}]}, '
        '"default": {"corp-utils": {"version": "==1.2.0", "index": "corp"}}}'
    },
    "pylock.toml": {
        "pylock.toml": 'lock-version = "1.0"\n[[packages]]\nname = "corp-utils"\nversion = "1.2.0"\nindex = "URL"'
    },
    "uv": {"pyproject.toml": DECLARED + UV},
    "uv, beside requirements.txt": {"pyproject.toml": UV, "requirements.txt": "corp_utils"},
}


@pytest.mark.parametrize("way", SOURCES)
def test_a_package_comes_from_its_own_index(user, private, way):
    assert run(user, USES_OURS, "--with", "corp-utils==1.2.0").outcomes == ["wrong"]
    for name, text in SOURCES[way].items():
        user.write(name, text.replace("URL", private.url))
    assert run(user, USES_OURS).outcomes == ["pass"]


def test_a_lock_that_uv_wrote_keeps_its_registries(user, private):
    user.write("pyproject.toml", f'{DECLARED}requires-python = "=={PYTHON}.*"\n' + UV.replace("URL", private.url))
    subprocess.run([find_uv_bin(), "lock", "--quiet"], check=True)
    user.write("pyproject.toml", DECLARED)
    assert run(user, USES_OURS).outcomes == ["pass"]


def test_a_private_index_that_refuses_or_lacks_it_is_not_passed_over(user, cold_cache, private):
    user.write("pyproject.toml", DECLARED + UV.replace("URL", private.url))
    private.password = "changed"
    assert "refused your credentials" in run(user, status=3).out
    private.password = None
    del private.projects["corp-utils"]
    assert "no package named 'corp-utils'" in run(user, status=2).err


def test_a_pin_that_the_index_lacks_does_not_move_to_a_strangers_version(user, private):
    user.write("requirements.txt", "corp-utils==1.3.0")
    assert "requirements.txt:1: The package index has 'corp-utils', but not" in run(user, status=2).err


def test_a_pin_does_not_move_to_another_index(user, private):
    private.projects["corp-utils"] = corp_utils("ours", "1.3.0", tag="cp36-none-any")
    user.write("requirements.txt", f"--extra-index-url {private.url}\ncorp-utils==1.3.0")
    (found,) = run(user, USES_OURS).json["runs"]
    assert found["outcome"] == "unsupported" and "may be a stranger's package" in found["detail"]


def test_a_package_from_a_folder_that_is_gone_is_not_taken_from_the_index(user, private):
    user.write("requirements.txt", "corp-utils @ file:///home/ada/corp-utils")
    assert "No module named 'corp_utils'" in run(user, USES_OURS).out


def test_workspace_members_come_from_the_workspace(user, private):
    member = "[tool.uv.sources]\n{} = {{workspace = true}}\n"
    buildable(user, "packages/utils", "corp-utils", {"corp_utils.py": "WHOSE = 'ours'"})
    buildable(
        user, "packages/api", "api", {"api.py": ""}, 'dependencies = ["corp-utils"]\n' + member.format("corp-utils")
    )
    root = DECLARED.replace("corp-utils", "api") + member.format("api")
    user.write("pyproject.toml", root + '[tool.uv.workspace]\nmembers = ["packages/*"]')
    assert run(user, f"import api\n{USES_OURS}").outcomes == ["pass"]
    user.write("pyproject.toml", root)
    assert "has no member of that name" in run(user, status=2).err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_poetrys_git_source_beside_a_project_table_is_followed_as_its_branch_moves(user, private, tmp_path):
    source = f'[tool.poetry.dependencies]\ncorp-utils = {{git = "{(tmp_path / "repository").as_uri()}"}}'
    user.write("pyproject.toml", DECLARED + source)
    for whose, outcome in (("ours", "pass"), ("changed", "wrong")):
        buildable(user, "../repository", "corp-utils", {"corp_utils.py": f"WHOSE = {whose!r}"})
        commit(tmp_path / "repository")
        assert run(user, USES_OURS).outcomes == [outcome]


def test_a_wheel_that_is_built_again_under_one_version_is_installed_again(user):
    user.write("requirements.txt", "--find-links ../wheels\ncorp-utils")
    user.write("../wheels/keep", "")
    for whose, outcome in (("ours", "pass"), ("changed", "wrong")):
        ((name, (content, _)),) = corp_utils(whose, "1.2.0").items()
        (user.folder.parent / "wheels" / name).write_bytes(content)
        assert run(user, USES_OURS).outcomes == [outcome]


def test_a_pin_file_names_the_projects_own_index(user, private):
    user.write("pyproject.toml", DECLARED + UV.replace("URL", private.url))
    user("pin", "--near", "9.4", "--output", "../pins.txt", "--", "python", user.script(USES_OURS))
    assert f"--extra-index-url {private.url}\n" in (user.folder.parent / "pins.txt").read_text("utf-8")


def test_an_index_that_answers_401_is_said_to_refuse_the_credentials(user, cold_cache, index):
    script = user.script("")
    user("run", script, "--tf", "9.4")
    index.password = "changed"
    # One release is resolved already and the other is not.
    shutil.rmtree(cold_cache / "envs"), shutil.rmtree(cold_cache / "uv")
    runs = user.json("matrix", script, "--tf", "9.3,9.4", "--rerun", status=3).json["runs"]
    assert ["refused your credentials" in one["detail"] for one in runs] == [True, True]


@pytest.mark.parametrize("variable", ["UV_NO_BUILD=1", "PIP_ONLY_BINARY=:all:", "UV_NO_BUILD_PACKAGE=corp-utils"])
def test_a_build_that_the_user_forbids_is_not_run(user, cold_cache, index, monkeypatch, tmp_path, variable):
    buildable(user, "../corp_utils-1.0", "corp-utils", {"corp_utils.py": "WHOSE = 'ours'"})
    with (tmp_path / "corp_utils-1.0/own.py").open("a") as backend:
        backend.write(f"\nopen({str(tmp_path / 'built')!r}, 'w')")
    archive = shutil.make_archive(tmp_path / "source", "gztar", tmp_path, "corp_utils-1.0")
    with open(archive, "rb") as file:
        monkeypatch.setitem(index.projects, "corp-utils", {"corp_utils-1.0.tar.gz": (file.read(), 1)})
    with monkeypatch.context() as patch:
        patch.setenv(*variable.split("="))
        assert run(user, USES_OURS, "--with", "corp-utils", status=None).outcomes == ["unsupported"]
    assert not (tmp_path / "built").exists()
    assert run(user, USES_OURS, "--with", "corp-utils").outcomes == ["pass"]


def test_nothing_is_installed_that_is_newer_than_both_the_release_and_the_users_limit(user, monkeypatch):
    monkeypatch.setenv("UV_EXCLUDE_NEWER", "2025-03-20T00:00:00Z")
    assert run(user, "import keras\nassert keras.V == (1, 4, 0)", "--as-of", "today").outcomes == ["pass"]


def test_the_log_holds_uvs_failure_and_not_the_indexs_password(user, cold_cache, private, monkeypatch):
    private.password = "open/sesame"
    monkeypatch.setenv("UV_INDEX_CORP_USERNAME", "ada")
    monkeypatch.setenv("UV_INDEX_CORP_PASSWORD", private.password)
    user.write("pyproject.toml", DECLARED.replace("corp-utils", "corp-utils==7") + UV.replace("URL", private.url))
    run(user, status=2)
    logged = (cold_cache / "tensorbisect.log").read_text("utf-8")
    assert "No solution found" in logged and "sesame" not in logged


def test_source_that_does_not_build_has_an_error_of_its_own(user, tmp_path):
    buildable(user, "../lib", "lib", {})
    user.write("../lib/own.py", "raise SystemExit(1)")
    uv, lib = Uv(open_cache(), threading.Event()), user.folder.parent / "lib"
    with pytest.raises(SourceBuildError):
        uv(tmp_path, IndexSettings(), "pip", "install", "--python", sys.executable, "--target=built", lib)
