"""Lists the attributes that Keras's objects have once they are built and trained, private ones included."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf


def survey() -> dict[str, dict[str, str]]:
    """Returns, for each kind of object, "r" or "w" by attribute. "r" marks a property that cannot be assigned."""
    return {kind: _attributes(specimen) for kind, specimen in _specimens().items()}


def _specimens() -> dict[str, Any]:
    keras = tf.keras

    class Subclassed(keras.Model):  # type: ignore[misc, name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.dense = keras.layers.Dense(1)

        def call(self, x: Any) -> Any:
            return self.dense(x)

    inputs, layer, callback = keras.Input((2,)), keras.layers.Dense(1), keras.callbacks.Callback()
    models = {
        "Functional": keras.Model(inputs, layer(inputs)),
        "Sequential": keras.Sequential([keras.layers.Dense(1, input_shape=(2,))]),
        "Subclassed": Subclassed(),
    }
    for model in models.values():
        model.compile("sgd", "mse", metrics=["mae"])
        model.fit(np.ones((2, 2), "float32"), np.ones((2, 1), "float32"), verbose=0, callbacks=[callback])
    optimizer = models["Functional"].optimizer
    return {
        **models,
        "Layer": layer,
        "InputLayer": models["Functional"].layers[0],
        "Node": layer._inbound_nodes[0],
        "Optimizer": optimizer,
        "LossScaleOptimizer": _with_loss_scale(),
        "Metric": keras.metrics.Mean(),
        "Loss": keras.losses.MeanSquaredError(),
        "Callback": callback,
        "Weight": layer.kernel,
        "KerasTensor": layer.output,
        "Shape": layer.output.shape,
        "DType": layer.output.dtype,
    }


def _with_loss_scale() -> Any:
    """Returns None before 2.4, which has no such optimizer under this name."""
    wrap = getattr(tf.keras.mixed_precision, "LossScaleOptimizer", None)
    return wrap(tf.keras.optimizers.SGD()) if wrap else None


def _attributes(specimen: Any) -> dict[str, str]:
    found = {}
    # Legacy optimizers answer to `lr` without listing it.
    for name in {*dir(specimen), "lr"}:
        member = getattr(type(specimen), name, None)
        if not name.startswith("__") and (member is not None or hasattr(specimen, name)):
            found[name] = "r" if isinstance(member, property) and member.fset is None else "w"
    return found
