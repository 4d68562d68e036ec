"""What this machine can run."""

from collections.abc import Sequence
from dataclasses import asdict

from harness.cli.present.answer import NO_ANSWER, Answer, paragraphs
from harness.envs.cache import GB
from harness.jobs.doctor import CudaCheck, Examination
from harness.search.tree import in_words
from harness.text import columns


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


def cuda_answer(checks: Sequence[CudaCheck]) -> Answer:
    rows = [
        (
            check.release,
            f"CUDA {check.cuda}",
            "FAILED" if check.problem else "ok",
            check.problem or " ".join(check.loaded),
        )
        for check in checks
    ]
    text = paragraphs(
        columns(rows), "This shows that the libraries load. It does not show that they compute on a card."
    )
    return Answer(text, {"cuda": list(map(asdict, checks))}, NO_ANSWER if any(c.problem for c in checks) else 0)
