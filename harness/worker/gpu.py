"""Checks that a GPU run has a GPU, sets its precision, and reports the memory that the run used on it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .events import emit
from .failures import Unavailable


def configure(tf: Any, exact: bool) -> None:
    # Listing does not start the runtime, so the target can still configure devices.
    if not tf.config.experimental.list_physical_devices("GPU"):
        emit({"unavailable": "this release does not see the GPU"})
        raise Unavailable("this release does not see the GPU")
    if exact and hasattr(tf.config.experimental, "enable_tensor_float_32_execution"):
        # TF32 keeps 10 bits of mantissa, which would fail a float32 tolerance on a healthy release.
        tf.config.experimental.enable_tensor_float_32_execution(False)


def wait_for_device(tf: Any) -> None:
    """Waits for the GPU's queued work. Kernels run in order, so fetching a new result waits for earlier ones."""
    with tf.device("GPU:0"):
        tf.add(tf.zeros([]), 1.0).numpy()


def report_use(tf: Any) -> None:
    with suppress(Exception):  # No release before 2.5 can say.
        emit({"note": {"gpu_peak_bytes": tf.config.experimental.get_memory_info("GPU:0")["peak"]}})
