"""Which versions of other packages a release gets."""

import threading

import pytest

from harness.envs.cache import open_cache
from harness.envs.resolve import Resolver
from harness.envs.solver import Solver
from harness.envs.uv import Uv
from harness.errors import ConflictError, SourceBuildError
from harness.model import Device, EnvironmentSpec
from harness.progress import Progress
from harness.releases.catalogue import Catalogue


def test_requirements_may_be_newer_than_the_release_and_bring_no_second_tensorflow(user):
    script = user.script(
        "import late, keras\nassert (late.ANSWER, tf.V) == (42, (9, 0, 0))\nassert keras.V == (1, 0, 0)"
    )
    assert user.json("run", script, "--tf", "9.0.0", "--with", "late").outcomes == ["pass"]


def test_dependencies_are_of_the_releases_day_unless_asked(user):
    script = user.script("import keras, tensorbisect as tb\ntb.note(keras=keras.V[1])")
    user.write("needs.txt", "tensorflow==2.3  # ours\nkeras==1.2.0\n")
    flags = [(), ("--as-of", "today"), ("--as-of", "2025-02-21"), ("-r", "needs.txt")]
    assert [user.json("run", script, "--tf", "9.1.0", *f).json["runs"][0]["notes"]["keras"] for f in flags] == [
        1,
        5,
        3,
        2,
    ]


def test_a_conflict_is_explained_and_is_no_verdict(user):
    (run,) = user.json("run", user.script(""), "--tf", "9.4", "--with", "picky").json["runs"]
    assert run["outcome"] == "unsupported"
    assert "keras<1" in run["detail"]


def test_a_companion_package_is_matched_to_the_release_or_conflicts(user):
    script = user.script("from importlib import metadata\nassert metadata.version('tf-keras') == tf.__version__")
    assert (
        user.json("run", script, "--tf", "9.3,9.4", "--with", "tf-keras", "--as-of", "today").outcomes == ["pass"] * 2
    )
    assert user.json("run", script, "--tf", "9.4", "--with", "tf-keras==9.3.0").outcomes == ["unsupported"]


def test_a_companion_does_not_fall_back_on_a_version_that_names_no_tensorflow(user):
    script = user.script("import tf_keras")
    assert user.json("run", script, "--tf", "9.2,9.3", "--with", "tf-keras").outcomes == ["unsupported", "pass"]
    assert user.json("run", script, "--tf", "9.2", "--with", "tf-keras==2.15.0").outcomes == ["pass"]


@pytest.mark.parametrize(("later_builds", "status", "outcome"), [(True, 0, "pass"), (False, 3, "broken")])
def test_an_added_package_that_no_longer_builds_gives_way_to_a_later_one(
    user, cold_cache, monkeypatch, later_builds, status, outcome
):
    usual = Solver.solve

    def solve(self, wanted, before, *rest, **options):
        if "helper" in wanted and (before or not later_builds):
            raise SourceBuildError("helper did not build")
        return usual(self, wanted, before, *rest, **options)

    monkeypatch.setattr(Solver, "solve", solve)
    assert user.json("run", user.script(""), "--tf", "9.4", "--with", "helper", status=status).outcomes == [outcome]


@pytest.mark.real
def test_a_swap_that_would_compile_numpy_is_given_up(real_user):
    uv = Uv(open_cache(), threading.Event())
    swap = EnvironmentSpec(python="3.11", forced=("numpy==1.21.1",))
    with pytest.raises(ConflictError, match="no usable wheels"):
        Resolver(uv, Progress()).resolve(Catalogue(uv.cache.root)["2.15.1"], Device.CPU, swap)
