"""From two releases that differ, down to the function, the layer or the weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.commands.blame.answer import End
from harness.commands.blame.mixing import Mixer
from harness.commands.why.answer import Cause, Why
from harness.commands.why.by_function import Grafted, Grafter
from harness.errors import InputError
from harness.judge.criteria import Criteria
from harness.measure.contrast import VerdictContrast, differing_tests, measure_ends
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial, TrialResult, tests_in
from harness.model import Outcome, PackageChange
from harness.progress import Progress
from harness.store.results import Store
from harness.targets.adjust import Adjustments, adjust_case
from harness.targets.case import Case, SameAs
from harness.text import counted, listed


@dataclass(frozen=True)
class Explainer:
    measurer: Measurer
    store: Store
    packages: PackageChooser
    progress: Progress
    # As they were typed.
    names: tuple[str, str]
    # All that can be installed.
    releases: Sequence[str]
    criteria: Criteria

    def why(self, ends: tuple[Trial, Trial]) -> Why:
        """Where both sides pass, it is their numbers that are asked about."""
        plain = [replace(end, case=_without_a_reference(end)) for end in ends]
        cells = measure_ends(self.measurer, plain[0], plain[1], self.releases)
        if {cell.outcome for cell in cells} != {Outcome.PASS} or cells[0].observation.tests:
            return self._by_verdict(cells)
        from harness.commands.why.by_layer import by_layer

        if found := by_layer(self.measurer, plain, self.names):
            package = "keras" if found.cause.kind != "none" and "keras" in self.packages(ends[1]).versions else None
            return replace(found, cause=replace(found.cause, package=package), ends=self._ends(cells, self.names))
        same_as = ends[0].case.same_as or SameAs("")
        against = Adjustments(
            same_as=replace(same_as, release=same_as.release if same_as.release in self.releases else ends[0].release)
        )
        first, second = (replace(end, case=adjust_case(end.case, against)) for end in plain)
        try:
            return self._by_verdict(measure_ends(self.measurer, first, second, self.releases))
        except InputError:
            return Why(
                summary="It passes on both sides, and prints no number to compare.", ends=self._ends(cells, self.names)
            )

    @staticmethod
    def _ends(cells: Sequence[TrialResult], names: Sequence[str]) -> tuple[End, ...]:
        return tuple(End(name, cell.observation.in_words) for name, cell in zip(names, cells, strict=True))

    def _by_verdict(self, cells: Sequence[TrialResult]) -> Why:
        differing = differing_tests(self.criteria, cells) if len(tests_in(cells)) > 1 else []
        cells = [cell.only(*differing[:1]) for cell in cells]
        contrast = VerdictContrast(self.measurer, self.criteria, cells, self.names)
        if not contrast.differs:
            return Why(summary="It behaves the same on both sides.", ends=self._ends(cells, self.names))
        mixer = Mixer(
            self.packages, contrast, self.progress, (cells[0].trial, cells[1].trial), self.names, self.releases
        )
        names, culprit, suspects = mixer.names, None, list[str]()
        contrast = self._between(mixer.ends, differing[:1])
        found = self._graft(contrast, mixer.ends, names)
        if not found.needed and not found.crosses_keras_3:
            # The cause may be a dependency, whose neighbouring versions differ in far less.
            blamed = mixer.find()
            culprit, suspects = blamed.cause, [one.package for one in blamed.inseparable_from + blamed.together_with]
            if culprit and culprit.package not in ("tensorflow", "python") and culprit.before and culprit.after:
                names = (f"{culprit.package} {culprit.before}", f"{culprit.package} {culprit.after}")
                contrast = self._between(mixer.boundary, differing[:1])
                found = self._graft(contrast, mixer.boundary, names)
        self._keep(found, mixer.ends[0].case, names)
        told = _told(found, names, contrast.worse_side == "after", culprit)
        unsure = f"No run separates it from the change of {listed(suspects)}, which may be the cause. See `blame`."
        return replace(
            told,
            caveats=(*[unsure] * bool(suspects and not found.needed), *told.caveats),
            ends=tuple(map(End, names, contrast.ends)),
            narrowed_to=culprit,
            test=next(iter(differing), None),
            functions_changed=found.changed,
            not_grafted=found.not_grafted,
        )

    def _keep(self, found: Grafted, case: Case, names: tuple[str, str]) -> None:
        """For the scenario's page. A side that is the user's own file has no name that could be published."""
        if found.needed and (names != self.names or {*names} <= {*self.releases}):
            first, *others = found.needed
            question = {"case": case.hash, "between": names}
            answer = {
                "name": first.name,
                "file": first.file,
                "others": [one.name for one in others],
            }
            self.store.add_cause(case.scenario, question, {**question, **answer}, "function")

    def _between(self, ends: Sequence[Trial], focus: Sequence[str]) -> VerdictContrast:
        """Closer ends may word the same failure otherwise."""
        cells = self.measurer.measure([replace(end, fresh=True) for end in ends])
        return VerdictContrast(self.measurer, self.criteria, [cell.only(*focus) for cell in cells])

    def _graft(self, contrast: VerdictContrast, ends: tuple[Trial, Trial], names: tuple[str, str]) -> Grafted:
        packages = (self.packages(ends[0]), self.packages(ends[1]))
        return Grafter(self.measurer, contrast, self.progress, ends, packages, names).search()


def _without_a_reference(trial: Trial) -> Case:
    """A scenario's own comparison is a check, and stays."""
    case = trial.case
    return replace(case, same_as=None, keeps_values=True) if case.same_as and case.kind != "checks" else case


def _told(found: Grafted, names: tuple[str, str], second_is_bad: bool, culprit: PackageChange | None) -> Why:
    good, bad = names if second_is_bad else names[::-1]
    if found.needed:
        first, *others = found.needed
        more = f", together with {counted(len(others), 'other function')}" * bool(others)
        proof = f"Verified: given that source from {good}, {bad} behaves as {good} does. Without it, it does not."
        return Why(
            cause=first,
            together_with=tuple(others),
            summary=f"The cause is {first.name} in {first.file}{more}. {proof}",
        )
    if found.crosses_keras_3:
        summary = f"No function is named. {names[0]} and {names[1]} have Keras 2 and 3, which are different code bases."
        return Why(
            summary=summary,
            caveats=("Grafting the functions outside Keras did not flip it. `blame` tries legacy Keras.",),
        )
    package, operation = culprit.package if culprit else "tensorflow", found.operation
    tried = found.changed - len(found.not_grafted)
    evidence = (
        f"Grafting {tried} of the {counted(found.changed, 'function')} that ran and differ left the failure as it was."
    )
    caveats = [
        evidence if found.changed else "No Python function that ran differs.",
        "Code that runs only during an import was not tried.",
    ]
    # One that could not be grafted may be the cause, unless compiled code was seen to differ.
    if found.not_grafted and not operation:
        return Why(
            cause=Cause(kind="none", package=package),
            summary=f"The cause is in {package}, and no function could be named.",
            caveats=tuple(caveats),
        )
    seen = "No eager operation was seen to differ on equal inputs, and those inside a graph cannot be seen."
    seen *= package == "tensorflow"
    if operation:
        seen = f"On equal inputs, the first operation to differ is {operation.name}: it {operation.detail}."
    which = " that could be tried" * bool(found.not_grafted)
    inferred = f"No Python change{which} explains it, so the cause is inferred to be in {package}'s native code."
    return Why(
        cause=Cause(kind="native", package=package, name=operation.name if operation else None),
        summary=f"{inferred} {seen}".strip(),
        caveats=tuple(caveats),
    )
