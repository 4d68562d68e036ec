"""What the atlas and the API index suggest about where a target's behaviour changes."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from harness.atlas import api, files
from harness.scan.sources import Module
from harness.scan.uses import Project
from harness.search.prior import Prior
from harness.targets.case import Case

# A scenario's code takes this for granted, and so may a pasted fragment.
_USUAL_IMPORT = "import tensorflow as tf\n"


def _known_changes(but: str) -> Counter[tuple[str, str]]:
    """A scenario's own history is left out, so that searching for it again is an independent check."""
    # In a clone, the reports may have been deleted.
    with suppress(OSError, ValueError):
        entries = (entry for entry in files.read().scenarios if entry.name != but)
        return Counter((change.kind, change.after) for entry in entries for change in entry.headline.changes)
    return Counter()


def prior_for(case: Case, spine: Sequence[str]) -> Prior:
    index = api.shipped()
    indexed = [release for release in spine if release in index.releases]
    needs = set(_needs_of(case, index, indexed[-1])) if indexed else set()
    lacking = {release: {need for need in needs if _lacks(index, release, *need)} for release in indexed}
    never = set.intersection(*lacking.values()) if lacking else set()
    whole = [release for release in indexed if lacking[release] == never]
    removals = (after for before, after in pairwise(indexed) if lacking[after] - lacking[before])
    return Prior(_known_changes(but=case.scenario), frozenset(whole[:1]), frozenset(removals))


class _AskedByName(ast.NodeTransformer):
    """Reads `getattr(a, "b", None)` and `hasattr(a, "b")` as `a.b`, since that is how scripts test for an API."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self.generic_visit(node):
            case ast.Call(ast.Name("getattr" | "hasattr"), [holder, ast.Constant(str(name)), *_]):
                return ast.copy_location(ast.Attribute(holder, name, ast.Load()), node)
        return node


def _lacks(index: api.ApiIndex, release: str, name: str, keyword: str) -> bool:
    shape = index.shape(name, release)
    return not (shape and shape.takes(keyword)) if keyword else bool(index.lacks(name, release))


def _needs_of(case: Case, index: api.ApiIndex, release: str) -> Iterator[tuple[str, str]]:
    """Each name that the code uses, alone and with each keyword that it is given."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        tree = ast.parse(_USUAL_IMPORT + "\n".join(source.text for source in case.sources))
        module = Module(case.folder / "target.py", "target.py", _AskedByName().visit(tree))
        for use in Project(case.folder, [module], lambda name: index.shape(name, release)).uses(guarded_too=True):
            keywords = ["", *(one.arg or "" for one in use.call.keywords)] if use.call else [""]
            yield from ((one.name, word) for one in use.apis if not one.name.startswith("np.") for word in keywords)
