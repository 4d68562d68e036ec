"""The search for the newest version that works."""

from hypothesis import given
from hypothesis import strategies as st

from harness.search.newest import next_to_try

VERSIONS = [f"1.{number}" for number in range(40)]
PLACES = st.integers(0, len(VERSIONS) - 1)


def search(working, guesses):
    works = {}
    while version := next_to_try(VERSIONS, works, guesses):
        assert version not in works
        works[version] = version in working
    return works


@given(PLACES, PLACES, PLACES, st.lists(PLACES, max_size=2))
def test_one_right_guess_leads_to_the_newest_that_works_in_few_tries(first, second, third, other_guesses):
    oldest, guess, newest = sorted([first, second, third])
    works = search(VERSIONS[oldest : newest + 1], [VERSIONS[place] for place in (guess, *other_guesses)])
    assert [version for version in VERSIONS if works.get(version)][-1] == VERSIONS[newest]
    assert len(works) <= 12


def test_a_library_that_never_works_is_given_up_after_the_guesses():
    assert list(search([], ["1.20", "unlisted"])) == ["1.39", "1.20", "1.19"]
