"""What goes to an executor, and what comes back. Plain data, so that it can travel to another machine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from harness.model import Device, Machine, Observation, PackageSet
from harness.targets.case import Case
from harness.worker.shapes import Probe


@dataclass(frozen=True)
class RunRequest:
    case: Case
    device: Device
    packages: PackageSet
    # Which kind of machine, where the executor has several.
    machine: Machine | None = None
    may_fork: bool = False
    measure: bool = False
    show_output: bool = False
    # A command runs in the user's own folder, and not in a copy.
    in_place: bool = False
    # A large file that is mapped for writing is copied, since a private map turned out not to do.
    true_maps: bool = False
    # Bring back standard output and returned arrays.
    keep_values: bool = False
    # One half of a scenario that writes on one release and reads on another.
    phase: Literal["", "write", "read"] = ""
    artifacts: Mapping[str, bytes] = field(default_factory=dict)
    # By a file's real path: what the run finds in its copy of that file.
    rewritten: Mapping[Path, bytes] = field(default_factory=dict)
    # A Probe, as worker/shapes.py declares it. What it records comes back as artifacts.
    probe: Probe = field(default_factory=Probe)

    @property
    def title(self) -> str:
        return f"{self.case.label} on {self.packages.release}"


@dataclass(frozen=True)
class Finished:
    """A run's observation, with the files that the run sent back.

    The files can be large and are never stored, so they are kept out of the Observation, which the store holds on to.
    """

    observation: Observation
    artifacts: Mapping[str, bytes] = field(default_factory=dict)


OnResult = Callable[[int, Finished], None]


class Executor(Protocol):
    def machine(self, device: Device) -> Machine | None:
        """Returns the kind of machine on which runs for this device happen; None if there is no such device."""

    def machines(self, device: Device) -> list[Machine]:
        """Returns every kind of machine that a matrix should cover. A cluster may have several kinds of GPU."""

    def run(self, runs: Sequence[RunRequest], on_result: OnResult) -> None:
        """Calls `on_result(index, result)` as each finishes. Timings happen one at a time, in the order given."""

    def built_releases(self) -> frozenset[str]:
        """Returns the releases that already have an environment, and so are cheap to try."""

    def prefetch(self, packages: Sequence[PackageSet]) -> None:
        """Takes a hint that these environments may be needed next."""

    def close(self) -> None: ...
