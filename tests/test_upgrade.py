"""`upgrade`: reading a project against the shipped API index, and running it."""

import json
import shutil

import pytest

import tensorbisect as tb
from tests.conftest import ROOT

TF = "import tensorflow as tf\n"


def read(user, code, before="2.13", to="2.19", files=()):
    for name, text in {"main.py": code, **dict(files)}.items():
        user.write(name, text)
    found = tb.upgrade(from_=before, to=to, static=True).findings
    return [one for one in found if one.kind != "known_bug"]


@pytest.mark.parametrize(
    ("code", "kind", "api", "release", "advice"),
    [
        (TF + "tf.estimator.Estimator(f)", "removed", "tf.estimator.Estimator", "2.16.1", ""),
        ("import keras.backend as K\nK.sum(1)", "removed", "keras.backend.sum", "2.16.1", "tf.keras.backend.sum"),
        (
            "from tensorflow.keras.layers import *\nLocallyConnected1D(1, 1)",
            "removed",
            "LocallyConnected1D",
            "2.16.1",
            "",
        ),
        (
            TF + "L = tf.keras.layers; L.experimental.preprocessing.Rescaling",
            "removed",
            "Rescaling",
            "2.16.1",
            "tf.keras.layers.Rescaling",
        ),
        (TF + "tf.keras.optimizers.legacy.Adam()", "removed", "legacy.Adam", "2.16.1", "tf.keras.optimizers.Adam"),
        ("import numpy as np\nnp.NaN", "removed", "np.NaN", "2.18.0", "np.nan"),
        (TF + "tf.keras.optimizers.Adam(lr=0.1)", "argument", "Adam", "2.16.1", "learning_rate="),
        (TF + "tf.keras.layers.LSTM(1, time_major=True)", "argument", "LSTM", "2.16.1", ""),
        (TF + "m = tf.keras.models.load_model('a'); m.fit(x, workers=2)", "argument", "Model.fit", "2.16.1", ""),
        (TF + "def f(m: tf.keras.Model): m.fit_generator(g)", "removed", "fit_generator", "2.16.1", "Model.fit."),
        (
            TF + "tf.keras.layers.ConvLSTM2D(1, 1)",
            "default",
            "ConvLSTM2D",
            "2.16.1",
            "recurrent_activation='hard_sigmoid'",
        ),
    ],
)
def test_a_change_is_found_on_its_line(real_user, code, kind, api, release, advice):
    (found,) = read(real_user, code)
    assert (found.file, found.line, found.kind, found.release) == ("main.py", 2, kind, release)
    assert found.api.endswith(api) and advice in found.advice and bool(found.advice) == bool(advice)
    assert found.breaks == (kind != "default")


@pytest.mark.parametrize(
    "code",
    [
        "if hasattr(tf, 'estimator'):\n    tf.estimator.Estimator",
        "x = tf.estimator if tf.__version__ < '2.16' else None",
        "hasattr(tf, 'estimator') and tf.estimator",
        "try:\n    from tensorflow import estimator\nexcept ImportError:\n    estimator = None\nestimator.Estimator",
        "try:\n    import x\n    OLD = True\nexcept ImportError:\n    OLD = False\nif OLD:\n    tf.estimator",
        "MINOR = int(tf.__version__.split('.')[1])\ndef f():\n    if MINOR > 15:\n        return\n    tf.estimator",
        "def new(): return parse(tf.version.VERSION) > NEW\ndef old(): tf.estimator\nif not new():\n    old()",
        "@pytest.mark.skipif(tf.__version__ > '2.15', reason='')\ndef test():\n    tf.estimator",
        "with contextlib.suppress(AttributeError):\n    tf.estimator",
        "if TYPE_CHECKING:\n    from tensorflow import estimator",
        "try:\n    tf.keras.optimizers.Adam(lr=1)\nexcept ValueError:\n    pass",
        "def f(tf):\n    tf.estimator",
        "tf = mine()\ntf.estimator",
        "import numpy as np\nnp.NaN = np.nan\nnp.NaN",
        "tf.contrib.layers",
        "m = tf.keras.Model()\nm = mine()\nm.fit(workers=2)",
        "class M(tf.keras.Model):\n    def fit_generator(self): pass\nM().fit_generator()",
        "class M(Mixin, tf.keras.Model): pass\nM().fit_generator()",
        "tf.keras.layers.Dense(1, input_shape=(2,), name='a')\ntf.keras.layers.Embedding(2, 2, input_length=3)",
        "tf.keras.layers.ConvLSTM2D(1, 1, recurrent_activation='relu')\ntf.keras.layers.ConvLSTM2D(1, 1, **more)",
        "tf.keras.optimizers.Adam()\ntf.keras.layers.Conv2D(1, 1)\ntf.keras.losses.MeanSquaredError()",
        "class L(tf.keras.layers.Layer):\n    def f(self):\n        tf.keras.layers.Layer.add_weight(self, name='a')",
        "import os\nos.environ['TF_USE_LEGACY_KERAS'] = '1'\ntf.keras.layers.LocallyConnected1D",
    ],
)
def test_no_false_alarm(real_user, code):
    assert read(real_user, TF + code) == []


