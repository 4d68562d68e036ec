"""What a command hands back."""

from dataclasses import dataclass
from typing import Any

GATE_FAILED = 1
NO_ANSWER = 3


@dataclass(frozen=True)
class Answer:
    text: str
    data: dict[str, Any]
    status: int = 0
    # The text already says which devices were not measured.
    covers_devices: bool = False


def paragraphs(*parts: str | list[str]) -> str:
    """Each part is a paragraph or its lines. Empty ones are dropped."""
    texts = [part if isinstance(part, str) else "\n".join(filter(None, part)) for part in parts]
    return "\n\n".join(filter(None, texts))
