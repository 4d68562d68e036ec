"""Proves which function costs the time or the memory, by grafting it from the quick side into the slow one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.commands.why.answer import Cause
from harness.commands.why.by_metric.pointing import holders
from harness.commands.why.by_metric.profiles import Difference, Key, Profile, key_of
from harness.commands.why.functions import Executed
from harness.commands.why.grafts import Change, graft
from harness.commands.why.sources import BY_PACKAGE_THEN_FILE, Sources, can_be_grafted, own_texts, raised_in
from harness.measure.recovery import Entrant, Recovery, recoveries, run_measured, share_of_loss
from harness.measure.timing import Gauge
from harness.model import Outcome
from harness.progress import Progress
from harness.search.pauses import on_average
from harness.search.smallest import Effect, smallest
from harness.text import counted
from harness.worker.owners import PYTHON, USER

# A graft must win back this share of the loss.
MOST = 0.6
# Runs that may be spent on finding any such graft: among the functions that the profiles point to, and among the rest.
_BUDGETS = (8, 4)
# A function or an operation is a suspect if its own cost grew by this share of the loss.
_SUSPECT = 0.1
_MAX_OPERATIONS = 3


@dataclass(frozen=True)
class Verification:
    # How many of the functions that ran differ.
    changed: int
    crosses_keras_3: bool
    causes: tuple[Cause, ...] = ()
    recovery: Recovery | None = None
    # Where no graft was verified: how many functions were tried, and those with which no run worked.
    tried: int = 0
    not_grafted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verifier:
    sources: Sources
    gauge: Gauge
    difference: Difference
    # The unprofiled medians of the quick side and the slow one.
    figures: tuple[float, float]
    progress: Progress
    # Whether those figures count pauses in.
    has_pauses: bool

    def search(self, lead: Cause) -> Verification:
        sides = (self.difference.quick, self.difference.slow)
        ran = [self._executed(side) for side in (sides if self.sources.host else sides[::-1])]
        changes, new_modules = self.sources.changes(ran)
        self.progress.say(f"Of the functions in the profiles, {len(changes)} differ.")
        crosses = self.sources.crosses_keras_3(ran)
        suspects = self._suspects(only_those_that_grew=crosses)
        likely = sorted((change for change in changes if _key(change) in suspects), key=lambda c: suspects[_key(c)])
        # The rest of what ran is not worth a run if the user's function spends the time, or another Keras asks for it.
        is_users = lead.kind == "function" and lead.package is None
        rest = [] if is_users or crosses else [change for change in changes if change not in likely]
        harmless, untested = list[Change](), list[Change]()
        for group, budget in zip((likely, rest), _BUDGETS, strict=True):
            if not group:
                continue
            found = smallest(
                [*harmless, *group], lambda some: self._attempt(some, new_modules), budget, BY_PACKAGE_THEN_FILE
            )
            if found.needed and (recovery := self._confirmed(found.needed, new_modules)):
                return Verification(len(changes), crosses, self.sources.causes(found.needed), recovery)
            untested += [change for change in group if change in (*found.untested, *found.needed)]
            harmless = [change for change in group if change not in untested]
        return Verification(
            len(changes), crosses, tried=len(likely) + len(rest), not_grafted=tuple(change.label for change in untested)
        )

    def _grown_operations(self) -> list[str]:
        grown = (pair for pair in self.difference.operations[:_MAX_OPERATIONS] if pair.own_growth > 0)
        return [pair.item.name for pair in grown] if self._is_in_the_runtime else []

    @property
    def _is_in_the_runtime(self) -> bool:
        return self.difference.slow.runtime - self.difference.quick.runtime >= _SUSPECT * self.difference.loss

    def _executed(self, side: Profile) -> Executed:
        """Returns the installed functions that ran during the calls, and those that made the graph's operations."""
        places = [(item.file, item.line) for item in side.functions.values() if item.owner not in (PYTHON, USER)]
        places += [(pile["place"][1], pile["place"][2]) for pile in side.piles]
        if self._is_in_the_runtime:
            places += [(file, line) for item in (side.operations or {}).values() for _, file, line in item.made_by]
        found: dict[str, set[int]] = {}
        for file, line in places:
            if can_be_grafted(file):
                found.setdefault(file, set()).add(line)
        return found

    def _suspects(self, only_those_that_grew: bool) -> dict[Key, int]:
        """Returns the functions that the profiles point to, each with its place in the order of likelihood."""
        difference, operations = self.difference, self._grown_operations()
        grown = [
            pair for pair in (*difference.piles, *difference.functions) if pair.own_growth >= _SUSPECT * difference.loss
        ]
        holding = [] if only_those_that_grew else holders(difference.functions, difference.loss)
        items = [pair.slow for pair in (*grown, *holding)]
        makers = (
            (file, name)
            for pair in difference.operations
            if pair.item.name in operations and not only_those_that_grew
            for name, file, _ in (*pair.slow.made_by, *pair.quick.made_by)
        )
        names = [*((item.file, item.name) for item in items), *makers]
        keys = dict.fromkeys(key_of(file, outer) for file, name in names for outer in _with_outer_functions(name))
        return {key: place for place, key in enumerate(keys)}

    def _grafted(self, texts: dict[str, str]) -> Entrant:
        return Entrant(self.sources.ends[self.sources.host], {"graft": texts})

    def _attempt(self, changes: Sequence[Change], new_modules: dict[str, str]) -> Effect[Change]:
        made = graft(changes)
        (run,) = run_measured(self.sources.measurer, [self._grafted(new_modules | made.texts)])
        seen, (quick, slow) = run.observation, self.figures
        metrics = on_average(seen.metrics) if self.has_pauses else seen.metrics
        figure = self.gauge.metric.figure(metrics) if seen.outcome is Outcome.PASS and metrics else None
        what = changes[0].name if len(changes) == 1 else counted(len(changes), "definition")
        self.progress.say(f"Grafting {what}: {'it fails' if figure is None else self.gauge.metric.shown(figure)}.")
        if figure is None:
            return Effect("spoils", raised_in(made, run))
        return Effect("flips" if share_of_loss(slow, quick, figure) >= MOST else "none")

    def _confirmed(self, needed: Sequence[Change], new_modules: dict[str, str]) -> Recovery | None:
        """Samples the graft in turns with the quick side, and with the slow side's own text under the same hook."""
        slow, grafted = (self._grafted(new_modules | texts) for texts in (own_texts(needed), graft(needed).texts))
        quick = Entrant(self.sources.ends[1 - self.sources.host])
        (found,) = recoveries(self.sources.measurer, self.gauge, slow, quick, [grafted])
        return found if (found.share or 0) >= MOST else None


def _key(change: Change) -> Key:
    return key_of(change.host.file, change.name)


def _with_outer_functions(name: str) -> Iterable[str]:
    """Yields a dotted name and its beginnings: a nested function is grafted as part of the one that holds it."""
    parts = name.split(".")
    return (".".join(parts[:end]) for end in range(len(parts), 0, -1))
