"""Finds names in the API index, from a name as it is typed or from an error that mentions one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from harness.atlas.api import ROOTS, ApiIndex, is_private, package_of
from harness.atlas.api_history import having

_MAX_NAMES = 3
_DOTTED = re.compile(r"[^\W\d]\w*(\.\w+)*")
# Errors give a module's own name, which is not the one that people write.
_INNER_NAMES = (
    (r"^keras\.(_tf_keras\.keras|api\._v2\.keras)|^tensorflow.*\.keras\.api\._v2\.keras", "tensorflow.keras"),
    (r"^keras\.api\._v1\.keras", "tensorflow.compat.v1.keras"),
    (r"^keras\.api\b", "keras"),
    (r"^tensorflow(_core)?(\._api\.v2)?", "tensorflow"),
    (r"^K\.", "keras.backend."),
)
_MESSAGES = (
    r"module '(?P<holder>[\w.]+)' has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<holder>[\w.]+)'",
    r"No module named '(?P<name>[\w.]+)'",
    r"'(?P<kind>\w+)'(?: object)? has no attribute '(?P<name>\w+)'",
    r"`(?P<name>(?:np|keras|tf)\.[\w.]+)` (?:was removed|is not supported|is not available)",
    r"(?:(?P<kind>\w+)\.)?(?P<name>\w+)\(\) got an unexpected keyword argument '(?P<keyword>\w+)'",
    r"Unrecognized keyword arguments passed to (?P<name>\w+): \{'(?P<keyword>\w+)'",
    r"(?:Argument\(s\) not recognized: \{|Keyword argument not understood:', )'(?P<keyword>\w+)'",
)
# Keras's own classes, by the public class that holds what they hold.
_SEEN_AS = {"Functional": "Model", "TensorFlowTrainer": "Model", "Trainer": "Model", "EagerTensor": "Tensor"}
_SAY_ONLY_THE_KEYWORD = ("tf.keras.optimizers.Adam", "tf.keras.layers.Layer")


@dataclass(frozen=True)
class Mention:
    name: str
    # The argument that the error was about.
    keyword: str = ""


def as_indexed(name: str) -> str:
    """Returns a name as the index spells it."""
    for pattern, usual in _INNER_NAMES:
        name = re.sub(pattern, usual, name)
    root, dot, rest = name.partition(".")
    return ROOTS.get(root, root) + dot + rest


def _candidates(index: ApiIndex, name: str) -> Iterator[str]:
    if name.partition(".")[0] in ROOTS.values():
        yield from [name] if having(index, name) else []
        return
    yield from index.ending_in(name)
    holder, _, member = name.rpartition(".")
    members = (f"{full}.{member}" for full in index.ending_in(holder)[:_MAX_NAMES])
    yield from (full for full in members if having(index, full))


def named(index: ApiIndex, query: str) -> list[str]:
    """Returns the most usual indexed names that a typed name may mean."""
    if not _DOTTED.fullmatch(query := query.strip().strip("`").removesuffix("()")):
        return []
    found = list(dict.fromkeys(_candidates(index, as_indexed(query))))
    public = [name for name in found if not is_private(name) and ".compat." not in name] or found
    # tf.keras.X and keras.X are both worth telling, and their longer names are not.
    depth = min((name.removeprefix("tf.").count(".") for name in public if "keras" in name), default=0)
    return [name for name in public if "keras" not in name or name.removeprefix("tf.").count(".") == depth][:_MAX_NAMES]


def similar(index: ApiIndex, query: str) -> list[str]:
    if not _DOTTED.fullmatch(query := query.strip().removesuffix("()")):
        return []
    tail = query.rpartition(".")[2]
    last_parts = dict.fromkeys(name.rpartition(".")[2] for name in index.names)
    known = {part.lower(): part for part in last_parts if abs(len(part) - len(tail)) < 4}
    close = (known[part] for part in get_close_matches(tail.lower(), known, _MAX_NAMES, 0.8))
    return [name for part in close for name in index.ending_in(part)[:1] if not is_private(name)]


def mentioned(index: ApiIndex, text: str) -> list[Mention]:
    """Returns the name that the text's last error is about. In a traceback, that error is the one that was raised."""
    matches = (found for pattern in _MESSAGES for found in re.finditer(pattern, text))
    for found in sorted(matches, key=lambda found: -found.start()):
        parts = found.groupdict("")
        kind, keyword = _SEEN_AS.get(parts.get("kind", ""), parts.get("kind", "")), parts.get("keyword", "")
        name = ".".join(filter(None, [parts.get("holder"), kind, parts.get("name")])).removesuffix(".__init__")
        if "holder" in parts and as_indexed(name).partition(".")[0] not in ROOTS.values():
            continue
        if name.endswith("optimizers.legacy"):
            name = "tf.keras.optimizers.legacy.Adam"
        if found[0].startswith("No module") and "." not in name:
            continue
        names = [indexed for tail in ([name] if name else _SAY_ONLY_THE_KEYWORD) for indexed in named(index, tail)]
        # Some release must have what was asked for, and some other must not.
        for indexed in names:
            mention, packages = Mention(indexed, keyword), ("tensorflow", package_of(indexed))
            good = sum(len(accepting(index, mention, package)) for package in packages)
            if accepting(index, mention) and good < sum(len(index.shapes_of(indexed, package)) for package in packages):
                return [mention]
    return []


def accepting(index: ApiIndex, mention: Mention, package: str = "tensorflow") -> list[str]:
    """Returns the package's versions on which the name can be used, with the keyword if there is one."""
    shapes = index.shapes_of(mention.name, package).items()
    return [
        release
        for release, shape in shapes
        if shape and not shape.is_unusable and (not mention.keyword or shape.takes(mention.keyword))
    ]
