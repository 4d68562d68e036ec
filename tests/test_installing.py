"""Only what was meant is installed, and it stays as it was installed."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading

import psutil
import pytest
from uv import find_uv_bin

from harness.envs import bytecode
from harness.envs.build import Builder, entry_name
from harness.envs.cache import Cache, open_cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.execute.prefetch import Prefetcher
from harness.model import Device, EnvironmentSpec
from harness.progress import Progress
from harness.releases import index_settings as settings
from harness.releases.catalogue import Catalogue, shipped_versions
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


def installed(cache, release):
    (folder,) = cache.glob(f"envs/{release}-*/**/site-packages/tensorflow")
    return folder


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


# Hashes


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
        [[package]]
        name = "ours"
        source = {virtual = "."}
        dependencies = [{name = "helper"}]
        [[package]]
        name = "helper"
        version = "1.0"
        source = {registry = "INDEX"}
        wheels = [{hash = "HASH"}]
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


# Sources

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


# The user's settings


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


@pytest.mark.parametrize("platform", ["windows-x86_64", "macos-arm64"])
def test_pips_machine_wide_file_is_found_on_each_system(user, tmp_path, monkeypatch, platform):
    monkeypatch.setattr(settings.system, "this_platform", lambda: platform)
    monkeypatch.setattr(settings.system, "IS_WINDOWS", platform.startswith("windows"))
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path))
    expected = tmp_path if platform.startswith("windows") else "/Library/Application Support"
    assert str(expected) in map(str, settings._config_folders())


def test_the_file_of_joined_certificates_is_not_held_open(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).write_text(name)
    bundle = settings.IndexSettings(authorities=(str(tmp_path / "a"), str(tmp_path / "b"))).bundle
    assert bundle not in [file.path for file in psutil.Process().open_files()]
    with open(bundle) as file:
        assert file.read() == "a\nb"


# The cache


def test_equal_modules_share_their_bytecode(user, cold_cache):
    user("run", user.script("import tensorflow.unchanging"), "--tf", "9.3")
    user("run", user.script("import tensorflow.unchanging as u\nassert '9.4' in u.__file__"), "--tf", "9.4")
    (compiled,) = installed(cold_cache, "9.3.0").glob("__pycache__/unchanging.*")
    assert compiled.samefile(installed(cold_cache, "9.4.0") / "__pycache__" / compiled.name)


def test_modules_that_a_neighbour_imported_and_that_differ_are_compiled_ahead(tmp_path):
    python = "{}.{}".format(*sys.version_info)
    for side in ("old", "new"):
        (tmp_path / side / "a-1.dist-info").mkdir(parents=True)
        rows = [f"m{n}.py,sha256={side * (n > 0)}{n},1\n" for n in range(121)]
        (tmp_path / side / "a-1.dist-info/RECORD").write_text("".join(rows))
        for n in range(121):
            (tmp_path / side / f"m{n}.py").write_text(f"x = {n}")
    used = [tmp_path / f"old/m{n}.py" for n in range(120)]
    bytecode.compile_ahead(sys.executable, used, tmp_path, 2, threading.Event())
    likely = bytecode.borrow(tmp_path / "new", python, [tmp_path / "old"])
    assert [path.name for path in likely] == [f"m{n}.py" for n in range(1, 120)]
    assert [path.name[:3] for path in (tmp_path / "new/__pycache__").iterdir()] == ["m0."]


def test_an_environment_built_ahead_stays_only_if_it_is_asked_for(user, cold_cache):
    uv = Uv(open_cache(), threading.Event())
    catalogue, builder = Catalogue(cold_cache), Builder(uv, Progress())
    resolve = Resolver(uv, Progress()).resolve
    right, wrong = (resolve(catalogue[release], Device.CPU, EnvironmentSpec()) for release in ("9.3.0", "9.4.0"))
    ahead = Prefetcher(builder, 2)
    ahead.expect([right, wrong])
    ahead.start()
    for _, future in ahead._started.values():
        future.result()
    assert builder.is_built(right) and builder.is_built(wrong)
    ahead.settle([right])
    ahead.close()
    assert uv.cache.entries() == [entry_name(right)]
    assert not list(cold_cache.glob("uv/archive-v*/*/tensorflow_cpu-9.4.0.dist-info"))


def test_an_installed_file_that_was_edited_spoils_no_release(user, cold_cache):
    script = user.script("import helper\nassert helper.V == 1")
    user("matrix", script, "--tf", "9.0,9.1")
    with (installed(cold_cache, "9.1.2").parent / "helper.py").open("a") as file:
        file.write("V = 0\n")
    # 9.2 is built afterwards, from the same unpacked wheel.
    for release in ("9.2", "9.0", "9.1"):
        assert user.json("run", script, "--tf", release, "--rerun").outcomes == ["pass"]


def test_the_environments_of_an_older_cache_are_not_trusted(user, cold_cache):
    user("run", user.script(""), "--tf", "9.4")
    (cold_cache / "tensorbisect-cache.json").write_text('{"format": 1}')
    assert user.json("cache").json["entries"] == ["downloads/kept"]
    assert not list(cold_cache.glob("uv/archive-v*/*"))


def test_an_eviction_waits_for_an_install_without_holding_it_up(tmp_path):
    cache, cancel = Cache(tmp_path, cap=1), threading.Event()
    (tmp_path / "envs/idle").mkdir(parents=True)
    with cache.installing(cancel):
        eviction = threading.Thread(target=cache.trim, args=(10,))
        eviction.start()
        eviction.join(0.5)
        with cache.scratch():
            assert eviction.is_alive() and cache.entries() == ["envs/idle"]
    eviction.join()
    assert cache.entries() == []


def test_two_builds_at_once_make_room_for_both(tmp_path):
    cache, cancel = Cache(tmp_path, cap=2_500_000), threading.Event()
    (tmp_path / "envs/idle").mkdir(parents=True)
    (tmp_path / "envs/idle/file").write_bytes(b"x" * 10**6)
    with cache.room_for(10**6, cancel):
        assert cache.entries() == ["envs/idle"]
        with cache.room_for(10**6, cancel):
            assert cache.entries() == []


@pytest.mark.real
@pytest.mark.parametrize("release", ["2.0", shipped_versions()[-1]])
def test_real_releases_have_every_file_and_program_that_their_wheels_list(real_user, release):
    script = real_user.script("""
        import csv, glob, os, sysconfig
        assert os.path.isfile(os.path.join(tf.sysconfig.get_include(), "tensorflow/core/framework/op.h"))
        root = sysconfig.get_paths()["purelib"]
        for record in glob.glob(root + "/*.dist-info/RECORD"):
            for name, _, size in csv.reader(open(record)):
                if name.startswith(("tensorflow/", "tensorflow_core/", "clang/")) and size:
                    assert os.path.getsize(os.path.join(root, name)) == int(size), name
        assert os.access(os.path.join(sysconfig.get_paths()["scripts"], "saved_model_cli"), os.X_OK)
    """)
    assert real_user.json("matrix", script, "--tf", release).outcomes == ["pass"]
