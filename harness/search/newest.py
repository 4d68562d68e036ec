"""Finds the newest version of a package that works, in few tries."""

from collections.abc import Mapping, Sequence


def next_to_try(versions: Sequence[str], works: Mapping[str, bool], guesses: Sequence[str]) -> str | None:
    """Returns the next version to try, or None once the search is over. `versions` are oldest first.

    The search ends on a version that works while the next one and the newest do not. If neither the newest version nor
    a guess works, nor the version before the oldest of those, it ends with none.
    """
    tried = [place for place, version in enumerate(versions) if version in works]
    guessed = sorted((versions.index(guess) for guess in guesses if guess in versions), reverse=True)
    if not (working := [place for place in tried if works[versions[place]]]):
        wanted = [len(versions) - 1, *guessed]
        wanted.append(max(min(wanted) - 1, 0))
        return next((versions[place] for place in wanted if place not in tried), None)
    low = max(working)
    high = min((place for place in tried if place > low), default=len(versions))
    if high - low == 1:
        return None
    # A guess is often the answer, and the version after it proves that.
    return versions[low + 1 if low in guessed else (low + high) // 2]
