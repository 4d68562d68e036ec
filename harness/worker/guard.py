"""Asks the Linux kernel to keep this process, and all that it starts, from changing the user's files.

The controller writes the plan (see execute/guard.py). Nothing here needs privileges.
"""

from __future__ import annotations

import ctypes
import json
import os
import struct
import sys
from typing import Any

assert sys.platform == "linux"

# The exit status of a process whose guard could not be set up. Its target never starts.
FAILED = 126

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_MOVE, _MS_REC, _MS_UNBINDABLE, _MS_PRIVATE = 0x1000, 0x2000, 0x4000, 0x20000, 0x40000
_AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY = -100, 0x8000, 1
_CAPABILITY_VERSION_3 = 0x20080522
_PR_SET_NO_NEW_PRIVS = 38
# These system calls have the same numbers on x86-64 and ARM. Older C libraries have no function for them.
_MOUNT_SETATTR, _LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 442, 444, 445, 446
_LANDLOCK_RULE_PATH_BENEATH = 1
# Landlock's rights: to write to a file or truncate it, and to make, remove, link or rename a folder's entries.
# Truncation came with Linux 6.2, so an older kernel refuses this set.
_CHANGE_A_FILE = 1 << 1 | 1 << 14
_CHANGE_A_FOLDER = _CHANGE_A_FILE | sum(1 << bit for bit in range(4, 14))


def enter(plan_path: str) -> None:
    """Puts this process under the guard, or ends it. The process must have one thread."""
    try:
        with open(plan_path, encoding="utf-8") as file:
            plan = json.load(file)
        if plan["guard"] == "overlay":
            _enter_overlay(plan)
        else:
            _enter_landlock(plan["writable"])
    except OSError as error:
        os.write(2, f"error: the guard on your files could not be set up: {error}\n".encode())
        os._exit(FAILED)


def _call(function: str, *arguments: Any) -> int:
    """Calls the C library, and raises OSError if that fails."""
    values = [
        os.fsencode(argument)
        if isinstance(argument, str)
        else ctypes.c_long(argument)
        if isinstance(argument, int)
        else argument
        for argument in arguments
    ]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def _enter_overlay(plan: dict[str, Any]) -> None:
    """Moves into a view of the file system in which every path is as it was, and changes land in the scratch folder."""
    is_in_user_namespace = _take_own_mounts()
    view = plan["view"]
    _call("mount", plan["upper"], view, None, _MS_BIND, None)
    # The view lies in the scratch folder, which is mounted inside it. This keeps it from holding itself.
    _call("mount", None, view, None, _MS_UNBINDABLE, None)
    for number, (how, path) in enumerate(plan["mounts"]):
        if how.startswith("overlay"):
            try:
                _mount_overlay(path, plan["upper"] + path, f"{plan['work']}/{os.getpid()}-{number}", view + path)
                continue
            except OSError:
                if how != "overlay or read-only":
                    raise
        _call("mount", path, view + path, None, _MS_BIND | _MS_REC, None)
        if how != "writable":
            attributes = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, 0, 0)
            _call("syscall", _MOUNT_SETATTR, _AT_FDCWD, view + path, _AT_RECURSIVE, attributes, len(attributes))
    os.chdir(view)
    _call("mount", ".", "/", None, _MS_MOVE, None)
    os.chroot(".")
    os.chdir(plan["cwd"])
    if is_in_user_namespace and os.geteuid() != 0:
        # A forked run keeps the namespace's capabilities, with which it could read and write what its user cannot.
        _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def _take_own_mounts() -> bool:
    """Gives this process mounts that no other sees. Returns whether that took a user namespace, as it does for most."""
    user, group = os.geteuid(), os.getegid()
    try:
        _call("unshare", _CLONE_NEWNS)
        is_in_user_namespace = False
    except PermissionError:
        _call("unshare", _CLONE_NEWNS | _CLONE_NEWUSER)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
        is_in_user_namespace = True
    _call("mount", None, "/", None, _MS_REC | _MS_PRIVATE, None)
    return is_in_user_namespace


def _mount_overlay(lower: str, upper: str, work: str, place: str) -> None:
    os.makedirs(work)
    layers = (("lowerdir", lower), ("upperdir", upper), ("workdir", work))
    escapes = {ord(character): f"\\{character}" for character in "\\,:"}
    options = ",".join(f"{name}={path.translate(escapes)}" for name, path in layers)
    # Without `volatile`, the end of each run would wait for the whole disk to be flushed.
    _call("mount", "overlay", place, "overlay", 0, f"{options},userxattr,volatile")


def _enter_landlock(writable: list[str]) -> None:
    """Forbids changes everywhere but below these paths."""
    rules = _call("syscall", _LANDLOCK_CREATE_RULESET, struct.pack("Q", _CHANGE_A_FOLDER), 8, 0)
    for path in filter(os.path.exists, writable):
        descriptor = os.open(path, os.O_PATH)
        rule = struct.pack("=Qi", _CHANGE_A_FOLDER if os.path.isdir(path) else _CHANGE_A_FILE, descriptor)
        _call("syscall", _LANDLOCK_ADD_RULE, rules, _LANDLOCK_RULE_PATH_BENEATH, rule, 0)
        os.close(descriptor)
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, rules, 0)
    os.close(rules)
