"""How many passes it takes to believe that a release lacks a bug which shows only sometimes.

The model: a good release never fails, and a bad one fails each run independently, at an unknown rate.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, lgamma

CONFIDENCE = 0.95
MAX_RUNS = 200
# Aim past the target: stopping as soon as an estimate looks good enough flatters it.
_RISK = (1 - CONFIDENCE) / 2


@dataclass(frozen=True)
class Rate:
    failures: int
    passes: int
    # How many releases failed. Each one's first failure is why it counts as bad, and is no evidence of the rate.
    releases: int

    @classmethod
    def of(cls, tallies: Iterable[tuple[int, int]]) -> "Rate":
        bad = [(failures, passes) for failures, passes in tallies if failures]
        return cls(sum(failures for failures, _ in bad), sum(passes for _, passes in bad), len(bad))

    @property
    def estimate(self) -> float:
        return self.failures / (self.failures + self.passes)

    def chance_of_passing(self, runs: int) -> float:
        """Returns the chance that a bad release passes this often in a row, over the rate's Beta posterior."""
        a, b = self.failures - self.releases + 1, self.passes + 1
        return exp(lgamma(b + runs) + lgamma(a + b) - lgamma(b) - lgamma(a + b + runs))

    def passes_needed(self, good_releases: int) -> int:
        return next((n for n in range(2, MAX_RUNS) if good_releases * self.chance_of_passing(n) <= _RISK), MAX_RUNS)

    def confidence(self, passes: Iterable[int]) -> float:
        """Returns the chance that none of the good releases, with these counts of passes, is really bad."""
        return max(0.0, 1 - sum(map(self.chance_of_passing, passes)))
