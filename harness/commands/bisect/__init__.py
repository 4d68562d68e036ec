"""`bisect`: searches the releases for the changes in a verdict, or in a time or size."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import BadIf, Flag, Match, MetricName, MinEffect, Target
from harness.commands.common.settings import Options
from harness.commands.common.words import text_of
from harness.errors import InputError, Interrupted
from harness.model import MIN_EFFECT

if TYPE_CHECKING:
    from harness.commands.bisect.answer import Bisection


def bisect(
    call: Call,
    target: Target = "",
    *,
    good: Annotated[str, Flag("V", "A release known to be good. It is verified.")] = "",
    bad: Annotated[str, Flag("V", "A release known to be bad. It is verified.")] = "",
    all: Annotated[bool, Flag(help="Try both ends of every line, for the exact affected set.")] = False,
    match: Match = "",
    bad_if: BadIf = None,
    flaky: Annotated[bool, Flag(help="Repeat runs until each boundary holds at 95%.")] = False,
    nightly: Annotated[bool, Flag(help="Narrow on to release candidates and nightlies.")] = False,
    metric: MetricName = "",
    min_effect: MinEffect = MIN_EFFECT,
    package: Annotated[str, Flag("NAME", "Search this package's versions instead.")] = "",
    tf: Annotated[str, Flag("RANGE", "Search only here. With --package: the fixed release.")] = "",
    today: Annotated[bool, Flag(help="Check whether today's dependencies mend a bad release.")] = True,
    **options: Unpack[Options],
) -> "Bisection":
    """Find the releases in which a target's behaviour changed."""
    from harness.commands.bisect import search
    from harness.commands.bisect.answer import Bisection
    from harness.commands.bisect.metric import bisect_metric
    from harness.commands.bisect.nightly import with_nightlies
    from harness.commands.bisect.span import Bounds, other_package, span_of
    from harness.commands.bisect.today import with_todays_check
    from harness.commands.common import parsing
    from harness.commands.common.workbench import Workbench, measure

    criteria, gauge, other = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect), other_package(package)
    if gauge and (nightly or other or flaky or match or bad_if):
        raise InputError(
            "--metric does not combine with --nightly, --package, --flaky, --match or --bad-if.",
            "`blame --metric` finds the package behind a step.",
        )
    if other and nightly:
        raise InputError("--nightly is for TensorFlow's own builds.", "Leave out --package.")
    bounds = Bounds(*map(text_of, (good, bad, "" if other else tf)))

    def job(bench: Workbench) -> Bisection:
        span = None if other else span_of(bench.catalogue.installable, bounds, bench.release)
        bench.settle_references([span.good] if span and span.good else ())
        trial, case = bench.trial(), bench.scenario.primary
        request = search.BisectRequest(criteria, all, flaky)
        machine = bench.devices.in_words(trial.device)

        def described(answer: Bisection) -> Bisection:
            return replace(
                answer,
                scenario=case.scenario,
                variant=case.variant,
                params=case.shown_params,
                label=case.label,
                context=case.context,
                device=trial.device,
                machine=machine,
                exhaustive=all,
            )

        found = None
        try:
            if span is None:
                found = search.bisect_package(bench, request, bounds, other, bench.release(tf or "latest"))
            elif gauge:
                found = bisect_metric(bench, span, gauge, all)
            else:
                found = search.bisect(bench, request, span)
            if nightly:
                found = with_nightlies(bench, criteria, found)
            if today and span and not gauge:
                found = with_todays_check(bench, criteria, found, span.bad)
        except KeyboardInterrupt as interrupt:
            if not (known := interrupt.answer if isinstance(interrupt, Interrupted) else found):
                raise
            raise Interrupted(bench.with_provenance(described(replace(known, partial=True)))) from None
        return described(found)

    return measure(call, target, Bisection, job, single=True, timed=bool(gauge))
