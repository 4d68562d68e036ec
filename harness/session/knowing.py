"""The one question that needs none of a session's parts, and so loads none of them."""

from pathlib import Path

from harness.answers.known import Known
from harness.jobs.known import known
from harness.session.options import StrPath
from harness.session.words import each, text_of


class Knowing:
    def known(self, *words: str, tf: str = "", reports: StrPath | None = None) -> Known:
        """Say what the published atlas knows of a release, an API name or an error. `reports` names another atlas."""
        return known(each(words), text_of(tf), Path(reports) if reports else None)
