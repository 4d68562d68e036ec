"""Tells which values are secrets, and hides them in text, whole or in part."""

import base64
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

HIDDEN = "<secret>"

_SECRET_WORDS = r"token|secret|password|passwd|passphrase|pass|pwd|pw|credentials?|creds|key|auth|cookie|signature|sig"
# The word ends the name: HF_TOKEN and apiKey are secrets, and max_tokens, key_dim and tokenizer are not.
_SECRET_NAME = re.compile(
    rf"(?i)(?:^|[\W_]|api|access|auth|private|secret|(?-i:(?<=[a-z])(?=[A-Z])))(?:{_SECRET_WORDS})$"
)
_ALWAYS_A_SECRET = re.compile(
    r"(?i)secret|passw|credential|authorization|api_?key|access_?key|token(?!s|iz|_id)|^TF_VAR_"
)
_NAMED_VALUE = re.compile(r"""([\w.-]{1,80})["']?(?:=|: ?)["']?(?:(?:Bearer|Basic) )?([^\s"'&,;]+)""")
_ADDRESS = re.compile(r"(?<![\w+])\w[\w+]{0,20}://[^\s\"'<>`]+")
# The forms of the keys that GitHub, GitLab, Hugging Face, PyPI, Slack, OpenAI, AWS and Google give out, and of a JWT.
_KNOWN_FORM = re.compile(
    r"\b(?:(?:gh[pousr]_|github_pat_|glpat-|pypi-Ag|xox[abprs]-|sk-|AIza|eyJ)(?=[\w-]{0,200}\d)[\w.-]{20,}"
    r"|hf_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16})"
)
# Shorter values and parts than these turn up in any text.
_LEAST_WHOLE, _LEAST_PART = 4, 8


def is_secret_name(name: str) -> bool:
    """Whether a variable, a flag or a parameter is named like one that holds a secret."""
    return bool(_SECRET_NAME.search(name) or _ALWAYS_A_SECRET.search(name))


