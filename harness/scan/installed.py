"""What one side of a move has: its names, and the attributes of its Keras's objects."""

from dataclasses import dataclass
from functools import cached_property

from harness.atlas import behaviour
from harness.atlas.api import ApiIndex, Columns, Shape
from harness.releases.recipes import in_range
from harness.scan.foresight import LAST_KERAS_2, MainVersions
from harness.scan.keras_types import kinds_of

# An object of such a kind may be any of these, so it has an attribute if one of them does.
_SPECIMENS = {
    "Model": ("Functional", "Sequential", "Subclassed"),
    "Layer": ("Layer", "InputLayer"),
    "Optimizer": ("Optimizer", "LossScaleOptimizer"),
}


@dataclass(frozen=True)
class Installed:
    index: ApiIndex
    versions: MainVersions
    uses_legacy_keras: bool

    @cached_property
    def columns(self) -> Columns:
        return self.versions.columns(self.index, self.uses_legacy_keras)

    @cached_property
    def keras(self) -> str:
        """The version of `tf.keras`. Keras 2 is numbered as its TensorFlow is."""
        release = self.index.nearest(self.versions.tensorflow)
        if in_range(release, "<2.16"):
            return release
        return LAST_KERAS_2 if self.uses_legacy_keras else self.versions.keras or LAST_KERAS_2

    @cached_property
    def _shapes(self) -> dict[str, Shape | None]:
        return {}

    def shape(self, name: str) -> Shape | None:
        if name not in self._shapes:
            self._shapes[name] = self.index.shape(name, self.columns)
        return self._shapes[name]

    def lacks(self, name: str) -> str:
        return self.index.lacks(name, self.columns)

    def access(self, holder: str, attribute: str) -> str:
        """Returns how an instance has an attribute: "w" to assign too, "r" to read only, or "-" not at all."""
        kind = next(iter(kinds_of(holder)[1:]), holder)
        letters = {behaviour.shipped().access(one, attribute, self.keras) for one in _SPECIMENS.get(kind, (kind,))}
        if letters == {"-"} and self.shape(f"{holder}.{attribute}"):
            return "w"
        return letters.pop() if len(letters) == 1 else "w"
