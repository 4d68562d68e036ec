"""Commands that choose for themselves what to run."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness.cli.options import (
    BadIf,
    Match,
    MetricName,
    MinEffect,
    Shared,
    Switches,
    Target,
    Targets,
    with_shared_flags,
)
from harness.cli.present.answer import Answer
from harness.errors import UsageError
from harness.model import Device

if TYPE_CHECKING:
    from harness.cli.session import Session


@with_shared_flags
def bisect(
    shared: Shared,
    target: Target = "",
    good: Annotated[str, Option(metavar="V", help="A release known to be good. It is verified.")] = "",
    bad: Annotated[str, Option(metavar="V", help="A release known to be bad. It is verified.")] = "",
    all_: Annotated[bool, Option("--all", help="Try both ends of every line, for the exact affected set.")] = False,
    match: Match = "",
    bad_if: BadIf = None,
    flaky: Annotated[bool, Option("--flaky", help="Repeat runs until each boundary holds at 95%.")] = False,
    nightly: Annotated[bool, Option("--nightly", help="Narrow on to release candidates and nightlies.")] = False,
    metric: MetricName = "",
    min_effect: MinEffect = 0.1,
    package: Annotated[str, Option(metavar="NAME", help="Search this package's versions instead.")] = "",
    tf: Annotated[str, Option(metavar="RANGE", help="Search only here. With --package: the fixed release.")] = "",
) -> Answer:
    """Find the releases in which a target's behaviour changed."""
    from harness.cli import parsing
    from harness.cli.present.bisection import bisection_answer, nightly_json
    from harness.cli.present.metrics import metric_answer
    from harness.cli.session import answer_with
    from harness.jobs import bisect as job
    from harness.jobs.bisect_metric import bisect_metric
    from harness.jobs.nightly import narrow_each

    criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
    package = parsing.package(package)
    if gauge and (nightly or package or flaky or match or bad_if):
        raise UsageError(
            "--metric does not combine with --nightly, --package, --flaky, --match or --bad-if.",
            "`blame --metric` finds the package behind a step.",
        )
    if package and nightly:
        raise UsageError("--nightly is for TensorFlow's own builds.", "Leave out --package.")

    def work(session: "Session") -> Answer:
        lab = session.lab
        session.settle_references([session.release(good)] if good and not package else ())
        bounds = job.Bounds(good, bad, "" if package else tf)
        request = job.Request(session.scenario, bounds, shared.device, criteria, all_, flaky, session.jobs)
        if gauge:
            steps = bisect_metric(lab, request, gauge)
            return metric_answer(steps, lab.executor.machine(steps.device), session.command_line)
        if package:
            result = job.bisect_package(lab, request, package, session.release(tf or "latest"))
        else:
            result = job.bisect(lab, request)
        narrowed = narrow_each(lab, result) if nightly else []
        machine, has_gpu = lab.executor.machine(result.device), bool(lab.executor.machine(Device.GPU))
        answer = bisection_answer(result, narrowed, machine, has_gpu, session.command_line)
        return replace(answer, data=answer.data | nightly_json(narrowed)) if nightly else answer

    nothing = {"status": "inconclusive", "transitions": [], "releases": {}, "affected": []}
    return answer_with(shared, [target], work, single=True, when_nothing_runs=nothing)


@with_shared_flags
def blame(
    shared: Shared,
    between: Annotated[tuple[str, str], Option(metavar="A B", help="Each a release, a date or a `pip freeze` file.")],
    target: Target = "",
    tf: Annotated[str, Option(metavar="V", help="With dates: keep this release on both.")] = "",
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    min_effect: MinEffect = 0.1,
    switches: Switches = True,
) -> Answer:
    """Find which package causes a difference, and which of its versions."""
    from harness.cli import parsing
    from harness.cli.present.blame import blame_answer
    from harness.cli.session import answer_with
    from harness.jobs import blame as job
    from harness.jobs.common import one_device, register
    from harness.jobs.endpoints import endpoint

    criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)

    def work(session: "Session") -> Answer:
        lab, fixed = session.lab, session.release(tf) if tf else None
        session.settle_references()
        device = one_device(lab, session.scenario, shared.device)
        before, after = (endpoint(lab, session.scenario.primary, device, text, fixed) for text in between)
        register(lab, session.scenario)
        return blame_answer(job.blame(lab, before, after, criteria, gauge, switches), between, session.command_line())

    return answer_with(shared, [target], work, single=True, when_nothing_runs={"status": "inconclusive", "cause": None})


