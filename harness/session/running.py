"""Questions about releases that the user names."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from harness.answers.comparison import Comparison
from harness.answers.junit import junit as as_junit
from harness.answers.runs import Compatibility, Matrix, Run, Runs
from harness.answers.triage import Triage
from harness.errors import InputError
from harness.files import write_atomically
from harness.jobs import compare, compat, matrix, triage
from harness.report.folder import claim_folder
from harness.report.refresh import refresh_reports
from harness.session import parsing
from harness.session.base import SessionBase
from harness.session.options import Options, StrPath, Words
from harness.session.workbench import Workbench


class Running(SessionBase):
    def run(self, target: StrPath = "", *, tf: Words = "latest", **options: Unpack[Options]) -> Runs:
        """Run one target on one release. Its output arrives as `Output` events."""
        command = self._command("run", [target], options, {"tf": ",".join(parsing.each(tf))})
        if not (command.targets or command.command):
            raise InputError("Name a target.", "Give a scenario, a script, or a command after '--'.")

        def job(bench: Workbench) -> Runs:
            chosen, releases = bench.releases(tf), bench.catalogue.installable
            bench.settle_references()
            trials = matrix.plan(bench.devices, bench.scenarios, chosen, releases)
            bench.measurer.describe(*bench.scenarios)
            return Runs(runs=tuple(map(Run.of, matrix.run_in_turn(bench.measurer, trials, releases))))

        return self._measure(command, Runs, job)

    def matrix(
        self,
        *targets: StrPath,
        tf: Words = "",
        shard: str = "",
        fork: bool = True,
        confirm: bool = False,
        timings: bool = False,
        min_effect: float = 0.1,
        lean: bool = False,
        missing: bool = False,
        **options: Unpack[Options],
    ) -> Matrix:
        """Run targets on many releases, then write the reports. With no target, every scenario."""
        share = parsing.shard(shard)
        parsing.positive("--min-effect", min_effect)
        own: dict[str, object] = {"tf": ",".join(parsing.each(tf)), "shard": shard, "fork": fork, "confirm": confirm}
        own |= {"timings": timings, "min_effect": min_effect, "lean": lean, "missing": missing}

        def job(bench: Workbench) -> Matrix:
            chosen, releases = bench.releases(tf) if tf else [], bench.catalogue.installable
            claim_folder(bench.reports)
            bench.settle_references()
            trials = matrix.plan(bench.devices, bench.scenarios, chosen, releases, lean)
            trials = matrix.missing(bench.store, trials, timings, confirm) if missing else trials
            bench.measurer.describe(*bench.scenarios)
            cells = matrix.matrix(
                bench.measurer, [t for t in trials if share.holds(t.release)], releases, fork, confirm
            )
            if timings:
                matrix.sample_benchmarks(bench.measurer, cells, min_effect, bench.room, fork)
            return Matrix(runs=tuple(map(Run.of, cells)), report=str(refresh_reports(bench.store, bench.reports)))

        return self._measure(self._command("matrix", targets, options, own), Matrix, job)

    def compare(
        self,
        before: str,
        after: str,
        *targets: StrPath,
        check: bool = False,
        junit: StrPath | None = None,
        metric: Words | None = None,
        min_effect: float = 0.1,
        match: str = "",
        bad_if: Words | None = None,
        **options: Unpack[Options],
    ) -> Comparison:
        """Show what changes between two releases: verdicts, time and memory."""
        criteria = parsing.criteria(match, bad_if)
        metrics = None if not metric else [] if parsing.each(metric) == ["none"] else parsing.metrics(metric)
        parsing.positive("--min-effect", min_effect)
        own: dict[str, object] = {"check": check, "junit": junit, "metric": metric, "min_effect": min_effect}
        command = self._command("compare", targets, options, own | {"match": match, "bad_if": bad_if})

        def job(bench: Workbench) -> Comparison:
            between, releases = (bench.release(before), bench.release(after)), bench.catalogue.installable
            bench.settle_references(between)
            request = compare.Request(bench.scenarios, between, releases, criteria, metrics, min_effect, check)
            found = compare.compare(bench.measurer, bench.devices, request)
            if junit:
                write_atomically(Path(junit), as_junit(found))
            return found

        return replace(self._measure(replace(command, releases=(before, after)), Comparison, job), check=check)

    def compat(
        self,
        target: StrPath = "",
        *,
        tf: Words = "",
        writers: Words = "",
        readers: Words = "",
        **options: Unpack[Options],
    ) -> Compatibility:
        """Write on one release and read on another: a writer by reader table."""
        own = {"tf": tf, "writers": writers, "readers": readers}
        command = self._command("compat", [target], options, {k: ",".join(parsing.each(v)) for k, v in own.items()})

        def job(bench: Workbench) -> Compatibility:
            usual = bench.releases(tf) if tf else compat.usual_releases(bench.catalogue.installable, bench.scenario)
            writing = bench.releases(named) if (named := writers or command.shared["writer"]) else usual
            reading = bench.releases(readers) if readers else usual
            claim_folder(bench.reports)
            bench.settle_references(reading)
            found = compat.compat(bench.measurer, bench.devices, bench.scenario, writing, reading)
            return replace(found, report=str(refresh_reports(bench.store, bench.reports)))

        return self._measure(command, Compatibility, job, single=True)

    def triage(
        self, target: StrPath = "", *, tf: str, match: str = "", bad_if: Words | None = None, **options: Unpack[Options]
    ) -> Triage:
        """Check a bug report on its release, the newest release and the newest nightly, and draft a reply."""
        criteria = parsing.criteria(match, bad_if)
        command = self._command("triage", [target], options, {"tf": tf, "match": match, "bad_if": bad_if})

        def job(bench: Workbench) -> Triage:
            release = bench.release(tf)
            bench.settle_references()
            reported = bench.trial(release)
            bench.measurer.describe(bench.scenario)
            found = triage.triage(bench.measurer, bench.catalogue, bench.progress, reported, criteria)
            return replace(found, machine=bench.devices.in_words(reported.device))

        return self._measure(command, Triage, job, single=True)
