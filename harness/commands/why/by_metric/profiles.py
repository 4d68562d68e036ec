"""Joins two sides' profiles, function by function and operation by operation."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from harness.commands.why.functions import namesakes
from harness.worker.shapes import Pile, Place, Recording

RUNTIME = "TensorFlow's runtime"
# These only wait for other operations, whose time would then count twice.
_WAITS = re.compile(
    r"IteratorGetNext\w*|\w*PartitionedCall|(Stateless)?(While|If|Case)|_?(Host)?Recv|"
    r"tf\.data (Root|Model|Prefetch|MapAndBatch|\w*Parallel\w*)"
)

# A function's file and name, or "" and an operation's name.
Key = tuple[str, str]


@dataclass(frozen=True)
class Item:
    """A function or an operation on one side. Its costs are in seconds or bytes, for each call of the benchmark."""

    name: str = ""
    # Empty for an operation.
    file: str = ""
    line: int = 0
    # See worker/owners.py.
    owner: str = ""
    calls: float = 0
    own: float = 0
    # With the functions that it calls.
    total: float = 0
    kernels: tuple[str, ...] = ()
    made_by: tuple[Place, ...] = ()

    def plus(self, other: "Item") -> "Item":
        return replace(other, calls=self.calls + other.calls, own=self.own + other.own, total=self.total + other.total)


@dataclass(frozen=True)
class Profile:
    """All that was recorded of one side."""

    functions: Mapping[Key, Item] = field(default_factory=dict)
    # None where TensorFlow's profiler gave nothing.
    operations: Mapping[Key, Item] | None = None
    runtime: float = 0
    eager_operations: float = 0
    graphs: Mapping[str, float] = field(default_factory=dict)
    piles: Sequence[Pile] = ()

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Profile":
        """Adds up what several probes recorded, in all of a run's processes."""
        functions = [
            # Until 2.2, TensorFlow's package was called tensorflow_core.
            replace(Item(**function), owner=function["owner"].removesuffix("_core"))
            for recording in recordings
            for function in recording.get("functions", ())
        ]
        operations = [
            Item(name, calls=found["calls"], own=found["own"], kernels=tuple(found["kernels"]), made_by=makers)
            for recording in recordings
            for name, found in recording.get("operations", {}).items()
            for makers in [tuple((maker, file, line) for maker, file, line in found["made_by"])]
            if not _WAITS.fullmatch(name)
        ]
        entries = [entry for recording in recordings for entry in recording.get("runtime", {}).items()]
        return cls(
            _by_key(functions),
            _by_key(operations) if any("operations" in recording for recording in recordings) else None,
            sum(cost["own"] for _, cost in entries),
            sum(cost["calls"] for name, cost in entries if "FastPath" in name),
            {name: count for recording in recordings for name, count in recording.get("graphs", {}).items()},
            [pile for recording in recordings for pile in recording.get("piles", ())],
        )

    def calls_of(self, name: str) -> float:
        return sum(item.calls for item in self.functions.values() if item.name == name)

    @property
    def runtime_outside_operations(self) -> Item:
        # Operations on several threads can add up to more than the time that Python waited for them.
        inside = sum(item.own for item in (self.operations or {}).values())
        return Item(RUNTIME, own=max(0, self.runtime - inside) if inside else self.runtime)


def key_of(file: str, name: str) -> Key:
    """Returns a key that stays the same when Keras or TensorFlow moves all its files."""
    return min(namesakes(file)) if file else "", name


def _by_key(items: Iterable[Item]) -> dict[Key, Item]:
    found: dict[Key, Item] = {}
    for item in items:
        key = key_of(item.file, item.name)
        found[key] = found.get(key, Item()).plus(item)
    return found


@dataclass(frozen=True)
class Pair:
    """One function or operation on both sides. Where it did not run, its item is blank."""

    quick: Item
    slow: Item

    @property
    def item(self) -> Item:
        return self.slow if self.slow.name else self.quick

    @property
    def own_growth(self) -> float:
        return self.slow.own - self.quick.own

    @property
    def total_growth(self) -> float:
        return self.slow.total - self.quick.total


def paired(quick: Mapping[Key, Item], slow: Mapping[Key, Item]) -> list[Pair]:
    """Pairs two sides' items, the largest growth first. A function that moved to another file is found by its name."""
    alone = [
        {key: item for key, item in own.items() if key not in other} for own, other in ((quick, slow), (slow, quick))
    ]
    counts = [Counter((item.owner, item.name) for item in side.values()) for side in alone]
    left = {(item.owner, item.name): key for key, item in alone[0].items() if not item.name.startswith("<")}
    was_at = {
        key: left[name]
        for key, item in alone[1].items()
        if (name := (item.owner, item.name)) in left and counts[0][name] == counts[1][name] == 1
    }
    pairs = [Pair(quick.get(was_at.get(key, key), Item()), item) for key, item in slow.items()]
    pairs += [Pair(item, Item()) for key, item in alone[0].items() if key not in was_at.values()]
    return sorted(pairs, key=lambda pair: -pair.own_growth)


def piles_by_function(piles: Iterable[Pile]) -> dict[Key, Item]:
    return _by_key(Item(*pile["place"], calls=pile["count"], own=pile["bytes"]) for pile in piles)


@dataclass(frozen=True)
class Difference:
    """The profiles of the two sides, with the loss that was measured without a profiler."""

    quick: Profile
    slow: Profile
    loss: float
    # One side has Keras 2 and the other Keras 3, whose functions cannot be paired.
    has_two_kerases: bool = False

    @cached_property
    def functions(self) -> list[Pair]:
        return paired(self.quick.functions, self.slow.functions)

    @property
    def sees_operations(self) -> bool:
        return self.quick.operations is not None and self.slow.operations is not None

    @cached_property
    def operations(self) -> list[Pair]:
        return paired(self.quick.operations or {}, self.slow.operations or {}) if self.sees_operations else []

    @property
    def runtime(self) -> Pair:
        """What TensorFlow's compiled code costs, less the operations if they were seen on both sides."""
        if self.sees_operations:
            return Pair(self.quick.runtime_outside_operations, self.slow.runtime_outside_operations)
        return Pair(Item(RUNTIME, own=self.quick.runtime), Item(RUNTIME, own=self.slow.runtime))

    @cached_property
    def piles(self) -> list[Pair]:
        return paired(piles_by_function(self.quick.piles), piles_by_function(self.slow.piles))
