"""One run's result, and its form on disk. docs/results.md describes the format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from harness.judge.verdict import judged
from harness.model import FORMAT, Device, Observation, Outcome

_DEFAULTS = vars(Observation(Outcome.PASS))
_OBSERVATION_TYPES: dict[str, Any] = {
    name: (int, float) if isinstance(value, float) else type(value) for name, value in _DEFAULTS.items()
}


@dataclass(frozen=True)
class Key:
    """What a stored result must match in full to answer a question."""

    case: str
    release: str
    device: Device
    environment: str
    machine: str
    worker: int
    # Packages were exchanged to find a culprit, so the result does not describe the release as shipped.
    swapped: bool = False
    # For timings: what was interleaved with this run. Only samples of one group are compared.
    group: str = ""


@dataclass(frozen=True)
class Record:
    id: str
    time: str
    scenario: str
    variant: str
    key: Key
    observation: Observation
    params: Mapping[str, Any] = field(default_factory=dict)
    context: tuple[str, ...] = ()
    # Written under --rerun, or after an input changed: earlier records with this key no longer count.
    restart: bool = False

    def to_json(self) -> dict[str, Any]:
        values = vars(self.observation)
        observed = {name: values[name] for name in _OBSERVATION_FIELDS if values[name] != _DEFAULTS[name]}
        optional = {"params": self.params, "context": self.context, "restart": self.restart}
        return {
            "format": FORMAT,
            "scenario": self.scenario,
            "variant": self.variant,
            "outcome": self.observation.outcome,
            **{name: value for name, value in {**vars(self.key), **optional}.items() if value},
            **observed,
            "time": self.time,
            "id": self.id,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Record":
        """Reads a record, ignoring unknown keys. Raises ValueError, LookupError or TypeError if it is damaged."""
        if data["format"] != FORMAT:
            raise ValueError(f"format {data['format']} needs a newer tensorbisect")
        texts = [data[name] for name in ("id", "time", "scenario", "variant", "case", "release", "machine")]
        observed = {name: data[name] for name in _OBSERVATION_FIELDS if name in data}
        has_right_types = all(isinstance(value, _OBSERVATION_TYPES[name]) for name, value in observed.items())
        if not (has_right_types and all(isinstance(text, str) for text in texts)):
            raise TypeError("a field has the wrong type")
        key = Key(
            data["case"],
            data["release"],
            Device(data["device"]),
            str(data.get("environment", "")),
            data["machine"],
            int(data["worker"]),
            bool(data.get("swapped")),
            str(data.get("group", "")),
        )
        observation = Observation(Outcome(data["outcome"]), **observed)
        return cls(
            data["id"],
            data["time"],
            data["scenario"],
            data["variant"],
            key,
            judged(observation) if observation.facts else observation,
            dict(data.get("params", {})),
            tuple(data.get("context", ())),
            bool(data.get("restart")),
        )


# These come from the facts alone. The outcome does too, but is also written, for other programs to read.
_UNWRITTEN = ("outcome", "trail", "reached_the_end", "tests", "kept_tests_from_running")
_OBSERVATION_FIELDS = [item.name for item in fields(Observation) if item.name not in _UNWRITTEN]


def standing(records: Iterable[Record]) -> list[Record]:
    """Returns those of one key's records that no later run has retired, oldest first."""
    ordered = sorted(records, key=lambda record: (record.time, record.id))
    start = max((index for index, record in enumerate(ordered) if record.restart), default=0)
    return ordered[start:]
