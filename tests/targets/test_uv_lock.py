"""Reading a uv.lock, which `uv export` does."""

import pytest

from harness.errors import ScenarioError
from harness.releases.index_settings import ONLY_INDEX_FOR
from harness.targets.project.reading import ProjectChoice, as_written, from_path
from harness.targets.requirements import applying

COMMIT, WHEEL, SOURCE, OTHER = "9" * 40, "sha256:" + "b" * 64, "sha256:" + "a" * 64, "sha256:" + "c" * 64
HEAD = 'version = 1\nrequires-python = ">=3.9"\n'
ROOT = HEAD + '[[package]]\nname = "ours"\nversion = "0"\nsource = {editable = "."}\n'


def package(name, version="1.0", source="", more=""):
    return f'\n[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{{source or "DEFAULT"}}}\n{more}\n'


def needs(*names):
    return "[" + ", ".join(f'{{name = "{name}"}}' for name in names) + "]"


@pytest.fixture
def lock(user, index):
    """Writes a lock, and checks afterwards that reading it asked the index nothing."""

    def write(*parts, name="uv.lock"):
        text = "".join(parts).replace("DEFAULT", 'registry = "INDEX"').replace("INDEX", index.url)
        return user.folder / user.write(name, text)

    yield write
    assert index.requests == []


def pins(declared, python="3.11"):
    return [line.requirement.split(";")[0].strip() for line in applying(declared, python)]


def test_only_the_chosen_extras_and_groups_are_read(lock):
    path = lock(
        ROOT + 'dependencies = [{name = "helper", extra = ["fast"]}]\n',
        f"optional-dependencies = {{nice-plots = {needs('addon')}}}\ndev-dependencies = {{dev = {needs('late')}}}",
        f"\nmetadata = {{requires-dev = {{dev = {needs('late')}}}}}",
        package("helper", more=f"optional-dependencies = {{fast = {needs('speed')}, slow = {needs('unused')}}}"),
        *map(package, ("addon", "late", "speed", "unused")),
    )
    assert pins(from_path(path, (), [])) == ["helper==1.0", "speed==1.0"]
    assert pins(from_path(path, ["Nice_Plots"], [])) == ["addon==1.0", "helper==1.0", "speed==1.0"]
    assert pins(from_path(path, ["dev", "absent"], [])) == ["helper==1.0", "late==1.0", "speed==1.0"]


def test_a_marker_holds_for_all_that_is_needed_only_through_it(lock):
    edge = """dependencies = [{name = "old", marker = "python_full_version < '3.11'"}, {name = "both"}]"""
    path = lock(
        ROOT + edge, package("old", more=f"dependencies = {needs('below', 'both')}"), *map(package, ("below", "both"))
    )
    declared = from_path(path, (), [])
    assert pins(declared, "3.10") == ["below==1.0", "both==1.0", "old==1.0"] and pins(declared) == ["both==1.0"]


def test_hashes_are_kept_and_a_file_without_one_is_not_fetched(lock):
    files = f'sdist = {{url = "INDEX/helper-1.0.tar.gz", hash = "{SOURCE}"}}\n'
    files += f'wheels = [{{url = "INDEX/helper-1.0-py3-none-any.whl", hash = "{WHEEL}"}}]'
    bare = package("bare", more='wheels = [{url = "INDEX/bare-1.0-py3-none-any.whl"}]')
    declared = from_path(
        lock(ROOT + f"dependencies = {needs('bare', 'helper')}", bare, package("helper", more=files)), (), []
    )
    assert pins(declared) == ["bare==1.0", "helper==1.0"]
    assert [vars(hashes) for hashes in declared.hashes] == [
        {"pin": "helper==1.0", "digests": (WHEEL, SOURCE), "pythons": ">=3.9"}
    ]


