"""`upgrade` answers for the Keras, NumPy and libraries that an install gives now."""

import pytest

import tensorbisect as tb
from harness.atlas import versions
from tests.support import IMPORTS_TF

NEWEST_KERAS = versions.shipped()["keras"][-1].version
RENORM = IMPORTS_TF + "tf.keras.layers.BatchNormalization(renorm=True)"


def read(user, code, to, from_="2.15", **options):
    user.write("main.py", code)
    return tb.upgrade(from_=from_, to=to, static=True, python="3.11", **options)


def breaking(answer):
    return [finding.api for finding in answer.findings if finding.breaks]


def test_what_todays_numpy_lacks_fails_the_gate(user):
    user.write("main.py", "import numpy as np\nnp.trapz([1])\nnp.in1d([1], [1])")
    asked = ("upgrade", "--from", "2.15", "--to", "2.20", "--static", "--check", "--python", "3.11")
    found = user.json(*asked, status=1).json
    assert sorted(one["api"] for one in found["findings"]) == ["np.in1d", "np.trapz"]
    assert found["findings"][0]["brought_by"] == {"package": "numpy", "version": "2.4"}
    user(*asked, "--as-of", "release")
    user(*asked, "--with", "numpy<2.4")


def test_what_todays_keras_lacks_is_found(user):
    code = IMPORTS_TF + "tf.keras.callbacks.CallbackList().append(x)"
    assert breaking(read(user, code, "2.16")) == ["tf.keras.callbacks.CallbackList.append"]


def test_what_todays_keras_takes_is_no_alarm(user):
    assert breaking(read(user, RENORM, "2.19")) == []
    assert breaking(read(user, RENORM, "2.19", as_of="release"))
    assert breaking(read(user, RENORM, "2.19", as_of="2025-10-01"))
    assert breaking(read(user, RENORM, "2.19", as_of="release", with_=[f"keras=={NEWEST_KERAS}"])) == []


def test_the_projects_own_limit_on_keras_is_kept(user):
    user.write("requirements.txt", "tensorflow==2.17.1\nkeras<3.8\n")
    assert read(user, IMPORTS_TF, "2.19", from_="").environment.keras == "3.7.0"


def test_the_answer_names_what_it_assumed_and_the_pins_for_it(user):
    answer = read(user, IMPORTS_TF, "2.19")
    assert answer.pins == ("tensorflow==2.19.1", f"keras=={NEWEST_KERAS}", "numpy==2.1.3")
    assert f"Keras {NEWEST_KERAS}, NumPy 2.1.3 and Python 3.11" in str(answer)


def test_a_test_that_only_todays_keras_breaks_fails_the_gate(user):
    user.script("import keras\ndef test_it(): assert keras.V < (1, 5)", "test_it.py")
    asked = ("upgrade", "--from", "9.0.0", "--to", "9.4", "--check", "--no-switches", "--dates")
    found = user.json(*asked, status=1).json
    assert found["environment"]["keras"] == "1.5.0"
    assert found["findings"][0]["brought_by"] == {"package": "keras", "version": "1.5.0"}
    assert user.json(*asked, "--as-of", "release", status=None).json["findings"] == []


def test_the_start_is_what_the_projects_environment_holds(user):
    for name, version in (("tensorflow", "2.17.1"), ("keras", "3.9.0")):
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        user.write(f".venv/lib/python3.11/site-packages/{name}-{version}.dist-info/METADATA", metadata)
    user.write(".venv/pyvenv.cfg", "version = 3.11.7\n")
    answer = read(user, IMPORTS_TF, "2.19", from_="")
    assert (answer.from_, answer.from_environment.keras, answer.environment.keras) == ("2.17.1", "3.9.0", NEWEST_KERAS)


def test_a_library_that_cannot_work_is_named_with_what_does(user):
    code = "import tensorflow_addons\nimport tensorflow_probability\nimport scikeras"
    found = {finding.api: finding for finding in read(user, code, "2.19").findings}
    assert found["tensorflow-addons"].breaks and "scikeras" not in found
    assert "tf-keras~=2.19.0" in found["tensorflow-probability"].advice


@pytest.mark.slow
@pytest.mark.real
def test_mixing_the_two_kerases_is_explained(real_user):
    code = """
    import keras, tf_keras
    keras.Sequential([tf_keras.layers.Dense(1)])
    """
    run = real_user.json("run", real_user.script(code), "--tf", "2.19.1", "--with", "tf-keras~=2.19.0", status=None)
    assert "mixing objects of keras and tf_keras" in run.json["runs"][0]["detail"]


def test_a_keras_that_cannot_save_on_the_release_fails_the_gate(user):
    code = IMPORTS_TF + "tf.keras.Sequential().save('a.keras')"
    (found,) = read(user, code, "2.17", with_=["keras==3.16.0"]).findings
    assert (found.breaks, found.advice) == (True, "Pin keras<3.16.0.")
    assert read(user, code, "2.17", with_=["keras<3.16"]).findings == read(user, code, "2.19").findings == ()
