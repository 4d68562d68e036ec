"""Stands in each environment for pip and conda, which would otherwise be found on PATH and change the user's own."""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .shapes import WorkerEvent


def main() -> int:
    name = os.path.basename(sys.argv[0]).replace(".py", "").replace(".exe", "")
    if "TENSORBISECT_EVENTS" in os.environ:
        event: WorkerEvent = {"event": "installer_stopped", "name": name}
        with open(os.environ["TENSORBISECT_EVENTS"], "a", encoding="utf-8") as events:
            events.write(json.dumps(event) + "\n")
    print(f"tensorbisect: {name} cannot be used inside a run. Name the packages with --with.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
if __name__ == "pip":
    # Only `python -m pip` is meant to find this.
    raise ModuleNotFoundError("No module named 'pip'", name="pip")
