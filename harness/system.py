"""What differs between Linux, macOS and Windows."""

import os
import platform
import re
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.crashes import STATUS_OF

if TYPE_CHECKING:
    import psutil

IS_LINUX, IS_WINDOWS = sys.platform == "linux", sys.platform == "win32"
# Windows has no fork, and on macOS a child of a process with threads may crash.
CAN_FORK = IS_LINUX
# In worker/: it ends a command's whole process tree.
SUPERVISOR = "supervise_windows.py" if IS_WINDOWS else "supervise.py"
PIP_CONFIGURATION = "pip.ini" if IS_WINDOWS else "pip.conf"
# Without these, Python on Windows may not start.
_VITAL = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PATHEXT", "COMSPEC", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS")
# On Windows a signal ends a process with this status. Only faulthandler's words tell it from `exit(3)`.
_SIGNALLED = 3
_FATAL_WORDS = {"Aborted": "SIGABRT", "Segmentation": "SIGSEGV", "Floating": "SIGFPE", "Illegal": "SIGILL"}
_SHORT_PATH = 259


def cache_folder() -> Path:
    """Returns the folder that TENSORBISECT_CACHE names, or else this system's usual place for caches."""
    from platformdirs import user_cache_path

    named = os.environ.get("TENSORBISECT_CACHE")
    return Path(named).expanduser().resolve() if named else user_cache_path("tensorbisect", appauthor=False)


def this_platform() -> str:
    """Returns the running Python's platform, as in "linux-x86_64". It may be emulated."""
    if IS_WINDOWS:
        return f"windows-{sysconfig.get_platform().rpartition('-')[2].replace('amd64', 'x86_64')}"
    return f"{sys.platform.replace('darwin', 'macos')}-{platform.machine().lower()}"


# Processes


def vital_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in _VITAL if IS_WINDOWS and name in os.environ}


def out_of_reach_of_ctrl_c() -> dict[str, Any]:
    """Returns the options for `subprocess.Popen` that keep Ctrl-C from reaching the child."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def portable_status(status: int, stacks: str) -> int:
    """Returns an exit status in the form that `crashes` reads. `stacks` is what faulthandler wrote."""
    if IS_WINDOWS and status == _SIGNALLED and (fatal := re.search(r"Fatal Python error: (\w+)", stacks)):
        return STATUS_OF[_FATAL_WORDS.get(fatal[1], "SIGABRT")]
    with suppress(ValueError, KeyError):
        return STATUS_OF[signal.Signals(-status).name]
    return status


def ask_for_stacks(process: "psutil.Process") -> None:
    """Asks a process to print its stacks. A process without a handler ignores this, and Windows cannot ask."""
    if sys.platform != "win32":
        process.send_signal(signal.SIGURG)


def unshared_memory(process: "psutil.Process") -> int:
    """Returns a process's share of memory on Linux. Elsewhere, shared pages count in full."""
    return int(getattr(process.memory_full_info(), "pss")) if IS_LINUX else process.memory_info().rss  # noqa: B009


def shell_command(words: Sequence[str]) -> str:
    """Joins words into a command for sh, or on Windows for PowerShell."""
    if not IS_WINDOWS:
        return shlex.join(words)
    is_plain = re.compile(r"[\w+=:./\\-]+").fullmatch
    return " ".join(word if is_plain(word) else "'{}'".format(word.replace("'", "''")) for word in words)


# Interpreters


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if IS_WINDOWS else "bin/python")


def site_packages_in(environment: Path, minor: str) -> Path:
    return environment / ("Lib" if IS_WINDOWS else f"lib/python{minor}") / "site-packages"


def python_installed_in(prefix: Path) -> Path:
    return prefix / ("python.exe" if IS_WINDOWS else "bin/python")


def library_folders(python: Path) -> list[Path]:
    """Returns the folders for PATH in which a conda interpreter on Windows keeps the C++ runtime and OpenSSL."""
    return [python.parent, python.parent / "Library" / "bin"] if IS_WINDOWS else []


def installed_pythons(minor: str) -> Iterator[Path]:
    """Yields the interpreters that may be of this version. pyenv's shims hide some, so its folder is searched."""
    home = Path.home()
    pyenv = Path(os.environ.get("PYENV_ROOT") or home / (".pyenv/pyenv-win" if IS_WINDOWS else ".pyenv"))
    uv = home / ("AppData/Roaming" if IS_WINDOWS else ".local/share") / "uv/python"
    for folder, pattern in (
        (pyenv, f"versions/{minor}.*"),
        (Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or uv), f"cpython-{minor}.*"),
        (home / "AppData/Local/Programs/Python", f"Python{minor.replace('.', '')}"),
    ):
        yield from map(python_installed_in, sorted(folder.glob(pattern), reverse=True))
    name = "python.exe" if IS_WINDOWS else f"python{minor}"
    yield from filter(os.path.exists, (Path(folder, name) for folder in os.get_exec_path()))


# Files


def machine_wide_settings() -> list[Path]:
    """Returns the folders in which pip and uv look for the settings of all users, most specific first."""
    if IS_WINDOWS:
        return [Path(os.environ.get("PROGRAMDATA", r"C:\ProgramData"))]
    listed = map(Path, os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep))
    on_macos = [Path("/opt/homebrew/share"), Path("/Library/Application Support")]
    return [*listed, *(on_macos if this_platform().startswith("macos") else []), Path("/etc")]


def link(place: Path, target: Path) -> bool:
    """Makes a symbolic link. Returns False if that is refused, as it is on Windows outside Developer Mode."""
    with suppress(OSError):
        place.symlink_to(target, target_is_directory=IS_WINDOWS and target.is_dir())
    return os.path.islink(place)


def replace(source: Path, target: Path) -> None:
    """Renames a file over another. Retries on Windows, which refuses while a virus scanner has either open."""
    for pause in (0.01, 0.1, 0.5, 2) if IS_WINDOWS else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def remove_tree(folder: str | Path) -> None:
    """Removes as much of a folder as can be removed."""

    def make_writable_and_retry(function: Callable[[str], object], path: str, _: object) -> None:
        with suppress(OSError):
            if IS_WINDOWS and function is os.unlink:
                os.chmod(path, stat.S_IWRITE)
                function(path)
        # A folder that its owner cannot enter or change: an overlay leaves one, and so may a run.
        for place in (os.path.dirname(path), path):
            with suppress(OSError):
                mode = os.lstat(place).st_mode
                if len(place) >= len(top) and stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(place, stat.S_IRWXU)
                    remove_tree(place)

    top = os.path.abspath(folder)
    # The prefix lifts the limit on a path's length, which TensorFlow's C++ headers pass.
    shutil.rmtree(rf"\\?\{top}" if IS_WINDOWS and top[1] == ":" else top, onerror=make_writable_and_retry)


def bytes_on_disk(facts: os.stat_result) -> int:
    return int(getattr(facts, "st_blocks", facts.st_size / 512) * 512)


@cache
def path_limit() -> int | None:
    """Returns the length of the longest path that Python can open, where that is short enough to matter."""
    if sys.platform == "win32":
        import winreg

        settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
            if winreg.QueryValueEx(key, "LongPathsEnabled")[0]:
                return None
    return _SHORT_PATH if IS_WINDOWS else None
