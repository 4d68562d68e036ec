"""Exchanges packages between two environments, until one package and two of its versions are left."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from packaging.version import Version

from harness.commands.blame.answer import Culpability, Swap
from harness.commands.common.workbench import Workbench
from harness.measure.contrast import Contrast
from harness.measure.trial import Trial
from harness.model import Device, EnvironmentSpec, PackageChange, Requirements, changes_between, name_of
from harness.releases.index import installable_versions
from harness.releases.index_settings import index_settings
from harness.releases.recipes import gpu_recipe
from harness.search.boundary import Boundary, Side
from harness.search.culprit import Culprit, find_culprit
from harness.search.narrowing import narrow
from harness.search.tree import Tree

# These come with the TensorFlow release that was built against them, and cannot be exchanged apart from it.
_BOUND_TO_TENSORFLOW = ("cudatoolkit", "cudnn")


def _between(versions: Sequence[str], first: str, last: str) -> list[str]:
    """Returns the versions from `first` to `last`, upwards or downwards."""
    low, high = sorted(map(Version, (first, last)))
    inner = [version for version in versions if low < Version(version) < high]
    return [first, *(inner if Version(first) == low else reversed(inner)), last]


def _releases_between(releases: Sequence[str], first: str, last: str) -> list[str]:
    parent = Tree(releases).parent
    is_edge = parent.get(last) == first or parent.get(first) == last
    return [first, last] if is_edge else _between(releases, first, last)


class Mixer:
    """Finds the cause of one difference, by running environments that mix the packages of its two sides."""

    def __init__(self, bench: Workbench, contrast: Contrast, ends: tuple[Trial, Trial], names: tuple[str, str]) -> None:
        self._contrast = contrast
        self._progress = bench.progress
        self._releases = bench.catalogue.installable
        self.ends, self.names = ends, names
        before, after = self.boundary = ends
        if not (before.swap or after.swap):
            # Packages of releases that lie far apart seldom work together, so close the distance first.
            path = _releases_between(self._releases, before.release, after.release)
            step = narrow(path, lambda release: contrast.likeness(replace(before, release=release)).side)
            self.names = (step.before, step.after)
            self.ends = (replace(before, release=step.before), replace(before, release=step.after))
        sets = (bench.packages(self.ends[0]), bench.packages(self.ends[1]))
        self._versions = (sets[0].components, sets[1].components)
        self._direct = {
            (name_of(pin), side.versions[name_of(pin)]): pin for side in sets for pin in side.pins if " @ " in pin
        }
        self._changed = {change.package: change for change in changes_between(*sets)}
        self._indexes = Requirements(
            index_options=sets[0].index_options + sets[1].index_options, hashes=sets[0].hashes + sets[1].hashes
        )
        self._swaps: list[Swap] = []

    def find(self) -> Culpability:
        culprit = find_culprit([name for name in self._changed if name not in _BOUND_TO_TENSORFLOW], self._side)
        without = tuple(sorted(culprit.background))
        is_a_guess = any(swap.taken == without and swap.side is None for swap in self._swaps)
        step = self._adjacent_versions(culprit, is_a_guess)
        cuda = PackageChange("CUDA", *(gpu_recipe(end.release).cuda for end in self.ends))
        return Culpability(
            status="inseparable" if is_a_guess else "together" if culprit.together_with else "found",
            cause=PackageChange(culprit.package, step.before or None, step.after or None),
            gap=step.gap,
            together_with=tuple(self._changed[name] for name in culprit.together_with),
            inseparable_from=tuple(self._changed[name] for name in culprit.inseparable_from),
            sides=self.names,
            changed=tuple(self._changed.values()),
            swaps=tuple(self._swaps),
            cuda=cuda if self.ends[0].device is Device.GPU and cuda.before != cuda.after else None,
        )

    def separates(self, other: Contrast) -> bool:
        """Whether another difference also flips between the two versions that were found."""
        return [other.likeness(trial).side for trial in self.boundary] == ["before", "after"]

    def _mix(self, taken: frozenset[str]) -> dict[str, str]:
        """Returns each package's version, where those in `taken` come from the second side."""
        old, new = self._versions
        return {name: version for name in {**old, **new} if (version := (new if name in taken else old).get(name))}

    def _trial(self, versions: Mapping[str, str]) -> Trial:
        wanted = {name: version for name, version in versions.items() if name not in _BOUND_TO_TENSORFLOW}
        for end, own in zip(self.ends, self._versions, strict=True):
            if wanted == {name: version for name, version in own.items() if name not in _BOUND_TO_TENSORFLOW}:
                return end
        release, python = wanted.pop("tensorflow"), wanted.pop("python")
        pins = sorted(self._direct.get(pair, "==".join(pair)) for pair in wanted.items())
        return replace(
            self.ends[0],
            release=release,
            swap=EnvironmentSpec(python=python, forced=tuple(pins), declared=self._indexes),
        )

    def _side(self, taken: frozenset[str]) -> Side:
        self._progress.say(f"Swapping in {', '.join(sorted(taken)) if len(taken) < 5 else f'{len(taken)} packages'}")
        found = self._contrast.likeness(self._trial(self._mix(taken)))
        seen = found.result.observation
        self._swaps.append(Swap(tuple(sorted(taken)), found.side, seen.outcome, seen.in_words))
        return found.side

    def _adjacent_versions(self, culprit: Culprit, is_a_guess: bool) -> Boundary[str]:
        package, base = culprit.package, self._mix(culprit.background)
        first, last = (versions.get(package, "") for versions in self._versions)

        def trial_with(version: str) -> Trial:
            return self._trial({name: chosen for name, chosen in {**base, package: version}.items() if chosen})

        step = Boundary("changed", first, last)
        # Where the lead package is only one suspect among several, its own versions would prove nothing.
        if first and last and "+direct" not in first + last and not is_a_guess:
            path = self._versions_of(package, first, last, base["python"])
            self._progress.say(f"{package} flips it, with {len(path) - 2} of its versions in between.")
            step = narrow(path, lambda version: self._contrast.likeness(trial_with(version)).side)
        self.boundary = (self.ends[0] if is_a_guess else trial_with(step.before), trial_with(step.after))
        self._contrast.confirm(*self.boundary)
        return step

    def _versions_of(self, package: str, first: str, last: str, python: str) -> list[str]:
        if package == "tensorflow":
            return _releases_between(self._releases, first, last)
        if package == "python":
            return _between([f"3.{minor}" for minor in range(7, 30)], first, last)
        indexes = index_settings().with_options(self._indexes.index_options)
        return _between(installable_versions(package, python, indexes), first, last)
