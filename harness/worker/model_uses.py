"""Records what each test's models compute: their outputs, their trainable weights and their first training steps."""

from __future__ import annotations

import atexit
import functools
import inspect
import itertools
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from . import arrays, imports, keras_draws, owners, tests
from .keras_results import TRAINERS, trainer_in
from .same_start import SameStart

if TYPE_CHECKING:
    from .shapes import Moment, Sample

_LAYER_MODULES = (
    *(name.replace(".training", ".base_layer") for name in TRAINERS if "engine" in name),
    "keras.src.layers.layer",
)
_OPTIMIZERS = {
    **dict.fromkeys(
        ("tensorflow.python.keras.optimizer_v2.optimizer_v2", "keras.optimizer_v2.optimizer_v2"), "OptimizerV2"
    ),
    **dict.fromkeys(
        ("keras.optimizers.optimizer_v2.optimizer_v2", "keras.optimizers.legacy.optimizer_v2"), "OptimizerV2"
    ),
    "keras.src.optimizers.legacy.optimizer_v2": "OptimizerV2",
    **dict.fromkeys(("keras.optimizers.optimizer_experimental.optimizer", "keras.optimizers.optimizer"), "Optimizer"),
    "keras.src.optimizers.optimizer": "Optimizer",
}
_USES = ("evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")
_STEPS = (1, 2, 3, 8)
# In one test: the uses of each kind, and the models that are looked at when it ends.
_MAX_USES, _MAX_MODELS = 12, 4
_OF_AN_OUTPUT, _OF_A_WEIGHT = 256, 32
# Only Keras's functions with these names lie between a model's constructor and the project's code.
_CONSTRUCTING = ("__init__", "__new__", "_method_wrapper", "wrapper", "error_handler", "construct")


