"""Only what was meant is installed, and it stays as it was installed."""

import sys
import threading
from pathlib import Path

import pytest

from harness import system
from harness.envs import bytecode
from harness.envs.build import Builder, entry_name
from harness.envs.cache import STAMP, open_cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.execute.prefetch import Prefetcher
from harness.model import Device, EnvironmentSpec
from harness.progress import Progress
from harness.releases.catalogue import Catalogue, shipped_versions


def installed(cache, release):
    (folder,) = cache.glob(f"envs/{release}-*/**/site-packages/tensorflow")
    return folder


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


@pytest.mark.parametrize("damage", [system.python_in(Path()).as_posix(), STAMP])
def test_an_environment_without_its_interpreter_or_stamp_is_built_again(user, cold_cache, damage):
    script = user.script("")
    user("run", script, "--tf", "9.4")
    next(cold_cache.glob(f"envs/*/{damage}")).unlink()
    reply = user.json("run", script, "--tf", "9.4", "--rerun")
    assert reply.outcomes == ["pass"] and "Installing" in reply.err


def test_a_cached_environment_that_departs_from_its_lock_is_built_again(user, cold_cache):
    script = user.script("import keras\nassert keras.V == (1, 1, 0)")
    user("run", script, "--tf", "9.1.0")
    (record,) = cold_cache.glob("envs/**/site-packages/keras-1.1.0.dist-info")
    for path in (record / "METADATA", record.parent / "keras.py"):
        path.unlink()
    (record / "METADATA").write_text("Name: keras\nVersion: 1.5.0\n")
    (record.parent / "keras.py").write_text("V = (1, 5, 0)\n")
    record.rename(record.with_name("keras-1.5.0.dist-info"))
    assert user.json("run", script, "--tf", "9.1.0", "--rerun").outcomes == ["pass"]


@pytest.mark.real
def test_python_comes_from_conda_forge_when_the_machine_has_none(real_user):
    script = real_user.write(
        "s.py", "import sys, ssl\nassert sys.version_info[:2] == (3, 7) and '/conda/' in sys.base_prefix"
    )
    env = {"TENSORBISECT_PYTHONS": "conda-forge"}
    # The extra requirement makes it an environment that no other test has built with the machine's own Python.
    with real_user.start("run", script, "--tf", "2.0", "--with", "iniconfig==1.0.0", env=env) as controller:
        out, err = controller.communicate()
    assert "s on 2.0.4: pass" in out, err
