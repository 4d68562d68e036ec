"""What Keras's attributes, calls and callbacks hand to a project. The API index has names, and no types."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from harness.scan.meanings import Api, Meaning, Meanings, Plain, list_of

MODEL = Api("tf.keras.Model", True)
SEQUENTIAL = Api("tf.keras.Sequential", True)
LAYER = Api("tf.keras.layers.Layer", True)
OPTIMIZER = Api("tf.keras.optimizers.Optimizer", True)
METRIC = Api("tf.keras.metrics.Metric", True)
TENSOR = Api("tf.Tensor", True)
# Keras 2 has no public class for these, or none that tells them from TensorFlow's own.
KERAS_TENSOR, WEIGHT, SHAPE, DTYPE, NODE = (
    Api(name, True) for name in ("KerasTensor", "Weight", "Shape", "DType", "Node")
)

_KINDS = {
    r"keras\.(models\.)?Sequential": ("Sequential", "Model", "Layer"),
    r"keras\.(models\.)?Model": ("Model", "Layer"),
    r"keras\.layers\.InputLayer": ("InputLayer", "Layer"),
    r"keras\.Layer|keras\.layers\.([a-z_.]+\.)?(?!Input$|InputSpec$)[A-Z]\w*": ("Layer",),
    r"keras\.(mixed_precision|optimizers)\.LossScaleOptimizer": ("LossScaleOptimizer", "Optimizer"),
    r"keras\.optimizers\.(legacy\.|experimental\.)?[A-Z]\w*": ("Optimizer",),
    r"keras\.metrics\.[A-Z]\w*": ("Metric",),
    r"keras\.losses\.(?!Reduction$)[A-Z]\w*": ("Loss",),
    r"keras\.callbacks\.(?!CallbackList$)[A-Z]\w*": ("Callback",),
}
_WEIGHTS = r"(non_)?(trainable_)?(weights|variables)"
_ATTRIBUTES: dict[str, Meaning] = {
    r"Layer\.(input|output)": KERAS_TENSOR,
    r"Model\.(inputs|outputs)": list_of(KERAS_TENSOR),
    r"Model\.layers": list_of(LAYER),
    r"Model\.optimizer": OPTIMIZER,
    r"Model\.metrics": list_of(METRIC),
    rf"Layer\.{_WEIGHTS}": list_of(WEIGHT),
    r"Layer\.(kernel|bias|embeddings|gamma|beta|moving_mean|moving_variance|recurrent_kernel)": WEIGHT,
    r"Layer\._?(in|out)bound_nodes": list_of(NODE),
    r"Optimizer\.(learning_rate|lr|iterations)": WEIGHT,
    r"Callback\.model": MODEL,
    r"KerasTensor\.shape": SHAPE,
    r"(KerasTensor|Weight)\.dtype": DTYPE,
}
_RESULTS: dict[str, Meaning] = {
    r"keras\.(layers\.)?Input": KERAS_TENSOR,
    r"keras\.((models|saving)\.(load_model|model_from_\w+|clone_model)|applications\..*\b[A-Z]\w+)": MODEL,
    r"keras\.optimizers\.(get|deserialize)": OPTIMIZER,
    r"keras\.layers\.deserialize|Model\.get_layer": LAYER,
    r"(Layer|Metric)\.add_weight": WEIGHT,
    r"tf\.(math\.)?(reduce_\w+|greater\w*|less\w*|equal|not_equal|logical_\w+|is_nan|range)": TENSOR,
}
# Given a KerasTensor, these return one.
_PASSES_ON = re.compile(
    r"keras\.(layers|activations)\.[a-z]\w*|keras\.backend\.(?!int_shape|ndim|dtype|is_|count_params|function)\w+"
    r"|tf\.(math\.|nn\.)?(?!is_tensor|print|function)[a-z]\w*"
)
# A variable of unknown type with such a name is taken for this.
_BY_NAME: dict[str, Meaning] = {
    r"model|net|network": MODEL,
    r"layer": LAYER,
    r"layers": list_of(LAYER),
    r"optimizer": OPTIMIZER,
}
_GIVEN_A_SHAPE = ("build", "compute_output_shape")


def short(name: str) -> str:
    """Returns a name as rules write it: `keras.X` for both `tf.keras.X` and `keras.X`."""
    return re.sub(r"^tf\.(compat\.v[12]\.)?(keras\.|(?=(optimizers|losses|metrics)\.[A-Za-z]))", "keras.", name)


@cache
def kinds_of(name: str) -> tuple[str, ...]:
    """Returns a class's own name, and then the kinds of object that its instances are, the narrowest first."""
    own = name if name.startswith("tf.compat.v1.") and ".keras." not in name else short(name)
    return own, *next((kinds for pattern, kinds in _KINDS.items() if re.fullmatch(pattern, own)), ())


@cache
def names_of(api: Api) -> tuple[str, ...]:
    """Returns each way in which a rule may name this, such as `keras.Sequential.fit` and `Model.fit`."""
    holder, _, member = api.name.rpartition(".")
    is_a_member = not api.is_instance and (api.is_bound or len(kinds_of(holder)) > 1)
    return tuple(f"{kind}.{member}" for kind in kinds_of(holder)) if is_a_member else kinds_of(api.name)


def _looked_up(table: dict[str, Meaning], api: Api) -> Meaning:
    names = names_of(api)
    found = next((table[pattern] for pattern in table if any(re.fullmatch(pattern, name) for name in names)), None)
    return guessed(found, api.guessed_from)


def guessed(meaning: Meaning, variable: str) -> Meaning:
    if isinstance(meaning, Plain) and meaning.items:
        return list_of(guessed(meaning.items[0][0], variable))
    return replace(meaning, guessed_from=variable) if isinstance(meaning, Api) else meaning


@cache
def value_of(attribute: Api) -> Meaning:
    return _looked_up(_ATTRIBUTES, attribute)


@cache
def result_of(function: Api) -> Meaning:
    return _looked_up(_RESULTS, function)


def passes_a_keras_tensor_on(function: Api) -> bool:
    return bool(_PASSES_ON.fullmatch(names_of(function)[0]))


@cache
def by_name(variable: str) -> Meaning:
    last_word = variable.lower().strip("_0123456789").rpartition("_")[2]
    if variable.startswith(("n_", "num_", "is_", "has_", "use_")):
        return None
    return guessed(
        next((_BY_NAME[pattern] for pattern in _BY_NAME if re.fullmatch(pattern, last_word)), None), variable
    )


def is_given_a_shape(method: str) -> bool:
    """Whether Keras calls a layer's method with the shape of its input."""
    return method in _GIVEN_A_SHAPE


def tensors_among(meanings: Sequence[Meaning]) -> Meanings:
    """Returns the tensors and KerasTensors. Arithmetic on one gives another."""
    tensors = (KERAS_TENSOR.name, TENSOR.name)
    return tuple({meaning: None for meaning in meanings if isinstance(meaning, Api) and meaning.name in tensors})
