"""The atlas's values. atlas.json is these, field for field."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from packaging.version import Version

from harness.atlas.libraries import Pairing
from harness.atlas.lines import line_of
from harness.model import parsed_version
from harness.search.boundary import Boundary
from harness.search.tree import in_words
from harness.text import counted, listed

Status = Literal["affected", "unaffected", "other_failure", "no_verdict"]


def spelled(package: str) -> str:
    """Returns a package's name as it is written in a sentence."""
    return {"keras": "Keras", "numpy": "NumPy"}.get(package, package)


@dataclass(frozen=True)
class Result:
    """What a variant did on some releases."""

    status: Status
    outcome: str
    detail: str
    machine: str
    releases: list[str]


@dataclass(frozen=True)
class StepCause:
    """An answer from `why --metric`. Its kind is "none" where no cause was found."""

    kind: str
    name: str
    verified: bool
    summary: str
    # What the best switch won back on the slow side, or "" if none helped. None if none was tried.
    remedy: str | None

    @property
    def in_words(self) -> str:
        match self.kind:
            case "function":
                return f"{self.name}, {'verified' if self.verified else 'by profile'}"
            case "operation":
                return f"The operation {self.name}, by profile"
            case "native":
                return f"Compiled code{f' under {self.name}' if self.name else ''}, by profile"
        return "None was found"


@dataclass(frozen=True)
class Step(Boundary[str]):
    ratio: float
    interval: tuple[float, float]
    # One side was too small to measure, so the true ratio is further from 1.
    bounded: bool
    # The medians of the two sides when they were timed together, which may differ from the variant's `values`.
    # An atlas.json from an earlier version has none.
    values: tuple[float, float] | None = None
    # None where `why --metric` was not asked.
    cause: StepCause | None = None

    @property
    def factor(self) -> float:
        return max(self.ratio, 1 / self.ratio)

    @property
    def in_words(self) -> str:
        return f"{'at least ' if self.bounded else ''}{times(self.factor)} {self.kind}"


def latest_first(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: Version(step.after), reverse=True)


def distinct(steps: Iterable[Step]) -> list[Step]:
    """Returns each step once. Of one that was measured up to several patches, the earliest patch's is kept."""
    return list({(step.before, step.kind): step for step in latest_first(steps)}.values())


def times(factor: float) -> str:
    return f"{factor:.1f} times" if factor < 9.95 else f"{factor:.0f} times"


class ByRelease:
    """Looks up a list of results by release."""

    results: list[Result]

    @cached_property
    def by_release(self) -> dict[str, Result]:
        found = {release: result for result in self.results for release in result.releases}
        return {release: found[release] for release in sorted(found, key=parsed_version)}

    def status(self, release: str) -> Status:
        return self.by_release[release].status if release in self.by_release else "no_verdict"

    def releases(self, *statuses: Status) -> list[str]:
        return [release for release, result in self.by_release.items() if result.status in statuses]

    @property
    def judged(self) -> list[str]:
        return self.releases("affected", "unaffected", "other_failure")

    def in_words(self, releases: list[str]) -> str:
        return in_words(self.judged, releases)

    def next_unaffected(self, release: str) -> str | None:
        later = (other for other in self.releases("unaffected") if parsed_version(other) > parsed_version(release))
        return next(later, None)


@dataclass(frozen=True)
class KerasHistory(ByRelease):
    """What a variant did with each Keras 3 release, on one TensorFlow. The releases in `results` are Keras's."""

    tensorflow: str
    results: list[Result]
    # Its status with legacy Keras. That is measured only where no Keras 3 is unaffected.
    with_legacy_keras: Status = "no_verdict"
    # PEP 440 ranges of Keras.
    affected: list[str] = field(default_factory=list)
    # The TensorFlow releases whose own results are not what their Keras gave here.
    exceptions: list[str] = field(default_factory=list)

    @property
    def decides(self) -> bool:
        """Whether changing Keras alone was seen to change the verdict."""
        some_pass = self.releases("unaffected") or self.with_legacy_keras == "unaffected"
        return bool(self.releases("affected") and some_pass)

    @property
    def fixed_in(self) -> str | None:
        """The first Keras from which every later one is unaffected."""
        return self.next_unaffected(self.releases("affected", "other_failure")[-1])

    def summary(self, kind: str) -> str:
        """Returns what Keras has to do with a scenario of this kind, in a sentence."""
        what = "A Keras bug" if kind == "bug" else "Decided by Keras"
        ended = "fixed" if kind == "bug" else "gone"
        newest, where = [*self.by_release][-1], "on any TensorFlow from 2.16"
        if self.exceptions:
            where = f"on TensorFlow from 2.16, though {listed(self.exceptions)} gave other results"
        return f"{what}, {f'{ended} in {self.fixed_in}' if self.fixed_in else f'not {ended} in {newest}'}, {where}."

    def inferred_status(self, keras: str) -> Status:
        """Returns a Keras release's status: its own, or that of the measured ones on both sides of it."""
        earlier = [other for other in self.by_release if parsed_version(other) <= parsed_version(keras)][-1:]
        later = [other for other in self.by_release if parsed_version(other) >= parsed_version(keras)][:1]
        is_between_alike = earlier and later and self.status(earlier[0]) == self.status(later[0])
        return self.status(later[0]) if is_between_alike else "no_verdict"


