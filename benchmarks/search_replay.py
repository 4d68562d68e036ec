"""Replays the release search on the atlas's histories, with and without priors. It installs nothing.

    python benchmarks/search_replay.py

The bug in question is left out of its own prior, and its claim gives no hint.
"""

import statistics
from dataclasses import replace

from harness.atlas import files
from harness.atlas.entries import Variant
from harness.jobs.priors import prior_for
from harness.model import Observation, Outcome
from harness.search.bisection import Question, conclude, next_runs
from harness.search.early import measured_changes
from harness.search.prior import Prior
from harness.search.probes import Plan
from harness.search.tree import Tree
from harness.targets.loading import load_targets

AS_OBSERVED = {
    "affected": Observation(Outcome.WRONG, signature="wrong"),
    "other_failure": Observation(Outcome.ERROR, signature="error"),
    "unaffected": Observation(Outcome.PASS),
    "no_verdict": Observation(Outcome.UNSUPPORTED),
}


def replay(variant: Variant, tree: Tree, prior: Prior) -> tuple[int, int, bool]:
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
    priors = {entry.name: prior_for(load_targets([entry.name])[0].primary, tree.spine) for entry in entries}
    print(f"| On {len(entries)} histories | To the first answer | In all | Exact |\n| --- | --: | --: | --: |")
    for title, chosen in (
        ("No prior", dict.fromkeys(priors, Prior())),
        ("The atlas", {name: Prior(prior.changes) for name, prior in priors.items()}),
        ("The API index", {name: replace(prior, changes={}) for name, prior in priors.items()}),
        ("Both", priors),
    ):
        first, tried, exact = zip(*(replay(entry.headline, tree, chosen[entry.name]) for entry in entries), strict=True)
        print(f"| {title} | {statistics.mean(first):.1f} | {statistics.mean(tried):.1f} | {sum(exact)} |")


if __name__ == "__main__":
    main()
