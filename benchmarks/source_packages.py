"""Fetches a public package's source distribution from the configured index."""

import shutil
from pathlib import Path

import pypi_simple

from harness.releases.index_settings import index_settings


def unpacked(name: str, version: str, folder: Path) -> Path:
    if not (top := folder / f"{name}-{version}").exists():
        with pypi_simple.PyPISimple(index_settings().default or pypi_simple.PYPI_SIMPLE_ENDPOINT) as index:
            files = index.get_project_page(name).packages
            source = next(one for one in files if (one.version, one.package_type) == (version, "sdist"))
            index.download_package(source, folder / source.filename)
        shutil.unpack_archive(folder / source.filename, top, filter="data")
    return next(top.iterdir())
