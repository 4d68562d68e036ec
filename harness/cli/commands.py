"""Each command's own flags and help. The work is done by the Session method of the same name."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli.options import (
    BadIf,
    Between,
    FixedRelease,
    Match,
    MetricName,
    MinEffect,
    Releases,
    Reports,
    Results,
    Switches,
    Target,
    Targets,
)


def bisect(
    target: Target = "",
    good: Annotated[str, Option(metavar="V", help="A release known to be good. It is verified.")] = "",
    bad: Annotated[str, Option(metavar="V", help="A release known to be bad. It is verified.")] = "",
    all: Annotated[bool, Option("--all", help="Try both ends of every line, for the exact affected set.")] = False,
    match: Match = "",
    bad_if: BadIf = None,
    flaky: Annotated[bool, Option("--flaky", help="Repeat runs until each boundary holds at 95%.")] = False,
    nightly: Annotated[bool, Option("--nightly", help="Narrow on to release candidates and nightlies.")] = False,
    metric: MetricName = "",
    min_effect: MinEffect = 0.1,
    package: Annotated[str, Option(metavar="NAME", help="Search this package's versions instead.")] = "",
    tf: Annotated[str, Option(metavar="RANGE", help="Search only here. With --package: the fixed release.")] = "",
) -> None:
    """Find the releases in which a target's behaviour changed."""


def blame(
    between: Between,
    target: Target = "",
    tf: FixedRelease = "",
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    min_effect: MinEffect = 0.1,
    switches: Switches = True,
) -> None:
    """Find which package causes a difference, and which of its versions."""


def why(
    between: Between,
    target: Target = "",
    tf: FixedRelease = "",
    match: Match = "",
    bad_if: BadIf = None,
) -> None:
    """Find the function, the layer or the weight behind a difference."""


def pin(
    targets: Targets = None,
    near: Annotated[str, Option(metavar="V", help="The release you have or want.  [default: the newest]")] = "",
    tf: Annotated[str, Option(metavar="RELEASES", help="Choose only among these, such as '>=2.15'.")] = "",
    newest: Annotated[bool, Option("--newest", help="Take the newest that passes, not the nearest.")] = False,
    output: Annotated[Path | None, Option(metavar="FILE", help="[default: requirements.txt under --reports]")] = None,
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    good: Annotated[str, Option(metavar="V", help="With --metric: be no worse than this release.")] = "",
    min_effect: MinEffect = 0.1,
    switches: Switches = True,
) -> None:
    """Find the nearest release on which all targets pass, and write its requirements."""


def threshold(
    param: Annotated[str, Option(metavar="NAME", help="A scenario's parameter, or a script's top-level constant.")],
    range: Annotated[tuple[str, str], Option("--range", metavar="LO HI", help="Whole numbers search whole numbers.")],
    target: Target = "",
    tf: Annotated[str, Option(metavar="V", help="The release to run on.  [default: latest]")] = "",
    precision: Annotated[float, Option(metavar="FRACTION", help="Relative, for real numbers.")] = 0.005,
    match: Match = "",
    bad_if: BadIf = None,
) -> None:
    """Find the value of a parameter at which the verdict flips."""


def run(target: Target = "", tf: Releases = "latest") -> None:
    """Run one target on one release, and show its output."""


def matrix(
    targets: Targets = None,
    tf: Releases = "",
    shard: Annotated[str, Option(metavar="I/N", help="Run only this share of the releases.")] = "",
    fork: Annotated[bool, Option(help="Import TensorFlow once, and fork for each case that allows it.")] = True,
    confirm: Annotated[bool, Option("--confirm", help="Repeat both sides of each change in fresh processes.")] = False,
    timings: Annotated[bool, Option("--timings", help="Also sample the time and memory of benchmarks.")] = False,
    min_effect: MinEffect = 0.1,
    lean: Annotated[
        bool, Option("--lean", help="Leave benchmarks, controls and workarounds off most patches.")
    ] = False,
    missing: Annotated[
        bool, Option("--missing", help="Run only what no kind of machine has measured, and the release before it.")
    ] = False,
) -> None:
    """Run targets on many releases, then write the reports.

    By default: every scenario, on the last patch of each minor line and on the releases that its claim names.
    """


