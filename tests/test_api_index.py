"""`known` on the shipped API index and dependency breakages, and the survey that makes them."""

import threading

import pytest

import tensorbisect as tb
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


@pytest.mark.parametrize(
    ("query", "name", "added", "removed"),
    [
        ("tf.lite.TFLiteConverter", "tf.lite.TFLiteConverter", "2.0.0", None),
        ("tensorflow.keras.metrics.R2Score()", "tf.keras.metrics.R2Score", "2.13.0", None),
        ("BatchNormalization", "tf.keras.layers.BatchNormalization", "2.0.0", None),
        ("Sequential.predict_classes", "tf.keras.Sequential.predict_classes", "2.0.0", "2.6.0"),
    ],
)
def test_a_name_gives_its_history(query, name, added, removed):
    found = tb.known(query).apis[0]
    assert (found.name, found.added, found.removed) == (name, added, removed)


def test_a_history_has_arguments_and_defaults_and_no_gaps_that_were_not_measured():
    assert any(
        one.release == "2.16.1" and "fused" in one.detail for one in tb.known("BatchNormalization").apis[0].changes
    )
    assert "default" in [one.kind for one in tb.known("ConvLSTM2D").apis[0].changes]
    for name in ("tf.optimizers.Adam", "tf.estimator.Estimator"):
        assert len(tb.known(name).apis[0].releases) == 1


@pytest.mark.parametrize(
    ("error", "pin"),
    [
        ("AttributeError: module 'tensorflow' has no attribute 'estimator'", "tensorflow<=2.15.1"),
        ("module 'keras._tf_keras.keras.layers' has no attribute 'experimental'", "tensorflow<=2.15.1"),
        ("module 'keras.api._v2.keras.metrics' has no attribute 'R2Score'", "tensorflow>=2.13.0"),
        (
            "File \"a.py\", line 1\n  import keras.engine\nModuleNotFoundError: No module named 'keras.engine'",
            "tensorflow<=2.12.1",
        ),
        ("TypeError: TensorFlowTrainer.fit() got an unexpected keyword argument 'workers'", "tensorflow<=2.15.1"),
        ("ValueError: Argument(s) not recognized: {'lr': 0.001}", "tensorflow<=2.15.1"),
        ("AttributeError: `np.float_` was removed in the NumPy 2.0 release.", "numpy==1.26.*"),
    ],
)
def test_an_error_about_a_name_gives_the_pin(error, pin):
    found = tb.known(error)
    assert ([one.pin for one in found.apis], found.breakages) == ([pin], ())


@pytest.mark.parametrize(
    ("error", "pin", "release"),
    [
        ("AttributeError: _ARRAY_API not found", "numpy<2", "2.15.1"),
        ("TypeError: Descriptors cannot not be created directly.", "protobuf<4.21", "2.8.4"),
    ],
)
def test_an_import_error_gives_the_package_and_the_pin(error, pin, release):
    found = tb.known(error).breakages[0]
    assert (found.pin, release in found.releases) == (pin, True)


@pytest.mark.parametrize(
    "query", ["module 'pandas' has no attribute 'estimator'", "No module named 'tensorflow'", "ill cat"]
)
def test_what_does_not_fit_is_not_forced(query):
    assert "Nothing matches" in str(tb.known(query))


def test_a_misspelt_name_gets_near_ones():
    assert tb.known("BatchNormalisation").similar[0] == "tf.keras.layers.BatchNormalization"


@pytest.mark.real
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
