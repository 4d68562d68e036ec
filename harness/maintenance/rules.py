"""Measures the rules, and the attributes of Keras's objects: `nox -s rules -- [--all]`."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from harness.atlas import behaviour, surveyed, versions
from harness.atlas.behaviour import Behaviour, RuleHistory
from harness.errors import NoAnswer
from harness.execute.run import Finished, RunRequest
from harness.files import read_json, write_atomically
from harness.maintenance.bench import FOR_EVERY_KERAS, SurveyBench, survey_bench
from harness.measure.trial import Trial
from harness.model import Device, EnvironmentSpec, Observation, Outcome, digest
from harness.releases.recipes import in_range
from harness.releases.selector import last_patches
from harness.targets.case import Case, Scenario, Source
from harness.targets.loading import RULES, load_targets
from harness.text import one_line, shorten

# Every rule runs on one in so many minor lines, and is bisected between two of those that differ.
_SCREENING_STEP = 4
# From 3.16, Keras cannot save a model with NumPy 1, which would fail the rules about saving for another reason.
_WITH_NUMPY_2 = "2.22.1"
_SOURCE = Source("survey.py", "from _tensorbisect import specimens\n")


def _trial(case: Case, keras: str) -> Trial:
    if in_range(keras, "<3"):
        return Trial(case, keras)
    release = FOR_EVERY_KERAS if in_range(keras, "<3.16") else _WITH_NUMPY_2
    return Trial(case, release, swap=EnvironmentSpec((f"keras=={keras}",)))


def _members(bench: SurveyBench, looked_at: Sequence[str], known: Behaviour) -> dict[str, str]:
    case = Case("specimens", "checks", Path(), sources=(_SOURCE,), write="specimens.survey()")
    case, kept = replace(case, folder=bench.kept), {keras: bench.kept / f"members-{keras}.json" for keras in looked_at}
    bench.kept.mkdir(parents=True, exist_ok=True)
    waiting = [keras for keras in looked_at if keras not in known.versions and not kept[keras].exists()]

    def keep(place: int, result: Finished) -> None:
        if result.observation.outcome is not Outcome.PASS:
            raise NoAnswer(f"Keras {waiting[place]}: {result.observation.in_words}", "Mend that, and run this again.")
        found = json.loads(result.artifacts["written.json"])
        letters = {f"{kind}.{name}": letter for kind in found for name, letter in found[kind].items()}
        write_atomically(kept[waiting[place]], json.dumps(letters))

    def letters_on(keras: str) -> dict[str, str]:
        if keras not in known.versions:
            return dict(read_json(kept[keras]))
        return {name: letters[known.versions.index(keras)] for name, letters in known.members.items()}

    runs = [RunRequest(case, Device.CPU, bench.packages(_trial(case, keras)), phase="write") for keras in waiting]
    bench.executor.run(runs, keep)
    return behaviour.members_of(map(letters_on, looked_at))


def _midpoints(every: Sequence[str], errors: Mapping[str, str]) -> list[str]:
    """Returns the version halfway between each two measured ones of which one passes and the other fails."""
    places = [place for place, keras in enumerate(every) if keras in errors]
    changes = ((low, high) for low, high in pairwise(places) if bool(errors[every[low]]) != bool(errors[every[high]]))
    return [every[(low + high) // 2] for low, high in changes if high - low > 1]


def _error(name: str, keras: str, seen: Observation) -> str:
    if not seen.outcome.is_verdict:
        raise NoAnswer(f"{name} on Keras {keras}: {seen.in_words}", "Mend that, and run this again.")
    return "" if seen.outcome is Outcome.PASS else shorten(one_line(seen.detail), surveyed.MAX_DETAIL)


def question_of(rule: Scenario) -> str:
    """Returns a hash of all in a rule that a measurement depends on."""
    return digest([case.hash for case in rule.cases])


def _rules(bench: SurveyBench, keras_2: list[str], keras_3: list[str], known: Behaviour) -> dict[str, RuleHistory]:
    rules, every = {rule.name: rule for rule in load_targets([RULES])}, [*keras_2, *keras_3]
    earlier = {
        name: old for name, old in known.rules.items() if name in rules and old.question == question_of(rules[name])
    }
    errors = {name: dict(earlier[name].errors) if name in earlier else {} for name in rules}
    exceptions = {name: earlier[name].exception if name in earlier else "" for name in rules}
    screening = {*keras_2[::-_SCREENING_STEP], keras_2[0], keras_3[0], *last_patches(keras_3)[::-_SCREENING_STEP]}
    wanted = [(name, keras) for keras in every if keras in screening for name in rules if keras not in errors[name]]
    while wanted:
        results = bench.measurer.measure([_trial(rules[name].primary, keras) for name, keras in wanted])
        for (name, keras), result in zip(wanted, results, strict=True):
            errors[name][keras] = _error(name, keras, result.observation)
            if keras in keras_3 or not exceptions[name]:
                exceptions[name] = result.observation.exception_name or exceptions[name]
        wanted = [(name, keras) for name in rules for keras in _midpoints(every, errors[name])]
    ends = [(name, keras) for keras in (keras_2[-1], keras_3[-1]) for name in rules]
    advised = bench.measurer.measure([_trial(rules[name].cases[-1], keras) for name, keras in ends])
    works = {end for end, result in zip(ends, advised, strict=True) if result.outcome is Outcome.PASS}
    return {
        name: RuleHistory(
            question_of(rule),
            {keras: errors[name][keras] for keras in every if keras in errors[name]},
            exceptions[name],
            [keras for keras in every if (name, keras) in works],
        )
        for name, rule in rules.items()
    }


def survey(words: Sequence[str]) -> None:
    """What the shipped file holds is kept, unless --all is given."""
    known = Behaviour([], {}, {}) if "--all" in words or not behaviour.PATH.exists() else behaviour.shipped()
    with survey_bench() as bench:
        keras_2 = [release for release in last_patches(bench.catalogue.installable) if in_range(release, "<2.16")]
        keras_3 = [keras.version for keras in versions.shipped()["keras"]]
        looked_at = [*keras_2, *last_patches(keras_3)]
        found = Behaviour(looked_at, _members(bench, looked_at, known), _rules(bench, keras_2, keras_3, known))
    write_atomically(behaviour.PATH, behaviour.as_json(found))


if __name__ == "__main__":
    survey(sys.argv[1:])