def test_a_package_keeps_its_own_source(user, index, lock):
    repository = (user.folder.parent / "repository").as_uri()
    sources = {
        "private": 'registry = "INDEX/private"',
        "on-disk": 'registry = "../wheels"',
        "member": 'editable = "packages/a member"',
        "beside": 'directory = "../beside"',
        "built": 'path = "dist/built-1.0.tar.gz"',
        "cloned": f'git = "{repository}?subdirectory=src&branch=main#{COMMIT}"',
        "fetched": 'url = "INDEX/fetched-1.0.tar.gz"',
    }
    more = {"built": f'sdist = {{hash = "{SOURCE}"}}', "fetched": f'sdist = {{hash = "{SOURCE}"}}'}
    packages = (package(name, source=source, more=more.get(name, "")) for name, source in sources.items())
    lock(ROOT + f"dependencies = {needs(*sources)}", *packages)
    user.write("pyproject.toml", f'[project]\nname = "ours"\ndependencies = {list(sources)}')
    declared = as_written(user.folder, ProjectChoice(), False, [])
    assert [line.requirement for line in declared.lines if line.is_needed] == [
        f"beside @ {(user.folder.parent / 'beside').as_uri()}",
        f"built @ {(user.folder / 'dist/built-1.0.tar.gz').as_uri()}",
        f"cloned @ git+{repository}@{COMMIT}#subdirectory=src",
        f"fetched @ {index.url}/fetched-1.0.tar.gz",
        f"member @ {(user.folder / 'packages/a member').as_uri()}",
        *("on-disk==1.0", "private==1.0", "private", "on-disk"),
    ]
    assert declared.index_options == (
        (ONLY_INDEX_FOR, f"on-disk {(user.folder.parent / 'wheels').as_uri()}"),
        (ONLY_INDEX_FOR, f"private {index.url}/private"),
    )


@pytest.mark.parametrize("extra", ["a", "b"])
def test_one_version_on_two_indexes_comes_from_the_one_that_was_chosen(index, lock, extra):
    hashes = {"a": WHEEL, "b": OTHER}
    edges = (
        f'{name} = [{{name = "helper", version = "1.0", source = {{registry = "INDEX/{name}"}}}}]' for name in "ab"
    )
    wheel = 'wheels = [{{url = "INDEX/helper-1.0-py3-none-any.whl", hash = "{}"}}]'
    both = (package("helper", source=f'registry = "INDEX/{name}"', more=wheel.format(hashes[name])) for name in "ab")
    declared = from_path(lock(ROOT + f"optional-dependencies = {{{', '.join(edges)}}}", *both), [extra], [])
    assert declared.index_options == ((ONLY_INDEX_FOR, f"helper {index.url}/{extra}"),)


def test_a_workspace_without_a_project_at_its_root_needs_all_of_its_members(user, lock):
    more = f"dependencies = {needs('helper')}\ndev-dependencies = {{dev = {needs('late')}}}"
    more += f"\nmetadata = {{requires-dev = {{dev = {needs('late')}}}}}"
    member = package("api", source='editable = "api"', more=more)
    path = lock(HEAD + 'manifest = {members = ["api"]}', member, package("helper"), package("late"))
    assert pins(from_path(path, (), [])) == [f"api @ {(user.folder / 'api').as_uri()}", "helper==1.0"]
    assert "late==1.0" in pins(from_path(path, ["dev"], []))


def test_a_lock_of_any_name_is_read_without_its_project_and_nothing_is_written(user, lock, tmp_path, monkeypatch):
    path = lock(ROOT + f"dependencies = {needs('helper')}", package("helper"), name="old.lock")
    user.write("pyproject.toml", "not even TOML")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "their cache"))
    monkeypatch.setenv("UV_NO_EMIT_PACKAGE", "helper")
    before = sorted(tmp_path.rglob("*"))
    assert pins(from_path(path, (), [])) == ["helper==1.0"]
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (ROOT.replace("version = 1", "version = 99"), "uv cannot read .*new.lock: .*unsupported schema version"),
        ("version = 99\n[[distribution]]", "uv cannot read .*new.lock: .*unsupported schema version"),
        (ROOT + f"dependencies = {needs('lost')}", "uv cannot read .*new.lock: .*lost"),
        (ROOT + "dependencies = [", "new.lock: not valid TOML"),
    ],
)
def test_a_lock_that_is_damaged_or_too_new_is_refused_by_name(lock, text, said):
    with pytest.raises(ScenarioError, match=said):
        from_path(lock(text, name="new.lock"), (), [])
