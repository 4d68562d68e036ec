"""The values that every layer shares."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, cached_property
from typing import Any

from packaging.version import Version

FORMAT = 1
GB = 10**9
# By default, the smallest change in time or memory that counts.
MIN_EFFECT = 0.1

# What one process measured of time and memory. See worker/measure.py.
Metrics = Mapping[str, Any]

# On some platforms `tensorflow` is a stub, and one of these holds the release.
BEHIND_A_STUB = ("tensorflow-macos", "tensorflow-intel", "tensorflow-cpu-aws")
NO_GPU = "this machine has no usable NVIDIA GPU"

parsed_version = cache(Version)


class Device(StrEnum):
    CPU = "cpu"
    GPU = "gpu"


class Outcome(StrEnum):
    PASS = "pass"
    WRONG = "wrong"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    OOM = "oom"
    FLAKY = "flaky"
    UNSUPPORTED = "unsupported"
    UNAVAILABLE = "unavailable"
    BROKEN = "broken"

    @property
    def is_verdict(self) -> bool:
        return self not in (Outcome.UNSUPPORTED, Outcome.UNAVAILABLE, Outcome.BROKEN)

    @property
    def is_bad(self) -> bool:
        return self.is_verdict and self is not Outcome.PASS


class SignatureKind(StrEnum):
    """The first words of a signature. Signatures are stored, so these words must not change."""

    # Followed by the place: "at repro.py:12" or "in check 2".
    WRONG = "wrong"
    BAD_OUTPUT = "wrong output"
    # By the reference release, and what differs.
    DIFFERS = "wrong against"
    # By the exception's name, and the place.
    EXCEPTION = "error"
    # By the exit status.
    EXIT = "error exit"
    EARLY_EXIT = "error early exit"
    # By the signal's name.
    CRASH = "crash"
    TIMEOUT = "timeout"
    OOM = "oom"
    # By how the import of TensorFlow failed.
    IMPORT = "import"
    # By an Obstacle.
    CUT_OFF = "outside:"

    def signature(self, *parts: str) -> str:
        return " ".join(filter(None, (self.value, *parts)))


class Obstacle(StrEnum):
    """What can stop a run through no fault of the release."""

    NETWORK = "the network"
    DISK = "the disk"
    PERMISSION = "a permission"
    GUARD = "the guard"

    @property
    def signature(self) -> str:
        return SignatureKind.CUT_OFF.signature(self)


@dataclass(frozen=True)
class Observation:
    """What one run showed."""

    outcome: Outcome
    detail: str = ""
    # Identifies a failure without its wording: "error ValueError at repro.py:12". See SignatureKind.
    signature: str = ""
    # First line of the script's failing top-level statement, or 0.
    line: int = 0
    # What the target stopped for want of: "api", "attribute", "module", "name", "syntax", or a "call" to its own code.
    lacks: str = ""
    evidence: str = ""
    notes: Mapping[str, Any] = field(default_factory=dict)
    metrics: Metrics = field(default_factory=dict)
    seconds: float = 0.0
    import_seconds: float = 0.0
    forked: bool = False
    git_version: str = ""
    # The state of each file that the run used and that its case's hash does not cover.
    inputs: Mapping[str, str] = field(default_factory=dict)
    # What the worker reported, in the shape that judge/facts.py gives. The outcome is judged from it again on reading.
    facts: Mapping[str, object] = field(default_factory=dict)
    # How far the run got: the line of the user's statement in each call, outermost first.
    trail: tuple[int, ...] = ()
    # The run failed in the script's last statement, or in the last check.
    reached_the_end: bool = False
    # For a suite, by the runner's own ids.
    tests: Mapping[str, "Observation"] = field(default_factory=dict)
    # The failure is of a module, a set-up or the runner, so tests that it holds never began.
    kept_tests_from_running: bool = False

    @property
    def in_words(self) -> str:
        return ": ".join(filter(None, [self.outcome, self.detail]))

    @property
    def signature_kind(self) -> SignatureKind | None:
        kinds = (kind for kind in SignatureKind if f"{self.signature} ".startswith(f"{kind} "))
        return max(kinds, key=len, default=None)

    @property
    def is_cut_off(self) -> bool:
        """Whether an Obstacle stopped the run. No other release will mend that."""
        return self.signature_kind is SignatureKind.CUT_OFF

    @property
    def failed_on_import(self) -> bool:
        """Whether TensorFlow itself did not import."""
        return self.signature_kind is SignatureKind.IMPORT

    @property
    def differs_from_reference(self) -> bool:
        return self.signature_kind is SignatureKind.DIFFERS

    @property
    def exception_name(self) -> str:
        """Returns the name of the exception behind an `error`, or "" for any other run."""
        _, _, rest = self.signature.partition(" ")
        return rest.partition(" ")[0] if self.signature_kind is SignatureKind.EXCEPTION else ""

    @property
    def place(self) -> str:
        """Returns where an exception or an assertion failed, as in "repro.py:12", or "" if that is unknown."""
        has_place = self.signature_kind in (SignatureKind.EXCEPTION, SignatureKind.WRONG)
        return self.signature.partition(" at ")[2] if has_place else ""


@dataclass(frozen=True)
class Machine:
    """A kind of machine. Nothing here identifies a person or a host."""

    system: str
    cpu: str
    features: tuple[str, ...]
    cores: int
    memory_gb: int
    gpu: str = ""
    driver: str = ""

    @property
    def id(self) -> str:
        return digest(vars(self))

    def __str__(self) -> str:
        card = f", {self.gpu} (driver {self.driver})" if self.gpu else ""
        return f"{self.system}, {self.cpu}, {self.cores} cores, {self.memory_gb} GB{card}"


@dataclass(frozen=True)
class RequirementLine:
    """A line of a project's requirements. Its version is kept wherever the release allows."""

    requirement: str
    # As in "requirements.txt:3".
    origin: str = field(default="", compare=False)
    # False for a constraint: it is installed only if something else needs it.
    is_needed: bool = True

    @cached_property
    def name(self) -> str:
        return name_of(self.requirement)