@dataclass(frozen=True)
class PackageVersion:
    package: str
    version: str

    @property
    def parsed(self) -> Version:
        return Version(self.version)

    @property
    def requirement(self) -> str:
        return f"{self.package}>={self.version}"

    def __str__(self) -> str:
        return f"{spelled(self.package)} {self.version}"


@dataclass(frozen=True)
class TodaysResults(ByRelease):
    """What a variant did on each release in `Atlas.installs`, with the dependencies that an install gets now."""

    results: list[Result] = field(default_factory=list)
    # By release: a package other than Keras that mends it alone, and its first version that does.
    mended_by: dict[str, PackageVersion] = field(default_factory=dict)
    # By release: a Keras that makes it fail there, though it passes with that Keras on the newest TensorFlow.
    broken_by: dict[str, PackageVersion] = field(default_factory=dict)


@dataclass(frozen=True)
class Install:
    """What installing a release gave on some day."""

    date: str
    python: str
    keras: str
    numpy: str


@dataclass(frozen=True)
class VariantEntry(ByRelease):
    label: str
    role: str
    device: str
    results: list[Result]
    # PEP 440 ranges. Among the releases that were measured, they select exactly the affected ones.
    affected: list[str] = field(default_factory=list)
    # Besides "introduced" and "fixed": "arrived", affected as soon as it could be told; "hidden", fails another way.
    changes: list[Boundary[str]] = field(default_factory=list)
    # Releases whose verdict was seen in a fresh process, not only in a forked one.
    fresh: list[str] = field(default_factory=list)
    # The release that saved the files which it reads, unless each release reads its own.
    writer: str = ""
    # The variant's check is on the growth of memory.
    is_leak_check: bool = False
    # For a benchmark: what was measured, its median by release in seconds or bytes, and the steps in it.
    metric: str = ""
    values: dict[str, float] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    # Only where Keras decides the verdict.
    keras: KerasHistory | None = None
    today: TodaysResults = field(default_factory=TodaysResults)

    def outcome(self, release: str) -> str:
        """Returns the run's outcome, or a plainer word where the trouble is time or memory."""
        result = self.by_release[release]
        if self.metric and result.status == "affected":
            return {"memory": "leak", "peak": "large"}.get(self.metric, "slow")
        return "leak" if self.is_leak_check and result.outcome == "wrong" else result.outcome

    def witness(self, release: str) -> str:
        """Returns the release whose result stands for this one. A benchmark is timed on one patch of each line."""
        timed = [other for other in self.values if line_of(other) == line_of(release)]
        return max(timed, key=Version) if timed and self.status(release) == "no_verdict" else release

    def inferred_status(self, release: str) -> Status:
        return self.status(self.witness(release))

    def status_with(self, release: str, keras: str | None) -> Status:
        """Returns the status on a release with some Keras, which may not be the one of the release's day."""
        if self.keras and keras and release not in self.keras.exceptions:
            status = self.keras.inferred_status(keras)
            return self.inferred_status(release) if status == "no_verdict" else status
        return self.inferred_status(release)


@dataclass(frozen=True)
class ClaimCheck:
    says: str
    verdict: Literal["agrees", "disagrees", "untested"]
    measured: str


