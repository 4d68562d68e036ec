"""`known`: looks things up in the published atlas."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, StrPath
from harness.commands.common.words import each, text_of

if TYPE_CHECKING:
    from harness.commands.known.answer import Known


def known(
    call: Call,
    *words: Annotated[str, Flag("VERSION|TEXT")],
    tf: Annotated[str, Flag("V", "The release, if it is not the first word.")] = "",
    reports: Annotated[StrPath | None, Flag("DIR", "Read these reports, not the bundled ones.")] = None,
) -> "Known":
    """Say what is known about a release, an API name or a pasted error.

    The answer comes from the published results. Nothing is installed or run.
    """
    from harness.commands.known import search

    return search.known(each(words), text_of(tf), Path(reports) if reports else None)
