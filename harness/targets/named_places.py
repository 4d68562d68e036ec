"""The files and folders that a target names by absolute path, in its code, its arguments or its variables."""

import ast
import os
import re
from pathlib import Path

from harness.targets.analysis import case_trees
from harness.targets.case import Case
from harness.targets.nearby import is_everyones

_ABSOLUTE = re.compile(r"/|(~|[A-Za-z]:)[/\\]")
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/bin", "/usr/lib", "/usr/local/cuda", "/bin", "/lib")


def named_places(case: Case, in_home_too: bool = True) -> list[Path]:
    """Returns each named path that exists, or else its folder. `in_home_too` adds those written with ~."""
    constants = (node.value for tree in case_trees(case) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    arguments = [part.strip("'\"") for word in case.command[1:] for part in (word, *re.split(r"[\s=<>;]+", word))]
    # Arguments that lead into the project are pointed at its copy.
    arguments = [word for word in arguments if not Path(word).is_relative_to(case.folder)]
    places = set()
    for text in (*constants, *arguments, *case.env.values(), *map(str, case.params.values())):
        if isinstance(text, str) and _ABSOLUTE.match(text) and (in_home_too or not text.startswith("~")):
            name = os.path.expanduser(re.split(r"[*{\0]", text)[0])
            path = Path(name if os.path.exists(name) else os.path.dirname(name))
            if os.path.exists(path) and not name.startswith(_SYSTEM) and not is_everyones(path):
                places.add(path)
    return sorted(places)