@dataclass(frozen=True)
class Hashes:
    """The files that the user accepts for one version of a package."""

    # As in "numpy==1.26.4", or "name @ address".
    pin: str
    # As in "sha256:9f86...".
    digests: tuple[str, ...]
    # A lock lists the wheels of its own Pythons only. Empty for any.
    pythons: str = ""


@dataclass(frozen=True)
class Requirements:
    """What a project's files ask for."""

    lines: tuple[RequirementLine, ...] = ()
    # Addresses and paths that do not say which package they hold.
    addresses: tuple[str, ...] = ()
    # As in a requirements file: ("--extra-index-url", address).
    index_options: tuple[tuple[str, str], ...] = ()
    # The TensorFlow version that the project pins, and the Python that its files name.
    tensorflow: str = ""
    python: str = ""
    are_binding: bool = False
    hashes: tuple[Hashes, ...] = ()
    # The Pythons that the project allows, as a line of requirements: "python>=3.8,<3.11".
    required_python: RequirementLine | None = None

    def __bool__(self) -> bool:
        return bool(self.lines or self.addresses or self.index_options or self.hashes)

    def __add__(self, other: "Requirements") -> "Requirements":
        return Requirements(
            self.lines + other.lines,
            self.addresses + other.addresses,
            self.index_options + other.index_options,
            other.tensorflow or self.tensorflow,
            other.python or self.python,
            other.are_binding or self.are_binding,
            self.hashes + other.hashes,
            other.required_python or self.required_python,
        )

    def without(self, names: Collection[str]) -> "Requirements":
        return replace(self, lines=tuple(entry for entry in self.lines if entry.name not in names))


@dataclass(frozen=True)
class MovedPin:
    name: str
    # The project's own specifier, and where it stands.
    before: str
    origin: str
    after: str
    reason: str


@dataclass(frozen=True)
class EnvironmentSpec:
    """How an environment departs from the release's own lock."""

    requirements: tuple[str, ...] = ()
    python: str = ""
    # Resolve dependencies as of this ISO date instead of the release's day.
    as_of: str = ""
    # Exact versions that replace the lock and overrule what other packages ask for.
    forced: tuple[str, ...] = ()
    # Install this distribution of TensorFlow in place of the recipe's.
    distribution: str = ""
    declared: Requirements = field(default_factory=Requirements)

    @property
    def identity(self) -> dict[str, object]:
        """Returns what is hashed. Stored results are keyed by it, so its keys, such as "wishes", must not change."""
        own = {name: value for name, value in vars(self).items() if name != "declared"}
        lines = [(entry.requirement, entry.is_needed) for entry in self.declared.lines]
        declared = {
            name: value for name, value in vars(self.declared).items() if name not in ("hashes", "required_python")
        }
        if self.declared.hashes:
            declared["hashes"] = list(map(vars, self.declared.hashes))
        return own | ({"wishes": {**declared, "lines": lines}} if self.declared else {})


@dataclass(frozen=True)
class PackageSet:
    """Everything that is installed for a run."""

    release: str
    distribution: str
    python: str
    pins: tuple[str, ...]
    # conda-forge packages that the release loads at run time: CUDA and cuDNN.
    system: tuple[str, ...] = ()
    # The user's hashes of those pins that have any, and what tells one source of a package from another.
    hashes: tuple[Hashes, ...] = ()
    sources: tuple[str, ...] = ()
    # How the set was resolved. Two sets with the same packages are equal whatever these hold.
    moved: tuple[MovedPin, ...] = field(default=(), compare=False)
    index_options: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def id(self) -> str:
        checks = [self.sources, [hashes.digests for hashes in self.hashes]] if self.sources or self.hashes else []
        return digest([self.python, self.pins, self.system, *checks])

    @property
    def versions(self) -> dict[str, str]:
        """Returns each package's version. A direct address may hold a password, so only its hash is given."""
        versions = {}
        for pin in self.pins:
            name, separator, address = pin.partition(" @ ")
            name, _, version = name.partition("==")
            versions[name] = f"0+direct.{digest(address)}" if separator else version
        return versions

    @property
    def components(self) -> dict[str, str]:
        """Returns the versions by package, with Python among them and TensorFlow under one name."""
        others = {
            name: version for name, version in self.versions.items() if name not in (self.distribution, *BEHIND_A_STUB)
        }
        system = dict(spec.split("=") for spec in self.system)
        return {"tensorflow": self.release, "python": self.python, **system, **others}


@dataclass(frozen=True)
class PackageChange:
    package: str
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return f"{self.package} {self.before or 'absent'} -> {self.after or 'absent'}"


def changes_between(before: PackageSet | None, after: PackageSet | None, but: str = "") -> tuple[PackageChange, ...]:
    old, new = (before.components, after.components) if before and after else ({}, {})
    names = (name for name in {**old, **new} if name != but and old.get(name) != new.get(name))
    return tuple(PackageChange(name, old.get(name), new.get(name)) for name in names)


def name_of(requirement: str) -> str:
    # Imported here, since they would add a tenth to the time of `--help`.
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    return canonicalize_name(Requirement(requirement).name)


def digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
