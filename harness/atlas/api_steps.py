"""Finds what a move from one release to another takes out of the API, and which defaults it changes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.atlas.api import ApiIndex, Shape, is_private
from harness.atlas.api_history import changes_between

_LEFT_OUT = ("tf.compat", "tf.raw_ops.", "keras.src", "keras.api", "keras.applications.")


@dataclass(frozen=True)
class ApiStep:
    # By module, the names that it lost. What lay inside a lost name is not listed.
    removed: dict[str, list[str]] = field(default_factory=dict)
    # By method, the classes that lost it.
    members: dict[str, list[str]] = field(default_factory=dict)
    # By change, in words, the names that had it. A change to a base class shows in all that inherit from it.
    arguments: dict[str, list[str]] = field(default_factory=dict)
    defaults: dict[str, list[str]] = field(default_factory=dict)


def _suspects(index: ApiIndex, before: str, after: str) -> Iterator[str]:
    """Yields the names whose shape differs. Thousands of names share each history, so each is compared once."""
    differs: dict[int, bool] = {}
    for name, history in index.names.items():
        if history not in differs:
            differs[history] = index.line(name, before) not in ("", index.line(name, after))
        if differs[history] and not name.startswith(_LEFT_OUT) and "._" not in name:
            yield name


def _is_missed(index: ApiIndex, name: str, old: Shape, before: str, after: str) -> bool:
    """Whether people import a name that is outside TensorFlow's API: a module, or a public one of NumPy or Keras."""
    holder = name.rpartition(".")[0]
    if index.shape(f"tf.{name}", before) and not index.shape(f"tf.{name}", after):
        # It is listed under tf.keras.
        return False
    public = index.shape(f"tf.{holder}", before)
    is_offered = public and public.kind == "module" and (old.is_class or old.kind == "function")
    return old.kind == "module" or holder == "np" or bool(is_offered)


def api_step(index: ApiIndex, before: str, after: str) -> ApiStep:
    step = ApiStep()
    names = sorted(_suspects(index, before, after), key=lambda name: (is_private(name), not name.startswith("tf.")))
    for name in names:
        holder, _, last = name.rpartition(".")
        old, (reached, new) = index.shape(name, before), index.follow(name, after)
        if not old or reached != name:
            continue
        if not name.startswith("tf.") or is_private(name):
            if not new and _is_missed(index, name, old, before, after):
                step.removed.setdefault(holder, []).append(last)
            continue
        for kind, detail in changes_between(old, new):
            if kind == "removed" and (parent := index.shape(holder, before)) and parent.is_class:
                # Other attributes are listed only for a class that the survey could build.
                if old.kind == "function":
                    step.members.setdefault(last, []).append(holder)
            elif kind == "removed":
                step.removed.setdefault(holder, []).append(last)
            elif kind == "default":
                step.defaults.setdefault(detail, []).append(name)
            elif kind == "lost":
                step.arguments.setdefault(detail, []).append(name)
    return step
