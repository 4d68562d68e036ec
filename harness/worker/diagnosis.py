"""Finds the first tensor that holds an Inf or NaN, by replaying a failed run eagerly with every op watched."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Callable

import numpy as np
import tensorflow as tf

from . import arrays, tools

# Watching every op is slow, so a long run is watched only near its failure.
_WATCHED_STEPS = 200


def first_bad_tensor(replay: Callable[[], Any], take: Callable[[Any, int], Any], failed_step: int) -> str:
    watcher = _Diagnoser()
    start = max(0, failed_step - _WATCHED_STEPS)
    try:
        namespace = replay()
        for step in range(start):
            take(namespace, step)
        with _watching(watcher):
            for step in range(start, failed_step + 1):
                take(namespace, step)
                if watcher.op:
                    tools.note(step=step, op=watcher.op, inputs=watcher.inputs)
                    inputs = ", ".join(watcher.inputs) or "none"
                    return f"first bad tensor at step {step}, from {watcher.op} (inputs: {inputs})"
    except Exception as error:
        return f"the op is unknown, since a replay raised {type(error).__name__}"
    return "no op gave Inf or NaN in an eager replay, so it comes from a compiled graph or from outside TensorFlow"


class _Diagnoser:
    def __init__(self) -> None:
        self.op = ""
        self.inputs: list[str] = []
        self._reading = False

    def saw(self, op: Any, inputs: Any, outputs: Any) -> None:
        # Reading a value can itself run an op.
        if self.op or self._reading:
            return
        self._reading = True
        try:
            if any(not np.isfinite(array).all() for array in _floats(outputs)):
                self.op = op.decode() if isinstance(op, bytes) else str(op)
                self.inputs = [f"shape {a.shape}, max |x| {np.abs(a).max():.3g}" for a in _floats(inputs) if a.size]
        finally:
            self._reading = False


def _floats(tensors: Any) -> Iterator[Any]:
    for tensor in tf.nest.flatten(tensors):
        dtype = getattr(tensor, "dtype", None)
        if isinstance(dtype, tf.DType) and (dtype.is_floating or dtype.is_complex) and hasattr(tensor, "numpy"):
            yield arrays.to_array(tensor)


@contextmanager
def _watching(watcher: _Diagnoser) -> Iterator[None]:
    run_eagerly = getattr(tf.config, "run_functions_eagerly", None) or tf.config.experimental_run_functions_eagerly
    try:
        from tensorflow.python.framework import op_callbacks

        add, remove = op_callbacks.add_op_callback, op_callbacks.remove_op_callback
    except ImportError:  # 2.0
        from tensorflow.python.eager.context import context

        add, remove = context().add_post_execution_callback, lambda _: context().clear_post_execution_callbacks()

    def callback(op: Any, inputs: Any, attrs: Any, outputs: Any, *names: Any, **graph: Any) -> None:
        watcher.saw(op, inputs, outputs)

    run_eagerly(True)
    add(callback)
    try:
        yield
    finally:
        remove(callback)
        run_eagerly(False)
