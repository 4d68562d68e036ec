"""Reads a YAML file into a Scenario, and reports every mistake by file and line."""

import ast
import math
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from harness.errors import ScenarioError, did_you_mean
from harness.model import Device
from harness.targets import analysis, schema
from harness.targets.case import DEFAULT_TIMEOUT, DEFAULT_VARIANT, Case, Claim, Extra, SameAs, Scenario, Source
from harness.targets.named_files import used_files
from harness.targets.text import read_text
from harness.targets.yamltree import Document, Location

MAX_CASES = 1000
_IMPORTS = {"tf": "import tensorflow as tf", "np": "import numpy as np", "tb": "import tensorbisect as tb"}
_NOT_EXPRESSIONS = {"error", "match", "ways", "release", "phase", "metric"}


def load_yaml(path: Path) -> Scenario:
    document = Document(path)
    if not isinstance(document.value, dict):
        raise document.error((), "a scenario is a mapping of keys.", "`tensorbisect new NAME` writes an example.")
    try:
        file = schema.ScenarioFile.model_validate(document.value)
    except ValidationError as invalid:
        raise ScenarioError("\n".join(_explain(document, error) for error in invalid.errors()[:5])) from None
    variants = {name: variant or schema.Variant() for name, variant in file.variants.items()}
    variants = variants or {DEFAULT_VARIANT: schema.Variant()}
    failures = [name for name, variant in variants.items() if _role(name, variant) == "failure"]
    primary = file.primary or (failures or list(variants))[0]
    if primary not in variants:
        raise document.error(("primary",), f"there is no variant '{primary}'.", did_you_mean(primary, variants))
    cases: list[Case] = []
    for name in sorted(variants, key=lambda name: name != primary):
        cases += _Variant(document, file, name, variants[name]).cases(room=MAX_CASES - len(cases))
    claim = file.claim
    releases = {key: tuple(getattr(claim, key)) for key in ("bad", "good", "introduced", "fixed", "related")}
    return Scenario(
        name=path.stem,
        cases=tuple(cases),
        title=file.title.strip(),
        summary=file.summary.strip(),
        why=file.why.strip(),
        kind=file.kind,
        sources=tuple(file.source),
        tags=tuple(file.tags),
        apis=tuple(file.apis),
        symptom=file.symptom or "",
        claim=Claim(claim.text.strip(), **releases, device=claim.device, hardware=claim.hardware.strip()),
        cause=file.cause.strip(),
        workaround=file.workaround.strip(),
    )


def _role(name: str, variant: schema.Variant) -> str:
    return variant.role or (name if name in ("control", "workaround") else "failure")


def _explain(document: Document, error: ErrorDetails) -> str:
    location = tuple(part for part in error["loc"] if part != "[key]")
    cause = error.get("ctx", {}).get("error")
    keys = [part for part in location if isinstance(part, str)]
    if isinstance(cause, schema.UnknownKeyError):
        return document.error((*location, cause.key), str(cause)).message
    if error["type"] == "missing":
        return document.error(location, f"'{keys[-1]}' is missing. Add it.").message
    problem = str(cause) if cause else f"{error['msg'].replace('Input should', 'should')}."
    if error["input"] is None:
        problem = "is empty. Give it a value, or remove the key."
    elif error["type"] in ("model_type", "dict_type"):
        problem = "should be a mapping of 'key: value' lines."
    elif error["type"] == "string_type":
        problem = "should be text. Put quotes round it if it holds ': ' or starts with [ or {."
    elif error["type"] in ("literal_error", "enum"):
        choices = str(error["ctx"]["expected"]).split("'")[1::2]
        problem = f"{problem} {did_you_mean(str(error['input']).lower(), choices)}".strip()
    return document.error(location, f"{keys[-1]}: {problem}" if keys else problem).message


