name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Lint, test, and check that the reports are what the results give
        run: .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --quiet ".[dev,cluster]"
      - name: The tests, with the stand-in for TensorFlow
        run: python -m pytest -n auto --dist=worksteal -m "not real and not slow"
      - name: One real bisection
        if: ${{ !cancelled() }}
        run: python -m pytest tests/commands/test_bisect.py -k real_bug

  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag tensorbisect .
      - run: docker run --rm --volume "$PWD:/project" tensorbisect run complex_variance --tf 2.3
