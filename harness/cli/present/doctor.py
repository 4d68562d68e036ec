"""What this machine can run."""

from collections.abc import Sequence
from dataclasses import asdict

from harness.cli.present.answer import NO_ANSWER, Answer, paragraphs
from harness.envs.cache import GB
from harness.jobs.doctor import CudaCheck, Examination
from harness.search.tree import in_words
from harness.text import columns, listed


def doctor_answer(found: Examination) -> Answer:
    reasons: dict[str, list[str]] = {}
    for release, reason in found.gpu_releases.items():
        reasons.setdefault(reason, []).append(release)
    rows = [
        ("machine", found.machine),
        ("releases", f"{len(found.releases) - len(found.without_wheels)} of {len(found.releases)} have a wheel here"),
        *([("no wheel", in_words(found.releases, found.without_wheels))] if found.without_wheels else []),
        *((f"Python {minor}", path or "will come from conda-forge") for minor, path in found.pythons.items()),
        ("index", f"{found.index}: {'reachable' if found.index_reachable else 'not reachable'}"),
        ("cache", f"{found.cache}, capped at {found.cap / GB:g} GB; {found.free / GB:.0f} GB free on its disk"),
        (
            "GPU",
            ", ".join(found.gpus) or "none: nvidia-smi is missing or lists no card, or CUDA_VISIBLE_DEVICES hides it",
        ),
        *(
            ("", f"{in_words(found.releases, releases)}: {reason or 'this card should run them'}")
            for reason, releases in reasons.items()
        ),
    ]
    return Answer(paragraphs(columns(rows), found.problems), asdict(found))


def _found(check: CudaCheck) -> str:
    waiting = f"; {listed(check.need_driver)} is present, and needs the driver to load" if check.need_driver else ""
    return f"FAILED: {check.problem}" if check.problem else f"ok: {' '.join(check.loaded)}{waiting}"


def cuda_answer(checks: Sequence[CudaCheck]) -> Answer:
    rows = [(check.release, f"CUDA {check.cuda}", _found(check)) for check in checks]
    text = paragraphs(
        columns(rows), "This shows that the libraries load. It does not show that they compute on a card."
    )
    return Answer(text, {"cuda": list(map(asdict, checks))}, NO_ANSWER if any(c.problem for c in checks) else 0)
