"""What one side of a move has: its names, and the attributes of its Keras's objects."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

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
    def shape(self) -> Callable[[str], Shape | None]:
        return cache(lambda name: self.index.shape(name, self.columns))

    @cached_property
    def lacks(self) -> Callable[[str], str]:
        return cache(lambda name: self.index.lacks(name, self.columns))

    @cached_property
    def access(self) -> Callable[[str, str], str]:
        return cache(self._access)

    def _access(self, holder: str, attribute: str) -> str:
        """Returns how an instance has an attribute: "w" to assign too, "r" to read only, or "-" not at all."""
        letter = self.access_by_kind(holder, attribute)
        return "w" if letter == "-" and self.shape(f"{holder}.{attribute}") else letter

    def access_by_kind(self, holder: str, attribute: str) -> str:
        """Returns the same for any object of the class's kind, such as any layer."""
        kind = next(iter(kinds_of(holder)[1:]), holder)
        letters = {behaviour.shipped().access(one, attribute, self.keras) for one in _SPECIMENS.get(kind, (kind,))}
        return letters.pop() if len(letters) == 1 else "w"
