"""The shipped locks and wheels of every platform, and making the locks again."""

from functools import cache

import pytest

from harness import system
from harness.envs.resolve import Resolver, cut_off
from harness.errors import BuildError, InputError
from harness.maintenance import relock
from harness.model import Device, EnvironmentSpec, changes_between, name_of
from harness.progress import Progress
from harness.releases import locks, selector
from harness.releases.catalogue import Catalogue
from harness.releases.locks import lock_for
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, recipes

PLATFORMS = list(recipes()["platforms"])


@pytest.fixture
def catalogue_on(tmp_path, monkeypatch):
    def make(platform):
        with monkeypatch.context() as patch:
            patch.setenv("UV_OFFLINE", "1")
            monkeypatch.setattr(system, "this_platform", lambda: platform)
            return Catalogue(tmp_path)

    return make


def locked(catalogue, version, notices=None):
    progress = Progress()
    progress.warn = (notices if notices is not None else []).append
    return Resolver(None, progress).resolve(catalogue[version], Device.CPU, EnvironmentSpec())


@pytest.mark.parametrize(("platform", "least"), [*zip(PLATFORMS, [73, 25, 28, 62, 72], strict=True)])
def test_every_release_with_a_wheel_has_a_lock_with_one_tensorflow(catalogue_on, platform, least):
    catalogue = catalogue_on(platform)
    assert len(catalogue.installable) >= least
    for version in catalogue.installable:
        packages = locked(catalogue, version)
        assert packages.pins == lock_for(version, platform).pins
        assert [pin for pin in packages.pins if name_of(pin) in TENSORFLOW_DISTRIBUTIONS] == [
            f"{packages.distribution}=={version}"
        ]
        assert "numpy" in packages.versions and not any("/" in pin for pin in packages.pins)


@pytest.mark.real
def test_every_locked_package_installs_without_a_compiler(catalogue_on):
    for platform in PLATFORMS:
        catalogue = catalogue_on(platform)
        for packages in (locked(catalogue, version) for version in catalogue.installable):
            assert relock.lacking_wheels(packages.pins, packages.python, platform) == [], (platform, packages.release)
    assert relock.lacking_wheels(["numpy==1.19.5", "termcolor==1.1.0"], "3.8", "macos-arm64") == ["numpy==1.19.5"]


def test_a_lock_that_fails_loses_no_other(catalogue_on, tmp_path, cold_cache, monkeypatch):
    linux, windows = "linux-x86_64", "windows-x86_64"
    known = catalogue_on(linux)

    def resolve(_, release):
        if (release.version, release.platform) in (("2.19.0", linux), ("2.19.1", windows)):
            raise BuildError("No wheel.")
        return locks.Lock((f"numpy=={PLATFORMS.index(release.platform)}",))

    monkeypatch.setattr(relock, "resolve_lock", resolve)
    monkeypatch.setattr(relock.catalogue, "fetch", lambda *_: [known[one] for one in ("2.18.1", "2.19.0", "2.19.1")])
    monkeypatch.setattr(relock.catalogue, "SHIPPED", tmp_path / "shipped.json")
    monkeypatch.setattr(locks, "_FOLDER", tmp_path / "locks")
    monkeypatch.setattr(locks, "_differences", cache(locks._differences.__wrapped__))
    first, second = relock.relock(everything=False)
    assert f"2.19.0 was not locked for {linux}" in first and f"2.19.1 was not locked for {windows}" in second
    assert relock.catalogue.shipped_versions() == ["2.18.1", "2.19.1"]
    assert [bool(lock_for(one, windows).pins) for one in ("2.18.1", "2.19.0", "2.19.1")] == [True, False, False]
    assert lock_for("2.19.1", "macos-arm64").pins == ("numpy==2",)


@pytest.mark.parametrize(
    ("platform", "version", "distribution", "day"),
    [
        ("windows-x86_64", "2.9.3", "tensorflow-cpu", "2022-11-17"),
        ("windows-x86_64", "2.10.1", "tensorflow-intel", "2023-03-15"),
        ("windows-x86_64", "2.18.1", "tensorflow-cpu", "2025-03-13"),
        ("macos-arm64", "2.12.0", "tensorflow-macos", "2023-05-16"),
        ("macos-arm64", "2.16.1", "tensorflow", "2024-03-10"),
        ("linux-aarch64", "2.15.1", "tensorflow-cpu-aws", "2024-03-15"),
    ],
)
def test_the_real_wheel_and_its_own_day_are_taken(catalogue_on, platform, version, distribution, day):
    release = catalogue_on(platform)[version]
    assert (release.distribution(), cut_off(release, distribution)[:10]) == (distribution, day)


@pytest.mark.parametrize(
    ("platform", "pair"),
    [
        ("windows-x86_64", ("2.9.3", "2.10.0")),
        ("macos-arm64", ("2.15.0", "2.16.1")),
        ("linux-aarch64", ("2.15.1", "2.16.1")),
    ],
)
def test_blame_sees_one_tensorflow_where_its_name_changes(catalogue_on, platform, pair):
    catalogue = catalogue_on(platform)
    changed = [change.package for change in changes_between(*(locked(catalogue, one) for one in pair))]
    assert [name for name in changed if name in TENSORFLOW_DISTRIBUTIONS] == ["tensorflow"]


def test_a_lock_that_overrules_tensorflow_says_so(catalogue_on):
    notices = []
    locked(catalogue_on("macos-arm64"), "2.5.0", notices)
    assert "numpy==1.21.0" in notices[0] and "no wheel for macos-arm64" in notices[0]


@pytest.mark.parametrize("text", ["2.3", "<2.5", "2.11.1"])
def test_a_release_with_no_wheel_is_refused_with_the_range_that_has(catalogue_on, text):
    with pytest.raises(InputError, match="wheel for macos-arm64") as refusal:
        selector.many(text, catalogue_on("macos-arm64"))
    assert "on macos-arm64 is 2.5.0 to 2.2" in refusal.value.advice and "Dockerfile" in refusal.value.advice
