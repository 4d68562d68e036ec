"""Whether a scenario's workaround was seen to work."""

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
    """In words, for the first variant that is affected anywhere."""
    failure = next((one for one in variants if one.role == "failure" and one.releases("affected")), None)
    if not failure:
        return "No run showed the bug, so none shows that this helps."
    setting = failure.device, failure.writer
    workarounds = [one for one in variants if one.role == "workaround" and (one.device, one.writer) == setting]
    affected = failure.releases("affected")
    answers = {release: {_helps(one, failure, release) for one in workarounds} for release in affected}
    helps = [release for release in affected if True in answers[release]]
    fails = [release for release in affected if release not in helps and False in answers[release]]
    tried = [release for release in affected if release in (*helps, *fails)]
    if not tried:
        return "Not tested."
    if not fails and len(helps) > 1:
        return f"It worked on each of the {len(helps)} affected releases where it was tried."
    parts = [("worked", helps), ("did not work", fails)]
    return "It " + ", and ".join(f"{verb} on {in_words(tried, some)}" for verb, some in parts if some) + "."
