"""The environment variables that a run gets."""

import os
import re

from harness.envs.build import Environment
from harness.execute.machine import cores
from harness.execute.run import RunRequest
from harness.execute.workspace import RunWorkspace, Workspace
from harness.processes import WORKER
from harness.releases.index_settings import without_credentials

# The user's variables that a run sees. The rest may hold tokens, or change TensorFlow unrecorded.
_PASSED_ON = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NO_PROXY", "no_proxy"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
# Terraform and Azure Pipelines also start their variables with TF_.
_CONFIGURES_TENSORFLOW = re.compile(r"XLA_|KERAS_|TF_(?!CLI_|VAR_|LOG|TOKEN_|PLUGIN_|WORKSPACE|IN_AUTO|DATA_DIR|BUILD)")
MAX_TIMING_THREADS = 4


def withheld_variables() -> list[str]:
    """Returns the names of the user's variables that would configure TensorFlow, and that runs do not get."""
    return sorted(name for name in os.environ if _CONFIGURES_TENSORFLOW.match(name))


def of_run(workspace: RunWorkspace) -> dict[str, str]:
    """Returns the variables that a forked run must change from its parent's."""
    return _of_workspace(workspace) | {"TENSORBISECT_BYTECODE": str(workspace.bytecode)}


def _of_workspace(workspace: Workspace) -> dict[str, str]:
    home, tmp = str(workspace.home), str(workspace.tmp)
    return {
        "HOME": home,
        "USERPROFILE": home,
        "TMPDIR": tmp,
        "TEMP": tmp,
        "TMP": tmp,
        "TFHUB_CACHE_DIR": f"{home}/.cache/tfhub",
        "TENSORBISECT_EVENTS": str(workspace.events),
        # Git would otherwise look above the scratch folder for a repository.
        "GIT_CEILING_DIRECTORIES": str(workspace.root),
    }


def usual(workspace: Workspace, environment: Environment) -> dict[str, str]:
    """Returns the variables of every process that runs in an environment."""
    env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    env |= {name: without_credentials(os.environ[name]) for name in _PROXIES if name in os.environ}
    return env | {
        **_of_workspace(workspace),
        "PATH": os.pathsep.join([*map(str, environment.search_path), os.environ.get("PATH", os.defpath)]),
        "VIRTUAL_ENV": str(environment.folder),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "PYTHONNOUSERSITE": "1",
        "MPLBACKEND": "Agg",
        "CUDA_VISIBLE_DEVICES": "-1",
    }


def for_run(
    run: RunRequest, workspace: RunWorkspace, environment: Environment, for_device: dict[str, str]
) -> dict[str, str]:
    env = usual(workspace, environment) | of_run(workspace) | for_device
    if run.measure:
        threads = str(min(cores(), MAX_TIMING_THREADS))
        env |= dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        env["TF_NUM_INTEROP_THREADS"] = "2"
    env |= run.case.env
    # These are lists, and the user's add to those that let TensorFlow find CUDA. Of two flags, XLA takes the last.
    for name, separator in (("XLA_FLAGS", " "), ("LD_LIBRARY_PATH", os.pathsep)):
        if name in for_device and name in run.case.env:
            env[name] = separator.join([for_device[name], run.case.env[name]])
    if run.case.kind == "command":
        search_path = [str(WORKER / "site"), *filter(None, [run.case.env.get("PYTHONPATH")])]
        # What an editable install would do, without writing into the project.
        if any((workspace.cwd / name).is_file() for name in ("pyproject.toml", "setup.py")):
            search_path += [str(folder) for folder in (workspace.cwd / "src", workspace.cwd) if folder.is_dir()]
        env |= {"PYTHONPATH": os.pathsep.join(search_path), "TENSORBISECT_JOB": str(workspace.job)}
    if run.in_place:
        # Bytecode of other Pythons has no place in the user's project.
        env["PYTHONDONTWRITEBYTECODE"] = "1"
    return env
