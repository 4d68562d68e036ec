"""The keywords that every measuring question takes. Each is a command's long flag."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict

from harness.model import Device

StrPath = str | PathLike[str]
# One value, or several where the flag may be repeated.
Words = str | Sequence[str]


class Options(TypedDict, total=False):
    device: Device | Literal["cpu", "gpu"] | None
    with_: Words | None
    requirements: StrPath | Sequence[StrPath] | None
    extra: Words | None
    group: Words | None
    keep_pins: bool
    no_project: bool
    python: str
    as_of: str
    # As a mapping, or as typed: "NAME=VALUE".
    env: Mapping[str, str] | Words | None
    set: Mapping[str, object] | Words | None
    same_as: str
    rtol: float | None
    atol: float | None
    writer: str
    bad_output: str
    share: StrPath | Sequence[StrPath] | None
    timeout: float | None
    memory: float | None
    results: StrPath | None
    reports: StrPath | None
    rerun: bool
    jobs: int | None
    scheduler: str
    # What follows '--'.
    command: Words | None
