"""Entry point, run by path: `main.py JOB.json`, or `main.py --serve FD EVENTS` for a fork server."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from typing import Any

# A name that no script will import, so that the worker's modules shadow nothing.
PACKAGE = "_tensorbisect"


def load(module: str) -> Any:
    if PACKAGE not in sys.modules:
        here = os.path.dirname(os.path.abspath(__file__))
        spec: Any = importlib.util.spec_from_file_location(PACKAGE, os.path.join(here, "__init__.py"))
        sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
        importlib.import_module(f"{PACKAGE}.bytecode").divert()
    return importlib.import_module(f"{PACKAGE}.{module}")


if __name__ == "__main__":
    del sys.path[0]
    target = load("target")
    if sys.argv[1] != "--serve":
        # Python's shutdown takes up to a second, but skipping it would hide a crash at exit.
        sys.exit(target.run(sys.argv[1]))
    # A fork server returns only in its children, each with a job of its own.
    server = load("forkserver")
    server.leave(target.run(server.serve(int(sys.argv[2]), sys.argv[3])))
