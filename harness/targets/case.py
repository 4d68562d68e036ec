"""A target after reading: a scenario, and the cases that it expands to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from harness.model import Device, EnvironmentSpec, digest
from harness.releases.recipes import in_range
from harness.secrecy import Secrets
from harness.targets.case_secrets import secrets_of, shown_params

DEFAULT_VARIANT = "default"
DEFAULT_TIMEOUT = 120.0
COMMAND_TIMEOUT = 1800.0


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    first_line: int = 1


@dataclass(frozen=True)
class UsedFile:
    path: Path
    digest: str


@dataclass(frozen=True)
class Extra:
    """Requirements for the releases in a range."""

    install: tuple[str, ...]
    releases: str = ""


@dataclass(frozen=True)
class SameAs:
    """The release whose numbers are the reference, and the tolerances for comparing with them."""

    release: str
    rtol: float = 1e-4
    atol: float = 1e-6


@dataclass(frozen=True)
class Case:
    """One thing to run: a variant with one value for each parameter."""

    scenario: str
    kind: Literal["checks", "script", "pytest", "command"]
    folder: Path
    variant: str = DEFAULT_VARIANT
    role: str = "failure"
    description: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    # The parameters that tell this case from the variant's others, and so belong in its label.
    varied: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    command: tuple[str, ...] = ()
    # By path relative to `folder`; absolute where the code names it so.
    files: Mapping[str, UsedFile] = field(default_factory=dict)
    checks: tuple[Mapping[str, Any], ...] = ()
    write: str = ""
    writer: str = ""
    benchmark: Mapping[str, Any] | None = None
    same_as: SameAs | None = None
    # Call a script's work() even though nothing is compared or timed.
    keeps_values: bool = False
    # A function that the script defines and never calls, where it does nothing else.
    uncalled: str = ""
    # Its work() will be called and timed.
    to_be_timed: bool = False
    # For a file of tests: it also has a main program, whose failure comes first.
    has_main: bool = False
    # Python that defines what a pasted fragment or a notebook takes for granted.
    prelude: str = ""
    # A run that prints a match of this is wrong.
    bad_output: str = ""
    devices: tuple[Device, ...] = (Device.CPU,)
    releases: str = ""
    extras: tuple[Extra, ...] = ()
    spec: EnvironmentSpec = field(default_factory=EnvironmentSpec)
    env: Mapping[str, str] = field(default_factory=dict)
    # A line of Python that runs as soon as TensorFlow is imported, with `tf` defined.
    after_import: str = ""
    seed: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    memory_gb: float | None = None
    # Real paths of the user's that runs get as they are, and may change.
    shared: tuple[Path, ...] = ()
    # On a cluster: files of the user's that were not sent, since they may hold secrets.
    held_back: tuple[Path, ...] = ()
    # What a --same-as reference or a writer runs, where this case has changes meant for the release under test alone.
    baseline: "Case | None" = None
    # How the command line changed this case, in words: ("with numpy<2", "Python 3.9").
    context: tuple[str, ...] = ()

    @cached_property
    def hash(self) -> str:
        """A digest of all that can change an outcome, and of no prose. Stored results are keyed by it."""
        what = ("kind", "variant", "params", "context", "command", "checks", "write", "writer", "benchmark", "releases")
        how = ("env", "after_import", "timeout", "memory_gb", "keeps_values", "to_be_timed", "prelude", "bad_output")
        parts = {
            **{name: getattr(self, name) for name in (*what, *how)},
            **self.spec.identity,
            "seed": self.seed is not None and [self.seed],
            "code": [source.text for source in self.sources],
            "files": {name: file.digest for name, file in self.files.items()},
            "same_as": self.same_as and vars(self.same_as),
            "extras": [vars(extra) for extra in self.extras if extra.install],
        }
        # Empty parts are left out, so that adding a feature does not retire every stored result.
        return digest({name: part for name, part in parts.items() if part})

    @property
    def label(self) -> str:
        return case_label(self.scenario, self.variant, self.varied_params)

    @property
    def varied_params(self) -> dict[str, Any]:
        return {name: self.shown_params[name] for name in self.varied}

    @cached_property
    def shown_params(self) -> dict[str, Any]:
        """The parameters as they may be stored and printed."""
        return shown_params(self.params)

    @property
    def secrets(self) -> Secrets:
        return secrets_of(self.env, self.params, self.command, [source.text for source in self.sources], self.folder)

    def applies_to(self, release: str) -> bool:
        return in_range(release, self.releases)

    def requirements_on(self, release: str) -> tuple[str, ...]:
        return tuple(item for extra in self.extras if in_range(release, extra.releases) for item in extra.install)


def is_pytest(command: Sequence[str]) -> bool:
    return bool({"pytest", "py.test"} & set(command[:3]))


def case_label(scenario: str, variant: str, params: Mapping[str, Any]) -> str:
    name = scenario if variant == DEFAULT_VARIANT else f"{scenario}:{variant}"
    return f"{name} ({params_label(params)})" if params else name


def params_label(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in sorted(params.items()))


@dataclass(frozen=True)
class Claim:
    """What the bug's report says, which may be false."""

    text: str = ""
    # Releases said to have the bug, and said not to have it.
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    introduced: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    device: Device | None = None
    hardware: str = ""


@dataclass(frozen=True)
class Scenario:
    name: str
    # Every variant's cases, the primary variant's first.
    cases: tuple[Case, ...]
    title: str = ""
    summary: str = ""
    why: str = ""
    kind: str = "bug"
    area: str = ""
    sources: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    apis: tuple[str, ...] = ()
    symptom: str = ""
    claim: Claim = field(default_factory=Claim)
    cause: str = ""
    workaround: str = ""
    # The file's own text, for a scenario that lies in an area's folder.
    text: str = ""
    # The words that name this target on a command line.
    reference: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    # The scenario as its file gives it, when this is one variant of it or options have changed it.
    whole: "Scenario | None" = None

    @property
    def primary(self) -> Case:
        return self.cases[0]
