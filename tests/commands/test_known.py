"""`known` answers from the atlas, the API index and the dependency breakages."""

import pytest

import tensorbisect as tb
from harness import system


def test_known_answers_for_a_release_or_a_search_and_says_that_it_is_published(measured):
    here = ("--reports", "reports")
    reply = measured.json("known", "9.1.0", *here).json
    (found,) = reply["scenarios"]
    assert (reply["source"], reply["take"], found["fixed_in"], found["basis"]) == (
        "published",
        "9.1.2",
        "9.1.2",
        "measured",
    )
    assert measured.json("known", "9.1", *here).json["scenarios"] == []
    assert measured.json("known", "9.0.0", *here).json["no_verdict"] == ["answer"]
    text = measured("known", "tf.answer", *here).out
    assert "9.1.0 to 9.1.1" in text and "Round it." in text and "not measured here" in text
    assert "Nothing matches" in measured("known", "9.1.0", "quaternion", *here).out


def test_known_refuses_what_it_cannot_answer(measured):
    assert "Nothing is published for 9.4" in measured("known", "9.4", "--reports", "reports", status=3).err
    assert "Nearest: 2.15.1 and 2.16.1" in measured("known", "2.16.0", "--reports", "reports", status=2).err
    assert "Cannot read" in measured("known", "--reports", "nowhere", status=2).err
    measured.write("reports/atlas.json", '{"releases": 3}')
    assert "is not an atlas" in measured("known", "--reports", "reports", status=2).err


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


def test_known_says_when_nothing_is_published_for_this_platform(user, monkeypatch):
    monkeypatch.setattr(system, "this_platform", lambda: "macos-arm64")
    assert "Nothing is published for macos-arm64" in user("known", "2.16.1").out


def test_a_library_gives_what_works_with_a_release():
    answer = tb.known("2.19", "tensorflow_probability")
    assert answer.pins[:2] == ("tensorflow-probability==0.25.0", "tf-keras~=2.19.0")
    assert answer.libraries[0].needs_legacy_keras and "tf_keras" in answer.libraries[0].error


def test_a_librarys_error_is_traced_to_it():
    pasted = "tensorflow_addons/utils/types.py\nModuleNotFoundError: No module named 'keras.src.engine'"
    assert {row.library for row in tb.known(pasted).libraries} == {"tensorflow-addons"}


def test_an_error_from_two_kerases_is_explained():
    answer = tb.known(
        "ValueError: Only instances of `keras.Layer` can be added to a Sequential model. "
        "Received: <tensorflow_hub.keras_layer.KerasLayer object at 0x7ff7b8c04050>"
    )
    assert answer.mixes_kerases and "TF_USE_LEGACY_KERAS=1" in str(answer)


def test_an_argument_that_keras_took_back_is_pinned_by_keras():
    (pin,) = tb.known("ValueError: Unrecognized keyword arguments passed to BatchNormalization: {'renorm': True}").pins
    assert pin.startswith("keras>=3.")


def test_what_a_newer_keras_mends_is_told_from_what_it_cannot():
    shown = {one.scenario: one for one in tb.known("2.19.1").scenarios}
    assert shown["keras_metric_mask"].fixed_by == tb.PackageVersion("keras", "3.12.0")
    assert (shown["conv2d_rank_abort"].fixed_by, shown["conv2d_rank_abort"].today) == (None, "affected")


def test_a_keras_that_does_not_fit_the_release_is_not_advised():
    answer = tb.known("2.17.1")
    assert "keras>=3.15.0,<3.16.0" in answer.pins and "keras_file" in answer.today.misfit.scenarios
    assert tb.known("2.19.1").today.misfit is None