@dataclass(frozen=True)
class PackageCause:
    """An answer from `blame`."""

    status: str
    package: str
    before: str | None
    after: str | None
    releases: tuple[str, str]
    # Packages that it needs as well, or that could not be tested apart from it.
    others: list[str]

    @property
    def in_words(self) -> str:
        first, second = self.releases
        where = f"On {first}" if first == second else f"From {first} to {second}"
        moved = f"{self.package} {self.before or 'absent'} to {self.after or 'absent'}"
        if self.status == "inseparable":
            return f"{where}: {moved}, or {listed(self.others)}, which could not be tested apart."
        if self.package == "tensorflow" and not self.others:
            return f"{where}: TensorFlow itself, with every other package held fixed."
        return f"{where}: {moved}, along with {listed(self.others)}." if self.others else f"{where}: {moved}."


@dataclass(frozen=True)
class Function:
    """An answer from `why`: given this function's source from the other side, the bad side passed."""

    name: str
    file: str
    # Two releases, or two versions of a dependency.
    between: tuple[str, str]
    # Other functions that it needs as well.
    others: list[str]

    def command(self, target: str) -> str:
        return shlex.join(["tensorbisect", "why", target, "--between", *self.between])

    @property
    def in_words(self) -> str:
        more = f", together with {listed(self.others)}" if self.others else ""
        return f"Between {self.between[0]} and {self.between[1]}: {self.name} in {self.file}{more}."


@dataclass(frozen=True)
class Entry:
    """A scenario's entry in the atlas."""

    name: str
    title: str
    kind: str
    area: str
    summary: str
    why: str
    cause: str
    workaround: str
    # What the runs say of the workaround, in words.
    workaround_tested: str
    sources: list[str]
    tags: list[str]
    apis: list[str]
    claim: str
    claims: list[ClaimCheck]
    blame: list[PackageCause]
    not_measured: list[str]
    command: str
    page: str
    # The first variant is the headline, which stands for the scenario.
    variants: list[VariantEntry]
    functions: list[Function] = field(default_factory=list)

    @property
    def headline(self) -> VariantEntry:
        return self.variants[0]

    @property
    def failures(self) -> list[VariantEntry]:
        return [variant for variant in self.variants if variant.role == "failure"]

    @cached_property
    def first_affected(self) -> VariantEntry:
        """The headline, unless only another variant shows the bug."""
        return next((variant for variant in self.failures if variant.releases("affected")), self.headline)

    @property
    def keras_variant(self) -> VariantEntry | None:
        """The first variant whose verdict Keras decides."""
        return next((variant for variant in self.failures if variant.keras), None)

    @property
    def disagreements(self) -> list[ClaimCheck]:
        return [check for check in self.claims if check.verdict == "disagrees"]

    def is_silent(self, release: str) -> bool:
        return self.headline.status(release) == "affected" and self.headline.outcome(release) == "wrong"

    @property
    def verdict(self) -> str:
        """Which releases are affected, in words."""
        headline = self.headline
        affected, others = headline.releases("affected"), headline.releases("other_failure")
        rest = [
            f"{variant.label} on {variant.in_words(releases)}"
            for variant in self.failures
            if not affected and (releases := variant.releases("affected"))
        ]
        if affected:
            found = headline.in_words(affected) + (", of the patches that were timed" if headline.metric else "")
        elif rest:
            found = f"only as {rest[0]}" + (" and in other variants" if len(rest) > 1 else "")
        elif clear := headline.releases("unaffected"):
            found = f"none of the {len(clear)} measured" if len(clear) > 1 else f"not {clear[0]}, the only one measured"
        else:
            found = "not timed" if headline.metric and not others else "no verdict"
        unsure = [release for release in headline.releases("no_verdict") if release in headline.values]
        parts = [
            found,
            unsure and f"timings undecided on {counted(len(unsure), 'more release')}",
            others and f"fails another way on {headline.in_words(others)}",
            self.not_measured and "CPU only, GPU not measured",
        ]
        return "; ".join(part for part in parts if isinstance(part, str))


@dataclass(frozen=True)
class Atlas:
    # The day of the newest run.
    date: str
    runs: int
    machines: list[str]
    releases: list[str]
    scenarios: list[Entry]
    # By release: the install that each variant's `today` was measured with.
    installs: dict[str, Install] = field(default_factory=dict)
    libraries: list[Pairing] = field(default_factory=list)

    @property
    def platforms(self) -> list[str]:
        """The platforms that were measured. A machine's description starts with its platform."""
        return sorted({machine.partition(",")[0] for machine in self.machines})