def looks_random(word: str) -> bool:
    """Whether a word holds a long run of letters and digits that is no name, as a token does."""
    if re.search(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", word):
        return True
    for run in re.findall(r"[A-Za-z0-9]{16,}", word):
        digits = sum(map(str.isdigit, run))
        if 4 <= digits < len(run) or (len(run) >= 20 and len(re.findall(r"[A-Z]{2}|\d", run)) >= 4):
            return True
    return False


def secrets_in_address(address: str) -> Iterator[str]:
    """Yields an address's password, the tokens in its query, and a token that stands in its path."""
    host, _, rest = address.partition("://")[2].partition("/")
    if "@" in host:
        user, _, password = host.rpartition("@")[0].partition(":")
        yield from filter(None, [password, user if looks_random(user) or (not password and user != "git") else ""])
    # A commit or a file's hash is random too.
    path, _, query = re.sub(r"@[0-9a-f]{7,40}\b|#.*", "", rest).partition("?")
    if not address.startswith("file:"):
        yield from (part for part in path.split("/") if looks_random(part) and not re.search(r"\.\w{1,5}$", part))
    for name, _, value in (pair.partition("=") for pair in query.split("&")):
        if is_secret_name(name) or looks_random(value):
            yield value


def secrets_in_words(words: Sequence[str]) -> Iterator[str]:
    """Yields the secrets in a command's arguments. An argument may itself be a command, as after `sh -c`."""
    for before, word in zip(["", *words], words, strict=False):
        if before.startswith("-") and "=" not in before and is_secret_name(before) and not word.startswith("-"):
            yield from [] if os.path.exists(word) else [word]
        elif len(parts := word.split()) > 1:
            yield from secrets_in_words([part.strip("'\";") for part in parts])
        elif "://" not in word and not os.path.exists(value := word.rpartition("=")[2]) and looks_random(value):
            yield from [] if re.search(r"::|\.py$|^test_", value) else [value]
        yield from (value for name, value in _NAMED_VALUE.findall(word) if is_secret_name(name))
        yield from (secret for address in _ADDRESS.findall(word) for secret in secrets_in_address(address))


def is_secret(name: str, value: object) -> bool:
    """Whether a variable's or a parameter's value is a secret, by its name or by its looks."""
    if isinstance(value, bool | float | None) or (isinstance(value, int) and value < 10**_LEAST_WHOLE):
        return False
    text = str(value)
    if os.path.isabs(text) and os.path.exists(text):
        return False
    return is_secret_name(name) or "\n" in text.strip() or any(secrets_in_words([text]))


class Secrets:
    def __init__(self, secret: Mapping[str, str], private: Mapping[str, str] | None = None) -> None:
        """Takes the words to show in place of each value. The `private` values only might be secrets."""
        self.values = [value for value in secret if len(value) >= _LEAST_WHOLE]
        self._whole = {value: shown for value, shown in (private or {}).items() if len(value) >= _LEAST_PART}
        self._whole |= {value: secret[value] for value in self.values}
        self._parts: dict[str, str] = {}
        for value, shown in self._whole.items():
            for form in _forms(value) if value in secret else [value]:
                parts = (form[start : start + _LEAST_PART] for start in range(len(form) - _LEAST_PART + 1))
                # A private value is often a path or a model's name, whose words also stand in other text.
                self._parts |= {
                    part: shown for part in parts if value in secret or not re.fullmatch(r"[a-z_/. -]+", part)
                }

    def hide(self, text: str) -> str:
        """Hides each secret and any piece of one, since programs cut, wrap and quote what they print."""
        text = self.hide_whole(text, _LEAST_WHOLE)
        pieces: list[str] = []
        start = 0
        for at in range(len(text) - _LEAST_PART + 1) if self._parts else ():
            if shown := self._parts.get(text[at : at + _LEAST_PART]):
                if at > start or not pieces:
                    pieces += [text[start:at], shown]
                start = at + _LEAST_PART
        return "".join([*pieces, text[start:]])

    def hide_those_known(self, text: str) -> str:
        """Hides only what is certainly a secret. This is for a file's own text."""
        for line in (line.strip() for value in self.values for line in value.splitlines()):
            text = re.sub(_pattern(line), HIDDEN, text) if len(line) >= _LEAST_WHOLE else text
        return _KNOWN_FORM.sub(HIDDEN, text)

    def hide_whole(self, text: str, least: int = _LEAST_PART) -> str:
        """Hides whole secrets only. This is for names and paths, which a chance likeness must not spoil."""
        present = (value for value in self._whole if len(value) >= least and value in text)
        for value in sorted(present, key=len, reverse=True):
            text = re.sub(_pattern(value), self._whole[value].replace("\\", r"\\"), text)
        return _KNOWN_FORM.sub(HIDDEN, hide_in_addresses(text))


def hide_in_addresses(text: str) -> str:
    """Takes the passwords and the tokens out of each address in the text."""

    def hidden(found: re.Match[str]) -> str:
        address = re.sub(r"(?<=://)[^/\s]*@", "", found[0])
        for secret in filter(None, secrets_in_address(address)):
            address = address.replace(secret, HIDDEN)
        return address

    return _ADDRESS.sub(hidden, text)


def _pattern(value: str) -> str:
    """Returns a pattern that finds a value. A short value counts only as a word of its own."""
    return re.escape(value) if len(value) >= _LEAST_PART else rf"(?<!\w){re.escape(value)}(?!\w)"


def _forms(value: str) -> list[str]:
    """Returns a value as it is, as Python quotes it, as part of an address, and in Base64 at each offset."""
    data = value.encode(errors="surrogateescape")
    in_base64 = [base64.b64encode(data[skipped:]).decode() for skipped in range(3)]
    return [value, ascii(value)[1:-1], repr(data)[2:-1], quote(data, safe=""), *in_base64]
