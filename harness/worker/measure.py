"""Times a call and watches its memory. The raw samples go to the controller, which does the statistics."""

from __future__ import annotations

import gc
import os
import statistics
import sys
import time
from typing import Any, Callable, Tuple

from . import startup
from .events import emit
from .memory import peak_bytes, resident_bytes

WINDOW_SECONDS = 0.05
# A sample covers at least this long, or calls that were served from a buffer would make up the quickest one.
_STRETCH_SECONDS = 0.04
# A window is timed in parts, so that a stretch can begin wherever the machine happens to fall quiet.
_PARTS = 10
# Calls may get far quicker after the window's size was found, and must not then make a part each.
_SHORTEST_PART_SECONDS = 0.002
# A slow call gets fewer windows, down to the minimum, to keep within about this long for each one wanted.
BUDGET_SECONDS = 0.075
MIN_WINDOWS = 3
# After this many windows, more are taken only while the quickest three differ by more than _AGREEMENT.
_ENOUGH_WINDOWS = 8
_AGREEMENT = 1.01
# A window has a pause in it if its calls take this many times as long as the quickest. Noise seldom does that.
_PAUSED = 2
# Resident memory moves in pages and arenas, so less growth than this in one window cannot be told from none.
RESOLUTION_BYTES = 64 * 1024

# A number of calls, and the seconds that they took.
Part = Tuple[int, float]


def calls(work: Callable[[], Any], device: str, windows: int) -> None:
    def window(loops: int) -> float:
        started = time.perf_counter()
        for _ in range(loops):
            work()
        if device == "gpu":
            from .gpu import wait_for_device

            wait_for_device(sys.modules["tensorflow"])
        return time.perf_counter() - started

    def part(size: int) -> Part:
        made, seconds = 0, 0.0
        while seconds < _SHORTEST_PART_SECONDS:
            made, seconds = made + size, seconds + window(size)
        return made, seconds

    first_call = window(1)
    # Collections between windows then skip TensorFlow's own objects, and take no time to speak of. This one is long
    # enough for a data set to fill its prefetch buffer, so it comes before the calls that find the window's size.
    gc.collect()
    gc.freeze()
    loops, taken = 1, window(1)
    while taken < WINDOW_SECONDS:
        loops = int(loops * min(10.0, 1.3 * WINDOW_SECONDS / max(taken, 1e-9))) + 1
        taken = window(loops)
    # Waiting for a GPU after each part would keep it from working ahead.
    count = 1 if device == "gpu" else min(_PARTS, loops)
    sizes = [(loops + place) // count for place in range(count)]
    parts: list[Part] = []
    wholes: list[Part] = []
    samples, growths, resident, paces = [], [], _settled_memory(), [_pace()]
    for _ in range(max(MIN_WINDOWS, min(windows, int(windows * BUDGET_SECONDS / taken)))):
        first = len(parts)
        while _joined(parts[first:])[1] < _STRETCH_SECONDS:
            parts += map(part, sizes)
        paces.append(_pace())
        before, resident = resident, _settled_memory()
        samples.append(quickest_stretch(parts, first))
        wholes.append(_joined(parts[first:]))
        growths.append((resident - before) / wholes[-1][0])
        if len(samples) >= _ENOUGH_WINDOWS and sorted(samples)[2] <= _AGREEMENT * min(samples):
            break
    made, seconds = _joined(wholes)
    _report(
        samples,
        first_call=first_call,
        loops=loops,
        # The median ignores one-off growth, such as a cache filling or a table doubling.
        growth=round(statistics.median(growths), 1) if resident else None,
        growth_floor=round(RESOLUTION_BYTES / loops, 1),
        # The best pace that held both before a window and after it. See search/disturbance.py.
        pace=float(f"{min(map(max, paces, paces[1:])):.3g}"),
        python=sys.version.split()[0],
        average=float(f"{seconds / made:.5g}"),
        # One pause may be a warming up. See search/pauses.py.
        has_pauses=sum(taken / size > _PAUSED * min(samples) for size, taken in wholes) > 1,
    )


def _joined(parts: list[Part]) -> Part:
    return sum(made for made, _ in parts), sum(seconds for _, seconds in parts)


def quickest_stretch(parts: list[Part], first: int) -> float:
    """Returns the seconds per call in the quickest run of parts that is long enough, and ends at `first` or later."""
    found = []
    for end in range(first, len(parts)):
        made, seconds = 0, 0.0
        for size, taken in parts[end::-1]:
            made, seconds = made + size, seconds + taken
            if seconds >= _STRETCH_SECONDS:
                found.append(seconds / made)
                break
    return min(found)


def _pace() -> float:
    """Returns the seconds for a fixed loop, which is too short for another thread or process to interrupt often."""

    def once() -> float:
        started = time.perf_counter()
        for number in range(600):
            abs(number)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(7))


def whole_script(started: float) -> None:
    """Reports on a script that has no work(): its whole time as one sample, and all the memory that it kept."""
    seconds = time.perf_counter() - started
    kept = _settled_memory() - startup.resident_after_import if resident_bytes() else None
    _report([seconds], first_call=seconds, loops=1, growth=kept, growth_floor=64 * RESOLUTION_BYTES)


def _report(samples: list[float], first_call: float, **rest: Any) -> None:
    metrics = {
        "samples": [float(f"{sample:.5g}") for sample in samples],
        "first_call": float(f"{first_call:.5g}"),
        "import": round(startup.import_seconds, 4),
        "peak": peak_bytes(),
        "threads": [os.environ.get(f"TF_NUM_{kind}OP_THREADS") for kind in ("INTRA", "INTER")],
    }
    emit({"metrics": {**metrics, **rest}})


def _settled_memory() -> int:
    gc.collect()
    return resident_bytes()
