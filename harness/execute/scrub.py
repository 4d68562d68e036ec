"""Takes out of stored text whatever names a person, a host or a secret."""

import getpass
import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.releases.index_settings import without_credentials
from harness.targets.adjust import is_public
from harness.text import printable

_STANDARD_LIBRARY = re.compile(r"(?:/[^\s\"'/]+)+/lib/python3\.\d+/(?:site-packages/)?")
_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|key")
# Account and host names that are also everyday words, and identify nobody.
_ORDINARY = {"root", "user", "admin", "runner", "test", "python", "localhost", "tensorflow", "keras", "model", "data"}


class Scrubber:
    def __init__(self, places: Mapping[Path, str], variables: Mapping[str, str]) -> None:
        replacements = {f"{path}{os.sep}": name for path, name in places.items()}
        replacements |= {str(path): name.rstrip("/") or "." for path, name in places.items()}
        replacements[str(Path.home())] = "~"
        secrets = {name: value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
        secrets |= {name: value for name, value in variables.items() if not is_public(name)}
        replacements |= {value: f"<{name}>" for name, value in secrets.items() if len(value) >= 8}
        self._replacements = sorted(
            (pair for pair in replacements.items() if len(pair[0]) > 2), key=lambda p: -len(p[0])
        )
        self._names = {socket.gethostname(): "<host>"}
        with suppress(OSError, KeyError):
            self._names[getpass.getuser()] = "<user>"

    def __call__(self, text: str) -> str:
        text = _STANDARD_LIBRARY.sub("", without_credentials(printable(text)))
        # A very short host name cannot be replaced everywhere, but this message is known to hold it.
        text = re.sub(r"(?<=in binary running on )\S+(?=\. )", "<host>", text)
        for private, public in self._replacements:
            text = text.replace(private, public)
        for name, public in self._names.items():
            if len(name) > 2 and name not in _ORDINARY:
                text = re.sub(rf"\b{re.escape(name)}\b", public, text)
        return text
