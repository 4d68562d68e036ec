"""Regenerates the API index and the table of dependency breakages: `nox -s survey -- [apis] [breakages] [--all]`."""

import sys
from collections.abc import Sequence

from harness.atlas import api, breakages, versions
from harness.files import write_atomically
from harness.maintenance.api_survey import survey_apis
from harness.maintenance.bench import SurveyBench, newest_python, survey_bench
from harness.maintenance.breakage_survey import BreakageSurvey
from harness.releases.index import list_files
from harness.releases.selector import last_patches


def _survey_apis(bench: SurveyBench, again: bool) -> None:
    listed = {name: versions.from_files(name, list_files(name)) for name in versions.OLDEST}
    write_atomically(versions.PATH, versions.as_json(listed))
    index = survey_apis(bench.executor, bench.packages, bench.progress, bench.catalogue.installable, bench.kept, again)
    write_atomically(api.PATH, api.packed(index))


def _survey_breakages(bench: SurveyBench, again: bool) -> None:
    (work := bench.kept / "work").mkdir(parents=True, exist_ok=True)
    found = {} if again or not breakages.PATH.exists() else dict(breakages.shipped())
    wanted = last_patches(bench.catalogue.installable)
    for release in (patch for patch in wanted if patch not in found):
        python = newest_python(bench.catalogue[release])
        hints = [row for rows in found.values() for row in rows]
        found[release] = BreakageSurvey(bench.measurer, bench.packages, work, release, python).run(hints)
        in_order = [(patch, found[patch]) for patch in wanted if patch in found]
        write_atomically(breakages.PATH, breakages.as_json(in_order))


def survey(words: Sequence[str]) -> None:
    """Runs the surveys that are named, or both. What the shipped files hold is kept, unless --all is given."""
    with survey_bench() as bench:
        if "apis" in words or "breakages" not in words:
            _survey_apis(bench, "--all" in words)
        if "breakages" in words or "apis" not in words:
            _survey_breakages(bench, "--all" in words)


if __name__ == "__main__":
    survey(sys.argv[1:])
