"""Reading the user's settings for uv and pip."""

import os

import psutil
import pytest

from harness.releases import index_settings as settings
from harness.releases.index_settings import index_settings


def test_the_index_is_uvs_then_pips_then_the_default(tmp_path, monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_NO_CONFIG", "PIP_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    assert index_settings().default is None
    (tmp_path / "pip.conf").write_text("[global]\nindex-url = http://pip.invalid/100%\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert index_settings().default == "http://pip.invalid/100%"
    (tmp_path / "uv.toml").write_text('[[index]]\nurl = "http://uv.invalid"\ndefault = true\n')
    assert index_settings().default == "http://uv.invalid"
    monkeypatch.setenv("UV_DEFAULT_INDEX", "named=http://variable.invalid")
    assert index_settings().default == "http://variable.invalid"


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
