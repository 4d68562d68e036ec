"""The catalogue, its recipes and the version selector."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import system
from harness.errors import InputError
from harness.model import Device
from harness.releases import selector
from harness.releases.catalogue import Catalogue, shipped_versions
from harness.releases.recipes import gpu_recipe

VERSIONS = shipped_versions()


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UV_OFFLINE", "1")
        patch.setattr(system, "this_platform", lambda: "linux-x86_64")
        yield Catalogue(tmp_path_factory.mktemp("offline"))


@pytest.mark.parametrize(
    ("version", "cpu", "gpu", "python", "cuda"),
    [
        ("2.0.4", "tensorflow", "tensorflow-gpu", "3.7", "10.0"),
        ("2.11.0", "tensorflow-cpu", "tensorflow", "3.7", "11.2"),
        ("2.11.1", "tensorflow-cpu", "tensorflow", "3.9", "11.2"),
        ("2.15.0.post1", "tensorflow-cpu", "tensorflow", "3.11", "12.2"),
    ],
)
def test_recipes(catalogue, version, cpu, gpu, python, cuda):
    release = catalogue[version]
    assert (release.distribution(), release.distribution(Device.GPU)) == (cpu, gpu)
    assert (release.default_python(cpu), gpu_recipe(version).cuda) == (python, cuda)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.10", ["2.10.1"]),
        ("2.1", ["2.1.4"]),
        ("v2.15.0", ["2.15.0"]),
        ("2.15.0.post1", ["2.15.0.post1"]),
        ("2.9.0, 2.8,2.8.4", ["2.8.4", "2.9.0"]),
        (">=2.15,<2.16.2", ["2.15.0", "2.15.0.post1", "2.15.1", "2.16.1"]),
        ("latest", VERSIONS[-1:]),
        ("all", VERSIONS),
    ],
)
def test_selector(catalogue, text, expected):
    assert selector.many(text, catalogue) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("2.16.0", "Nearest: 2.15.1 and 2.16.1"), ("two", "not a version"), (">=99", "No release"), (">>2", "PEP 440")],
)
def test_selector_errors(catalogue, text, message):
    with pytest.raises(InputError, match=message):
        selector.many(text, catalogue)


@given(st.lists(st.sampled_from(VERSIONS), min_size=1))
def test_a_list_selects_its_releases_once_and_in_order(catalogue, chosen):
    assert selector.many(", ".join(chosen), catalogue) == [version for version in VERSIONS if version in chosen]


@given(st.text("0123.,<>=!~v* post", max_size=12))
def test_any_text_selects_releases_or_is_refused(catalogue, text):
    try:
        assert set(selector.many(text, catalogue)) <= set(VERSIONS)
    except InputError as error:
        assert error.advice
