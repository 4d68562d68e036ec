"""Runs a Keras model on two releases from the same starting weights, and finds where they part."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.commands.why import layers
from harness.commands.why.answer import Cause, LayerDifference, Why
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


def _seen(run: Finished, side: str) -> bool:
    if run.observation.outcome is not Outcome.PASS:
        raise NoAnswer(
            f"The model could not be followed on {side}: {run.observation.in_words}",
            "Add an assertion about the result, and ask again.",
        )
    return "moments.json" in run.artifacts and any(moment["layers"] for moment in _recording(run).moments)


def by_layer(measurer: Measurer, ends: Sequence[Trial], names: Sequence[str]) -> Why | None:
    """None if the target uses no Keras model that can be followed."""
    first, second = (replace(end, case=replace(end.case, keeps_values=True, seed=end.case.seed or 0)) for end in ends)
    (origin,) = measurer.probe([(first, {"layers": "own"}, {})])
    if not _seen(origin, names[0]):
        return None
    given = {"draws.npz": origin.artifacts["draws.npz"]}
    other, twin = measurer.probe([(second, {"layers": "given"}, given), (first, {"layers": "nudged"}, given)])
    if not (_seen(other, names[1]) and _seen(twin, names[0])):
        return None
    parting, last = layers.walk(*map(_recording, (origin, other, twin)))
    steadied = json.loads(other.artifacts["moments.json"])["steadied"]
    caveats = [
        "Both sides started from the same weights" + f", with {listed(steadied)} turned off" * bool(steadied) + "."
    ]
    drawn, redrawn = _draws(origin), _draws(other)
    if drawn.keys() != redrawn.keys() and parting:
        summary = "The two sides make weights of other names or shapes, so they could not start from the same values."
        return Why(summary=summary)
    if parting:
        return replace(_parted(parting), caveats=tuple(caveats))
    found = Why(when="the last use", along=tuple(LayerDifference(**vars(one)) for one in last), caveats=tuple(caveats))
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
    size = (
        "in its shape, or by a NaN"
        if first.size is None
        else f"by up to {first.size:.3g}, in values up to {first.scale:.3g}"
    )
    where = f"'{first.name}' ({first.kind}" + f", inside {'/'.join(first.inside)}" * bool(first.inside) + ")"
    count = sum(one.counts for one in parting.along)
    summary = {
        "layers": f"The first layer whose output differs is {where}: {size}, with the same weights and inputs.",
        "weights": f"The first weight that differs is {where}, at {parting.when}: {size}."
        + f" So do {count - 1} others, which points to the loss, a gradient or the optimizer." * (count > 2),
        "inputs": f"The layer {where} is the first to differ, but it is given other values. "
        "The cause lies before it: in the data, or in code between the layers.",
    }[parting.part]
    kind = {"layers": "layer", "weights": "weight", "inputs": "none"}[parting.part]
    return Why(
        cause=Cause(kind=kind, name=None if kind == "none" else first.name),
        summary=summary,
        when=parting.when,
        along=tuple(LayerDifference(**vars(one)) for one in parting.along),
        settings=parting.settings,
    )
