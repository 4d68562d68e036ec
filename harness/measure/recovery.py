"""Measures how much of a loss in time or memory each of several changes wins back."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harness.execute.run import Finished
from harness.measure.measurer import Measurer
from harness.measure.timing import Gauge
from harness.measure.trial import Trial
from harness.model import Metrics, Outcome
from harness.search import stats
from harness.search.pauses import comparable
from harness.search.stats import MAX_PROCESSES, MIN_PROCESSES
from harness.worker.shapes import Probe

# A change is dropped at once if it seems to win back less than this share of the loss.
_WORTH_SAMPLING = 0.15
# One disturbed process can hide a gain unless the loss is at least this many times.
_PLAIN_LOSS = 2


@dataclass(frozen=True)
class Entrant:
    """A trial, with the probe that changes it."""

    trial: Trial
    probe: Probe = field(default_factory=Probe)


@dataclass(frozen=True)
class Recovery:
    # "helps", "no gain", "undecided" or "fails".
    verdict: str
    # The medians without the change and with it, in seconds or bytes.
    values: tuple[float, float] | None = None
    # The share of the loss that it wins back. None unless it helps and the loss is known.
    share: float | None = None
    processes: int = 0
    # Why it fails.
    detail: str = ""


def run_measured(measurer: Measurer, entrants: Sequence[Entrant]) -> list[Finished]:
    """Runs each entrant once, alone on the machine and under the conditions of a timing. Nothing is stored."""
    return measurer.probe([(replace(entrant.trial, group="probe"), entrant.probe, {}) for entrant in entrants])


def share_of_loss(slow: float, quick: float, figure: float) -> float:
    return (slow - figure) / (slow - quick) if slow > quick else 0.0


def recoveries(
    measurer: Measurer, gauge: Gauge, slow: Entrant, quick: Entrant | None, changes: Sequence[Entrant]
) -> list[Recovery]:
    """Compares each change with the slow side, taking turns with both sides. Only those that show promise get far."""
    race = _Race(measurer, gauge, [*changes, slow, *([quick] if quick else [])], len(changes))
    race.take_a_round(range(len(changes)))
    if not race.has_plain_loss:
        race.take_a_round(range(len(changes)))
    waiting = list(filter(race.is_promising, range(len(changes))))
    promising = set(waiting)
    while waiting := [place for place in waiting if race.needs_more(place)]:
        race.take_a_round(waiting)
    return [race.recovery(place, place in promising) for place in range(len(changes))]


class _Race:
    """The samples of the changes, then of the slow side, and then of the quick side if there is one."""

    def __init__(self, measurer: Measurer, gauge: Gauge, entrants: Sequence[Entrant], slow: int) -> None:
        self._measurer, self._gauge, self._entrants, self._slow = measurer, gauge, entrants, slow
        self._samples: list[list[Metrics]] = [[] for _ in entrants]
        self._failures: dict[int, str] = {}
        self._rounds = 0

    def take_a_round(self, changes: Sequence[int]) -> None:
        wanted = [place for place in (*changes, *range(self._slow, len(self._entrants))) if place not in self._failures]
        # Alternating the order cancels a steady drift in the machine.
        wanted = wanted[::-1] if self._rounds % 2 else wanted
        self._rounds += 1
        runs = run_measured(self._measurer, [self._entrants[place] for place in wanted])
        for place, seen in zip(wanted, (run.observation for run in runs), strict=True):
            if seen.outcome is Outcome.PASS and seen.metrics and self._gauge.metric.figure(seen.metrics) is not None:
                self._samples[place].append(seen.metrics)
            else:
                self._failures[place] = seen.in_words

    def _figures(self, place: int) -> list[float]:
        is_measured = place < len(self._entrants) and place not in self._failures
        figures = stats.best_values(self._gauge.metric, comparable(self._samples)[place]) if is_measured else []
        return [max(0.0, figure) for figure in figures]

    @property
    def has_plain_loss(self) -> bool:
        slow, quick = self._figures(self._slow), self._figures(self._slow + 1)
        return bool(slow and quick) and min(slow) >= _PLAIN_LOSS * min(quick)

    def is_promising(self, place: int) -> bool:
        own, slow, quick = map(self._figures, (place, self._slow, self._slow + 1))
        if not (own and slow):
            return False
        is_better = min(own) * (1 + self._gauge.min_effect / 2) < min(slow)
        return is_better and (not quick or share_of_loss(min(slow), min(quick), min(own)) >= _WORTH_SAMPLING)

    def _compared(self, place: int) -> stats.SampleComparison | None:
        if {place, self._slow} & self._failures.keys():
            return None
        gauge, samples = self._gauge, comparable(self._samples)
        return stats.compare(gauge.metric, samples[self._slow], samples[place], gauge.min_effect)

    def needs_more(self, place: int) -> bool:
        found = self._compared(place)
        if found is None or self._rounds >= MAX_PROCESSES:
            return False
        return self._rounds < MIN_PROCESSES or (found.verdict == "unknown" and self.is_promising(place))

    def recovery(self, place: int, was_promising: bool) -> Recovery:
        if not (found := self._compared(place)):
            return Recovery("fails" if place in self._failures else "undecided", detail=self._failures.get(place, ""))
        slow, figure = max(0.0, found.before), max(0.0, found.after)
        if found.is_step and not found.is_worse:
            quick = self._figures(self._slow + 1)
            share = share_of_loss(slow, statistics.median(quick), figure) if quick else None
            return Recovery("helps", (slow, figure), share, found.processes[1])
        is_open = was_promising and found.verdict == "unknown" and self.is_promising(place)
        return Recovery("undecided" if is_open else "no gain", (slow, figure), processes=found.processes[1])
