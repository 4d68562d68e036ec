"""A package index on loopback. Its TensorFlow releases are stand-ins numbered 9.x, newer than the shipped catalogue."""

import base64
import hashlib
import importlib.util
import io
import json
import shutil
import sys
import threading
import time
import zipfile
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import system

# Release -> day of upload. Keras and `helper` are resolved as of that day.
DAYS = {
    "9.0.0": 10,
    "9.0.1": 15,
    "9.1.0": 20,
    "9.1.1": 22,
    "9.1.2": 35,
    "9.2.0": 30,
    "9.2.1": 45,
    "9.3.0": 60,
    "9.4.0": 70,
}
RELEASES = list(DAYS)
KERAS_DAYS = {"1.0.0": 1, "1.1.0": 18, "1.2.0": 47, "1.3.0": 50, "1.3.1": 52, "1.4.0": 55, "1.5.0": 90}
NIGHTLY_COMMITS = {1: "aaaaaaa", 2: "bbbbbbb", 3: "bbbbbbb", 6: "ccccccc", 7: "ddddddd", 9: "eeeeeee"}
PYTHON = "{}.{}".format(*sys.version_info)
_TAG = f"cp{PYTHON.replace('.', '')}-none-any"
_TEMPLATE = (Path(__file__).parent / "tensorflow.py.txt").read_text("utf-8")

# Idle BLAS threads spin at the start of each of the tests' thousands of processes.
_NO_BLAS_THREADS = "import os; os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')\n"


def day(number):
    return (date(2025, 1, 1) + timedelta(days=number)).isoformat()


def _recorded(path, text):
    digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(text.encode())}\n"


def wheel(name, version, files, requires=(), scripts="", tag=_TAG):
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        **files,
        f"{stem}.dist-info/METADATA": metadata + "".join(f"Requires-Dist: {text}\n" for text in requires),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{stem}.dist-info/entry_points.txt": f"[console_scripts]\n{scripts}",
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
        archive.writestr(f"{stem}.dist-info/RECORD", "".join(_recorded(*file) for file in files.items()))
    return f"{stem}-{tag}.whl", buffer.getvalue()


def _borrowed(folder, modules):
    """A .pth line that lends an environment some of the test runner's own packages."""
    folder.mkdir(parents=True)
    for module in modules:
        origin = Path(importlib.util.find_spec(module).origin)
        origin = origin.parent if origin.name == "__init__.py" else origin
        for part in (origin, *origin.parent.glob(f"{module}.libs"), *origin.parent.glob(f"{module}-*.dist-info")):
            if not system.link(folder / part.name, part):
                (shutil.copytree if part.is_dir() else shutil.copy)(part, folder / part.name)
    return f"{folder}\n"


def build_projects(folder):
    """Project -> filename -> (bytes, day)."""
    projects = {}
    numpy = _borrowed(folder / "numpy", ["numpy"]) + _NO_BLAS_THREADS
    pytest = _borrowed(
        folder / "pytest",
        ["pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py", *["colorama"] * system.IS_WINDOWS],
    )

    def add(name, version, when, files, **options):
        filename, content = wheel(name, version, files, **options)
        projects.setdefault(name, {})[filename] = (content, when)

    def add_tensorflow(name, version, when, git="v1-0-g1234567", nightly_day=0):
        code = _TEMPLATE.replace("@VERSION@", version).replace("@GIT@", git).replace("@DAY@", str(nightly_day))
        code = code.replace("@DIVIDE@", "/" if version < "9.2" else "//")
        files = {"tensorflow/__init__.py": code, "numpy.pth": numpy, "tensorflow/ballast": version * 200_000}
        files |= {"tensorflow/include/op.h": f"// {version}\n", "tensorflow/unchanging.py": "ANSWER = 42\n"}
        add(name, version, when, files, requires=["keras>=1.2" if version == "9.4.0" else "keras>=1.0", "helper"])

    for version, when in DAYS.items():
        for name in ("tensorflow", "tensorflow-cpu"):
            add_tensorflow(name, version, when)
    add_tensorflow("tensorflow-cpu", "9.3.0rc0", 58, nightly_day=20)
    for number, commit in NIGHTLY_COMMITS.items():
        add_tensorflow("tf-nightly-cpu", f"9.3.0.dev2025020{number}", 31 + number, f"v1-{number}-g{commit}", number)
    add_tensorflow("tf-nightly-cpu", "9.5.0.dev20250401", 90)
    for version, when in KERAS_DAYS.items():
        add("keras", version, when, {"keras.py": f"V = {tuple(map(int, version.split('.')))}\ndef build(): pass\n"})
    for version, when in (("1.0", 1), ("2.0", 57)):
        add("helper", version, when, {"helper.py": f"V = {version}\n"})
    add("tf-keras", "9.3.0", 61, {"tf_keras.py": ""}, requires=["tensorflow>=9.3,<9.4"])
    add("tf-keras", "2.15.0", 1, {"tf_keras.py": ""})
    add("late", "1.0", 200, {"late.py": "ANSWER = 42\n"}, requires=["tensorflow"])
    add("tf-keras", "9.4.0", 71, {"tf_keras.py": ""}, requires=["tensorflow>=9.4,<9.5"])
    for version, keras in (("1.0", "<1.2"), ("1.1", "<1.2"), ("2.0", ""), ("3.0", "")):
        add("addon", version, 1, {"addon.py": f"V = {version}\n"}, requires=[f"keras{keras}"])
    add("native", "1.0", 1, {"native.py": "V = 1.0\n"}, tag="cp36-none-any")
    for version in ("1.1", "2.0"):
        add("native", version, 1, {"native.py": f"V = {version}\n"})
    add("fragile", "1.0", 1, {"fragile.py": "raise ValueError('dtype size changed')\n"})
    add("picky", "1.0", 1, {"picky.py": ""}, requires=["keras<1"])
    add("pytest", "8.0", 1, {"pytest.pth": pytest}, scripts="pytest = pytest:console_main")
    return projects


class Index(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, projects, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.projects = projects
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}/simple"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.requests = []
        # Statuses to answer the next requests with.
        self.failures = []
        self.down = False
        self.delay = 0
        self.password = None
        self.dates = True
        # Projects whose files are served with other bytes than their listed hashes name.
        self.tampered = set()
        self.yanked = set()

    def handle_error(self, request, client_address):
        """Clients get killed in mid-request on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _send(self, status, body=b"", kind="application/octet-stream"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_GET(self):
        index = self.server
        index.requests.append(self.path)
        time.sleep(index.delay)
        if index.down or index.failures:
            return self._send(503 if index.down else index.failures.pop())
        expected = "Basic " + base64.b64encode(f"ada:{index.password}".encode()).decode()
        if index.password and self.headers.get("Authorization") != expected:
            return self._send(401)
        kind, project, *filename = self.path.strip("/").split("/")
        files = index.projects.get(project)
        if files is None:
            return self._send(404)
        if kind == "files":
            return self._send(200, files[filename[0]][0])
        listing = [
            {
                "filename": name,
                "url": f"/files/{project}/{name}",
                "hashes": {"sha256": hashlib.sha256(b"" if project in index.tampered else content).hexdigest()},
                "yanked": name.split("-")[1] in index.yanked,
                **({"upload-time": f"{day(when)}T00:00:00Z"} if index.dates else {}),
            }
            for name, (content, when) in files.items()
        ]
        page = {"meta": {"api-version": "1.0"}, "name": project, "files": listing}
        return self._send(200, json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")

    do_HEAD = do_GET