@with_shared_flags
def pin(
    shared: Shared,
    targets: Targets = None,
    near: Annotated[str, Option(metavar="V", help="The release you have or want.  [default: the newest]")] = "",
    tf: Annotated[str, Option(metavar="RELEASES", help="Choose only among these, such as '>=2.15'.")] = "all",
    newest: Annotated[bool, Option("--newest", help="Take the newest that passes, not the nearest.")] = False,
    output: Annotated[Path | None, Option(metavar="FILE", help="[default: requirements.txt under --reports]")] = None,
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    good: Annotated[str, Option(metavar="V", help="With --metric: be no worse than this release.")] = "",
    min_effect: MinEffect = 0.1,
    switches: Switches = True,
) -> Answer:
    """Find the nearest release on which all targets pass, and write its requirements."""
    from harness.cli import parsing
    from harness.cli.present.pin import pin_answer, requirements_path, write_requirements
    from harness.cli.session import answer_with
    from harness.jobs import pin as job

    criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
    if not (targets or shared.invocation.command):
        raise UsageError("Name the targets that must pass.", "Give scenarios, scripts, or a command after '--'.")
    if good and not gauge:
        raise UsageError("--good applies to --metric.", "Use --near for the release to stay close to.")
    path = requirements_path(output, shared.reports)

    def work(session: "Session") -> Answer:
        allowed = session.releases(tf)
        session.settle_references()
        request = job.Request(
            session.scenarios,
            near=session.release(near) if near else allowed[-1],
            allowed=allowed,
            python=session.scenario.primary.needs.python or parsing.users_python(),
            newest=newest or not near,
            device=shared.device,
            criteria=criteria,
            gauge=gauge,
            baseline=session.release(good) if good else None,
            try_switches=switches,
        )
        result = job.pin(session.lab, request)
        if result.release:
            write_requirements(result, path)
        return pin_answer(result, path)

    return answer_with(shared, targets or (), work, when_nothing_runs={"release": None, "requirements": []})


@with_shared_flags
def threshold(
    shared: Shared,
    param: Annotated[str, Option(metavar="NAME", help="A scenario's parameter, or a script's top-level constant.")],
    range_: Annotated[tuple[str, str], Option("--range", metavar="LO HI", help="Whole numbers search whole numbers.")],
    target: Target = "",
    tf: Annotated[str, Option(metavar="V", help="The release to run on.")] = "latest",
    precision: Annotated[float, Option(metavar="FRACTION", help="Relative, for real numbers.")] = 0.005,
    match: Match = "",
    bad_if: BadIf = None,
) -> Answer:
    """Find the value of a parameter at which the verdict flips."""
    from harness.cli import parsing
    from harness.cli.present.threshold import threshold_answer
    from harness.cli.session import answer_with
    from harness.jobs import threshold as job
    from harness.jobs.common import one_device
    from harness.jobs.lab import Ask

    criteria = parsing.criteria(match, bad_if)
    low, high = sorted(map(parsing.number, range_))
    parsing.positive("--precision", precision)
    if low == high:
        raise UsageError("--range needs two different values.", "Write --range LO HI.")

    def work(session: "Session") -> Answer:
        ask = Ask(
            session.scenario.primary, session.release(tf), one_device(session.lab, session.scenario, shared.device)
        )
        result = job.threshold(session.lab, ask, param, (low, high), criteria, precision)
        return threshold_answer(result, session.command_line())

    return answer_with(shared, [target], work, single=True, when_nothing_runs={"status": "inconclusive"})
