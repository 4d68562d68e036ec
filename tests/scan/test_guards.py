"""Tests of versions are worked out for the new side, and a `try` guards only what raises in it."""

import pytest

import tensorbisect as tb
from tests.support import IMPORTS_TF

HEAD = (
    IMPORTS_TF + "import os, sys, keras, contextlib, importlib.metadata\nfrom packaging.version import Version, parse\n"
)
GONE = "tf.estimator"


def read(user, code, before="2.15"):
    user.write("main.py", HEAD + code)
    return tb.upgrade(from_=before, to="2.19", static=True)


def verdict(answer):
    return "breaks" if any(one.breaks for one in answer.findings) else "unchecked" if answer.unchecked else "sound"


@pytest.mark.parametrize(
    "old",
    [
        "parse(tf.__version__) < parse('2.16')",
        "Version(keras.__version__).major == 2",
        "tuple(map(int, tf.version.VERSION.split('.')[:2])) <= (2, 15)",
        "[int(part) for part in tf.__version__.split('.')][1] in (14, 15)",
        "importlib.metadata.version('keras').startswith('2')",
        "hasattr(tf, 'estimator')",
        "not hasattr(keras, 'ops')",
        "getattr(tf, 'estimator', None) is not None",
        "debug and tf.__version__ < '2.16'",
        "os.environ.get('TF_USE_LEGACY_KERAS') == '1'",
    ],
)
def test_only_the_branch_that_the_new_side_takes_is_checked(real_user, old):
    assert verdict(read(real_user, f"if {old}:\n    {GONE}")) == "sound"
    assert verdict(read(real_user, f"if {old}:\n    pass\nelse:\n    {GONE}")) == "breaks"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"def before(line):\n    return parse(tf.__version__) < parse(line)\nif before('2.16'):\n    {GONE}", "sound"),
        (f"def before(line):\n    return parse(tf.__version__) < parse(line)\nif before('3.0'):\n    {GONE}", "breaks"),
        (f"if compare_versions(tf.__version__, wanted):\n    {GONE}", "unchecked"),
        (f"def uses(x):\n    return tf.__version__ > '2.1' and x.flag\nif uses(thing):\n    {GONE}", "breaks"),
        (f"OLD = True\nif keras.__version__ >= '3':\n    OLD = False\ndef f():\n    if OLD:\n        {GONE}", "sound"),
        (f"class Old:\n    def f(self):\n        {GONE}\nif tf.__version__ < '2':\n    Old()", "sound"),
        (f"if config.version == 2:\n    {GONE}", "breaks"),
        (f"if sys.version_info < (3, 12):\n    {GONE}", "breaks"),
        (f"if hasattr(args, 'resume'):\n    {GONE}", "breaks"),
        (f"try:\n    import tqdm\n    HAS = True\nexcept ImportError:\n    HAS = False\nif HAS:\n    {GONE}", "breaks"),
        (f"try:\n    import keras.ops\nexcept ImportError:\n    {GONE}", "sound"),
        (f"try:\n    import keras.src.engine\nexcept ImportError:\n    {GONE}", "breaks"),
        (f"try:\n    {GONE}\nexcept ImportError:\n    pass", "breaks"),
        (f"try:\n    a()\n    b()\n    c()\n    {GONE}\nexcept Exception as error:\n    print(error)", "breaks"),
        ("try:\n    tf.keras.Input(5)\nexcept ValueError:\n    pass", "sound"),
        ("try:\n    tf.keras.Input(5)\nexcept ImportError:\n    pass", "breaks"),
        ("def f(layer):\n    return layer.output_shape if hasattr(layer, 'output_shape') else None", "sound"),
    ],
)
def test_what_is_a_guard(real_user, code, expected):
    assert verdict(read(real_user, code)) == expected


def test_a_branch_that_the_old_side_never_took_is_checked_too(real_user):
    code = "if parse(tf.__version__) < parse('2.13'):\n    import keras.engine\nelse:\n    import keras.src.engine"
    assert [one.line for one in read(real_user, code, before="2.12").findings] == [7]
