"""Gives each release its own CUDA, and says which releases a card cannot run."""

import os
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness import system
from harness.envs.build import Environment
from harness.execute.machine import Gpu
from harness.releases.recipes import gpu_recipe

# Cards newer than a wheel's kernels compile its PTX at first use, for up to an hour. This keeps the result.
_JIT_CACHE_BYTES = 2**31


def why_not(gpu: Gpu, release: str) -> str:
    """Why this card cannot run the release; empty if it can."""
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
    """Named outright, because the search paths built into 2.16.1 and 2.21.0 leave some out."""
    from_conda = [environment.system_prefix / "lib"] if environment.system_prefix else []
    return [*from_conda, *sorted(environment.site_packages.glob("nvidia/*/lib"))]


def variables(environment: Environment, address: str, downloads: Path) -> dict[str, str]:
    """`downloads` is the one folder that outlasts a run, so the compiled kernels are kept there."""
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
