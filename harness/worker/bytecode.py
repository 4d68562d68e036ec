"""Hands the bytecode that a run compiles to the controller, since the run itself cannot change its environment."""

from __future__ import annotations

import os
import sys
import time
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from typing import Any


def divert() -> None:
    """Has Python write the bytecode of installed modules, and of the worker's, into the run's scratch folder."""
    folder, started = os.environ.get("TENSORBISECT_BYTECODE"), time.time()
    if not folder:
        return
    tops = {"environment": os.path.join(sys.prefix, ""), "worker": os.path.join(os.path.dirname(__file__), "")}
    usual = SourceFileLoader.set_data

    def set_data(loader: Any, path: str, data: bytes, **options: Any) -> None:
        for name, top in tops.items():
            # Not what another loader has rewritten, nor the bytecode of a source that this run has edited.
            is_plain = type(loader) is SourceFileLoader and path.startswith(top)
            if is_plain and os.lstat(source_from_cache(path)).st_ctime < started:
                usual(loader, os.path.join(folder, name, path[len(top) :]), data, **options)

    type.__setattr__(SourceFileLoader, "set_data", set_data)
