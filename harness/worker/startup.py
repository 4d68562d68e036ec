"""Seeds the generators, and reports and configures TensorFlow when the target imports it."""

from __future__ import annotations

import atexit
import gc
import os
import random
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Callable, Iterator

from . import failures, imports
from .events import emit
from .memory import resident_bytes

if TYPE_CHECKING:
    from .shapes import ImportedTensorFlow, Job

imported_at = 0.0
import_seconds = 0.0
resident_after_import = 0
# What children had done by the start of the target's own work. TensorFlow's import runs a few programs.
_children_not_the_targets = 0


def prepare(job: Job) -> None:
    """Seeds the generators, and arranges for TensorFlow to be reported and configured once it is imported."""
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        # If memory runs out, the kernel should pick the target and not the controller.
        score.write("1000")
    if job["seed"] is not None:
        random.seed(job["seed"])
    # Also with no seed: a forked child would otherwise repeat its siblings' numbers.
    if job["seed"] is not None or "numpy.random" in sys.modules:
        # Not imported here: the target may first set a variable that NumPy reads as it loads.
        imports.after("numpy.random", lambda generator: generator.seed(job["seed"]))
    if "tensorflow" in sys.modules:
        _configure(sys.modules["tensorflow"], job)
    else:
        watch_import(lambda tf: _configure(tf, job), hurry=not job["measure"])
        if job["measure"] and job["seed"] is not None:
            imports.around("tensorflow", _after_numpy)


def _after_numpy(execute: imports.Execute, module: Any) -> None:
    """Imports NumPy before the clock starts. A scenario's `import` figure leaves NumPy out, as stored ones do."""
    import numpy  # noqa: F401

    execute(module)


@contextmanager
def _without_collections() -> Iterator[None]:
    """Pauses the garbage collector. The import makes a million objects that all stay, so it would find nothing."""
    gc.disable()
    try:
        yield
    finally:
        # This moves them to the oldest generation, as the collections would have.
        gc.freeze()
        gc.unfreeze()
        gc.enable()


def watch_import(then: Callable[[Any], None], hurry: bool = False) -> None:
    def timed(execute: imports.Execute, module: Any) -> None:
        global imported_at, import_seconds, resident_after_import, _children_not_the_targets
        emit({"importing": True})
        children_before = _work_of_children()
        state, started = random.getstate(), time.perf_counter()
        try:
            with _without_collections() if hurry and gc.isenabled() and not gc.get_freeze_count() else nullcontext():
                execute(module)
        except Exception as error:
            emit({"import_failed": failures.describe(error)})
            raise
        imported_at = time.perf_counter()
        import_seconds = imported_at - started
        # Only a measured run needs it, and on macOS it costs a process.
        resident_after_import = 0 if hurry else resident_bytes()
        # Releases differ in how many random numbers their import draws.
        random.setstate(state)
        _children_not_the_targets += _work_of_children() - children_before
        then(sys.modules["tensorflow"])

    imports.around("tensorflow", timed)


def report(tf: Any) -> None:
    version = getattr(tf, "version", None)
    imported: ImportedTensorFlow = {
        "version": getattr(tf, "__version__", "") or getattr(version, "VERSION", ""),
        "git_version": getattr(version, "GIT_VERSION", ""),
        "location": os.path.realpath(tf.__file__),
        "seconds": import_seconds,
    }
    emit({"imported": imported})


def _configure(tf: Any, job: Job) -> None:
    report(tf)
    if job["seed"] is not None:
        tf.random.set_seed(job["seed"])
    exec(job["after_import"], {"tf": tf})
    if job["device"] == "gpu":
        from . import gpu

        gpu.configure(tf, exact=job["kind"] == "checks" and not job["measure"])


def watch_programs() -> None:
    """Arranges to report whether the target started any program."""
    global _children_not_the_targets
    _children_not_the_targets = _work_of_children()
    atexit.register(_report_programs)


def _work_of_children() -> int:
    """Returns a count that rises whenever a child process ends. Windows has none, so there it always rises."""
    if sys.platform == "win32":
        return time.perf_counter_ns()
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_minflt + usage.ru_nvcsw + usage.ru_nivcsw


def _report_programs() -> None:
    if _work_of_children() > _children_not_the_targets:
        emit({"started_programs": True})
