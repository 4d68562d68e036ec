"""Puts a pip and a conda that refuse to run into an environment. worker/no_installer.py is their code."""

import shutil
from pathlib import Path

from harness.processes import WORKER

_MODULE = "_tensorbisect_no_installer"
_PROGRAMS = ("pip", "pip3", *(f"pip3.{minor}" for minor in range(6, 20)), "pipx", "conda", "mamba", "micromamba")


def put_into(site_packages: Path, python: Path) -> None:
    """Adds the refusing programs, but leaves a real pip that the project asks for. That writes nowhere else."""
    from installer.scripts import Script
    from installer.utils import get_launcher_kind

    for module in (_MODULE, "pip"):
        if not (site_packages / module).exists():
            shutil.copyfile(WORKER / "no_installer.py", site_packages / f"{module}.py")
    for program in _PROGRAMS:
        name, content = Script(program, _MODULE, "main", "console").generate(str(python), get_launcher_kind())
        if not (script := python.parent / name).exists():
            script.write_bytes(content)
            script.chmod(0o755)
