"""Renders the pages that the site has besides the reports."""

from collections.abc import Sequence
from itertools import groupby

import jinja2

from harness.atlas import breakages, by_release
from harness.atlas.entries import Atlas
from harness.atlas.today import todays_install
from harness.maintenance.site.moves import ReleasePair
from harness.report.pages import templates


def pages(atlas: Atlas, moves: Sequence[ReleasePair]) -> dict[str, str]:
    """Returns each page's Markdown, by its path."""
    environment = templates().overlay(loader=jinja2.PackageLoader("harness.maintenance.site"))

    def page(template: str, **values: object) -> str:
        return environment.get_template(f"{template}.md.j2").render(atlas=atlas, moves=moves, **values)

    lines = list(by_release.minor_lines(atlas))
    areas = [(area, list(entries)) for area, entries in groupby(atlas.scenarios, lambda entry: entry.area)]
    found = {
        "index.md": page("index"),
        "bugs.md": page("bugs", areas=areas),
        "releases.md": page("releases", lines=lines),
        "upgrades.md": page("upgrades"),
        "breakages.md": page("breakages", surveyed=breakages.shipped()),
    }
    for line in lines:
        for release in line.patches:
            found[f"versions/{release}.md"] = page(
                "version",
                release=release,
                line=line,
                problems=by_release.problems(atlas.scenarios, release),
                today=todays_install(atlas, release),
                undecided=by_release.undecided(atlas.scenarios, release),
            )
    return found | {move.page: page("upgrade", move=move) for move in moves}
