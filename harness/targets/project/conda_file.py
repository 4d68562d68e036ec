"""conda's environment.yml. Its Python packages come from the package index, under the names that they have there."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import yaml
from packaging.utils import canonicalize_name

from harness.model import Requirements
from harness.releases.recipes import recipes
from harness.targets.named_files import MAX_FILES, files_below
from harness.targets.project.pip_files import from_text
from harness.targets.requirements import is_tensorflow, lines_in, minor_version, origin_of
from harness.targets.text import read_text


def from_conda_file(path: Path, notices: list[str], root: Path) -> Requirements:
    found, lines, left_out, conda = Requirements(), [], [], recipes()["conda"]
    origin, imported = origin_of(path, root), _imported_below(path.parent)
    for entry in yaml.safe_load(read_text(path))["dependencies"]:
        if isinstance(entry, dict):
            pip = from_text("\n".join(entry.get("pip") or ()), path, notices, root)
            # The numbers of these lines are not those of the file.
            own = (replace(line, origin=origin) if line.origin.startswith(f"{origin}:") else line for line in pip.lines)
            found += replace(pip, lines=tuple(own))
            continue
        name, version, build = _parts(str(entry))
        if name == "python":
            found += Requirements(python=minor_version(version) if version.startswith("==") else "")
            continue
        # conda also has C libraries and programs, whose names on the index are free for strangers to take.
        is_listed = name in conda["renamed"] or re.fullmatch("|".join(conda["on_the_index"]), name)
        is_known = is_listed or is_tensorflow(name) or canonicalize_name(name) in imported
        is_python_package = re.search(r"py|^np\d", build) if build else is_known
        if is_python_package and not re.fullmatch("|".join(conda["not_on_the_index"]), name):
            lines.append(conda["renamed"].get(name, name) + version)
        else:
            left_out.append(name)
    if left_out:
        notices.append(
            f"{origin}: left out {len(left_out)} that may be conda's alone: {', '.join(left_out[:20])}. "
            "--with adds a Python package."
        )
    return Requirements(lines_in(lines, origin)).without({line.name for line in found.lines}) + found


def _parts(entry: str) -> tuple[str, str, str]:
    """Returns the name, the version as PEP 440 has it, and the build, of `a=1.2=py_0` or `a[version='>=1']`."""
    plain, _, brackets = entry.rpartition("::")[2].partition("[")
    name, spec = re.findall(r"([\w.-]+)\s*(.*)", plain.strip())[0]
    pairs = re.findall(r"""(\w+)\s*=\s*(?:['"]([^'"]*)['"]|([^,\]\s]+))""", brackets)
    keywords = {key: quoted or bare for key, quoted, bare in pairs}
    spec = keywords.get("version", spec)
    if not (exact := re.match(r"(={0,2})\s*(\d[\w.]*?)\.?\*?(?:[= ](\S+))?$", spec)):
        return name, "" if "|" in spec or spec == "*" else spec, keywords.get("build", "").strip("*")
    # For conda, `=1.24` is a prefix.
    is_whole = exact[1] == "==" or exact[3] or exact[2].count(".") > 1
    return name, f"=={exact[2]}{'' if is_whole else '.*'}", (keywords.get("build") or exact[3] or "").strip("*")


def _imported_below(folder: Path) -> set[str]:
    sources = (file for file in islice(files_below(folder), MAX_FILES) if file.suffix in (".py", ".ipynb"))
    statement = re.compile(r'(?m)(?:^|")[ \t]*(?:import ([\w., ]+)|from (\w+)[\w.]* import)')
    found = (pair for file in sources for pair in statement.findall(file.read_text("utf-8", "replace")))
    return {canonicalize_name(name) for pair in found for name in re.findall(r"(?:^|,) *(\w+)", "".join(pair))}
