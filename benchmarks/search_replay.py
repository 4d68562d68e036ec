"""Replays the release search on the atlas's histories, with and without its prior. It installs nothing.

    python benchmarks/search_replay.py

The bug in question is left out of its own prior, and its claim gives no hint.
"""

import statistics

from harness.atlas import files
from harness.atlas.entries import VariantEntry
from harness.commands.bisect.prior import prior_for
from harness.model import Observation, Outcome
from harness.search.bisection import Question, conclude, next_runs
from harness.search.early import measured_changes
from harness.search.prior import Prior
from harness.search.probes import Plan
from harness.search.tree import Tree

AS_OBSERVED = {
    "affected": Observation(Outcome.WRONG, signature="wrong"),
    "other_failure": Observation(Outcome.ERROR, signature="error"),
    "unaffected": Observation(Outcome.PASS),
    "no_verdict": Observation(Outcome.UNSUPPORTED),
}


def replay(variant: VariantEntry, tree: Tree, prior: Prior) -> tuple[int, int, bool]:
    """The releases tried before the first answer and in all, and whether the bad releases are exactly right."""
    question, first = Question(tree, Plan(prior=prior)), 0
    seen: dict[str, list[Observation]] = {}
    while wanted := next_runs(question, seen):
        seen |= {release: [AS_OBSERVED[variant.status(release)]] * runs for release, runs in wanted.items()}
        if any(change.kind != "changed" for change in measured_changes(conclude(question, seen))):
            first = first or len(seen)
    is_exact = conclude(question, seen).of_kind("bad") == variant.releases("affected", "other_failure")
    return first or len(seen), len(seen), is_exact


def main() -> None:
    atlas = files.read()
    tree = Tree(atlas.releases)
    entries = [
        entry
        for entry in atlas.scenarios
        if list(entry.headline.by_release) == atlas.releases
        and any(change.kind in ("introduced", "fixed") for change in entry.headline.changes)
    ]
    priors = {entry.name: prior_for(entry.name) for entry in entries}
    print(f"| On {len(entries)} histories | To the first answer | In all | Exact |\n| --- | --: | --: | --: |")
    for title, chosen in (("No prior", dict.fromkeys(priors, Prior())), ("The atlas", priors)):
        first, tried, exact = zip(*(replay(entry.headline, tree, chosen[entry.name]) for entry in entries), strict=True)
        print(f"| {title} | {statistics.mean(first):.1f} | {statistics.mean(tried):.1f} | {sum(exact)} |")


if __name__ == "__main__":
    main()
