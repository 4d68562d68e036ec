"""`releases`: lists what can be installed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, ReleaseList
from harness.commands.common.words import each
from harness.document import Paragraph, Table
from harness.errors import NoAnswer


@dataclass(frozen=True, kw_only=True)
class ListedRelease:
    version: str
    date: str
    # None where it has no wheel for this platform.
    distribution: str | None
    python: str | None
    cuda: str
    pythons: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Releases(Answer):
    releases: tuple[ListedRelease, ...]
    platform: str

    def _rows(self) -> Iterable[object]:
        return self.releases

    def _paragraphs(self) -> Iterator[Paragraph]:
        lacking = f"no wheel for {self.platform}"
        rows = [
            (row.version, row.date, row.distribution or lacking, row.python or "", row.cuda, " ".join(row.pythons))
            for row in self.releases
        ]
        yield [Table(("release", "date", "distribution", "Python", "CUDA", "wheels for"), rows, shows_header=True)]


def releases(
    call: Call,
    *,
    tf: ReleaseList = "all",
    refresh: Annotated[bool, Flag(help="Ask the index for new releases now.")] = False,
) -> Releases:
    """List TensorFlow's releases, and how each is installed here."""
    from harness import system
    from harness.envs.cache import open_cache
    from harness.releases import selector
    from harness.releases.catalogue import Catalogue
    from harness.releases.recipes import gpu_recipe

    catalogue, wanted = Catalogue(open_cache().root), ",".join(each(tf))
    if refresh and not catalogue.refresh():
        raise NoAnswer("The package index could not be reached.", "Check the network and your index settings.")

    def listed(version: str) -> ListedRelease:
        release = catalogue[version]
        name = release.distribution()
        return ListedRelease(
            version=release.version,
            date=release.day,
            distribution=name,
            python=name and release.default_python(name),
            cuda=gpu_recipe(release.version).cuda,
            pythons=tuple(release.pythons(name)) if name else (),
        )

    versions = catalogue.stable if wanted == "all" else selector.many(wanted, catalogue)
    return Releases(releases=tuple(map(listed, versions)), platform=system.this_platform())
