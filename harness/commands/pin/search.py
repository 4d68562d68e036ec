"""The nearest release on which every target passes, with requirements that were verified as written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from harness import system
from harness.commands.common.switches import switched, working_switch
from harness.commands.pin.acceptance import Acceptance
from harness.commands.pin.answer import Pin, Rejection
from harness.envs.local_sources import with_original
from harness.errors import InputError, NoAnswer
from harness.files import write_atomically
from harness.judge.criteria import Criteria
from harness.judge.too_old import refuse_faulty_target
from harness.measure.devices import Devices
from harness.measure.measurer import Measurer
from harness.measure.timing import Gauge, compare_pair
from harness.measure.trial import Trial, TrialResult
from harness.model import Device, EnvironmentSpec, Outcome, PackageSet, Requirements
from harness.releases.catalogue import Catalogue
from harness.releases.index_settings import ONLY_INDEX_FOR
from harness.search.bisection import CONFIRMING_RUNS
from harness.secrecy import hide_in_addresses
from harness.targets.adjust import Adjustments, adjust_case, spec_on
from harness.targets.case import Scenario
from harness.text import listed, one_line, some_tests

_HEADER = "# Written by tensorbisect pin."
# What people have installed. Pinning tensorflow-cpu beside it would leave two TensorFlows in one folder.
_USUAL_DISTRIBUTION = "tensorflow"


@dataclass(frozen=True)
class PinRequest:
    scenarios: Sequence[Scenario]
    near: str
    allowed: Sequence[str]
    python: str
    newest: bool
    criteria: Criteria
    gauge: Gauge | None
    # With a gauge: be no worse than this release. Without one, be better than `near`.
    baseline: str | None
    try_switches: bool
    output: Path


def refuse_to_overwrite(path: Path) -> None:
    if path.is_dir() or (path.is_file() and path.stat().st_size and not path.read_bytes().startswith(_HEADER.encode())):
        raise InputError(f"{path} exists, and pin did not write it.", "Name a new file with --output.")


def by_distance(allowed: Sequence[str], near: str, versions: Sequence[str]) -> list[str]:
    """Counted in releases. Of two that are equally far, the newer comes first."""
    order = sorted({*versions, *allowed, near}, key=Version)
    return sorted(allowed, key=lambda version: (abs(order.index(version) - order.index(near)), -order.index(version)))


def pin(measurer: Measurer, devices: Devices, catalogue: Catalogue, request: PinRequest) -> Pin:
    search, near = _PinSearch(measurer, devices, catalogue, request), request.near
    measurer.describe(*request.scenarios)
    candidates = by_distance(request.allowed, near, catalogue.installable)
    order = sorted(candidates, key=Version, reverse=True) if request.newest else candidates
    packages, rejected = search.first_of(order)
    if request.criteria.bad_if:
        # A release that was turned down before the bug had been seen may have got past it after all.
        packages, rejected = search.first_of(order)
    switch, needs_switch = None, False
    if request.try_switches and search.has_wheel(near) and any(one.release == near and one.tested for one in rejected):
        switch = working_switch(search.trials(near), search.is_good)
    if switch and not packages:
        verified = search.verify_as_written([switched(trial, switch) for trial in search.trials(near)])
        if isinstance(verified, PackageSet):
            packages, needs_switch = verified, True
    if not packages and rejected and not any(item.tested for item in rejected):
        raise NoAnswer(f"No release could be tested. {rejected[0].release}: {rejected[0].reason}")
    found = Pin(
        python=request.python,
        near=None if request.newest else near,
        candidates=tuple(request.allowed),
        rejected=tuple(rejected),
        switch=switch,
        needs_switch=needs_switch,
        always_failing=tuple(test for one in search.targets.values() for test in one.left_out) if packages else (),
        tried=tuple(sorted({release for one in search.targets.values() for release in one.seen}, key=Version)),
    )
    return _written(found, packages, request) if packages else found


def _written(found: Pin, packages: PackageSet, request: PinRequest) -> Pin:
    targets = listed(scenario.name for scenario in request.scenarios)
    notes = [
        f"Verified with Python {request.python} on {system.this_platform()}: {targets}.",
        found.switch and found.needs_switch and f"It passes only if you {found.switch.instructions}.",
        found.always_failing and f"Failing here as on every release tried: {some_tests(found.always_failing)}.",
        packages.system and f"The GPU also needs {listed(packages.system)}.",
    ]
    requirements = tuple(hide_in_addresses(with_original(pin)) for pin in packages.pins)
    comments = [f"# {one_line(note)}" for note in notes if note]
    write_atomically(request.output, "\n".join([_HEADER, *comments, *_index_lines(packages), *requirements]) + "\n")
    moved = {packages.release: packages.moved} if packages.moved else {}
    return replace(
        found, moved_pins=moved, release=packages.release, requirements=requirements, file=str(request.output)
    )


def _index_lines(packages: PackageSet) -> list[str]:
    """The project's own indexes. Without them, pip would look for its private packages on the public one."""
    lines = []
    for option, value in packages.index_options:
        is_extra = option in ("--index", ONLY_INDEX_FOR)
        lines.append(f"--extra-index-url {value.rpartition(' ')[2]}" if is_extra else f"{option} {value}")
    return list(dict.fromkeys(map(hide_in_addresses, lines)))


