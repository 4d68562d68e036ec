"""One run of uv's resolver, for one release on one Python."""

import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from harness import system
from harness.envs.interpreters import interpreter
from harness.envs.uv import Uv, listing, requirement_files, without_sources_for
from harness.progress import Progress
from harness.releases.index_settings import IndexSettings
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, behind_a_stub, recipes


@dataclass(frozen=True)
class Solution:
    pins: list[str]
    # The packages that depend on NumPy themselves.
    use_numpy: frozenset[str]

    @property
    def exact_pins(self) -> list[str]:
        return [pin for pin in self.pins if " @ " not in pin]

    @property
    def versions(self) -> dict[str, str]:
        return dict(pin.split("==") for pin in self.exact_pins)


@dataclass(frozen=True)
class Solver:
    uv: Uv
    progress: Progress
    settings: IndexSettings
    python: str
    distribution: str
    # TensorFlow comes first, and no other distribution of it gets in.
    roots: Sequence[str]
    forced: Sequence[str] = ()
    # A lock's own departures from what TensorFlow asks for.
    overruled: Sequence[str] = ()
    # Another platform than this one.
    platform: str = ""
    # The user's own limit on how new a package may be, where they have one. It holds when no other does.
    newest: str = ""

    @property
    def release(self) -> str:
        return self.roots[0].partition("==")[2]

    def solve(
        self,
        wanted: Sequence[str] = (),
        before: str = "",
        preferred: Sequence[str] = (),
        constraints: Sequence[str] = (),
        *,
        of_any_date: Collection[str] = (),
        as_wheels: Collection[str] = (),
        lowest: bool = False,
    ) -> Solution:
        """Runs uv's resolver. With `lowest`, each of `wanted` that has no preferred version gets its lowest."""
        wanted = [*self.roots, *wanted, *self.forced]
        # `tensorflow` may be a stub that needs another distribution.
        own = {self.distribution, behind_a_stub(self.release, self.platform or system.this_platform())}
        excluded = {*TENSORFLOW_DISTRIBUTIONS, *recipes()["never_install"]} - own
        # A swap overrules what every package requires, and no package's requirements admit a nightly.
        is_overruling = bool(self.forced) or Version(self.release).is_prerelease
        overrides = [*self.forced, *self.overruled, *(pin for pin in wanted[:1] if is_overruling and "[" not in pin)]
        as_wheels = [*as_wheels, *(recipes()["too_slow_to_build"] if self.forced else ())]
        with (
            self.uv.cache.scratch() as scratch,
            interpreter(self.python, self.uv.cache, self.uv.cancel, self.progress) as executable,
        ):
            if "tensorflow" in excluded and not is_overruling and len(wanted) > 1:
                wanted.append(f"tensorflow @ {_empty_wheel(scratch, 'tensorflow', self.release).as_uri()}")
                excluded.remove("tensorflow")
            self.uv(
                scratch,
                self.settings,
                *("pip", "compile", *requirement_files(scratch, self.settings, wanted), "--python", str(executable)),
                *("--constraints", listing(scratch, "constraints.txt", constraints)),
                *("--overrides", listing(scratch, "overrides.txt", overrides)),
                *("--excludes", listing(scratch, "excludes.txt", sorted(excluded))),
                # uv prefers the versions that its output file already holds.
                *("--output-file", listing(scratch, "pins.txt", preferred)),
                *("--no-header", "--annotation-style=line", "--quiet"),
                *(f"--only-binary={name}" for name in as_wheels),
                *(["--python-platform", recipes()["platforms"][self.platform]] if self.platform else ()),
                *(["--resolution=lowest-direct"] if lowest else ()),
                *self.settings.build_options,
                *self._limits_on_dates(before, of_any_date),
                *without_sources_for(wanted),
            )
            rows = (row.partition(" # via ") for row in (scratch / "pins.txt").read_text("utf-8").splitlines())
        needed_by = {
            pin.strip(): via for pin, _, via in rows if pin.strip() and not pin.startswith(("#", "-", "tensorflow @"))
        }
        numpy = next((via for pin, via in needed_by.items() if pin.startswith("numpy==")), "")
        return Solution(sorted(needed_by), frozenset(numpy.split(", ")))

    def _limits_on_dates(self, before: str, of_any_date: Collection[str]) -> list[str]:
        if not before:
            exempt = [f"--exclude-newer-package={self.distribution}=false"]
            return [f"--exclude-newer={self.newest}", *exempt] if self.newest else []
        exempt = [f"--exclude-newer-package={name}={self.newest or 'false'}" for name in of_any_date]
        return [f"--exclude-newer={before}", *exempt]


def _empty_wheel(folder: Path, name: str, version: str) -> Path:
    """Writes a wheel that satisfies packages which ask for `tensorflow`, while `tensorflow-cpu` is installed."""
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
    return path
