"""Whose code a file holds."""

import os

import pytest

from harness.worker import owners


@pytest.mark.parametrize(
    ("inside", "owner"), [("keras/src/a.py", "keras"), ("google/protobuf/a.py", "protobuf"), ("google", "google")]
)
def test_an_installed_file_or_a_namespace_folder_has_its_packages_name(tmp_path, inside, owner):
    assert owners.of_file(os.path.join(tmp_path, "site-packages", *inside.split("/"))) == owner
