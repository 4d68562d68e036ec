"""Sets what a source says beside what was measured."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from packaging.version import Version

from harness.atlas.entries import ClaimCheck, Status, VariantEntry
from harness.search.tree import Tree, line_of

_Finding = tuple[Literal["agrees", "disagrees", "untested"], str]
_SAYS = {"bad": "{} is affected", "good": "{} is not affected", "introduced": "began in {}", "fixed": "fixed in {}"}


def check_claim(claim: Mapping[str, Any], variant: VariantEntry, versions: Sequence[str]) -> Iterator[ClaimCheck]:
    """Checks each part of a claim. `versions` are all that exist, so that an unmeasured neighbour is not skipped."""
    tree = Tree(list({*versions, *variant.by_release}))
    for key, says in _SAYS.items():
        for text in claim.get(key, ()):
            if claim.get("device") not in (None, variant.device):
                finding: _Finding = "untested", f"the {claim['device'].upper()} was not measured"
            elif not (named := _named(text, tree)):
                finding = "untested", f"there is no release {text}"
            elif key in ("bad", "good"):
                finding = _state(variant, named, "affected" if key == "bad" else "unaffected")
            else:
                finding = _boundary(variant, tree, named[0], "affected" if key == "introduced" else "unaffected")
            yield ClaimCheck(says.format(text), *finding)


def _named(text: str, tree: Tree) -> list[str]:
    """Returns the releases that a source may mean. A minor line means any of its patches."""
    if len(Version(text).release) == 2:
        return [release for release in tree.versions if line_of(release) == line_of(text)]
    return [release for release in tree.versions if Version(release) == Version(text)]


def _described(variant: VariantEntry, release: str) -> str:
    result = variant.by_release[release]
    if result.status == "unaffected":
        return f"{release} is not affected"
    return f"{release} is affected" + ("" if variant.metric else f" ({result.outcome})")


def _state(variant: VariantEntry, named: list[str], wanted: Status) -> _Finding:
    witnesses = list(dict.fromkeys(map(variant.witness, named)))
    if agreeing := [release for release in witnesses if variant.status(release) == wanted]:
        return "agrees", _described(variant, agreeing[-1])
    if all(variant.status(release) in ("affected", "unaffected") for release in witnesses):
        return "disagrees", "; ".join(_described(variant, release) for release in witnesses)
    return "untested", f"no verdict on {witnesses[0]}"


def _boundary(variant: VariantEntry, tree: Tree, release: str, wanted: Status) -> _Finding:
    """Checks a claimed change: the release must have the new behaviour, and its parent the old."""
    at, verb = variant.witness(release), "began" if wanted == "affected" else "is fixed"
    if variant.status(at) not in ("affected", "unaffected"):
        return "untested", f"no verdict on {at}"
    if variant.status(at) != wanted:
        later = [other for other in variant.releases(wanted) if Version(other) > Version(at)]
        then = f"; it {verb} in {later[0]}" if later else ", nor does that change"
        return "disagrees", _described(variant, at) + then
    before = variant.witness(tree.parent[release]) if release in tree.parent else ""
    if before == at or variant.status(before) not in ("affected", "unaffected"):
        return "untested", f"{_described(variant, at)}, and there is no verdict on the release before it"
    if variant.status(before) == wanted:
        return "disagrees", f"{_described(variant, before)} already"
    introduced = (change.after for change in variant.changes if change.kind == "introduced")
    returns = [later for later in introduced if at in tree.ancestors(later)]
    if wanted == "unaffected" and returns:
        return "disagrees", f"{_described(variant, at)}, but it came back in {returns[0]}"
    return "agrees", f"{_described(variant, before)}; {_described(variant, at)}"
