"""Explains the errors that come from mixing objects of `keras` and `tf_keras`."""

import re

EXPLANATION = (
    "`keras` is Keras 3 and `tf_keras` is Keras 2, and neither takes the other's layers, tensors or optimizers. "
    "TensorFlow Hub, TensorFlow Probability and Transformers build on `tf_keras`."
)
ADVICE = (
    "Use one of them throughout. For Keras 2: install tf-keras, set TF_USE_LEGACY_KERAS=1 before TensorFlow is "
    "imported, and write `tf.keras` in place of `keras`."
)
_KERAS_2 = r"(tf_keras|tensorflow_hub|tensorflow_probability|transformers)\."
_KERAS_3 = r"(?<!tf_)keras\.src\."
# One package's own words, and then a class of the other. A run needs none of these: its worker sees the objects.
_MESSAGES = (
    rf"Only instances of `?keras\.Layer`? can be added to a Sequential model.*{_KERAS_2}",
    rf"The added layer must be an instance of class Layer.*{_KERAS_3}",
    rf"Could not interpret (optimizer|metric|loss function|loss) identifier: <({_KERAS_2}|{_KERAS_3})",
    rf"Data of type <class '{_KERAS_3}backend\.common\.keras_tensor\.KerasTensor'> is not allowed",
    rf"to return a valid Keras Model instance\. Received: <{_KERAS_2}",
    r"Inputs to a layer should be tensors\. Got '?<KerasTensor",
    r"`to_quantize` can only either be a (tf\.)?keras Sequential or Functional model",
    r"mixing objects of keras and tf_keras",
)


def is_about(text: str) -> bool:
    """Whether a pasted error is one of those that mixing the two gives."""
    return any(re.search(message, text) for message in _MESSAGES)
