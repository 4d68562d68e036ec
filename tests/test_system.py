"""Working with files on every system."""

import os
from pathlib import Path

from harness import system


def test_a_deep_read_only_tree_is_removed(tmp_path):
    deep = Path("\\\\?\\" * system.IS_WINDOWS + str(tmp_path), "top", *["header" * 8] * 6)
    deep.mkdir(parents=True)
    (deep / "op.h").touch(0o444)
    system.remove_tree(tmp_path / "top")
    assert os.listdir(tmp_path) == []
