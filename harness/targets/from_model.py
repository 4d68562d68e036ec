"""A saved model as a scenario: does it load, and what does it predict?"""

from pathlib import Path

from harness.targets.case import Case, SameAs, Scenario, Source
from harness.targets.named_files import files_below, fingerprints

SUFFIXES = (".keras", ".h5", ".hdf5")
# Stands for the oldest release that loads the model, until a job has found it.
FIRST_THAT_LOADS = "first"

_SCRIPT = """\
import tensorflow as tf
import tensorbisect as tb


def work():
    return tb.predict_with_saved_model({name!r})
"""


def is_model(path: Path) -> bool:
    return (path / "saved_model.pb").is_file() or (path.is_file() and path.suffix.lower() in SUFFIXES)


def load_model(path: Path) -> Scenario:
    path = path.resolve()
    name = path.name.replace(".", "_")
    case = Case(
        name,
        "script",
        path.parent,
        sources=(Source("load_saved_model.py", _SCRIPT.format(name=path.name)),),
        files=fingerprints(files_below(path), path.parent),
        same_as=SameAs(FIRST_THAT_LOADS),
        seed=0,
    )
    return Scenario(name, (case,), title=f"{path.name} loads and predicts the same", kind="compatibility")
