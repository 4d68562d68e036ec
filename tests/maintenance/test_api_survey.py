"""The survey that makes the shipped API index."""

import threading

import pytest

from harness.atlas import api, breakages
from harness.envs.build import Builder
from harness.envs.cache import open_cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.execute.local import LocalExecutor
from harness.maintenance.api_survey import survey_apis
from harness.measure.packages import PackageChooser
from harness.progress import Progress
from harness.releases.catalogue import Catalogue, shipped_versions
from harness.search.tree import line_of


def test_every_shipped_release_is_surveyed():
    assert set(shipped_versions()) <= set(api.shipped().releases)
    assert set(map(line_of, shipped_versions())) <= set(map(line_of, breakages.shipped()))


@pytest.mark.real
@pytest.mark.slow
def test_the_shipped_index_is_what_a_survey_finds(tmp_path):
    uv, progress = Uv(open_cache(), threading.Event()), Progress()
    executor = LocalExecutor(Builder(uv, progress), 1, uv.cancel, progress)
    packages = PackageChooser(Catalogue(uv.cache.root), Resolver(uv, progress))
    found = survey_apis(executor, packages, progress, ["2.16.1"], tmp_path, again=True)
    executor.close()
    for name in ("tf.estimator", "tf.math.bincount", "tf.keras.Model.fit", "keras.backend.sum"):
        assert found.shape(name, "2.16.1") == api.shipped().shape(name, "2.16.1")
    adam = found.shape("tf.keras.optimizers.Adam", "2.16.1")
    assert (adam.takes("lr"), adam.tried["decay"]) == (False, "~")
