"""What to pin, and the requirements file."""

import re
import shlex
from dataclasses import asdict
from pathlib import Path

from packaging.version import Version

from harness.cli.present.answer import GATE_FAILED, Answer, paragraphs
from harness.cli.present.blame import switch_json, switch_text
from harness.errors import UsageError
from harness.files import write_atomically
from harness.jobs.pin import Pin
from harness.releases.index import this_platform, without_credentials
from harness.search.tree import in_words
from harness.text import columns, listed, one_line, shorten

HEADER = "# Written by tensorbisect pin."


def requirement_lines(result: Pin) -> list[str]:
    return [without_credentials(pin) for pin in result.packages.pins] if result.packages else []


def requirements_path(output: Path | None, reports: Path) -> Path:
    path = output or reports / "requirements.txt"
    if path.is_dir() or (path.is_file() and path.stat().st_size and not path.read_bytes().startswith(HEADER.encode())):
        raise UsageError(f"{path} exists, and pin did not write it.", "Name a new file with --output.")
    return path


def write_requirements(result: Pin, path: Path) -> None:
    targets = listed(scenario.name for scenario in result.request.scenarios)
    notes = [
        f"Verified with Python {result.request.python} on {this_platform()}: {targets}.",
        result.switch and result.needs_switch and f"It passes only if you {result.switch.instructions}.",
        result.packages and result.packages.system and f"The GPU also needs {listed(result.packages.system)}.",
    ]
    comments = [f"# {one_line(note)}" for note in notes if note]
    write_atomically(path, "\n".join([HEADER, *comments, *requirement_lines(result)]) + "\n")


def pin_answer(result: Pin, path: Path) -> Answer:
    request, install = result.request, shlex.join(["pip", "install", "-r", str(path)])
    versions = sorted(request.allowed, key=Version)
    reasons: dict[str, list[str]] = {}
    wording: dict[str, str] = {}
    for item in result.rejected:
        # One line for failures that differ only in their numbers.
        key = re.sub(r"[\d.]+", "", item.reason[:80])
        reasons.setdefault(key, []).append(item.release)
        wording.setdefault(key, item.reason)
    turned_down = columns(
        [(in_words(versions, group), shorten(wording[key], 200)) for key, group in reasons.items()], "  "
    )
    untested = [item.release for item in result.rejected if not item.tested]
    if result.release is None:
        headline = [f"No release qualifies with Python {request.python}. Another --python or a wider --tf may."]
    else:
        which = "newest release" if request.newest else f"nearest release to {request.near}"
        headline = [
            f"No release passes as it is, but {result.release} does with a switch."
            if result.needs_switch
            else f"Pin TensorFlow {result.release}: the {which} that passes every target on Python {request.python}.",
            f"{listed(untested)} could not be tested, and might also do." if untested else "",
            f"The targets passed again in an environment built from exactly these requirements:\n  {install}",
        ]
    data = {
        "release": result.release,
        "requirements": requirement_lines(result),
        "python": request.python,
        "file": str(path) if result.release else None,
        "rejected": list(map(asdict, result.rejected)),
        "switch": switch_json(result.switch),
        "needs_switch": result.needs_switch,
    }
    text = paragraphs(headline, switch_text(result.switch), f"Turned down:\n{turned_down}" if turned_down else "")
    return Answer(text, data, 0 if result.release else GATE_FAILED)