def test_a_handler_that_only_raises_again_and_a_test_of_something_else_guard_nothing(real_user):
    code = "try:\n    import keras.layers.experimental\nexcept ImportError:\n    raise\nif debug:\n    tf.estimator"
    assert [one.line for one in read(real_user, TF + code)] == [3, 7]


def test_names_are_followed_through_the_projects_own_modules(real_user):
    found = read(
        real_user,
        """\
        from lib import keras, Base, gone
        class Mine(Base):
            def build(self):
                self.add_weight("w", shape=(1,))
        keras.layers.LocallyConnected1D
        gone.Estimator
        """,
        files={
            "lib/__init__.py": "from .compat import *",
            "lib/compat.py": "from tensorflow import keras, estimator as gone\nclass Base(keras.layers.Layer): pass",
        },
    )
    assert sorted((one.file, one.line, one.kind) for one in found) == [
        ("lib/compat.py", 1, "removed"),
        ("main.py", 4, "argument"),
        ("main.py", 5, "removed"),
    ]


def test_a_private_module_gets_its_public_name_and_a_guarded_module_nothing(real_user):
    code = TF + "from keras.engine.base_layer import Layer\nif tf.__version__ < '2.13':\n    import old"
    (found,) = read(real_user, code, before="2.12", files={"old.py": "import keras.engine"})
    assert (found.release, found.advice) == ("2.13.0", "Use tf.keras.layers.Layer.")


def test_pins_decide_the_start_the_requirements_and_which_numpy_is_meant(real_user):
    real_user.write("requirements.txt", "tensorflow==2.13.1\nnumpy==1.24.3\nkeras==2.13.1\npandas==2.0.3\n")
    real_user.write("main.py", "import numpy as np\nnp.NaN")
    found = real_user.json("upgrade", "--to", "2.19", "--static").json
    assert (found["from"], found["to"]) == ("2.13.1", "2.19.1")
    assert [one["name"] for one in found["requirements"]] == ["tensorflow", "numpy", "keras"]
    assert [(one["file"], one["line"]) for one in found["findings"]] == [
        ("requirements.txt", 2),
        ("requirements.txt", 3),
    ]
    real_user.write("requirements.txt", "tensorflow\n")
    assert "--from" in real_user("upgrade", "--to", "2.19", "--static", status=2).err


@pytest.mark.parametrize(("more", "bugs"), [("", []), ("import pickle", ["pickle_keras_model"])])
def test_a_common_call_brings_a_known_bug_only_with_the_word_that_sets_it_off(real_user, more, bugs):
    real_user.script(f"x = tf.keras.Input((3,))\ntf.keras.Model(x, tf.keras.layers.Dense(1)(x))\n{more}")
    found = real_user.json("upgrade", "--from", "2.15.1", "--to", "2.16.1", "--static").json["findings"]
    assert [one["advice"].split()[-1] for one in found] == bugs


