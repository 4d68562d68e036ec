"""Recognises one test on two releases, where its id holds a value that changes, such as a class's module path."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby

# Ends the id of a test that is known by its place among its function's cases.
_PLACE = re.compile(r" \(case (\d+)\)$")


@lru_cache(maxsize=100_000)
def _essence(test: str) -> str:
    """Returns the id without what Keras and NumPy change in a parameter: module paths and a scalar's wrapping."""
    function, bracket, parameters = test.partition("[")
    parameters = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", parameters)
    return function + bracket + re.sub(r"\b(?:[A-Za-z_]\w*\.)+(?=[A-Za-z_])", "", parameters)


def _function(test: str) -> str:
    return test.partition("[")[0]


def counterpart(test: str, ids: Collection[str]) -> str | None:
    """Returns the id that a test has among `ids`, given its id in another run. None if the test is not there."""
    if test in ids:
        return test
    if "[" not in test:
        return None
    start = f"{_function(test)}["
    # In an order that does not depend on the one in which they ran.
    cases = sorted((other for other in ids if other.startswith(start)), key=_essence)
    if place := _PLACE.search(test):
        return next(iter(cases[int(place[1]) - 1 :]), None)
    alike = [case for case in cases if _essence(case) == _essence(test)]
    return alike[0] if len(alike) == 1 else None


def joined(runs: Sequence[Collection[str]]) -> list[str]:
    """Returns one id for each test of these runs: the id in the first run that has the test."""
    every = dict.fromkeys(test for run in runs for test in run)
    by_function: dict[str, list[list[str]]] = {}
    for run in runs:
        for function, cases in groupby(sorted((test for test in run if "[" in test), key=_essence), _function):
            by_function.setdefault(function, []).append(list(cases))
    names = {case: name for cases in by_function.values() for case, name in _names(cases).items()}
    return list(dict.fromkeys(names.get(test, test) for test in every))


def _names(runs: Sequence[Sequence[str]]) -> dict[str, str]:
    """Maps each id of one function's cases to the id under which all runs are to know that case."""
    ambiguous = {essence for cases in runs for essence, count in Counter(map(_essence, cases)).items() if count > 1}
    first: dict[str, str] = {}
    names = {
        case: case if _essence(case) in ambiguous else first.setdefault(_essence(case), case)
        for cases in runs
        for case in cases
    }
    in_all = set.intersection(*({names[case] for case in cases} for cases in runs))
    # Cases that still have no partner are paired by their places, if every run has its own in the same places.
    if len({tuple(names[case] in in_all for case in cases) for cases in runs}) == 1:
        for place, alike in enumerate(zip(*runs, strict=True), 1):
            if names[alike[0]] not in in_all:
                names |= dict.fromkeys(alike, f"{alike[0]} (case {place})")
    return names
