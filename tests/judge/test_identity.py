"""Pairing a test's cases across releases when their ids change."""

from harness.judge import identity


def test_cases_are_not_paired_where_that_would_be_a_guess():
    runs = [["t[a]", "t[m]"], ["t[m]", "t[z]"]]
    assert identity.joined(runs) == ["t[a]", "t[m]", "t[z]"]
    assert identity.counterpart("t[a]", runs[1]) is None
    assert identity.joined([["t[a.f]", "t[b.f]"], ["t[b.f]", "t[a.f]"]]) == ["t[a.f]", "t[b.f]"]
