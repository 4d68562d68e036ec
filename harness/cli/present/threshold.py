"""Where a verdict flips along a parameter."""

from harness.cli.present.answer import Answer, paragraphs
from harness.jobs.judge import in_words
from harness.jobs.threshold import Threshold
from harness.text import columns


def threshold_answer(result: Threshold, command: str) -> Answer:
    flip, cells, param = result.flip, result.cells, result.param
    shown = (flip.below, flip.above) if flip else (min(cells), max(cells))
    where = f"{result.ask.case.scenario}:{result.ask.case.variant} on {result.ask.release}".replace(":default", "")
    if flip:
        headline = [
            f"{where} flips between {param} = {flip.below} and {flip.above}.",
            "" if flip.tight else "Values between them could not be tested.",
        ]
        basis = f"Measured {len(cells)} values, and both sides twice. Any other flip in the range was not looked for."
    else:
        headline = [f"{where} has the same verdict at both ends of the range."]
        basis = "Values between them were not tried. Choose a range with one good end and one bad."
    sides = [
        {"value": value, "outcome": cells[value].outcome, "detail": cells[value].observation.detail} for value in shown
    ]
    data = {
        "status": "changed" if flip else "unchanged",
        "param": param,
        "release": result.ask.release,
        "device": result.ask.device,
        "threshold": flip and flip.above,
        "below": sides[0],
        "above": sides[1],
        "tried": [{"value": value, "outcome": cell.outcome} for value, cell in cells.items()],
        "command": command,
    }
    table = columns([(f"{param} = {value}", in_words(cells[value])) for value in shown], "  ")
    return Answer(paragraphs(headline, table, basis, f"To repeat: {command}"), data)