class Recorder:
    def __init__(self, start: SameStart, record: Callable[[Moment], None]) -> None:
        self._start = start
        self._record = record
        self._counts: Counter[tuple[str, str]] = Counter()
        # Above 0 inside a use, where Keras's releases do different things.
        self._depth = 0
        self._models: list[Any] = []
        # The variables that are trained inside a graph of the project's own, which cannot be watched step by step.
        self._trained_unseen: dict[int, Any] = {}
        self._is_late = self._is_half = False

    def install(self) -> None:
        for name in _LAYER_MODULES:
            imports.after(name, lambda module: self._hook_layers(module.Layer))
        for name, trainer in TRAINERS.items():
            imports.after(name, functools.partial(self._hook_uses, trainer))
            imports.after(name, _show_what_is_trained)
        for name, optimizer in _OPTIMIZERS.items():
            imports.after(name, functools.partial(self._hook_optimizer, optimizer))
        tests.listeners.insert(0, self._end)
        # Registered last, so that it runs while TensorFlow is still whole.
        imports.after("tensorflow", lambda _: atexit.register(self._end))

    def _unwatched(self, function: Any, *arguments: Any, **options: Any) -> Any:
        self._depth += 1
        try:
            return function(*arguments, **options)
        finally:
            self._depth -= 1

    def _note(self, occasion: str, outputs: Any, weights: Any, is_training: bool = False) -> None:
        self._counts[tests.current, occasion] += 1
        count = self._counts[tests.current, occasion]
        if count <= _MAX_USES:
            moment: Moment = {
                "when": f"{occasion}, number {count}" if count > 1 else occasion,
                "outputs": _samples(outputs),
                "weights": None if weights is None else [_sample(weight, _OF_A_WEIGHT) for weight in weights],
                "drawn": self._start.drawn(),
                "is_training": is_training,
                "is_late": self._is_late,
                "is_half": self._is_half,
            }
            self._record(moment)
        self._is_late |= is_training and count >= _STEPS[-1]

    def _hook_layers(self, layer_class: Any) -> None:
        usual_call, usual_constructor = layer_class.__call__, layer_class.__init__

        @_in_place_of(usual_call)
        def call(layer: Any, *arguments: Any, **options: Any) -> Any:
            for part in filter(None, [layer, vars(layer).get("cell")]):
                keras_draws.steady(part)
            self._is_half |= "16" in str(getattr(layer, "compute_dtype", ""))
            output = self._unwatched(usual_call, layer, *arguments, **options)
            if not self._depth and _is_computed(output):
                kind = "a model" if hasattr(layer, "fit") else type(layer).__name__
                self._note(f"a call of {kind}", output, _trainable(layer))
            return output

        @_in_place_of(usual_constructor)
        def construct(layer: Any, *arguments: Any, **options: Any) -> None:
            usual_constructor(layer, *arguments, **options)
            is_new = all(layer is not model for model in self._models) and len(self._models) < _MAX_MODELS
            if hasattr(type(layer), "fit") and is_new and not self._depth and _is_made_by_the_project():
                self._models.append(layer)

        layer_class.__call__, layer_class.__init__ = call, construct

    def _hook_uses(self, trainer: str, module: Any) -> None:
        # Keras 3.16 calls the class Trainer.
        holder = trainer_in(module, trainer)
        for name in _USES:
            setattr(holder, name, self._using(name, getattr(holder, name)))
        holder.fit = self._fitting(holder.fit, module)

    def _using(self, name: str, usual: Any) -> Any:
        @_in_place_of(usual)
        def use(model: Any, *arguments: Any, **options: Any) -> Any:
            returned = self._unwatched(usual, model, *arguments, **options)
            if not self._depth:
                outputs = returned if name.startswith("predict") else _named_results(returned)
                self._note(f"{name}()", outputs, _trainable(model), name == "train_on_batch")
            return returned

        return use

    def _fitting(self, usual: Any, module: Any) -> Any:
        @_in_place_of(usual)
        def fit(model: Any, *arguments: Any, **options: Any) -> Any:
            if self._depth:
                return usual(model, *arguments, **options)
            steps, given = itertools.count(1), options.get("callbacks") or []

            def after_a_step(_: Any, batch: int, logs: Any = None) -> None:
                step = next(steps)
                if step in _STEPS:
                    self._note(f"training step {step}", dict(logs or {}), _trainable(model), is_training=True)
                self._is_late |= step > _STEPS[-1]

            # Keras 2.0 has no such module here, and an argument that came by position cannot be given again.
            if hasattr(module, "callbacks_module") and len(arguments) < 6 and isinstance(given, (list, tuple)):
                watcher = type("Steps", (module.callbacks_module.Callback,), {"on_train_batch_end": after_a_step})()
                options.update(shuffle=False, callbacks=[*given, watcher])
            history = self._unwatched(usual, model, *arguments, **options)
            self._note("the end of fit()", history.history, _trainable(model), is_training=True)
            return history

        return fit

    def _hook_optimizer(self, name: str, module: Any) -> None:
        if not hasattr(module, name):
            return
        usual = getattr(module, name).apply_gradients

        @_in_place_of(usual)
        def apply_gradients(optimizer: Any, grads_and_vars: Any, *arguments: Any, **options: Any) -> Any:
            pairs = list(grads_and_vars)
            returned = self._unwatched(usual, optimizer, pairs, *arguments, **options)
            variables = [variable for _, variable in pairs]
            if not self._depth and sys.modules["tensorflow"].executing_eagerly() and variables:
                self._note("apply_gradients()", {}, variables, is_training=True)
            elif not self._depth:
                self._trained_unseen.update({id(variable): variable for variable in variables})
                self._is_late |= bool(variables)
            return returned

        getattr(module, name).apply_gradients = apply_gradients

    def _end(self) -> None:
        """Looks at what a test made, which it may never have called."""
        models, trained = self._models, list(self._trained_unseen.values())
        self._models, self._trained_unseen = [], {}
        with suppress(Exception):
            if trained:
                self._note("the end of a training loop", {}, trained, is_training=True)
        for model in models:
            outputs = {}
            with suppress(Exception):
                from .saved_models import inputs_of

                flatten, inputs = sys.modules["tensorflow"].nest.flatten, inputs_of(model)
                # Keras 3 may fix a size that Keras 2 left open. Outputs for other inputs must not be compared.
                shapes = ", ".join(str(value.shape) for value in flatten(inputs))
                returned = flatten(self._unwatched(model, inputs, training=False))
                outputs = {f"output {place} for {shapes}": value for place, value in enumerate(returned, 1)}
            self._note("the end, with made-up inputs", outputs, _trainable(model) or None)
        self._is_late = self._is_half = False


