"""Exit statuses and output when the usage is bad or the output cannot be written."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "repro.py", "--with", "nowhere"], "no package named 'nowhere'"),
        (["run", "repro.py", "--with=--index-url=x"], "is not a requirement"),
        (["run", "repro.py", "--python", "2.7"], "3.7 or later"),
        (["run", "repro.py", "--timeout", "0"], "above zero"),
        (["run", "repro.py", "--tf", "9.9"], "Nearest: 9.4.0"),
        (["run", "repr.py"], "Did you mean 'repro.py'"),
        (["run"], "Name a target"),
        (["bisect", "repro.py", "--match", "("], "not a regular expression"),
        (["bisect", "repro.py", "--bad-if", "crashed"], "Did you mean 'crash'"),
        (["bisect", "repro.py", "--wat"], "No such option"),
        (["matrix", "--shard", "4/3"], "not a shard"),
        (["threshold", "repro.py", "--param", "n", "--range", "1", "2"], "no parameter 'n'"),
    ],
)
def test_bad_usage_exits_2_with_one_json_object(user, arguments, message):
    user.script("")
    assert message in " ".join(user.json(*arguments, status=2).json["error"].values())


def test_a_nul_in_a_variable_is_refused(user):
    assert "NUL character" in user("run", user.script(""), "--env", "A=b\0c", status=2).err


@pytest.mark.linux
@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_an_answer_that_cannot_be_written_is_a_clear_error(user, flags):
    with open("/dev/full", "w") as full, user.start("known", "2.15", *flags, stdout=full) as process:
        said = process.communicate()[1]
    assert process.returncode == 3 and "No space left" in said and "Traceback" not in said


def test_a_c_locale_prints_any_text(user):
    user.write("s.yaml", "title: 标题\nchecks: [assert: \"'é' == '错'\"]\n")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with user.start("matrix", "s.yaml", "--tf", "9.4", env=env) as controller:
        assert "wrong" in controller.communicate()[0]
    assert "错" in (user.folder / "reports/scenarios/s.md").read_text(encoding="utf-8")
