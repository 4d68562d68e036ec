"""Fixtures that several test files use."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass

import pytest
from hypothesis import settings

from harness import system
from harness.cli.main import execute
from harness.execute import machine
from tests.standin.index import Index, build_projects
from tests.support import ANSWER_PATH, ANSWER_RELEASES, ANSWER_SCENARIO, ROOT

_SETTINGS = ("UV_", "PIP_", "SSL_CERT", "REQUESTS_CA", "TF_", "TENSORBISECT_", "VIRTUAL_ENV")

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and not system.IS_LINUX:
        pytest.skip("needs Linux")
    if item.get_closest_marker("posix") and system.IS_WINDOWS:
        pytest.skip("needs signals, links or a shell")


@dataclass
class Reply:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def outcomes(self):
        return [run["outcome"] for run in self.json["runs"]]

    @property
    def transitions(self):
        return [(item["kind"], item["before"], item["after"]) for item in self.json["transitions"]]


class User:
    """Types commands in a folder of their own."""

    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
        return name

    def script(self, body, name="repro.py"):
        return self.write(name, "import tensorflow as tf\n" + textwrap.dedent(body))

    def __call__(self, *arguments, status=0):
        self._capsys.readouterr()
        reply = Reply(execute(list(map(str, arguments))), *self._capsys.readouterr())
        assert status is None or reply.status == status, reply.out[:2000] + reply.err[-2000:]
        return reply

    def json(self, command, *arguments, status=0):
        return self(command, "--json", *arguments, status=status)

    def start(self, *arguments, **options):
        """As a process of its own, for tests that kill it."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        env = {**os.environ, "PYTHONPATH": str(ROOT), **options.pop("env", {})}
        return subprocess.Popen([sys.executable, "-m", "harness", *map(str, arguments)], env=env, **options)

    def records(self, folder="results"):
        lines = (
            line
            for path in (self.folder / folder).glob("runs/*/*.jsonl")
            for line in path.read_text("utf-8").splitlines()
        )
        return [json.loads(line) for line in lines]

    def everything_written(self):
        paths = (path for folder in ("results", "reports") for path in (self.folder / folder).rglob("*"))
        return "".join(path.read_text("utf-8") for path in paths if path.is_file())


@pytest.fixture(scope="session")
def _index(tmp_path_factory):
    server = Index(build_projects(tmp_path_factory.mktemp("lent")))
    yield server
    server.shutdown()


@pytest.fixture
def index(_index):
    _index.reset()
    return _index


@pytest.fixture(scope="session")
def _warm_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def real_user(tmp_path, monkeypatch, capsys):
    """Uses the real index, and the cache that TENSORBISECT_CACHE names."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    machine.gpus.cache_clear()
    yield User(folder, capsys)
    machine.gpus.cache_clear()


@pytest.fixture
def user(real_user, index, _warm_cache, monkeypatch):
    """Uses the stand-in index, and nothing else on the network."""
    for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    monkeypatch.setenv("TENSORBISECT_CACHE", str(_warm_cache))
    return real_user


@pytest.fixture
def cold_cache(user, tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORBISECT_CACHE", str(tmp_path / "cold"))
    return tmp_path / "cold"


@pytest.fixture
def shared(tmp_path):
    """A folder in which runs leave marks for each other or for the test. It has to be named with --share."""
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


@pytest.fixture
def measured(user):
    user("matrix", user.write(ANSWER_PATH, ANSWER_SCENARIO), *ANSWER_RELEASES)
    return user


@pytest.fixture
def reporter(real_user):
    shutil.copytree(ROOT / "tests/inputs", real_user.folder, dirs_exist_ok=True)
    return real_user
