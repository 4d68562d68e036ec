"""Reading targets: what a file means, and what a mistake is told."""

import json
import textwrap

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.errors import InputError, ScenarioError
from harness.targets.analysis import safe_to_fork
from harness.targets.loading import load_file, load_target, load_targets
from tests.support import CASES

GOOD = """\
title: 求和 is right  # 注释
params: {size: [2, 3], rate: 1e-5, name: "7"}
claim: {fixed: 2.10, bad: [v2.15.0, 2.15.0.post1]}
code: |
  import numpy as np
  x = np.ones(size)
checks:
  - close: {actual: x.sum(), reference: size, rtol: 1e-5}
"""
reusing_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def load(tmp_path):
    def loader(content, name="s.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return load_file(path)

    return loader


def test_versions_stay_text_and_exponents_become_numbers(load):
    scenario = load(GOOD)
    assert scenario.claim.fixed == ("2.10",)
    assert scenario.claim.bad == ("2.15.0", "2.15.0.post1")
    assert [case.params for case in scenario.cases] == [{"size": n, "rate": 1e-5, "name": "7"} for n in (2, 3)]
    assert scenario.primary.checks[0]["close"]["rtol"] == 1e-5


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (GOOD.encode("utf-8-sig"), "s.yaml"),
        (GOOD.replace("\n", "\r\n").encode(), "s.yaml"),
        (GOOD.replace("\n", "\r").encode(), "s.yaml"),
        (GOOD.encode("utf-16"), "s.yaml"),
        (GOOD.encode("utf-16-be"), "s.yaml"),
        (GOOD.encode(), "s.yml"),
        (GOOD.encode(), "mes données/s.YAML"),
        (f"---\n{GOOD}\n\n".encode(), "s.yaml"),
    ],
)
def test_files_as_people_save_them(load, content, name):
    clean, saved = load(GOOD), load(content, name)
    assert (saved.title, saved.primary.hash) == (clean.title, clean.primary.hash)


BOMB = "title: t\na0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (GOOD.replace("checks:", "cheks:"), r"s.yaml:7: unknown key 'cheks'. Did you mean 'checks'\?"),
        (GOOD.replace("rtol:", "rtoll:"), r":8: .*Did you mean 'rtol'"),
        (GOOD.replace("x.sum()", "xs.sum()"), r":8: 'xs' is not defined.\nDid you mean 'x'"),
        (GOOD.replace("np.ones(size)", "np.ones(size"), r":6: syntax error"),
        (GOOD.replace("np.ones", "tf.ones"), r":6: 'tf' is not defined.\nAdd `import tensorflow as tf`"),
        (GOOD + "title: again\n", r":9: 'title' is given twice \(first on line 1\)"),
        (GOOD + "env:\n\tA: b\n", r":10: .*indented with a tab"),
        (GOOD + "devices: [gpuu]\n", r":9: .*Did you mean 'gpu'"),
        (GOOD + "releases: after 2.3\n", r":9: .*not a PEP 440 range"),
        (GOOD + "timeout: -1\n", r":9: timeout: should be greater than 0"),
        (GOOD + "primary: nope\n", r":9: there is no variant 'nope'"),
        (GOOD + "file: missing.py\n", r":9: there is no file 'missing.py'"),
        (GOOD + "requirements: ['--index-url=http://x']\n", r":9: .*is not a requirement"),
        (GOOD + "requirements: [tensorflow==2.3]\n", r":9: .*would fix TensorFlow's version"),
        (GOOD + "variants: {../up: {}}\n", r":9: .*is not a name"),
        (GOOD + "summary: !!python/object/apply:os.system [true]\n", r":9: the tag .* is not allowed"),
        (GOOD + "---\ntitle: two\n", r"one scenario in each file"),
        (GOOD.encode("gbk"), r":1: this is not UTF-8"),
        ("title: t\ncode: x = 1\n", r"has no check"),
        ("title: t\ncode: 'def f(): pass'\nchecks: [assert: f]\n", r":3: 'f' is never called"),
        ("title: t\nchecks: [assert: '1 == 2, \"why\"']\n", r"cannot depend on TensorFlow"),
        ("title: t\nchecks: [variables: {during: '1'}]\n", r"cannot fail"),
        ("title: t\nchecks: [equal: {call: abs, ways: [xla, xla]}]\n", r"two different ways"),
        ("checks: [runs: '1']\n", r"'title' is missing"),
        (f"```yaml\n{GOOD}```\n", r"Markdown fence"),
        (GOOD.replace("params: ", "params:\xa0"), r":2: .*no-break space"),
        (GOOD + "summary:\n", r":9: summary: is empty"),
        ("", r"a scenario is a mapping"),
        (BOMB, r"expands to more than"),
        ("title: &a [*a]\n", r"expands to more than"),
        ("title: " + "[" * 100_000, r"nested more than 32 deep"),
        ("#" * 3 * 2**20, r"larger than 2 MB"),
        (GOOD.replace("size: [2, 3]", "size: 1, " + ", ".join(f"p{n}: [1, 2]" for n in range(40))), r"combinations"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "bytes",
)
def test_a_mistake_gets_its_line_and_a_suggestion(load, content, expected):
    with pytest.raises(ScenarioError, match=expected):
        load(content)