class _PinSearch:
    def __init__(self, measurer: Measurer, devices: Devices, catalogue: Catalogue, request: PinRequest) -> None:
        self.measurer = measurer
        self.catalogue = catalogue
        self.request = request
        self.devices = list(map(devices.one, request.scenarios))
        self.failed: dict[str, TrialResult] = {}
        releases = list(filter(self.has_wheel, request.allowed))
        self.targets = {
            scenario.name: Acceptance(measurer, request.criteria, releases, partial(self._trial, index))
            for index, scenario in enumerate(request.scenarios)
        }

    def _trial(self, index: int, release: str) -> Trial:
        return self.trials(release)[index]

    def first_of(self, candidates: Sequence[str]) -> tuple[PackageSet | None, list[Rejection]]:
        rejected: list[Rejection] = []
        for candidate in candidates:
            verified = self.objection(candidate) or self.verify_as_written(self.trials(candidate))
            if isinstance(verified, PackageSet):
                return verified, rejected
            rejected.append(verified)
        return None, rejected

    def has_wheel(self, release: str) -> bool:
        return all(self.catalogue[release].distribution(device, self.request.python) for device in self.devices)

    def trials(self, release: str) -> list[Trial]:
        entry, python = self.catalogue[release], self.request.python
        is_usual = python == entry.default_python(entry.distribution() or "") or not self.has_wheel(release)
        change = Adjustments(python="" if is_usual else python)
        pairs = zip(self.request.scenarios, self.devices, strict=True)
        return [Trial(adjust_case(scenario.primary, change), release, device, fresh=True) for scenario, device in pairs]

    def objection(self, release: str) -> Rejection | None:
        if not self.has_wheel(release):
            return Rejection(release, f"no wheel for Python {self.request.python}")
        for trial in self.trials(release):
            target = self.targets[trial.case.scenario]
            if objection := target.objection(cell := target.measure(release)):
                earlier = self.failed.setdefault(trial.case.scenario, cell)
                if earlier.trial.release != release:
                    refuse_faulty_target(trial.case.scenario, [earlier.observation, cell.observation])
                    _refuse_cut_off([earlier, cell])
                return _turned_down(objection)
            if reason := self._too_slow(trial):
                return Rejection(release, f"{trial.case.label}: {reason}")
        return None

    def _too_slow(self, trial: Trial) -> str:
        request = self.request
        if not request.gauge:
            return ""
        reference = request.baseline or request.near
        base = next(other for other in self.trials(reference) if other.case.scenario == trial.case.scenario)
        if trial.release == reference and trial.case.hash == base.case.hash:
            return "" if request.baseline else "it is the release to improve on"
        found, cells = compare_pair(self.measurer, base, trial, request.gauge)
        if found is None:
            return f"cannot be compared with {reference}: {cells[0].observation.in_words}"
        acceptable = not found.is_worse and found.verdict != "unknown" and (request.baseline or found.is_step)
        return "" if acceptable else f"{found.verdict} against {reference} (ratio {found.ratio:.2f})"

    def is_good(self, trial: Trial) -> bool:
        target = self.targets[trial.case.scenario]
        return all(target.is_good(trial, runs) for runs in (1, CONFIRMING_RUNS)) and not self._too_slow(trial)

    def verify_as_written(self, trials: Sequence[Trial]) -> PackageSet | Rejection:
        """A second fresh run of every target, all in the one environment that the requirements describe."""
        release, device = trials[0].release, max(self.devices, key=[Device.CPU, Device.GPU].index)
        wanted = {text: None for trial in trials for text in spec_on(trial.case, release).requirements}
        has_usual = device is Device.CPU and self.request.python in self.catalogue[release].pythons(_USUAL_DISTRIBUTION)
        spec = EnvironmentSpec(
            tuple(wanted),
            self.request.python,
            trials[0].case.spec.as_of,
            distribution=_USUAL_DISTRIBUTION if has_usual else "",
            declared=sum(dict.fromkeys(trial.case.spec.declared for trial in trials), Requirements()),
        )
        cells = self.measurer.measure([replace(trial, swap=spec) for trial in trials])
        for cell in cells:
            if objection := self.targets[cell.trial.case.scenario].objection(cell):
                return _turned_down(objection, "passed once, but not with the requirements as written: ")
        packages = next(cell.packages for cell in cells if cell.trial.device is device)
        assert packages
        return packages


def _refuse_cut_off(cells: Sequence[TrialResult]) -> None:
    if all(cell.observation.signature.startswith("outside: ") for cell in cells):
        raise NoAnswer(f"{cells[0].trial.case.label} was {cells[0].observation.detail}", "Mend that, and ask again.")


def _turned_down(cell: TrialResult, preface: str = "") -> Rejection:
    tested = cell.outcome not in (Outcome.BROKEN, Outcome.UNAVAILABLE)
    subject = cell.focus[0] if len(cell.focus) == 1 else cell.trial.case.label
    return Rejection(cell.trial.release, f"{preface}{subject} is {cell.observation.in_words}", tested)
