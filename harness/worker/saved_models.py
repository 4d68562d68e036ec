"""Loads a saved model of unknown shape, and predicts on inputs that are the same on every release."""

from __future__ import annotations

import os
import re
from typing import Any

import numpy as np
import tensorflow as tf

from . import tools

_BATCH = 2
# For a dimension that the model leaves open: large enough for a stack of convolutions.
_OPEN_SIZE = 64
_NEEDS_USER_CODE = r"(?i)custom_object|register_keras_serializable"


def predict(path: str) -> Any:
    if os.path.isdir(path) and not os.path.exists(os.path.join(path, "keras_metadata.pb")):
        return _predict_with_signature(path)
    try:
        model = tf.keras.models.load_model(path)
    except Exception as error:
        if re.search(_NEEDS_USER_CODE, str(error)):
            tools.note(hint="if the model has custom classes, write a script that defines them and loads it")
        raise
    inputs = _inputs_for(getattr(model, "inputs", None) or [])
    if not inputs:
        tools.note(compared="weights, since the file does not give the input's shape")
        return model.get_weights()
    tokens = type(model.layers[0]).__name__ == "Embedding"
    inputs = [np.round(value) if tokens else value for value in inputs]
    return tf.nest.flatten(model.predict(_structured(model, inputs), verbose=0))


def _structured(model: Any, inputs: list[Any]) -> Any:
    try:
        return tf.nest.pack_sequence_as(model.input, inputs)
    except (AttributeError, ValueError):
        return inputs[0] if len(inputs) == 1 else inputs


def _predict_with_signature(path: str) -> Any:
    loaded = tf.saved_model.load(path)
    if not loaded.signatures:
        tools.note(compared="variables, since the model has no signature")
        return list(getattr(loaded, "variables", []))
    function = loaded.signatures.get("serving_default") or loaded.signatures[min(loaded.signatures)]
    specs = function.structured_input_signature[1]
    values = _inputs_for([specs[name] for name in sorted(specs)])
    return function(**dict(zip(sorted(specs), map(tf.constant, values))))


def _inputs_for(specs: list[Any]) -> list[Any]:
    # RandomState's stream is frozen across NumPy versions. Values in [0, 1] are also valid ids.
    random = np.random.RandomState(0)
    inputs = []
    for spec in specs:
        sizes = [getattr(size, "value", size) for size in spec.shape]
        shape = [size or (_OPEN_SIZE if axis else _BATCH) for axis, size in enumerate(sizes)]
        dtype = tf.as_dtype(spec.dtype)
        if dtype == tf.string:
            inputs.append(np.full(shape, "a b c", dtype=object))
        else:
            values = random.random_sample(shape)
            inputs.append((values if dtype.is_floating else np.round(values)).astype(dtype.as_numpy_dtype))
    return inputs