KEYS = st.sampled_from(
    ["title", "checks", "params", "variants", "code", "close", "assert", "claim", "env", "files", "x"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@reusing_a_folder
@given(st.dictionaries(KEYS, VALUES, max_size=2), st.binary(max_size=4))
def test_any_file_loads_or_gets_a_located_message(load, changes, junk):
    text = yaml.safe_dump({"title": "t", "checks": [{"runs": "1"}], **changes}).encode()
    for content in (text, text + junk):
        try:
            assert load(content).cases
        except ScenarioError as error:
            assert "s.yaml:" in error.message


@reusing_a_folder
@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans() | st.text("ab1. é", max_size=5))
def test_a_parameter_keeps_its_value_and_type(load, value):
    (found,) = load(f"title: t\nchecks: [runs: p]\nparams:\n  p: {json.dumps(value)}\n").primary.params.values()
    assert (found, type(found)) == (value, type(value))


def test_variants_build_on_the_shared_keys(load):
    scenario = load(
        GOOD
        + textwrap.dedent("""\
        releases: ">=2.1"
        requirements: [{releases: "<2.5", install: old==1}, six]
        variants:
          control: {params: {size: 1}}
          broken: {releases: "<2.16", code: y = x, checks: [assert: y.any()]}
        """)
    )
    broken, control = scenario.primary, scenario.cases[-1]
    assert (broken.variant, control.role, control.params["size"]) == ("broken", "control", 1)
    assert [release for release in ("2.0.0", "2.15.0.post1", "2.16.1") if broken.applies_to(release)] == [
        "2.15.0.post1"
    ]
    assert (broken.requirements_on("2.4.4"), broken.requirements_on("2.5.0")) == (("old==1", "six"), ("six",))


def test_the_hash_follows_code_and_used_files_but_not_prose(load, tmp_path):
    assert load(GOOD).primary.hash == load("# more\n" + GOOD.replace("is right", "is fine")).primary.hash
    assert load(GOOD).primary.hash != load(GOOD.replace("ones", "zeros")).primary.hash
    names = ("helper.py", "deeper.py", "data.csv", "shard_1.txt", "unrelated.txt")
    for name, content in zip(names, ("import deeper", "open('data.csv')", "", "", ""), strict=True):
        (tmp_path / name).write_text(content)
    case = load("import helper\nopen(f'shard_{1}.txt')\n", "s.py").primary
    assert set(case.files) == set(names[:4])
    (tmp_path / "data.csv").write_text("1")
    assert load_file(tmp_path / "s.py").primary.hash != case.hash


def test_inline_dependencies_are_read_and_tensorflow_is_overridden(load):
    scenario = load('# /// script\n# dependencies = ["scipy<2", "tensorflow==2.3"]\n# ///\nimport scipy\n', "s.py")
    assert scenario.primary.requirements_on("2.9.0") == ("scipy<2",)
    assert "takes its place" in scenario.notices[0]


def test_only_listing_a_whole_folder_uses_all_of_it(load, tmp_path):
    (tmp_path / "data.bin").touch()
    assert not load("import glob\nglob.glob('*.csv')\n", "s.py").primary.files
    assert list(load("import glob\nglob.glob('*')\n", "s.py").primary.files) == ["data.bin"]


def test_naming_the_folder_above_takes_its_imported_modules_and_no_more(load, tmp_path):
    for name in ("helper.py", "unrelated.py"):
        (tmp_path / name).touch()
    script = load("import sys\nsys.path.append('..')\nimport helper\n", "inner/s.py")
    assert list(script.primary.files) == ["../helper.py"]
    assert not load("title: t\nparams: {p: ['..', '../inner/..']}\nchecks: [runs: p]\n", "inner/s.yaml").primary.files


def test_a_notebook_loses_only_its_magics(load):
    cells = [
        "!pip install \\\n tensorflow==2.3\nx = (7\n% 4)",
        "%%bash\nls",
        "if x:\n    %matplotlib inline\n%time y = x",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells] + [{"cell_type": "markdown"}]}
    scenario, names = load(json.dumps(notebook), "n.ipynb"), {}
    exec(scenario.primary.sources[0].text, names)
    assert names["y"] == 3
    assert "!pip" in scenario.notices[0]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("def test_a(): assert 0\n", "pytest"),
        ("import tensorflow as tf\nclass A(tf.test.TestCase):\n def test_a(self): pass\n", "pytest"),
        ("def test_a(): assert 0\ntest_a()\n", "script"),
        ("import unittest\nclass A(unittest.TestCase):\n def test_a(self): pass\nunittest.main()\n", "script"),
    ],
)
def test_a_file_that_only_defines_tests_is_run_by_pytest(load, code, kind):
    assert load(code, "s.py").primary.kind == kind


def test_only_code_that_does_nothing_before_the_import_is_forked(load):
    assert safe_to_fork(load_file(CASES / "xlogy_grad_zero.py").primary)
    assert not safe_to_fork(load_file(CASES / "conv2d_rank_abort.py").primary)
    assert not safe_to_fork(load("import scipy\nimport tensorflow\n", "s.py").primary)
    assert not safe_to_fork(load("import tensorflow, os\nos.environ['A'] = '1'\n", "s.py").primary)
    assert not safe_to_fork(load("title: t\ncode: import tensorflow\nenv: {A: 1}\nchecks: [runs: '1']\n").primary)


def test_bundled_scenarios_load_and_are_found_by_name():
    names = {scenario.name for scenario in load_targets(())}
    assert names >= {"matmul_65536", "embedding_oob", "ranking_metrics", "dynamic_trainable", "lms_divergence"}
    assert [case.variant for case in load_target("matmul_65536:chunked")[0].cases] == ["chunked"]
    with pytest.raises(InputError, match="Did you mean 'matmul_65536'"):
        load_target("matmul_65535")
    with pytest.raises(InputError, match="Did you mean 'chunked'"):
        load_target("matmul_65536:chunk")


def test_a_saved_model_folder_is_meant_before_the_bundled_scenario_of_its_name(user):
    assert load_target("saved_model")[0].primary.kind == "checks"
    user.write("saved_model/saved_model.pb", "")
    assert load_target("saved_model")[0].title == "saved_model loads and predicts the same"
