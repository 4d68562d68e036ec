"""What rules a pin out on a release, though no package's metadata says so."""

from collections.abc import Collection, Mapping, Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness import system
from harness.releases.index import ANY, IndexFile
from harness.releases.recipes import in_range, recipes
from harness.search.tree import line_of

# No wheel from before NumPy 2's first release candidate can have been built for it.
_NUMPY_2_CANDIDATE, _NUMPY_2 = "2024-03-30", "2024-06-16"


def ceilings(release: str) -> list[str]:
    return [limit for row in recipes()["ceilings"] if in_range(release, row["releases"]) for limit in row["packages"]]


def in_step(wanted: Mapping[str, SpecifierSet], pinned_tensorflow: str, release: str) -> dict[str, str]:
    """Returns the pins whose versions are tied to another TensorFlow release, each with the reason to let it move."""
    found = {}
    for name in wanted.keys() & {*recipes()["in_step"]}:
        exact = [clause.version.removesuffix(".*") for clause in wanted[name] if clause.operator in ("==", "~=")]
        line = line_of(exact[0]) if exact else ""
        # Keras shares TensorFlow's numbers only from 2.6 to 2.15.
        is_numbered = line and (
            in_range(line, ">=2.6,<3") or (pinned_tensorflow and line == line_of(pinned_tensorflow))
        )
        if is_numbered and line != line_of(release):
            found[name] = f"it goes with TensorFlow {line}"
    return found


def is_on_the_index(specifier: SpecifierSet, files: Sequence[IndexFile]) -> bool:
    """Whether a version in the range is listed. A build such as 2.1.0+cu118 counts as the version that it is of."""
    plain = SpecifierSet(",".join(str(clause).partition("+")[0] for clause in specifier))
    return any(plain.contains(file.version, prereleases=True) for file in files)


def why_not_installable(specifier: SpecifierSet, files: Sequence[IndexFile], python: str) -> str:
    """Returns why no version in the range can be installed, or "". Source is built only where no wheel would do."""
    matching = [file for file in files if specifier.contains(file.version, prereleases=True)]
    if not files or any(file.is_wheel_for(python) for file in matching):
        return ""
    if not matching:
        return "the index has no such version"
    if all(file.is_source for file in matching) and any(file.allows(python) for file in matching):
        return ""
    is_here = any({system.this_platform(), ANY} & {*file.platforms} for file in matching)
    has_other_wheels = any(file.is_wheel_for(python) for file in files)
    can_build = any(file.is_source and file.allows(python) for file in matching)
    if can_build and not has_other_wheels:
        return ""
    return f"it has no wheel for {f'Python {python}' if is_here else system.this_platform()}"


def floors_for_numpy_2(
    versions: Mapping[str, str], use_numpy: Collection[str], files: Mapping[str, Sequence[IndexFile]]
) -> dict[str, str]:
    """Returns a requirement that would do, for each compiled package that is too old for the NumPy beside it."""
    if Version(versions.get("numpy", "1")).major < 2:
        return {}
    known, floors = recipes()["first_for_numpy_2"], {}
    for name in versions.keys() & {*use_numpy}:
        own = [file for file in files.get(name, ()) if file.version == versions[name] and not file.is_source]
        is_old = own and all("" < file.uploaded < _NUMPY_2_CANDIDATE and ANY not in file.platforms for file in own)
        later = (Version(file.version) for file in files.get(name, ()) if is_old and file.uploaded > _NUMPY_2)
        floor = Version(known[name]) if name in known else min(later, default=None)
        if floor and Version(versions[name]) < floor:
            floors[name] = f"{name}>={floor}"
    return floors
