"""Runs a Keras model on two releases from the same starting weights, and finds where they part."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.commands.why import layers
from harness.commands.why.answer import Cause, Why
from harness.errors import NoAnswer
from harness.execute.run import Finished
from harness.judge.reference import Reference
from harness.measure.measurer import Measurer
from harness.measure.prerequisites import output_of
from harness.measure.trial import Trial
from harness.model import Outcome
from harness.text import listed
from harness.worker import arrays

# Rounding grows through a long training, so what is printed is held only to this.
_PRINTED_RTOL, _PRINTED_ATOL = 1e-3, 1e-5


def _recording(run: Finished) -> layers.Recording:
    moments = json.loads(run.artifacts["moments.json"])["moments"]
    return layers.Recording(moments, arrays.load(io.BytesIO(run.artifacts["moments.npz"])))


def _draws(run: Finished) -> dict[str, Any]:
    return arrays.load(io.BytesIO(run.artifacts["draws.npz"]))


def _recorded_layers(run: Finished, side: str) -> bool:
    """Whether the run recorded any layer's output. Raises NoAnswer if the run failed."""
    if run.observation.outcome is not Outcome.PASS:
        raise NoAnswer(
            f"The model could not be followed on {side}: {run.observation.in_words}",
            "Add an assertion about the result, and ask again.",
        )
    return "moments.json" in run.artifacts and any(moment["layers"] for moment in _recording(run).moments)


def by_layer(measurer: Measurer, ends: Sequence[Trial], names: Sequence[str]) -> Why | None:
    """Finds the first layer or weight that differs. Returns None if no Keras model could be followed."""
    first, second = (replace(end, case=replace(end.case, keeps_values=True, seed=end.case.seed or 0)) for end in ends)
    (origin,) = measurer.probe([(first, {"layers": "own"}, {})])
    if not _recorded_layers(origin, names[0]):
        return None
    given = {"draws.npz": origin.artifacts["draws.npz"]}
    other, twin = measurer.probe([(second, {"layers": "given"}, given), (first, {"layers": "nudged"}, given)])
    if not (_recorded_layers(other, names[1]) and _recorded_layers(twin, names[0])):
        return None
    parting, last = layers.walk(*map(_recording, (origin, other, twin)))
    steadied = json.loads(other.artifacts["moments.json"])["steadied"]
    turned_off = f", with {listed(steadied)} turned off" if steadied else ""
    caveats = (f"Both sides started from the same weights{turned_off}.",)
    drawn, redrawn = _draws(origin), _draws(other)
    if drawn.keys() != redrawn.keys() and parting:
        summary = "The two sides make weights of other names or shapes, so they could not start from the same values."
        return Why(summary=summary)
    if parting:
        return replace(_parted(parting), caveats=caveats)
    found = Why(when="the last use", along=last, caveats=caveats)
    outputs = [output_of(first.case, run) for run in (origin, twin, other)]
    if difference := Reference(outputs[0], outputs[1], _PRINTED_RTOL, _PRINTED_ATOL).difference(outputs[2]):
        return replace(found, summary=f"No layer or weight differs, and yet the results do: {difference.detail}")
    if all(np.allclose(drawn[key], redrawn[key]) for key in drawn.keys() & redrawn.keys()):
        return replace(
            found, summary="No layer or weight differs by more than rounding, and nor do the starting values."
        )
    summary = (
        "Only the random starting values differ. Given the same ones, no layer or weight differs by more than rounding."
    )
    return replace(found, cause=Cause(kind="draw"), summary=summary)


def _parted(parting: layers.Parting) -> Why:
    first = parting.first
    size = "in its shape, or by a NaN"
    if first.size is not None:
        size = f"by up to {first.size:.3g}, in values up to {first.scale:.3g}"
    inside = f", inside {'/'.join(first.inside)}" if first.inside else ""
    where = f"'{first.name}' ({first.kind}{inside})"
    others = sum(difference.exceeds_rounding for difference in parting.along) - 1
    more = f" So do {others} others, which points to the loss, a gradient or the optimizer." if others > 1 else ""
    summary = {
        "layers": f"The first layer whose output differs is {where}: {size}, with the same weights and inputs.",
        "weights": f"The first weight that differs is {where}, at {parting.when}: {size}.{more}",
        "inputs": f"The layer {where} is the first to differ, but it is given other values. "
        "The cause lies before it: in the data, or in code between the layers.",
    }[parting.part]
    kind = {"layers": "layer", "weights": "weight", "inputs": "none"}[parting.part]
    return Why(
        cause=Cause(kind=kind, name=None if kind == "none" else first.name),
        summary=summary,
        when=parting.when,
        along=parting.along,
        settings=parting.settings,
    )
