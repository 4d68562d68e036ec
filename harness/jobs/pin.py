"""The nearest release on which every target passes, with requirements that were verified as written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from harness.errors import NoAnswerError
from harness.jobs.common import one_device, refuse_faulty_target, register
from harness.jobs.judge import in_words, is_confirmed_good
from harness.jobs.lab import Ask, Cell, Lab
from harness.jobs.switches import Switch, working_switch
from harness.jobs.timing import Gauge, compare_pair
from harness.model import Device, Needs, Outcome, PackageSet
from harness.scenario.adjust import Adjustments, adjust_case
from harness.scenario.case import Scenario
from harness.search.evidence import GOOD, Criteria

# What people have installed. Pinning tensorflow-cpu beside it would leave two TensorFlows in one folder.
_USUAL_DISTRIBUTION = "tensorflow"


@dataclass(frozen=True)
class Request:
    scenarios: Sequence[Scenario]
    near: str
    allowed: Sequence[str]
    python: str
    newest: bool = False
    device: Device | None = None
    criteria: Criteria = field(default_factory=Criteria)
    gauge: Gauge | None = None
    # With a gauge: be no worse than this release. Without one, be better than `near`.
    baseline: str | None = None
    try_switches: bool = True


@dataclass(frozen=True)
class Rejection:
    release: str
    reason: str
    # False where the release could not be tested, and so might have done.
    tested: bool = True


@dataclass(frozen=True)
class Pin:
    request: Request
    release: str | None
    packages: PackageSet | None
    rejected: list[Rejection]
    switch: Switch | None
    # The release passes only with the switch.
    needs_switch: bool = False


def by_distance(allowed: Sequence[str], near: str, versions: Sequence[str]) -> list[str]:
    """Counted in releases. Of two that are equally far, the newer comes first."""
    order = sorted({*versions, *allowed, near}, key=Version)
    return sorted(allowed, key=lambda version: (abs(order.index(version) - order.index(near)), -order.index(version)))


def pin(lab: Lab, request: Request) -> Pin:
    search = _Search(lab, request)
    candidates = by_distance(request.allowed, request.near, lab.catalogue.installable)
    rejected: list[Rejection] = []
    release, packages = None, None
    for candidate in sorted(candidates, key=Version, reverse=True) if request.newest else candidates:
        verified = search.objection(candidate) or search.verify_as_written(search.asks(candidate))
        if isinstance(verified, PackageSet):
            release, packages = candidate, verified
            break
        rejected.append(verified)
    switch = None
    if request.try_switches and any(item.release == request.near and item.tested for item in rejected):
        switch = working_switch(search.asks(request.near), search.is_good) if search.has_wheel(request.near) else None
    if switch and release is None:
        verified = search.verify_as_written([switch.applied(ask) for ask in search.asks(request.near)])
        if isinstance(verified, PackageSet):
            return Pin(request, request.near, verified, rejected, switch, needs_switch=True)
    if release is None and rejected and not any(item.tested for item in rejected):
        raise NoAnswerError(f"No release could be tested. {rejected[0].release}: {rejected[0].reason}")
    return Pin(request, release, packages, rejected, switch)


class _Search:
    def __init__(self, lab: Lab, request: Request) -> None:
        self.lab = lab
        self.request = request
        self.devices = [one_device(lab, scenario, request.device) for scenario in request.scenarios]
        self.failed: dict[str, Cell] = {}
        for scenario in request.scenarios:
            register(lab, scenario)

    def has_wheel(self, release: str) -> bool:
        return all(self.lab.catalogue[release].distribution(device, self.request.python) for device in self.devices)

    def asks(self, release: str) -> list[Ask]:
        entry, python = self.lab.catalogue[release], self.request.python
        is_usual = python == entry.default_python(entry.distribution() or "") or not self.has_wheel(release)
        change = Adjustments(python="" if is_usual else python)
        pairs = zip(self.request.scenarios, self.devices, strict=True)
        return [Ask(adjust_case(scenario.primary, change), release, device, fresh=True) for scenario, device in pairs]

    def objection(self, release: str) -> Rejection | None:
        if not self.has_wheel(release):
            return Rejection(release, f"no wheel for Python {self.request.python}")
        for ask in self.asks(release):
            cell = self.lab.measure_one(ask)
            if self.request.criteria.overall(cell.runs) != GOOD:
                earlier = self.failed.setdefault(ask.case.scenario, cell)
                if earlier is not cell:
                    refuse_faulty_target(ask.case, earlier.observation, cell.observation)
                return _turned_down(cell)
            if reason := self._too_slow(ask):
                return Rejection(release, f"{ask.case.label}: {reason}")
        return None

    def _too_slow(self, ask: Ask) -> str:
        request = self.request
        if not request.gauge:
            return ""
        reference = request.baseline or request.near
        base = next(other for other in self.asks(reference) if other.case.scenario == ask.case.scenario)
        if ask.release == reference and ask.case.hash == base.case.hash:
            return "" if request.baseline else "it is the release to improve on"
        found, cells = compare_pair(self.lab, base, ask, request.gauge)
        if found is None:
            return f"cannot be compared with {reference}: {in_words(cells[0])}"
        acceptable = not found.is_worse and found.verdict != "unknown" and (request.baseline or found.is_step)
        return "" if acceptable else f"{found.verdict} against {reference} (ratio {found.ratio:.2f})"

    def is_good(self, ask: Ask) -> bool:
        return is_confirmed_good(self.lab, self.request.criteria, ask) and not self._too_slow(ask)

    def verify_as_written(self, asks: Sequence[Ask]) -> PackageSet | Rejection:
        """A second fresh run of every target, all in the one environment that the requirements describe."""
        release, device = asks[0].release, max(self.devices, key=[Device.CPU, Device.GPU].index)
        wanted = {text: None for ask in asks for text in self.lab.needs(ask.case, release).requirements}
        has_usual = device is Device.CPU and self.request.python in self.lab.catalogue[release].pythons(
            _USUAL_DISTRIBUTION
        )
        needs = Needs(
            tuple(wanted),
            self.request.python,
            asks[0].case.needs.as_of,
            distribution=_USUAL_DISTRIBUTION if has_usual else "",
        )
        cells = self.lab.measure([replace(ask, swap=needs) for ask in asks])
        for cell in cells:
            if self.request.criteria.overall(cell.runs) != GOOD:
                return _turned_down(cell, "passed once, but not with the requirements as written: ")
        packages = next(cell.packages for cell in cells if cell.ask.device is device)
        assert packages
        return packages


def _turned_down(cell: Cell, preface: str = "") -> Rejection:
    tested = cell.outcome not in (Outcome.BROKEN, Outcome.UNAVAILABLE)
    return Rejection(cell.ask.release, f"{preface}{cell.ask.case.label} is {in_words(cell)}", tested)
