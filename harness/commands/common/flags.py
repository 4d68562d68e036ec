"""Describes a parameter for the command line, and declares the flags that several commands take."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import Parameter
from os import PathLike
from typing import Annotated, Literal

StrPath = str | PathLike[str]
# One value, or several.
Words = str | Sequence[str]
Paths = StrPath | Sequence[StrPath]


# Compared by identity: two commands mean the same by a flag only if they share its declaration.
@dataclass(frozen=True, eq=False)
class Flag:
    """Goes in a parameter's `Annotated`. A keyword-only parameter becomes a flag, and any other an argument."""

    # What stands for the value in the help. Empty for a flag that takes none.
    metavar: str = ""
    help: str = ""
    # A flag that takes "many" may be repeated.
    takes: Literal["one", "two", "many"] = "one"
    alias: str = ""


def flag_of(parameter: Parameter) -> Flag:
    flag: Flag = parameter.annotation.__metadata__[0]
    return flag


def spelling(keyword: str) -> str:
    """Returns a keyword as it is typed after the two dashes: `from_` is "from", and `bad_if` is "bad-if"."""
    return keyword.rstrip("_").replace("_", "-")


Target = Annotated[StrPath, Flag("TARGET")]
Targets = Annotated[StrPath, Flag("TARGET")]
ResultsFolder = Annotated[StrPath | None, Flag("DIR", "Where results are kept.  [default: results]")]
ReportsFolder = Annotated[StrPath | None, Flag("DIR", "Where reports are written.  [default: reports]")]
ReleaseList = Annotated[Words, Flag("RELEASES", "Versions with commas between, a range, minors, all or latest.")]
Between = Annotated[Sequence[StrPath], Flag("A B", "Each a release, a date, a freeze, a lock or a venv.", "two")]
FixedRelease = Annotated[str, Flag("V", "With dates: keep this release on both.")]
Match = Annotated[str, Flag("REGEX", "Follow only failures that match. Others have no verdict.")]
BadIf = Annotated[Words | None, Flag("OUTCOME", "Count only these outcomes as bad.", "many")]
MetricName = Annotated[str, Flag("time|memory", "Compare this, not verdicts. Also: peak, first_call, import.")]
MinEffect = Annotated[float, Flag("FRACTION", "The smallest change in a metric that counts.")]
Switches = Annotated[bool, Flag(help="Try the settings that can stand in for a downgrade.")]
