"""Builds the site from the published results: `nox -s site`, or `nox -s site -- RESULTS FOLDER`."""

import asyncio
import sys
import tempfile
from collections.abc import Iterable
from html import escape
from pathlib import Path

from pagefind.index import IndexConfig, PagefindIndex
from sphinx.cmd.build import build_main

from harness import system
from harness.atlas import files
from harness.errors import Error, InputError
from harness.files import write_atomically
from harness.maintenance.site.moves import moves
from harness.maintenance.site.pages import pages
from harness.maintenance.site.records import SearchRecord, records
from harness.report.pages import render
from harness.store.results import MARKER, MARKER_TEXT, Store

_HERE = Path(__file__).parent


def _as_page(record: SearchRecord) -> str:
    shown = {"title": record.title, "answer": record.answer, "link": record.link}
    meta = "".join(
        f'<meta data-pagefind-meta="{key}[content]" content="{escape(text)}">' for key, text in shown.items()
    )
    # No language, so that no name is cut to its stem.
    return f'<html lang="und"><head><meta charset="utf-8">{meta}</head><body>{record.words}</body></html>'


async def _index(found: Iterable[SearchRecord], folder: Path) -> None:
    """Builds the search index. It goes through files, since Pagefind takes 0.1 s for each record handed to it."""
    with tempfile.TemporaryDirectory() as scratch:
        for number, record in enumerate(found):
            Path(scratch, f"{number}.html").write_text(_as_page(record), "utf-8")
        async with PagefindIndex(config=IndexConfig(output_path=str(folder))) as index:
            await index.add_directory(scratch)


def build(results: Path, site: Path) -> None:
    if not (results / "runs").is_dir():
        raise InputError(f"{results} holds no results.", "Name the folder that `matrix` wrote.")
    if site.exists() and not (site / MARKER).exists() and (site.is_file() or any(site.iterdir())):
        raise InputError(f"{site} holds other files, which building the site would delete.", "Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for name, text in render(Store(results)).items():
            write_atomically(source / name, text)
        atlas = files.read(source)
        steps = list(moves(atlas))
        for name, text in pages(atlas, steps).items():
            write_atomically(source / name, text)
        system.remove_tree(site)
        write_atomically(site / MARKER, MARKER_TEXT)
        # A broken link is a warning, and a warning fails the build.
        if build_main(["-qW", "-c", str(_HERE), "-d", f"{scratch}/doctrees", str(source), str(site)]):
            raise Error("Sphinx could not build the site.", "Its reasons are above.")
    # Sphinx's own index, which needs every word to match.
    (site / "searchindex.js").unlink()
    asyncio.run(_index(records(atlas, steps), site / "pagefind"))


if __name__ == "__main__":
    results, site = map(Path, sys.argv[1:] or ("results", "site"))
    try:
        build(results, site)
    except Error as error:
        sys.exit(f"{error.message} {error.advice}")
    print(f"Built {site}. To look at it: python -m http.server --bind 127.0.0.1 --directory {site}")
