"""Reports the files that Python code reads, lists and looks for. With no overlay, also stops its stray writes."""

from __future__ import annotations

import builtins
import errno
import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable

from . import owners
from .events import emit

if TYPE_CHECKING:
    from .shapes import FileAccess

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# By audit event: how many of its first arguments are paths, and whether a link among them is followed.
_CHANGES = {
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir"), (1, False)),
    **dict.fromkeys(("os.truncate", "os.chmod", "os.chown", "os.utime", "shutil.rmtree"), (1, True)),
    **dict.fromkeys(("os.setxattr", "os.removexattr"), (1, True)),
    "os.rename": (2, False),
    "os.link": (2, True),
}
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/", "/lib", "/bin/", "/sbin/", "/var/lib/")
_WINDOWS_DEVICES = "\\\\.\\"
# These modules look through every folder on sys.path, whatever the target does.
_SEARCHERS = ("importlib", "_frozen_importlib", "pkg_resources", "_pytest", "pkgutil", "zipimport", "linecache")
_GO_BETWEENS = ("os", "genericpath", "posixpath", "ntpath", "pathlib", "glob", "fnmatch", __name__)


def _absolute(name: Any) -> str:
    """Returns the full path, or "" for a descriptor, a device, or a name that the call is about to reject."""
    try:
        path = os.path.abspath(os.fsdecode(name))
    except (TypeError, ValueError, OSError):
        return ""
    return "" if path.startswith(_WINDOWS_DEVICES) or "\0" in path else path


def _prefixes(folders: list[str]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)


class _Reads:
    def __init__(self, near: list[str], ignored: list[str]) -> None:
        self._near = _prefixes(near)
        self._ignored = _prefixes([*ignored, sys.prefix, sys.base_prefix])
        self._seen: set[tuple[str, str]] = set()

    def audit(self, event: str, arguments: Any) -> None:
        if event == "open":
            self.saw(arguments[0], "write" if arguments[2] & _WRITING else "read")
        elif event in ("os.listdir", "os.scandir"):
            self.saw(arguments[0] or ".", "list")
        elif event == "sqlite3.connect" and arguments[0] != ":memory:":
            self.saw(arguments[0], "read")
        elif event == "shutil.rmtree":
            self.saw(arguments[0], "delete")

    def saw(self, name: Any, how: FileAccess) -> None:
        # The target may be close to its limit on recursion, and must not pass it because of us.
        with suppress(RecursionError):
            path = _absolute(name)
            if path and (path, how) not in self._seen and not os.path.join(path, "").startswith(self._ignored):
                self._report(path, how)

    def _report(self, path: str, how: FileAccess) -> None:
        caller = sys._getframe(1)
        while caller.f_back and str(caller.f_globals.get("__name__")).partition("._")[0] in _GO_BETWEENS:
            caller = caller.f_back
        asker = str(caller.f_globals.get("__name__"))
        if "__pycache__" in path or (how in ("list", "probe") and asker.startswith(_SEARCHERS)):
            return
        self._seen.add((path, how))
        if how == "probe" and asker == "shutil" and caller.f_code.co_name == "_access_check":
            emit({"program": os.path.basename(path)})
        elif owners.of_file(path) != owners.WORKER:
            is_libraries = how == "probe" or path.startswith(_SYSTEM) or owners.of_file(path) != owners.USER
            is_near = os.path.join(path, "").startswith(self._near)
            if is_near or not is_libraries or owners.of_frame(caller) == owners.USER:
                emit({"file": (how, path)})


class _Writes:
    def __init__(self, writable: list[str]) -> None:
        self._writable = _prefixes(writable)

    def audit(self, event: str, arguments: Any) -> None:
        if event == "open" and arguments[2] & _WRITING:
            self._check(arguments[0], follows_link=True)
        elif event in _CHANGES and not (event == "os.mkdir" and os.path.lexists(_absolute(arguments[0]))):
            count, follows_link = _CHANGES[event]
            for name in arguments[:count]:
                self._check(name, follows_link)

    def _check(self, name: Any, follows_link: bool) -> None:
        path = _absolute(name)
        if not path or os.path.join(path, "").startswith(("/dev/", "/proc/")):
            return
        folder, last = os.path.split(path)
        real = os.path.realpath(path) if follows_link else os.path.join(os.path.realpath(folder), last)
        if not os.path.join(real, "").startswith(self._writable):
            # Libraries try to keep compiled code beside their source, and do without.
            if "__pycache__" not in real:
                emit({"write_stopped": real})
            raise PermissionError(errno.EACCES, "Permission denied by tensorbisect", path)


class _Observed:
    """Takes the place of a built-in function that raises no audit event. It pickles, compares and inspects as one."""

    def __init__(self, module: Any, name: str, observe: Callable[..., None]) -> None:
        self._function, self._observe = getattr(module, name), observe
        self.__module__, self.__doc__, self._name = module.__name__, self._function.__doc__, name

    def __call__(*arguments: Any, **options: Any) -> Any:
        self, arguments = arguments[0], arguments[1:]
        if options.get("dir_fd") is None:
            # A call with the wrong arguments is left to the function itself to reject.
            with suppress(TypeError, IndexError):
                self._observe(*arguments, **options)
        return self._function(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __reduce__(self) -> str:
        return self._name

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._function

    def __hash__(self) -> int:
        return hash(self._function)

    def __repr__(self) -> str:
        return repr(self._function)

    __class__ = property(lambda self: type(self._function))


def _observe(module: Any, name: str, observe: Callable[..., None]) -> None:
    if hasattr(module, name):
        setattr(module, name, _Observed(module, name, observe))


def _add_audit_hook(audit: Callable[[str, Any], None]) -> None:
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)
        return
    # Python 3.7 has no audit events, so the functions that would raise them are observed.
    _observe(io, "open", lambda file, mode="r", *_, **__: audit("open", (file, mode, _flags_of(mode))))
    builtins.open = io.open
    _observe(os, "open", lambda path, flags, *_, **__: audit("open", (path, None, flags)))
    for event in ("os.listdir", "os.scandir", "os.replace", "os.unlink", *_CHANGES):
        module, name = event.split(".")
        audited = event.replace("replace", "rename").replace("unlink", "remove")
        _observe(__import__(module), name, lambda *given, event=audited, **_: audit(event, given or (None,)))


def _flags_of(mode: str) -> int:
    return os.O_WRONLY if set(mode) & set("wax+") else os.O_RDONLY


def report_reads(near: list[str], ignored: list[str]) -> None:
    """Reports all that is used below `near`, and elsewhere what the user's own code uses. Nothing below `ignored`."""
    reads = _Reads(near, ignored)
    _observe(os, "stat", lambda path, **_: reads.saw(path, "probe"))
    _add_audit_hook(reads.audit)


def stop_writes_outside(writable: list[str]) -> None:
    """Refuses and reports Python's other writes. Landlock reports none, and allows a change of mode or time."""
    _add_audit_hook(_Writes(writable).audit)
