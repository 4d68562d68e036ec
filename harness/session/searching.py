"""Questions that choose for themselves what to run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from harness.answers.bisection import Bisection
from harness.answers.blame import Blame
from harness.answers.pin import Pin
from harness.answers.threshold import Threshold
from harness.answers.why import Why
from harness.errors import InputError, Interrupted
from harness.jobs import bisect, blame, pin, threshold
from harness.jobs.bisect_metric import bisect_metric
from harness.jobs.endpoints import endpoint
from harness.jobs.nightly import with_nightlies
from harness.jobs.span import Bounds, span_of
from harness.jobs.why import Explainer
from harness.report.folder import write_page
from harness.session import parsing
from harness.session.base import SessionBase
from harness.session.options import Options, StrPath, Words
from harness.session.workbench import Workbench
from harness.store.results import slug
from harness.targets.requirements import users_python
from harness.text import markdown


class Searching(SessionBase):
    def bisect(
        self,
        target: StrPath = "",
        *,
        good: str = "",
        bad: str = "",
        all: bool = False,
        match: str = "",
        bad_if: Words | None = None,
        flaky: bool = False,
        nightly: bool = False,
        metric: str = "",
        min_effect: float = 0.1,
        package: str = "",
        tf: str = "",
        **options: Unpack[Options],
    ) -> Bisection:
        """Find the releases in which a target's behaviour changed. With `metric`, the result is a MetricBisection."""
        criteria, gauge, other = (
            parsing.criteria(match, bad_if),
            parsing.gauge(metric, min_effect),
            parsing.package(package),
        )
        if gauge and (nightly or other or flaky or match or bad_if):
            raise InputError(
                "--metric does not combine with --nightly, --package, --flaky, --match or --bad-if.",
                "`blame --metric` finds the package behind a step.",
            )
        if other and nightly:
            raise InputError("--nightly is for TensorFlow's own builds.", "Leave out --package.")
        bounds = Bounds(*map(parsing.text_of, (good, bad, "" if other else tf)))
        own: dict[str, object] = {
            "good": good,
            "bad": bad,
            "all": all,
            "match": match,
            "bad_if": bad_if,
            "flaky": flaky,
        }
        own |= {"nightly": nightly, "metric": metric, "min_effect": min_effect, "package": package, "tf": tf}
        command = self._command("bisect", [target], options, own)

        def job(bench: Workbench) -> Bisection:
            span = None if other else span_of(bench.catalogue.installable, bounds, bench.release)
            bench.settle_references([span.good] if span and span.good else ())
            measurer, trial = bench.measurer, bench.trial()
            request = bisect.Request(bench.scenario, trial.device, criteria, all, flaky, bench.jobs, bench.progress)
            described = partial(replace, machine=bench.devices.in_words(trial.device))
            found = None
            try:
                if span is None:
                    release = bench.release(tf or "latest")
                    found = bisect.bisect_package(measurer, bench.packages, request, bounds, other, release)
                elif gauge:
                    found = bisect_metric(measurer, request, span, gauge, bench.room, command)
                else:
                    found = bisect.bisect(measurer, request, span, command)
                if nightly:
                    found = with_nightlies(measurer, bench.catalogue, trial, criteria, found)
            except KeyboardInterrupt as interrupt:
                if not (known := interrupt.answer if isinstance(interrupt, Interrupted) else found):
                    raise
                raise Interrupted(bench.with_provenance(described(known, partial=True))) from None
            return described(found)

        return self._measure(command, Bisection, job, single=True)

    def blame(
        self,
        target: StrPath = "",
        *,
        between: Sequence[StrPath],
        tf: str = "",
        match: str = "",
        bad_if: Words | None = None,
        metric: str = "",
        min_effect: float = 0.1,
        switches: bool = True,
        **options: Unpack[Options],
    ) -> Blame:
        """Find which package causes a difference. Each side is a release, a date, a freeze, a lock or a venv."""
        criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
        first, second = map(parsing.text_of, parsing.pair("--between", between))
        own: dict[str, object] = {"between": (first, second), "tf": tf, "match": match, "bad_if": bad_if}
        own |= {"metric": metric, "min_effect": min_effect, "switches": switches}

        def job(bench: Workbench) -> Blame:
            fixed = tf and bench.release(tf)
            bench.settle_references()
            parts = (bench.catalogue, bench.packages, bench.progress, bench.trial(fixed))
            ends = (endpoint(*parts, first), endpoint(*parts, second))
            bench.measurer.describe(bench.scenario)
            request = blame.Request(ends, (first, second), bench.catalogue.installable, criteria, gauge, switches)
            return blame.blame(bench.measurer, bench.packages, bench.store, bench.progress, request)

        return self._measure(self._command("blame", [target], options, own), Blame, job, single=True)

    def why(
        self,
        target: StrPath = "",
        *,
        between: Sequence[StrPath],
        tf: str = "",
        match: str = "",
        bad_if: Words | None = None,
        **options: Unpack[Options],
    ) -> Why:
        """Find the function, the layer or the weight behind a difference. The sides are as for `blame`."""
        criteria = parsing.criteria(match, bad_if)
        first, second = map(parsing.text_of, parsing.pair("--between", between))
        command = self._command(
            "why", [target], options, {"between": (first, second), "tf": tf, "match": match, "bad_if": bad_if}
        )

        def job(bench: Workbench) -> Why:
            parts = (bench.catalogue, bench.packages, bench.progress, bench.trial(tf and bench.release(tf)))
            ends = (endpoint(*parts, first), endpoint(*parts, second))
            bench.measurer.describe(bench.scenario)
            names = tuple(text if end.swap else end.release for text, end in zip((first, second), ends, strict=True))
            explainer = Explainer(
                bench.measurer,
                bench.store,
                bench.packages,
                bench.progress,
                (names[0], names[1]),
                bench.catalogue.installable,
                criteria,
            )
            found = replace(explainer.why(ends), label=bench.scenario.primary.label, command=str(command))
            if not found.along:
                return found
            name, text = f"why/{slug(bench.scenario.name)}.md", f"# {markdown(found.label)}\n\n{found.to_markdown()}"
            return replace(found, report=str(write_page(bench.reports, name, text)))

        return self._measure(command, Why, job, single=True)

    def pin(
        self,
        *targets: StrPath,
        near: str = "",
        tf: Words = "",
        newest: bool = False,
        output: StrPath | None = None,
        match: str = "",
        bad_if: Words | None = None,
        metric: str = "",
        good: str = "",
        min_effect: float = 0.1,
        switches: bool = True,
        **options: Unpack[Options],
    ) -> Pin:
        """Find the nearest release on which all targets pass, and write its requirements."""
        criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
        own: dict[str, object] = {"near": near, "tf": ",".join(parsing.each(tf)), "newest": newest, "output": output}
        own |= {"match": match, "bad_if": bad_if, "metric": metric, "good": good, "min_effect": min_effect}
        command = self._command("pin", targets, options, own | {"switches": switches})
        if not (command.targets or command.command):
            raise InputError("Name the targets that must pass.", "Give scenarios, scripts, or a command after '--'.")
        if good and not gauge:
            raise InputError("--good applies to --metric.", "Use --near for the release to stay close to.")

        def job(bench: Workbench) -> Pin:
            path, allowed = Path(output or bench.reports / "requirements.txt"), bench.releases(tf or "all")
            pin.refuse_to_overwrite(path)
            bench.settle_references()
            request = pin.Request(
                bench.scenarios,
                near=bench.release(near) if near else allowed[-1],
                allowed=allowed,
                python=bench.scenario.primary.spec.python or users_python(),
                newest=newest or not near,
                criteria=criteria,
                gauge=gauge,
                baseline=bench.release(good) if good else None,
                try_switches=switches,
                output=path,
            )
            return pin.pin(bench.measurer, bench.devices, bench.catalogue, request)

        return self._measure(command, Pin, job)

    def threshold(
        self,
        target: StrPath = "",
        *,
        param: str,
        range: Sequence[float | str],
        tf: str = "",
        precision: float = 0.005,
        match: str = "",
        bad_if: Words | None = None,
        **options: Unpack[Options],
    ) -> Threshold:
        """Find the value of a parameter at which the verdict flips."""
        criteria = parsing.criteria(match, bad_if)
        low, high = sorted(map(parsing.number, parsing.pair("--range", range)))
        parsing.positive("--precision", precision)
        if low == high:
            raise InputError("--range needs two different values.", "Write --range LO HI.")
        own: dict[str, object] = {"param": param, "range": (str(low), str(high)), "tf": tf, "precision": precision}
        command = self._command("threshold", [target], options, own | {"match": match, "bad_if": bad_if})

        def job(bench: Workbench) -> Threshold:
            trial = bench.trial(bench.release(tf or "latest"))
            return threshold.threshold(bench.measurer, trial, param, (low, high), criteria, precision)

        return self._measure(command, Threshold, job, single=True)
