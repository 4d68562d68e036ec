"""Lends compiled bytecode from one environment to another. Compiling it is most of a first import's time."""

import os
from contextlib import suppress
from pathlib import Path


def share(source: Path, target: Path) -> None:
    """Hard-links the .pyc files of modules that two site-packages folders already share as hard links."""
    for folder, children, names in os.walk(source):
        # TensorFlow's C++ headers are most of its files, and hold no Python.
        children[:] = [name for name in children if name != "include"]
        if os.path.basename(folder) != "__pycache__":
            continue
        twin = target / os.path.relpath(folder, source)
        for name in names:
            module = f"{name.partition('.')[0]}.py"
            with suppress(OSError):
                if os.path.samefile(Path(folder).parent / module, twin.parent / module):
                    twin.mkdir(exist_ok=True)
                    os.link(Path(folder, name), twin / name)
