"""Parses --match, --bad-if and --metric, which say what counts as bad."""

from harness.commands.common.flags import Words
from harness.commands.common.words import choice, each, pattern, positive
from harness.errors import InputError
from harness.judge.criteria import Criteria
from harness.measure.timing import Gauge
from harness.model import Outcome
from harness.search.stats import Metric


def criteria(match: str, bad_if: Words | None) -> Criteria:
    bad = [outcome.value for outcome in Outcome if outcome.is_bad]
    return Criteria(
        pattern("--match", match), frozenset(Outcome(choice("--bad-if", word, bad)) for word in _words(bad_if))
    )


def metrics(values: Words | None) -> list[Metric]:
    return [Metric(choice("--metric", word, [metric.value for metric in Metric])) for word in _words(values)]


def gauge(metric: str, min_effect: float) -> Gauge | None:
    positive("--min-effect", min_effect)
    chosen = metrics([metric])
    if len(chosen) > 1:
        raise InputError("This command follows one metric.", "Run it once for each.")
    return Gauge(chosen[0], min_effect) if chosen else None


def _words(values: Words | None) -> list[str]:
    return [word.strip().lower() for value in each(values) for word in value.split(",") if word.strip()]