class _Variant:
    """A variant laid over the file's shared keys."""

    def __init__(self, document: Document, file: schema.ScenarioFile, name: str, own: schema.Variant) -> None:
        self.document = document
        self.name = name
        self.own = own
        self.folder = document.path.parent.absolute()
        self.layers: list[tuple[Location, schema.CommonKeys]] = [((), file), (("variants", name), own)]
        self.params = {**file.params, **own.params}

    def _setting(self, key: str) -> tuple[Location, Any]:
        """Returns a key's location and value: the variant's if it sets one, and otherwise the file's."""
        location, layer = self.layers[1] if key in self.own.model_fields_set else self.layers[0]
        return (*location, key), getattr(layer, key)

    def cases(self, room: int) -> list[Case]:
        choices = {name: value if isinstance(value, list) else [value] for name, value in self.params.items()}
        if math.prod(map(len, choices.values())) > room:
            raise self.document.error(
                self._setting("params")[0], f"more than {MAX_CASES:,} combinations of parameters.", "List fewer values."
            )
        sources = tuple(self._sources())
        checks = tuple(check.model_dump(exclude_none=True, by_alias=True) for check in self._setting("checks")[1] or ())
        benchmark = self._setting("benchmark")[1]
        self._check_names(sources, checks)
        layers = [layer for _, layer in self.layers]
        code = [source.text for source in sources] + [text for _, text in _expressions(list(checks), ())]
        named = [value for value in chain(*choices.values()) if isinstance(value, str) and value.strip("./*?")]
        sections = [section for layer in layers for section in layer.requirements]
        shared: dict[str, Any] = {
            "variant": self.name,
            "role": _role(self.name, self.own),
            "description": self.own.description.strip(),
            "varied": tuple(name for name, values in choices.items() if len(values) > 1),
            "sources": sources,
            "files": used_files(code, self.folder, [*self._files(), *named]),
            "checks": checks,
            "write": self._setting("write")[1] or "",
            "writer": self._writer(),
            "benchmark": benchmark and benchmark.model_dump(),
            "same_as": self._same_as(checks),
            "devices": tuple(dict.fromkeys(self._setting("devices")[1] or [Device.CPU])),
            "releases": ",".join(layer.releases for layer in layers if layer.releases),
            "extras": tuple(Extra(tuple(section.install), section.releases) for section in sections),
            "env": {**layers[0].env, **layers[1].env},
            "seed": self._setting("seed")[1],
            "timeout": self._setting("timeout")[1] or DEFAULT_TIMEOUT,
            "memory_gb": self._setting("memory_gb")[1],
            "bad_output": self._setting("bad_output")[1] or "",
        }
        grid = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
        return [Case(self.document.path.stem, "checks", self.folder, params=params, **shared) for params in grid]

    def _sources(self) -> Iterator[Source]:
        for location, layer in self.layers:
            if layer.file:
                if not (self.folder / layer.file).is_file():
                    beside = [path.name for path in self.folder.glob("*.py")]
                    advice = did_you_mean(layer.file, beside) or "The path is relative to the scenario."
                    raise self.document.error((*location, "file"), f"there is no file '{layer.file}'.", advice)
                name = Path(layer.file).name if Path(layer.file).is_absolute() else layer.file
                yield Source(name, read_text(self.folder / layer.file))
            if layer.code:
                yield Source(self.document.path.name, layer.code, self.document.text_line((*location, "code")))

    def _files(self) -> Iterator[str]:
        for location, layer in self.layers:
            for pattern in layer.files:
                if not pattern.strip("./") or Path(pattern).is_absolute() or not any(self.folder.glob(pattern)):
                    message = f"'{pattern}' matches no file."
                    raise self.document.error((*location, "files"), message, "Paths are relative to the scenario.")
                yield pattern

    def _writer(self) -> str:
        location, writer = self._setting("writer")
        if writer and not self._setting("write")[1]:
            message = f"variant '{self.name}' has a writer, but writes nothing."
            raise self.document.error(location, message, "Add 'write', an expression that saves into `folder`.")
        return writer or ""

    def _same_as(self, checks: tuple[dict[str, Any], ...]) -> SameAs | None:
        given = (check["same_as"] for check in checks if "same_as" in check)
        found = {SameAs(spec["release"], spec["rtol"], spec["atol"]) for spec in given}
        if len(found) > 1:
            message = "the same_as checks of one variant must share their release and tolerances."
            raise self.document.error(self._setting("checks")[0], message, "Move the others to a variant of their own.")
        return next(iter(found), None)

    def _check_names(self, sources: tuple[Source, ...], checks: tuple[dict[str, Any], ...]) -> None:
        trees = {source: analysis.parse(source, self.document.path.parent / source.name) for source in sources}
        known = {*self.params, *(name for tree in trees.values() for name in analysis.bound_names(tree))}
        for source, tree in trees.items():
            for node in analysis.undefined_names(tree, known):
                advice = f"Add `{_IMPORTS[node.id]}`." if node.id in _IMPORTS else did_you_mean(node.id, known)
                where = f"{self.document.path.parent / source.name}:{source.first_line + node.lineno - 1}"
                raise ScenarioError(f"{where}: '{node.id}' is not defined.", advice or "Define it, or import it.")

        (write_at, write), (benchmark_at, benchmark) = self._setting("write"), self._setting("benchmark")
        checks_at = self._setting("checks")[0]
        if not (checks or benchmark or any(map(analysis.can_fail_by_itself, trees.values()))):
            message = f"variant '{self.name}' has no check, so it could never be wrong."
            raise self.document.error(checks_at, message, "Add one under 'checks', such as '- assert: total == 3'.")
        known |= {*_IMPORTS, "step", *(("folder", "written") if write else ())}
        expressions = [pair for index, check in enumerate(checks) for pair in _expressions(check, (*checks_at, index))]
        expressions += _expressions(write, write_at)
        expressions += _expressions(benchmark and benchmark.call, benchmark_at)
        for location, text in expressions:
            expression = ast.parse(text, mode="eval")
            for node in analysis.undefined_names(expression, known):
                advice = did_you_mean(node.id, known) or "Define it under 'code' or 'params'."
                raise self.document.error(location, f"'{node.id}' is not defined.", advice)
            self._check_can_fail(location, expression.body, trees)

    def _check_can_fail(self, location: Location, expression: ast.expr, trees: dict[Source, ast.Module]) -> None:
        functions = {node.name for tree in trees.values() for node in tree.body if isinstance(node, ast.FunctionDef)}
        if isinstance(expression, ast.Name) and expression.id in functions and location[-2:] != ("equal", "call"):
            raise self.document.error(location, f"'{expression.id}' is never called.", f"Write {expression.id}().")
        if location[-1] == "assert" and isinstance(expression, ast.Tuple | ast.Constant | ast.Lambda):
            raise self.document.error(location, "this assertion cannot depend on TensorFlow.", "Give one condition.")


def _expressions(value: Any, location: Location) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        yield location, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _expressions(item, (*location, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _NOT_EXPRESSIONS:
                yield from _expressions(item, (*location, key))
