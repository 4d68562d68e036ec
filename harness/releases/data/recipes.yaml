# How each release is installed. In every list, the first row whose range holds the release applies.

# Where the release has no wheel for this Python, the nearest one that has is used.
python:
  - {releases: "<=2.11.0", version: "3.7"}
  - {releases: "<2.12", version: "3.9"}
  - {releases: ">=2.12", version: "3.11"}

# Distributions in order of preference.
distributions:
  cpu: [tensorflow-cpu, tensorflow]
  gpu: [tensorflow]
  nightly_cpu: [tf-nightly-cpu, tf-nightly]
  nightly_gpu: [tf-nightly]

# Those that have locks, with uv's name for each.
platforms:
  linux-x86_64: x86_64-unknown-linux-gnu
  linux-aarch64: aarch64-unknown-linux-gnu
  macos-arm64: aarch64-apple-darwin
  macos-x86_64: x86_64-apple-darwin
  windows-x86_64: x86_64-pc-windows-msvc

# Here `tensorflow` has no wheel, or one that only asks for this distribution, which is installed in its place.
behind_a_stub:
  linux-aarch64: {releases: "<2.16", name: tensorflow-cpu-aws}
  macos-arm64: {releases: "<=2.15.0", name: tensorflow-macos}
  windows-x86_64: {releases: ">=2.10,<=2.18.0", name: tensorflow-intel}

# A lock may hold a version of these that has only source. All are pure Python, but for wrapt's optional extension.
needs_no_compiler: [absl-py, clang, gast, jax, opt-einsum, termcolor, wrapt]

# What a GPU needs besides a driver: `system` comes from conda-forge, `extra` and `packages` from the index.
# `capability` bounds the cards that the wheel can drive. Sources: the wheels' build_info and TensorFlow's install docs.
gpu:
  - releases: "<2.1"
    cuda: "10.0"
    distribution: tensorflow-gpu
    system: ["cudatoolkit=10.0.130", "cudnn=7.6.5.32"]
    driver: "410"
    capability: ["3.5", "7.5"]
  - releases: "<2.4"
    cuda: "10.1"
    system: ["cudatoolkit=10.1.243", "cudnn=7.6.5.32"]
    driver: "418"
    capability: ["3.5", "7.5"]
  - releases: "<2.5"
    cuda: "11.0"
    system: ["cudatoolkit=11.0.3", "cudnn=8.0.5.39"]
    driver: "450"
    capability: ["3.5", "9.0"]
  - releases: "<2.12"
    cuda: "11.2"
    system: ["cudatoolkit=11.2.2", "cudnn=8.1.0.77"]
    # From 2.11, Keras optimizers need ptxas and libdevice, which cudatoolkit does not lay out for XLA.
    packages: ["nvidia-cuda-nvcc-cu11==11.8.89"]
    driver: "450.80.02"
    capability: ["3.5", "9.0"]
  - releases: "<2.14"
    cuda: "11.8"
    system: ["cudatoolkit=11.8.0", "cudnn=8.9.7.29"]
    packages: ["nvidia-cuda-nvcc-cu11==11.8.89"]
    driver: "450.80.02"
    capability: ["3.5", "9.0"]
  - {releases: "<2.15", cuda: "11.8", extra: and-cuda, driver: "450.80.02", capability: ["3.5", "9.0"]}
  - {releases: "<2.16", cuda: "12.2", extra: and-cuda, driver: "525.60.13", capability: ["5.0", "9.0"]}
  - {releases: "<2.17", cuda: "12.3", extra: and-cuda, driver: "525.60.13", capability: ["5.0", "9.0"]}
  - {releases: "<2.18", cuda: "12.3", extra: and-cuda, driver: "525.60.13", capability: ["6.0", "9.0"]}
  - {releases: "<2.23", cuda: "12.5", extra: and-cuda, driver: "525.60.13", capability: ["6.0", "9.0"]}
  - {releases: ">=2.23", cuda: "12 or later", extra: and-cuda, driver: "525.60.13", capability: ["6.0", "99"]}

# Versions that name no TensorFlow, so the resolver would fall back on them while it waits for a release's own.
floors:
  - {releases: "<2.16", packages: []}
  - {releases: ">=2.16", packages: ["tf-keras>=2.16"]}

# The and-cuda extra of 2.14 and 2.15.0 pins these, and they cannot be installed from the public index.
never_install: [tensorrt, tensorrt-libs, tensorrt-bindings]

# Limits that these releases do not all state, and without which they fail on import. They bind a project's pins.
ceilings:
  - {releases: "<2.18", packages: ["numpy<2"]}
  - {releases: "<2.10", packages: ["protobuf<3.21"]}

# Released together with TensorFlow, under its numbers.
in_step: [keras, tf-keras, tensorboard, tensorflow-text, tensorflow-estimator]

# The first version whose wheels import beside NumPy 2. Source: numpy/numpy#26191. Others are judged by upload time.
first_for_numpy_2:
  h5py: "3.11.0"
  matplotlib: "3.8.4"
  ml-dtypes: "0.4.0"
  numba: "0.60.0"
  opencv-contrib-python: "4.10.0.84"
  opencv-python: "4.10.0.84"
  opencv-python-headless: "4.10.0.84"
  pandas: "2.2.2"
  pyarrow: "16.0.0"
  scikit-image: "0.23.1"
  scikit-learn: "1.4.2"
  scipy: "1.13.0"
  shapely: "2.0.4"

# For reading environment.yml.
conda:
  renamed: {pytorch: torch, opencv: opencv-python, py-opencv: opencv-python, matplotlib-base: matplotlib,
            pytables: tables, python-flatbuffers: flatbuffers, msgpack-python: msgpack,
            python-tzdata: tzdata, brotli-python: brotli, python-graphviz: graphviz, seaborn-base: seaborn}
  not_on_the_index: ["_.*", "lib(?!rosa|clang).*", "cuda.*", cudnn, nccl, "mkl.*", blas, openblas, intel-openmp, pip,
                     ca-certificates, openssl, sqlite, ncurses, readline, tk, xz, zlib, bzip2, tzdata, hdf5, ffmpeg, git,
                     graphviz, nodejs, "g(cc|xx).*", "ld_impl.*", python_abi, numpy-base, tensorflow-base,
                     cpuonly, jpeg, freetype, vc, "vs20.*", make, cmake, "conda.*", "mamba.*", "python.app"]
  # Taken from the index even where the file gives no build, and the project does not import them by this name.
  on_the_index: [numpy, scipy, pandas, matplotlib, seaborn, h5py, protobuf, pillow, pyyaml, tqdm, requests, beautifulsoup4,
                 "scikit-(learn|image)", "keras.*", tf-keras, "tensorflow-(addons|datasets|hub|probability|text)",
                 "tensorboard.*", absl-py, python-dateutil, python-dotenv, typing.extensions, openpyxl, pyarrow, pydot,
                 "pytest.*", hypothesis, setuptools]

# A swap that leaves one of these without a wheel is given up: its source takes many minutes to build, and mostly fails.
too_slow_to_build: [numpy, scipy, pandas, grpcio, h5py]
