"""Reading a project against the shipped API index, through `upgrade --static`."""

import pytest

import tensorbisect as tb
from tests.support import IMPORTS_TF


def read(user, code, before="2.13", to="2.19", files=()):
    for name, text in {"main.py": code, **dict(files)}.items():
        user.write(name, text)
    found = tb.upgrade(from_=before, to=to, static=True).findings
    return [one for one in found if one.kind != "known_bug"]


@pytest.mark.parametrize(
    ("code", "kind", "api", "release", "advice"),
    [
        (IMPORTS_TF + "tf.estimator.Estimator(f)", "removed", "tf.estimator.Estimator", "2.16.1", ""),
        ("import keras.backend as K\nK.sum(1)", "removed", "keras.backend.sum", "2.16.1", "tf.keras.backend.sum"),
        (
            "from tensorflow.keras.layers import *\nLocallyConnected1D(1, 1)",
            "removed",
            "LocallyConnected1D",
            "2.16.1",
            "",
        ),
        (
            IMPORTS_TF + "L = tf.keras.layers; L.experimental.preprocessing.Rescaling",
            "removed",
            "Rescaling",
            "2.16.1",
            "tf.keras.layers.Rescaling",
        ),
        (
            IMPORTS_TF + "tf.keras.optimizers.legacy.Adam()",
            "removed",
            "legacy.Adam",
            "2.16.1",
            "tf.keras.optimizers.Adam",
        ),
        ("import numpy as np\nnp.NaN", "removed", "np.NaN", "2.18.0", "np.nan"),
        (IMPORTS_TF + "tf.keras.optimizers.Adam(lr=0.1)", "argument", "Adam", "2.16.1", "learning_rate="),
        (IMPORTS_TF + "tf.keras.layers.LSTM(1, time_major=True)", "argument", "LSTM", "2.16.1", ""),
        (
            IMPORTS_TF + "m = tf.keras.models.load_model('a.h5'); m.fit(x, workers=2)",
            "argument",
            "Model.fit",
            "2.16.1",
            "",
        ),
        (
            IMPORTS_TF + "def f(m: tf.keras.Model): m.fit_generator(g)",
            "removed",
            "fit_generator",
            "2.16.1",
            "Model.fit.",
        ),
        (
            IMPORTS_TF + "tf.keras.layers.ConvLSTM2D(1, 1)",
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
        "try:\n    import keras.dtensor\n    OLD = 1\nexcept ImportError:\n    OLD = 0\nif OLD:\n    tf.estimator",
        "MINOR = int(tf.__version__.split('.')[1])\ndef f():\n    if MINOR > 15:\n        return\n    tf.estimator",
        "def new(): return tf.version.VERSION >= '2.16'\ndef old(): tf.estimator\nif not new():\n    old()",
        "@pytest.mark.skipif(tf.__version__ > '2.15', reason='')\ndef test():\n    tf.estimator",
        "import contextlib\nwith contextlib.suppress(AttributeError):\n    tf.estimator",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from tensorflow import estimator",
        "try:\n    tf.keras.optimizers.Adam(lr=1)\nexcept ValueError:\n    pass",
        "def f(tf):\n    tf.estimator",
        "tf = mine()\ntf.estimator",
        "import numpy as np\nnp.NaN = np.nan\nnp.NaN",
        "tf.contrib.layers",
        "def f(size=3):\n    if isinstance(size, int):\n        size = (size,)\n    tf.keras.Input(size)",
        "x = tf.keras.Input((2,))\nx = tf.ones(2)\ntf.nn.relu(x)",
        "tf.keras.layers.Lambda(lambda x: tf.nn.relu(x))(tf.keras.Input((2,)))",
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
    assert read(real_user, IMPORTS_TF + code) == []


def test_a_handler_that_only_raises_again_and_a_test_of_something_else_guard_nothing(real_user):
    code = "try:\n    import keras.layers.experimental\nexcept ImportError:\n    raise\nif debug:\n    tf.estimator"
    assert [one.line for one in read(real_user, IMPORTS_TF + code)] == [3, 7]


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
    code = IMPORTS_TF + "from keras.engine.base_layer import Layer\nif tf.__version__ < '2.13':\n    import old"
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
    asked = ("upgrade", "--from", "2.15.1", "--to", "2.16.1", "--static", "--as-of", "release")
    found = real_user.json(*asked).json["findings"]
    assert [one["advice"].split()[-1] for one in found] == bugs


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("for one in tf.keras.Sequential().layers[1:]:\n    one.output_shape", "output_shape"),
        ("[one.input_shape for one in tf.keras.models.load_model('a.h5').layers]", "input_shape"),
        ("tf.keras.Sequential().get_layer('a').output.shape.as_list()", "as_list"),
        ("class L(tf.keras.layers.Layer):\n    def build(self, given):\n        given.as_list()", "as_list"),
        ("class C(tf.keras.callbacks.Callback):\n    def f(self):\n        self.model.optimizer.lr", "lr"),
        ("class C(tf.keras.callbacks.Callback):\n    def f(self, m):\n        self.model = m", "assigned"),
        ("class M(tf.keras.Model, Mixin):\n    def f(self):\n        self._is_compiled", "_is_compiled"),
        ("def block(x):\n    x = tf.keras.layers.Dense(1)(x)\n    return tf.concat([x, x * 2], 1)", "KerasTensor"),
        ("class L(tf.keras.layers.Layer):\n    def call(self):\n        for _ in tf.range(2): pass", "loop"),
        ("options = {'workers': 2}\ntf.keras.Sequential().fit(x, **options)", "workers"),
    ],
)
def test_objects_are_followed_through_attributes_loops_and_calls(real_user, code, word):
    (found,) = read(real_user, IMPORTS_TF + code)
    assert word in found.detail and found.breaks


def test_a_guess_is_named_and_what_cannot_be_guessed_is_not_passed(real_user):
    real_user.script("def f(model, thing):\n    model.input_names\n    thing.input_names\n    thing.name\ntf.keras")
    real_user.write("other.py", "import torch\ndef f(model):\n    model.input_names")
    answer = tb.upgrade(from_="2.15", to="2.19", static=True)
    assert [(one.file, one.line, one.guessed_from) for one in answer.findings] == [("repro.py", 3, "model")]
    assert [(one.file, one.line) for one in answer.unchecked] == [("repro.py", 4)]


def test_keras_under_a_name_that_only_a_run_knows_is_no_all_clear(real_user):
    real_user.script("kind = getattr(tf.keras.optimizers, input())\nkind(lr=0.1)")
    found = real_user.json("upgrade", "--from", "2.15", "--to", "2.19", "--static", "--check", status=3).json
    assert [one["line"] for one in found["unchecked"]] == [2]


def test_modules_that_all_import_each_other_are_read(real_user):
    names = [f"m{number}" for number in range(40)]
    stars = "".join(f"from {name} import *\n" for name in names)
    files = {f"{name}.py": f"{stars}print(1)\n" for name in names} | {"m7.py": IMPORTS_TF + stars}
    assert [one.line for one in read(real_user, "from m0 import *\ntf.estimator", files=files)] == [2]


def test_syntax_newer_than_our_python_is_read_with_its_lines_kept(real_user):
    code = """\
    import tensorflow as tf
    type Pair[T] = tuple[T, T]
    def first[
        T: int,
    ](pair: Pair[T]) -> T:
        return f"é {pair["a"]!r:>4} {tf.estimator}" "."
    try:
        t"{tf.keras.layers.LocallyConnected1D}"
    except KeyError, OSError:
        pass
    """
    assert sorted(one.line for one in read(real_user, code)) == [6, 8]
