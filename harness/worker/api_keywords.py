"""Finds which arguments a `**kwargs` of Keras really takes, by passing each."""

from __future__ import annotations

import ast
import inspect
import logging
import re
import warnings
from typing import Any, Callable

_TRIED = re.compile(
    r"(tf\.)?keras\.((layers|optimizers|callbacks|losses|metrics|initializers|regularizers|constraints)\..*|Model|Layer"
    r"|Sequential)"
)
_REQUIRED: dict[str, Any] = {
    **dict.fromkeys(("units", "filters", "input_dim", "output_dim", "num_heads", "key_dim", "num_classes"), 2),
    **dict.fromkeys(("height", "width", "n", "num_bins", "pool_size", "target_height", "target_width"), 2),
    **dict.fromkeys(("rate", "stddev", "factor", "height_factor", "width_factor", "scale", "recall", "precision"), 0.1),
    **{"kernel_size": 1, "axes": 1, "activation": "relu", "target_shape": (2,), "dims": (1,), "function": abs},
    **{"filepath": "a.keras", "filename": "a.csv", "schedule": abs, "sensitivity": 0.1, "specificity": 0.1},
    **{"initial_learning_rate": 0.1, "decay_steps": 2, "decay_rate": 0.5},
}
_OF_LAYERS = {
    **{"name": "a", "dtype": "float32", "trainable": True, "dynamic": False, "autocast": False, "batch_size": 2},
    **{"input_shape": (2,), "batch_input_shape": (2, 2), "input_dim": 2, "input_length": 2, "weights": None},
    **{"activity_regularizer": None, "implementation": 2, "time_major": False, "return_sequences": True},
}
_USUAL: dict[str, dict[str, Any]] = {
    "layers": _OF_LAYERS,
    "Layer": _OF_LAYERS,
    "optimizers": {"lr": 0.1, "decay": 0.1, "clipnorm": 1.0, "clipvalue": 1.0, "global_clipnorm": 1.0, "name": "a"},
    "callbacks": {"period": 1, "epsilon": 0.1, "batch_size": 2, "write_grads": False, "embeddings_data": None},
    "Model": {"name": "a", "trainable": True, "dtype": "float32", "dynamic": False},
    "compile": {"experimental_run_tf_function": False, "sample_weight_mode": None, "target_tensors": None},
    "fit": {"nb_epoch": 1},
}
_NONSENSE = "no_such_keyword"


def of_class(path: str, kind: Any, earlier: dict[str, str]) -> tuple[str, Any]:
    """Returns what to add to a class's shape, and an instance if one could be made.

    `earlier` has the keywords that other releases take, with their defaults.
    """
    if not _TRIED.fullmatch(path):
        return "", None
    import tensorflow as tf

    layers = tf.keras.layers
    parts = {"layer": lambda: layers.LSTM(1), "cell": lambda: layers.LSTMCell(1)}
    parameters = _parameters(kind.__init__)[1:]
    needed = [
        parameter.name
        for parameter in parameters
        if parameter.default is parameter.empty and parameter.kind == parameter.POSITIONAL_OR_KEYWORD
    ]

    def build(**more: Any) -> Any:
        return kind(**{name: parts[name]() if name in parts else _REQUIRED[name] for name in needed}, **more)

    try:
        instance = build()
    except ImportError:
        return " | !", None
    except Exception:
        return "", None
    return _try_each(build, parameters, earlier, path.split("keras.")[1].partition(".")[0]), instance


def of_method(path: str, name: str, instance: Any, earlier: dict[str, str]) -> str:
    if instance is None or not re.fullmatch(r"(tf\.)?keras\.(Model|Sequential)", path):
        return ""
    import numpy as np
    import tensorflow as tf

    data = np.ones((1, 1), "float32")
    given: dict[str, tuple[Any, ...]] = {"compile": ("sgd", "mse"), "fit": (data, data), "evaluate": (data, data)}
    if name not in given:
        return ""
    model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    method = getattr(model, name)
    return _try_each(lambda **more: method(*given[name], **more), _parameters(method), earlier, name)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _try_each(call: Callable[..., Any], parameters: list[inspect.Parameter], earlier: dict[str, str], kind: str) -> str:
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return ""
    values = {
        name: _REQUIRED.get(name) if "..." in text or not text else ast.literal_eval(text)
        for name, text in earlier.items()
    }
    values.update(_USUAL.get(kind, {}), **{_NONSENSE: 1})
    named = {parameter.name for parameter in parameters}
    marks = {name: _mark(call, name, value) for name, value in sorted(values.items()) if name not in named}
    return " | " + " ".join(mark + name.replace(_NONSENSE, "*") for name, mark in marks.items() if mark)


def _mark(call: Callable[..., Any], name: str, value: Any) -> str:
    """Returns "+" if the call takes the keyword, "~" if it ignores it, and "-" if it refuses it.

    Returns "" if the call failed without naming the keyword, since the value may be at fault.
    """
    logged: list[str] = []
    handler = logging.Handler()
    vars(handler)["emit"] = lambda record: logged.append(record.getMessage())
    loggers = [logging.getLogger("absl"), logging.getLogger("tensorflow")]
    for logger in loggers:
        logger.addHandler(handler)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            call(**{name: value})
    except Exception as error:
        return "-" if re.search(rf"\b{name}\b", str(error)) else ""
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
    said = [*logged, *(str(warning.message) for warning in caught)]
    return "~" if any(name in text and "ignored" in text for text in said) else "+"
