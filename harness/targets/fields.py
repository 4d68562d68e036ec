"""The kinds of value in a scenario file, each with the message for getting it wrong."""

import ast
import keyword
import re
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from harness.errors import did_you_mean
from harness.targets.requirements import checked_requirement
from harness.targets.yamltree import typed

T = TypeVar("T")


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(f"unknown key '{key}'. {did_you_mean(key, known) or 'Known keys: ' + ', '.join(known) + '.'}")
        self.key = key


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)
    # The key that a lone value stands for.
    shorthand: ClassVar[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if cls.shorthand and isinstance(value, str):
            return {cls.shorthand: value}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in value if isinstance(value, dict) else ():
            if key not in known:
                raise UnknownKeyError(key, known)
        return value

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        if cls.shorthand:
            handler.resolve_ref_schema(schema)["type"] = ["object", "string"]
        return schema


def _expression(text: str) -> str:
    try:
        ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(
            f"not a Python expression ({getattr(error, 'msg', error)}). Statements belong under 'code', "
            "and an expression with a comma inside {...} or [...] needs quotes."
        ) from None
    return text.strip()


def _version(text: str) -> str:
    try:
        return str(Version(text))
    except InvalidVersion:
        raise ValueError(f"'{text}' is not a version. Write one such as 2.15.0.") from None


def _range(text: str) -> str:
    """A bare version is taken as that release, and a bare line as all of its patches."""
    if re.fullmatch(r"v?\d[\w.]*", text):
        return f"=={_version(text)}" + (".*" if text.count(".") == 1 else "")
    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        raise ValueError(f"'{text}' is not a PEP 440 range. Write one such as \">=2.1,<2.16\".") from None
    return text


def _matching(pattern: str, message: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text}' {message}")
        return text

    return check


def _parameter_name(text: str) -> str:
    if not text.isidentifier() or keyword.iskeyword(text):
        raise ValueError(f"'{text}' cannot be a parameter, since code reads it as a Python variable. Rename it.")
    return text


def _parameter_values(value: Any) -> Any:
    def is_plain(item: Any) -> bool:
        return all(map(is_plain, item)) if isinstance(item, list) else not isinstance(item, dict)

    if value == [] or not is_plain(value):
        raise ValueError("a parameter is a number, text or truth value, or a list of values to try in turn.")
    return typed(value)


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}). Put a backslash before ( [ . * or +.") from None
    return text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


_ONE_OR_MANY = BeforeValidator(_listed, json_schema_input_type=Any)
Many = Annotated[list[T], _ONE_OR_MANY]
Expression = Annotated[str, AfterValidator(_expression)]
VersionText = Annotated[str, AfterValidator(_version)]
Range = Annotated[str, AfterValidator(_range)]
Regex = Annotated[str, AfterValidator(_regex)]
RequirementText = Annotated[str, AfterValidator(checked_requirement)]
Name = Annotated[str, AfterValidator(_matching(r"\w[\w.-]{0,79}", "is not a name. Use letters, digits, _ . and -."))]
VariableName = Annotated[str, AfterValidator(_matching(r"[A-Za-z_]\w*", "is not an environment variable's name."))]
ErrorName = Annotated[str, AfterValidator(_matching(r"[A-Za-z_][\w.]*", "is not an exception's name."))]
ParameterName = Annotated[str, AfterValidator(_parameter_name)]
ParameterValues = Annotated[Any, BeforeValidator(_parameter_values)]
Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