def _show_what_is_trained(module: Any) -> None:
    """Keras 2 trains the weights that were trainable at `compile`. The recorder has to see those while it does."""
    as_compiled = getattr(getattr(module, "training_utils", None), "RespectCompiledTrainableState", None)
    if not (as_compiled and hasattr(module, "Model")):
        return

    def showing(usual: Any) -> Any:
        @functools.wraps(usual)
        def train(model: Any, *arguments: Any, **options: Any) -> Any:
            with as_compiled(model):
                return usual(model, *arguments, **options)

        return train

    module.Model.fit, module.Model.train_on_batch = showing(module.Model.fit), showing(module.Model.train_on_batch)


def _in_place_of(usual: Any) -> Callable[[Any], Any]:
    """Like `functools.wraps`, but `getfullargspec` is taken in too. Keras 3 reads a constructor with that."""

    def decorate(wrapper: Any) -> Any:
        wrapper.__signature__ = inspect.signature(usual)
        return functools.wraps(usual)(wrapper)

    return decorate


def _is_made_by_the_project() -> bool:
    """Whether the model that is being constructed is not one that Keras makes for itself, or loads."""
    frame = sys._getframe(1)
    while frame.f_back and owners.of_frame(frame) != owners.USER:
        if frame.f_code.co_name not in _CONSTRUCTING:
            return False
        frame = frame.f_back
    return True


def _is_computed(output: Any) -> bool:
    values = [value for value in sys.modules["tensorflow"].nest.flatten(output) if value is not None]
    return bool(values) and all(type(value).__name__ in ("EagerTensor", "ndarray") for value in values)


def _trainable(layer: Any) -> list[Any] | None:
    """Returns None for a model that is not built, or whose weights are in a graph of TensorFlow 1's kind."""
    with suppress(ValueError):
        return list(layer.trainable_weights) if sys.modules["tensorflow"].executing_eagerly() else None
    return None


def _named_results(returned: Any) -> Mapping[str, Any]:
    """Names what `evaluate` returns. The releases list other things after the loss, so a name has the list's length."""
    if isinstance(returned, Mapping):
        return returned
    results = list(returned) if isinstance(returned, (list, tuple)) else [returned]
    return {
        f"result {place} of {len(results)}" if place > 1 else "loss": value for place, value in enumerate(results, 1)
    }


def _samples(outputs: Any) -> dict[str, Sample]:
    """Returns the numeric outputs by name. Keras 3 groups a step's metrics, so a group's own name is left out."""
    if not isinstance(outputs, Mapping):
        flat = sys.modules["tensorflow"].nest.flatten(outputs)
        outputs = {f"output {place}" if flat[1:] else "the output": value for place, value in enumerate(flat, 1)}
    found = {}
    for name, value in outputs.items():
        with suppress(TypeError, ValueError):
            found.update(_samples(value) if isinstance(value, Mapping) else {str(name): _sample(value, _OF_AN_OUTPUT)})
    return found


def _sample(value: Any, size: int) -> Sample:
    array = arrays.to_array(value)
    flat = (np.abs(array) if array.dtype.kind == "c" else array).astype("float64").ravel()
    picked = flat[np.linspace(0, flat.size - 1, min(size, flat.size)).astype(int)]
    with np.errstate(all="ignore"):
        means = [np.abs(flat).mean(), (flat * np.linspace(0, 1, flat.size)).mean()] if flat.size > size else []
    return {"shape": list(array.shape), "values": [float(number) for number in (*picked, *means)]}
