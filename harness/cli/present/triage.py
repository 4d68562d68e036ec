"""A reply to a bug report, ready to paste."""

from harness.cli.present.answer import NO_ANSWER, Answer, paragraphs
from harness.cli.present.cells import cell_json
from harness.jobs.triage import Triage
from harness.model import Machine
from harness.text import fenced, markdown, markdown_table, shorten

_REPLIES = {
    "still present": "This is still present in {newest}, the newest release.",
    "fixed only in nightly": "This is fixed only in nightly: {newest}, the newest release, has it; {nightly} does not.",
    "fixed": "This reproduces on {reported}, and is fixed in {newest}, the newest release.",
    "back in nightly": "This reproduces on {reported} and is gone in {newest}, but is back in the nightly {nightly}.",
    "only in nightly": "This reproduces only in the nightly {nightly}, not on {reported} or {newest}.",
    "not reproduced": "This does not reproduce on {reported}, or on {newest}, the newest release.",
    "inconclusive": "This could not be tested on both the reported and the newest release.",
}


def triage_answer(result: Triage, machine: Machine | None, command: str) -> Answer:
    releases = {role: cell.ask.release for role, cell in result.cells.items()}
    reproduces = {"bad": "yes", "good": "no", "skip": "not tested"}
    rows = [
        (
            f"{cell.ask.release} ({role})",
            reproduces[result.kinds[role]],
            cell.outcome,
            shorten(cell.observation.detail, 160),
        )
        for role, cell in result.cells.items()
    ]
    notes = [
        _REPLIES[result.status].format(**releases),
        "It does not reproduce on the reported release."
        if result.kinds["reported"] == "good" != result.kinds["newest"]
        else "",
        "No nightly could be tested." if result.kinds.get("nightly", "skip") == "skip" else "",
    ]
    published = any(cell.source == "published" for cell in result.cells.values())
    reply = paragraphs(
        " ".join(filter(None, notes)),
        markdown_table(("TensorFlow", "Reproduces", "Outcome", "Detail"), rows),
        markdown(f"Each was run twice in a fresh process on {machine}{' (some from published results)' * published}."),
        fenced(command, "shell"),
    )
    runs = [{**cell_json(cell), "role": role} for role, cell in result.cells.items()]
    data = {"status": result.status, "runs": runs, "reply": reply}
    return Answer(reply, data, NO_ANSWER if result.status == "inconclusive" else 0)
