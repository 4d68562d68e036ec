"""Says whether a scenario's workaround was seen to work."""

from collections.abc import Sequence

from harness.atlas.entries import VariantEntry
from harness.atlas.history import SLOW
from harness.search.tree import in_words


def _helps(workaround: VariantEntry, failure: VariantEntry, release: str) -> bool | None:
    if failure.metric in ("", "memory") or not workaround.metric:
        status = workaround.status(release)
        return None if status == "no_verdict" else status == "unaffected"
    if release not in workaround.values:
        return False if workaround.status(release) == "other_failure" else None
    if workaround.by_release[release].machine != failure.by_release[release].machine:
        return None
    return SLOW * workaround.values[release] <= failure.values[release]


def tested(variants: Sequence[VariantEntry]) -> str:
    """Says where the workaround helped the first variant that is affected anywhere."""
    failures = (variant for variant in variants if variant.role == "failure")
    failure = next((variant for variant in failures if variant.releases("affected")), None)
    if not failure:
        return "No run showed the bug, so none shows that this helps."
    setting = failure.device, failure.writer
    workarounds = [
        other for other in variants if other.role == "workaround" and (other.device, other.writer) == setting
    ]
    affected = failure.releases("affected")
    answers = {release: {_helps(variant, failure, release) for variant in workarounds} for release in affected}
    helps = [release for release in affected if True in answers[release]]
    fails = [release for release in affected if release not in helps and False in answers[release]]
    tried = [release for release in affected if release in (*helps, *fails)]
    if not tried:
        return "Not tested."
    if not fails and len(helps) > 1:
        return f"It worked on each of the {len(helps)} affected releases where it was tried."
    parts = [("worked", helps), ("did not work", fails)]
    return "It " + ", and ".join(f"{verb} on {in_words(tried, some)}" for verb, some in parts if some) + "."
