"""Run by path in a GPU environment: loads every CUDA library that its TensorFlow asks for. Needs no card."""

from __future__ import annotations

import ctypes
import glob
import json
import os
import re
import shutil
import subprocess
import sysconfig

# What TensorFlow opens at start-up, and the macros that may hold each one's version, newest spelling first.
_VERSION_MACROS = {
    "cudart": ("CUDART", "CUDA"),
    **{name: (name.upper(), "CUDA_LIB") for name in ("cublas", "cufft", "curand", "cusolver", "cusparse")},
    "cudnn": ("CUDNN",),
}


def wanted_libraries() -> list[str]:
    """Returns the CUDA libraries that the wheel's own header names. build_info lacks their versions."""
    pattern = os.path.join(glob.escape(sysconfig.get_paths()["purelib"]), "tensorflow*/include/**/cuda_config.h")
    macros: dict[str, str] = {}
    for path in glob.glob(pattern, recursive=True):
        with open(path) as header:
            macros.update(re.findall(r'#define TF_(\w+)_VERSION "([\d.]+)"', header.read()))
    versions = {name: [macros[key] for key in keys if key in macros] for name, keys in _VERSION_MACROS.items()}
    if not all(versions.values()):
        raise LookupError("the wheel has no cuda_config.h that names its libraries")
    if int(versions["cublas"][0].split(".")[0]) >= 11:
        versions["cublasLt"] = versions["cublas"]
    return [f"lib{name}.so.{found[0]}" for name, found in versions.items()]


def _problem_with(library: str) -> str:
    # A copy elsewhere on the host would hide a gap in the environment.
    if not _in_our_folders(library):
        return f"{library} is not in the environment"
    try:
        ctypes.CDLL(library)
    except OSError as error:
        return f"{library} does not load: {error}"
    return ""


def _in_our_folders(pattern: str) -> list[str]:
    folders = os.environ["TENSORBISECT_CUDA_FOLDERS"].split(os.pathsep)
    return [path for folder in folders for path in glob.glob(os.path.join(glob.escape(folder), pattern))]


def _compiler_problems() -> list[str]:
    """Returns what XLA's compiler lacks. From 2.11, Keras optimizers need that compiler on a GPU."""
    folder = os.environ.get("XLA_FLAGS", "").partition("cuda_data_dir=")[2]
    ptxas = shutil.which("ptxas", path=os.path.join(folder, "bin"))
    problems = []
    if not ptxas or subprocess.run([ptxas, "--version"], capture_output=True).returncode:
        problems.append("ptxas does not run")
    if not os.path.exists(os.path.join(folder, "nvvm/libdevice/libdevice.10.bc")):
        problems.append("libdevice is missing")
    return problems


def main() -> None:
    import tensorflow as tf

    libraries = wanted_libraries()
    # cuDNN 8 and later opens its parts only when a kernel needs them.
    cudnn_major = next(name for name in libraries if "cudnn" in name).rpartition(".")[2]
    libraries += sorted(map(os.path.basename, _in_our_folders(f"libcudnn_*.so.{cudnn_major}")))
    problems = {library: _problem_with(library) for library in libraries}
    loaded = [library for library in libraries if not problems[library]]
    # A few of cuDNN's parts link to the driver, which a machine with no card lacks.
    need_driver = [library for library in libraries if "libcuda.so.1" in problems[library]]
    found = [problem for library, problem in problems.items() if problem and library not in need_driver]
    if not tf.test.is_built_with_cuda():
        found.append("this wheel was built without CUDA")
    if tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 11):
        found += _compiler_problems()
        loaded += [] if found else ["ptxas", "libdevice"]
    print(json.dumps({"loaded": loaded, "need_driver": need_driver, "problems": found}))


if __name__ == "__main__":
    main()