def test_notebooks_bad_files_and_every_output(real_user):
    cells = [{"cell_type": "markdown", "source": []}, {"cell_type": "code", "source": ["!ls\n", TF, "tf.estimator"]}]
    real_user.write("src/a, b.ipynb", json.dumps({"cells": cells}))
    real_user.write("src/old.py", "print 'hello'")
    real_user.write("src/bug.py", TF + "tf.math.bincount(x)")
    asked = ("upgrade", "src", "--from", "2.13", "--to", "2.19", "--static")
    found = real_user.json(*asked).json
    assert [(one["kind"], one["cell"], one["line"]) for one in found["findings"]] == [
        ("removed", 2, 3),
        ("known_bug", None, 2),
    ]
    assert (list(found["skipped"]), found["newest_unchanged"]) == (["old.py"], "2.15.1")
    text = real_user(*asked, "--check", "--github", "--sarif", "out.sarif", status=1).out
    assert "::error file=src/a%2C b.ipynb,line=1::Cell 2, line 3: tf.estimator no longer exists" in text
    results = json.loads((real_user.folder / "out.sarif").read_text("utf-8"))["runs"][0]["results"]
    assert [one["level"] for one in results] == ["error", "warning"]
    real_user(*asked[:5], "2.15", "--static", "--check", status=3)
    (real_user.folder / "src/old.py").unlink()
    real_user(*asked[:5], "2.15", "--static", "--check")


def test_failures_are_grouped_traced_to_their_release_and_leave_the_project_alone(user):
    user.write("requirements.txt", "tensorflow==9.0.0\nkeras==1.0.0\n")
    user.script("def helper():\n    tf.removed_in_9_3()\n", "lib.py")
    tests = "import lib\ndef test_a(): lib.helper()\ndef test_b(): lib.helper()\ndef test_c(): assert tf.V < (9, 2)\n"
    user.script(tests + "def test_d(): assert 0\n", "test_it.py")
    found = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--check", "--no-switches", status=1).json
    rows = [(one["kind"], one["file"], one["line"], one["release"], len(one["tests"])) for one in found["findings"]]
    assert rows[:2] == [("failure", "lib.py", 3, "9.3.0", 2), ("failure", "test_it.py", 5, "9.2.0", 1)]
    assert (found["requirements"][-1]["after"], len(found["tests"])) == ("1.2.0", 4)
    assert sorted(path.name for path in user.folder.iterdir()) == ["lib.py", "requirements.txt", "test_it.py"]


def test_a_project_that_already_fails_gets_no_answer_from_runs(user):
    asked = ("upgrade", "--from", "9.0.0", "--to", "9.4", "--", "python", user.script("assert 0"))
    assert "The runs gave no answer: on 9.0.0" in user(*asked, status=3).out


@pytest.mark.real
def test_real_failures_are_joined_to_findings_and_a_switch_is_counted(real_user):
    shutil.copytree(ROOT / "tests/inputs/robot_project/robot", real_user.folder / "robot")
    shutil.copy(ROOT / "tests/inputs/gru_old.h5", real_user.folder)
    tests = "from robot.nets import steering_net\ndef test_net(): steering_net()\ndef test_old(): tf.estimator.Head\n"
    real_user.script(tests + "def test_rate():\n    tf.keras.optimizers.Adam(\n        lr=1)\n", "test_it.py")
    found = real_user.json("upgrade", "--from", "2.15.1", "--to", "2.16.1").json
    assert sorted(
        (one["kind"], one["file"], one["line"], one["basis"], len(one["tests"]))
        for one in found["findings"]
        if one["kind"] != "known_bug"
    ) == [
        ("argument", "test_it.py", 7, "measured", 1),
        ("failure", "robot/nets.py", 10, "measured", 1),
        ("model", "gru_old.h5", None, "measured", 0),
        ("removed", "test_it.py", 4, "measured", 1),
    ]
    assert found["switches"][0]["leaves"] == ["test_it.py::test_old"]
