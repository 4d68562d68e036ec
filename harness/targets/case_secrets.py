"""Finds the secrets that a case may come across."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.secrecy import HIDDEN, Secrets, is_secret, is_secret_name, secrets_in_words

# These configure TensorFlow and its libraries, so their values belong in a result.
_PUBLIC_VARIABLE = re.compile(r"(TF|XLA|KERAS|OMP|MKL|KMP|ONEDNN|DNNL|CUDA|CUDNN|OPENBLAS|NVIDIA|PROTOCOL_BUFFERS)_\w*")
_ASSIGNMENT = re.compile(r"""(?m)\b(\w+)["']?\]? *[=:] *["']([^"'\n]{8,})["']""")
_LINE_OF_DOT_ENV = re.compile(r"""(?m)^ *(?:export +)?(\w+) *= *["']?([^"'\r\n]*)""")


def is_public(variable: str, value: str = "") -> bool:
    """Whether a variable's value may be stored and printed."""
    is_named_like_a_secret = is_secret_name(variable) or "_KEY" in variable
    return bool(_PUBLIC_VARIABLE.fullmatch(variable)) and not is_named_like_a_secret and not is_secret(variable, value)


def own_secrets() -> dict[str, str]:
    """Returns the secrets among the user's variables, each with its stand-in. A run may find one in a file."""
    named = ((name, value) for name, value in os.environ.items() if is_secret_name(name) and len(value) >= 8)
    return {value: f"<{name}>" for name, value in named if is_secret(name, value)}


def secrets_of(
    env: Mapping[str, str], params: Mapping[str, Any], command: Sequence[str], code: Sequence[str], folder: Path
) -> Secrets:
    given = {**dict(_dot_env(folder)), **env}
    secret = dict.fromkeys(secrets_in_words(command), HIDDEN)
    for name, value in (*given.items(), *params.items()):
        if is_secret(name, value):
            inner = list(secrets_in_words([str(value)])) if "://" in str(value) and not is_secret_name(name) else []
            secret |= dict.fromkeys(inner or [str(value)], f"<{name}>")
    for name, value in (pair for text in code for pair in _ASSIGNMENT.findall(text)):
        if is_secret_name(name) and re.search(r"\d", value) and " " not in value:
            secret[value] = f"<{name}>"
    private = {value: f"<{name}>" for name, value in env.items() if not is_public(name, value)}
    return Secrets(secret, own_secrets() | private)


def shown_params(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: HIDDEN if is_secret(name, value) else value for name, value in params.items()}


def shown_words(words: Sequence[str]) -> list[str]:
    """Returns a command's words without their secrets."""
    found = list(secrets_in_words(words))
    secrets = Secrets(own_secrets() | dict.fromkeys(found, HIDDEN))
    return [HIDDEN if word in found else secrets.hide_whole(word, least=1) for word in words]


def _dot_env(folder: Path) -> Iterator[tuple[str, str]]:
    with suppress(OSError):
        yield from _LINE_OF_DOT_ENV.findall((folder / ".env").read_text("utf-8", "replace"))