def compare(
    before: Annotated[str, Argument(metavar="A")],
    after: Annotated[str, Argument(metavar="B")],
    targets: Targets = None,
    check: Annotated[bool, Option("--check", help="Exit 1 if anything regressed.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    metric: Annotated[
        list[str] | None, Option(metavar="time|memory|none", help="What to measure.  [default: a benchmark's own]")
    ] = None,
    min_effect: MinEffect = 0.1,
    match: Match = "",
    bad_if: BadIf = None,
) -> None:
    """Show what changes between two releases: verdicts, time and memory."""


def upgrade(
    to: Annotated[str, Option(metavar="V", help="The release to move to.")],
    path: Annotated[str, Argument(metavar="[PATH]", show_default=False)] = ".",
    from_: Annotated[str, Option("--from", metavar="V", help="[default: the project's own pin]")] = "",
    static: Annotated[bool, Option("--static", help="Only read the code. Install and run nothing.")] = False,
    check: Annotated[bool, Option("--check", help="Exit 1 if anything breaks.")] = False,
    sarif: Annotated[Path | None, Option(metavar="FILE", help="Also write the findings as SARIF.")] = None,
    github: Annotated[bool, Option("--github", help="Also print annotations for GitHub Actions.")] = False,
    switches: Switches = True,
) -> None:
    """List all that moving a project to another release breaks, by file and line.

    It reads the code, runs the tests (or the command after '--') on both releases, and loads the saved models.
    """


def compat(
    target: Target = "",
    tf: Releases = "",
    writers: Annotated[str, Option(metavar="RELEASES", help="Write on these.  [default: --tf]")] = "",
    readers: Annotated[str, Option(metavar="RELEASES", help="Read on these.  [default: --tf]")] = "",
) -> None:
    """Write on one release and read on another: a writer by reader table.

    A scenario is tried on 2.8, 2.15, 2.16 and the newest release by default, and a saved model on every minor line.
    """


def triage(
    tf: Annotated[str, Option("--tf", "--reported", metavar="V", help="The release in the report.")],
    target: Target = "",
    match: Match = "",
    bad_if: BadIf = None,
) -> None:
    """Check a bug report on its release, the newest release and the newest nightly, and draft a reply."""


def known(
    words: Annotated[list[str] | None, Argument(metavar="[VERSION] [TEXT]...", show_default=False)] = None,
    tf: Annotated[str, Option("--tf", metavar="V", help="The release, if it is not the first word.")] = "",
    reports: Annotated[Path | None, Option(metavar="DIR", help="Read these reports, not the bundled ones.")] = None,
) -> None:
    """Say what is known about a release, an API name or a pasted error.

    The answer comes from the published results. Nothing is installed or run.
    """


def report(
    results: Results = None,
    reports: Reports = None,
    check: Annotated[bool, Option("--check", help="Write nothing; exit 1 if the reports are out of date.")] = False,
) -> None:
    """Build the Markdown reports from stored results."""


def merge(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...")],
    results: Results = None,
) -> None:
    """Add other results folders to --results. Doing it twice changes nothing."""


def pack(
    results: Results = None,
    prune: Annotated[
        bool, Option("--prune", help="Also delete the runs that an edit or --rerun has replaced.")
    ] = False,
) -> None:
    """Move each scenario's runs into one file, to commit or to send."""


def releases(
    tf: Releases = "all",
    refresh: Annotated[bool, Option("--refresh", help="Ask the index for new releases now.")] = False,
) -> None:
    """List TensorFlow's releases, and how each is installed here."""


def cache(
    action: Annotated[str, Argument(metavar="[list|trim|clean]")] = "list",
) -> None:
    """Show the cache, trim it to its cap, or remove all that is not in use."""


def doctor(
    cuda: Annotated[
        str, Option(metavar="RELEASES", help="Build these GPU environments and load their libraries. Needs no GPU.")
    ] = "",
) -> None:
    """Say what this machine can run, and why not the rest."""


def list_(
    tag: Annotated[str, Option(help="Only scenarios with this tag, or in this folder.")] = "",
) -> None:
    """List the bundled scenarios, and those in ./scenarios."""


def new(
    name: Annotated[str, Argument(metavar="NAME", help="A name, for scenarios/NAME.yaml, or a .yaml path.")],
) -> None:
    """Write a new scenario to start from."""


def validate(
    targets: Targets = None,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of a scenario, for editors.")] = False,
) -> None:
    """Check scenarios and scripts for mistakes, without running them."""


MEASURING = (bisect, blame, why, pin, threshold, run, matrix, upgrade, compare, compat, triage)
BY_SITUATION: dict[str, tuple[Callable[..., None], ...]] = {
    "Something broke, crashed or got slow": (bisect, blame, why, pin, threshold),
    "Before you upgrade": (upgrade, known, compare, compat),
    "Try a script or a bug report on releases that you name": (run, triage, matrix),
    "Write a scenario": (new, validate, list_),
    "Stored results": (report, merge, pack),
    "This machine": (doctor, releases, cache),
}
