"""Gives each release its own CUDA, and finds the releases that cannot compute on a card."""

import os
from dataclasses import replace
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness import system
from harness.envs.build import Environment
from harness.execute.machine import Gpu
from harness.execute.run import RunRequest
from harness.model import Observation, Outcome
from harness.releases.recipes import gpu_recipe
from harness.targets.case import Case, Source

# Cards newer than a wheel's kernels compile its PTX at first use, for up to an hour. This keeps the result.
_JIT_CACHE_BYTES = 2**31
_PROOF = """\
import tensorflow as tf

tf.config.set_soft_device_placement(False)
with tf.device("GPU:0"):
    ones = tf.ones([8, 8])
    product = tf.matmul(ones + ones, ones)
assert "GPU" in product.device.upper(), "the product was computed on " + product.device
assert product.numpy().min() == 16 == product.numpy().max(), "an 8 x 8 product came back wrong"
"""
# Room for compiling a wheel's PTX for a newer card, which no target's own time limit should pay for.
_FIRST_USE_SECONDS = 2 * 3600


def why_not(gpu: Gpu, release: str) -> str:
    """Returns why this card cannot run the release, or "" if it can."""
    if not system.IS_LINUX:
        return "GPU runs need Linux, for which WSL 2 will do"
    recipe = gpu_recipe(release)
    oldest, newest = recipe.capability
    try:
        if Version(gpu.driver) < Version(recipe.driver):
            return f"CUDA {recipe.cuda} needs driver {recipe.driver} or later, and this is {gpu.driver}"
        if not Version(oldest) <= Version(gpu.capability) <= Version(newest):
            side = "old" if Version(gpu.capability) < Version(oldest) else "new"
            return f"{gpu.name} (compute capability {gpu.capability}) is too {side} for this CUDA {recipe.cuda} build"
    except InvalidVersion:
        pass
    return ""


def library_folders(environment: Environment) -> list[Path]:
    """Returns the folders of CUDA's libraries. The search paths built into 2.16.1 and 2.21.0 leave some out."""
    from_conda = [environment.system_prefix / "lib"] if environment.system_prefix else []
    return [*from_conda, *sorted(environment.site_packages.glob("nvidia/*/lib"))]


def variables(environment: Environment, address: str, downloads: Path) -> dict[str, str]:
    """Returns a GPU run's variables. Compiled kernels go in `downloads`, the one folder that outlasts a run."""
    # Containers put the driver's own libraries on the user's path, so it stays, behind ours.
    libraries = [*map(str, library_folders(environment)), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    env = {
        "CUDA_VISIBLE_DEVICES": address,
        "LD_LIBRARY_PATH": os.pathsep.join(libraries),
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        "CUDA_CACHE_MAXSIZE": str(_JIT_CACHE_BYTES),
        "CUDA_CACHE_PATH": str(downloads / f"cuda-jit-{environment.packages.id}"),
    }
    compiler = environment.site_packages / "nvidia/cuda_nvcc"
    if compiler.is_dir():
        folders = [environment.python.parent, compiler / "bin", os.environ.get("PATH", os.defpath)]
        env |= {"XLA_FLAGS": f"--xla_gpu_cuda_data_dir={compiler}", "PATH": os.pathsep.join(map(str, folders))}
    return env


def proof_run(run: RunRequest) -> RunRequest:
    """Returns the run by which a release shows that it can compute on the card, before any other GPU run."""
    case = Case("gpu_proof", "script", run.case.folder, sources=(Source("gpu_proof.py", _PROOF),))
    return RunRequest(replace(case, timeout=_FIRST_USE_SECONDS), run.device, run.packages)


def refusal(proof: Observation) -> Observation | None:
    if proof.outcome is Outcome.PASS:
        return None
    if proof.outcome is Outcome.BROKEN:
        return proof
    return Observation(
        Outcome.UNAVAILABLE, f"this release cannot drive the GPU: {proof.detail}", evidence=proof.evidence
    )
