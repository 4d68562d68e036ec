"""Outcomes, isolation and reuse, with unruly targets."""

import os
import shutil

import psutil
import pytest

from harness import system
from harness.envs.solver import Solver
from harness.errors import BuildError
from harness.judge.verdict import judged
from harness.model import Observation, Outcome

UNRULY = {
    "passes": ("pass", "pass", ""),
    "asserts": ("assert 1 == 2, 'off by one'", "wrong", "off by one"),
    "raises": ("raise KeyError('gone')", "error", "KeyError: 'gone'"),
    "exits_3": ("raise SystemExit(3)", "error", "exit status 3"),
    "exits_with_words": ("raise SystemExit('no good')", "error", "no good"),
    "exits_125": ("raise SystemExit(125)", "unsupported", "125"),
    "exits_minus_1": ("raise SystemExit(-1)", "error", "exit status"),
    "segfaults": (
        "import faulthandler; faulthandler._read_null()",
        "crash",
        "STATUS_ACCESS_VIOLATION" if system.IS_WINDOWS else "SIGSEGV",
    ),
    **({} if system.IS_WINDOWS else {"kills_its_group": ("import os; os.killpg(0, 9)", "crash", "SIGKILL")}),
    "crashes_at_exit": (
        "import os\nclass A:\n def __del__(s, f=os.abort): f()\nkept = A()",
        "crash",
        "at interpreter exit",
    ),
    "crashes_in_atexit": ("import atexit, os; atexit.register(os.abort)", "crash", "at interpreter exit"),
    "ignores_sigterm": ("import signal; signal.signal(15, signal.SIG_IGN)\nwhile True: pass", "timeout", "after 2 s"),
    "leaves_a_thread": ("import threading; threading.Thread(target=threading.Event().wait).start()", "timeout", ""),
    "reads_stdin": ("input()", "error", "EOFError"),
    "prints_bytes": ("import os; os.write(2, b'\\xff\\xfe\\x1b[2J\\n'); os._exit(4)", "error", "exit status 4"),
    "allocates": ("import time\nkept = []\nwhile True: kept.append(b'x' * 2**24); time.sleep(0.01)", "oom", "limit"),
}


@pytest.mark.parametrize("forking", ["--fork", "--no-fork"])
def test_each_unruly_script_gets_its_outcome_and_the_rest_are_unaffected(user, forking):
    for name, (code, outcome, _) in UNRULY.items():
        user.script(code, f"{'hanging' if outcome == 'timeout' else 'ending'}/{name}.py")
    runs = user.json("matrix", "hanging", "--tf", "9.4", forking, "--timeout", 2).json["runs"]
    runs += user.json("matrix", "ending", "--tf", "9.4", forking, "--memory", 0.3).json["runs"]
    assert {run["scenario"]: run["outcome"] for run in runs} == {name: row[1] for name, row in UNRULY.items()}
    assert all(UNRULY[run["scenario"]][2] in run["detail"] for run in runs)
    assert any(record.get("forked") for record in user.records()) == (forking == "--fork" and system.CAN_FORK)
    assert "\x1b" not in user.everything_written()


@pytest.mark.parametrize("kind", ["script", "command"])
@pytest.mark.parametrize(("exceeded", "flag"), [("oom", "--memory"), ("timeout", "--timeout")])
def test_a_run_stopped_before_it_began_names_the_limit(kind, exceeded, flag):
    facts = {"kind": kind, "release": "9.4.0", "exceeded": exceeded, "limit": 2.0}
    seen = judged(Observation(Outcome.PASS, facts=facts))
    assert seen.outcome is Outcome.BROKEN and flag in seen.detail


def test_gigabytes_of_output_are_drained_and_not_kept(user):
    loud = user.script("import os\nfor _ in range(2048): os.write(2, b'x' * 2**20)\nassert False, 'heard'")
    (run,) = user.json("matrix", loud, "--tf", "9.4").json["runs"]
    assert (run["outcome"], run["detail"]) == ("wrong", "heard")
    assert len(user.everything_written()) < 30_000


def test_children_and_daemons_do_not_outlive_the_run(user):
    script = user.script("""
        import subprocess, sys, tensorbisect as tb
        sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
        tb.note(pids=[subprocess.Popen(sleep, start_new_session=apart).pid for apart in (False, True)])
    """)
    (run,) = user.json("run", script, "--tf", "9.4").json["runs"]
    assert run["outcome"] == "pass"
    alive = {one.pid for one in psutil.process_iter(["status"]) if one.info["status"] != psutil.STATUS_ZOMBIE}
    assert [pid in alive for pid in run["notes"]["pids"]] == [False, False]


@pytest.mark.parametrize("leaving", ["os._exit(0)", "sys.exit(0)"])
def test_leaving_before_the_checks_is_no_pass(user, leaving):
    scenario = user.write("early.yaml", f"title: t\ncode: import os, sys; {leaving}\nchecks: [assert: os.sep == 'x']\n")
    (run,) = user.json("run", scenario, "--tf", "9.4").json["runs"]
    assert (run["outcome"], run["detail"]) == ("error", "exited before its checks had run")


def test_forking_changes_no_verdict(user):
    user.write(
        "all/early.py",
        "import os\nos.environ['TF_ENABLE_ONEDNN_OPTS'] = '1'\nimport tensorflow as tf\nassert tf.SWITCH_AT_IMPORT",
    )
    for name in ("one", "two"):
        user.script(
            "import tensorbisect as tb, numpy\nassert not hasattr(tf, 'used')\n"
            "tf.used = 1\ntb.note(n=numpy.random.rand())",
            f"all/{name}.py",
        )
    runs = user.json("matrix", "all", "--tf", "9.4").json["runs"]
    assert [run["outcome"] for run in runs] == ["pass"] * 3
    assert runs[1]["notes"] != runs[2]["notes"]


@pytest.mark.linux
def test_confirm_repeats_both_sides_of_a_change_in_fresh_processes(user):
    user.script("assert tf.V < (9, 4)", "all/changes.py")
    user.script("", "all/flat.py")
    user("matrix", "all", "--tf", "9.2,9.3,9.4", "--confirm")
    fresh = [(record["scenario"], record["release"]) for record in user.records() if not record.get("forked")]
    assert sorted(fresh) == [("changes", "9.3.0"), ("changes", "9.4.0")]


@pytest.mark.linux
def test_missing_confirms_what_an_interrupted_sweep_left_forked(user):
    user.script("assert tf.V < (9, 4)", "all/changes.py")
    user.script("", "all/flat.py")
    sweep = ("matrix", "all", "--tf", "9.2,9.3,9.4", "--missing")
    user(*sweep)
    user(*sweep, "--confirm")
    fresh = [(record["scenario"], record["release"]) for record in user.records() if not record.get("forked")]
    assert sorted(fresh) == [("changes", "9.3.0"), ("changes", "9.4.0")]
    assert user.json(*sweep, "--confirm").json["runs"] == []


@pytest.mark.parametrize("how", ["raises", "dies"])
def test_an_import_that_fails_is_broken_and_is_tried_again(user, how):
    script = user.script("assert False")
    for _ in range(2):
        (run,) = user.json("matrix", script, "--tf", "9.4", "--env", f"STANDIN_IMPORT={how}", status=3).json["runs"]
        assert (run["outcome"], run["source"]) == ("broken", "measured")


def test_another_tensorflow_than_the_intended_one_is_broken(user):
    user.write("tensorflow.py", "__version__ = '9.4.0'")
    (run,) = user.json("run", user.script(""), "--tf", "9.4", status=3).json["runs"]
    assert "from outside the environment" in run["detail"]


def test_a_script_reads_copies_of_its_neighbours(user):
    user.write("my prøject/helper.py", "def read(): return open('../data/value.txt').read()")
    user.write("data/value.txt", "7")
    script = user.script(
        "import helper\nassert helper.read() == '7'\n"
        "open('../data/value.txt', 'w').write('spoilt')\nopen('litter', 'w')",
        "my prøject/répro.py",
    )
    assert user.json("run", script, "--tf", "9.4").outcomes == ["pass"]
    assert (user.folder / "data/value.txt").read_text("utf-8") == "7"
    assert sorted(os.listdir(user.folder / "my prøject")) == ["helper.py", "répro.py"]


def test_secrets_and_paths_reach_neither_the_target_nor_the_results(user, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_withheld")
    monkeypatch.setenv("TF_NUM_INTRAOP_THREADS", "1")
    script = user.script(
        "import os\nraise OSError(os.getenv('GITHUB_TOKEN'), os.environ['GIVEN'], (os.getcwd(), tf.__file__))"
    )
    reply = user("matrix", script, "--tf", "9.4", "--env", "GIVEN=hf_passed_on")
    assert "TF_NUM_INTRAOP_THREADS will not reach" in reply.err
    written = user.everything_written()
    assert "[Errno None] <GIVEN>" in written
    for private in ("ghp_withheld", "hf_passed_on", str(user.folder), os.environ["TENSORBISECT_CACHE"], "127.0.0.1"):
        assert private not in written


def test_nothing_is_measured_twice_unless_something_changed(user):
    user.write("data.txt", "1")
    script = user.script("print('heard', open('data.txt').read())")

    def source(*flags):
        return user.json("run", script, "--tf", "9.4", *flags).json["runs"][0]["source"]

    assert "heard 1" in user("run", script, "--tf", "9.4").out
    assert "reused from earlier" in user("run", script, "--tf", "9.4").out
    assert [source(), source("--rerun"), source("--with", "late"), source()] == [
        "stored",
        "measured",
        "measured",
        "stored",
    ]
    user.write("data.txt", "2")
    assert source() == "measured"
    shutil.rmtree(user.folder / "results/.local")
    assert source() == "published"


def test_a_result_from_another_kind_of_machine_is_not_reused(user):
    script = user.script("")
    machine = user.json("run", script, "--tf", "9.4").json["runs"][0]["machine"]
    path = user.folder / "results/runs/repro/9.4.0.jsonl"
    path.write_text(path.read_text("utf-8").replace(machine, "elsewhere"))
    assert user.json("run", script, "--tf", "9.4").json["runs"][0]["source"] == "measured"


def test_a_test_file_runs_its_tests(user):
    tests = user.script("def test_old(): assert tf.V < (9, 4)\n", "test_it.py")
    assert user.json("matrix", tests, "--tf", "9.3,9.4").outcomes == ["pass", "wrong"]
    skipped = user.script("import pytest\ndef test_never(): pytest.skip()\n", "test_skipped.py")
    assert user.json("run", skipped, "--tf", "9.4").outcomes == ["unsupported"]


def test_requirements_may_be_newer_than_the_release_and_bring_no_second_tensorflow(user):
    script = user.script(
        "import late, keras\nassert (late.ANSWER, tf.V) == (42, (9, 0, 0))\nassert keras.V == (1, 0, 0)"
    )
    assert user.json("run", script, "--tf", "9.0.0", "--with", "late").outcomes == ["pass"]


def test_dependencies_are_of_the_releases_day_unless_asked(user):
    script = user.script("import keras, tensorbisect as tb\ntb.note(keras=keras.V[1])")
    user.write("needs.txt", "tensorflow==2.3  # ours\nkeras==1.2.0\n")
    flags = [(), ("--as-of", "today"), ("--as-of", "2025-02-21"), ("-r", "needs.txt")]
    assert [user.json("run", script, "--tf", "9.1.0", *f).json["runs"][0]["notes"]["keras"] for f in flags] == [
        1,
        5,
        3,
        2,
    ]


def test_a_conflict_is_explained_and_is_no_verdict(user):
    (run,) = user.json("run", user.script(""), "--tf", "9.4", "--with", "picky").json["runs"]
    assert run["outcome"] == "unsupported"
    assert "keras<1" in run["detail"]


def test_a_companion_package_is_matched_to_the_release_or_conflicts(user):
    script = user.script("from importlib import metadata\nassert metadata.version('tf-keras') == tf.__version__")
    assert (
        user.json("run", script, "--tf", "9.3,9.4", "--with", "tf-keras", "--as-of", "today").outcomes == ["pass"] * 2
    )
    assert user.json("run", script, "--tf", "9.4", "--with", "tf-keras==9.3.0").outcomes == ["unsupported"]


def test_a_companion_does_not_fall_back_on_a_version_that_names_no_tensorflow(user):
    script = user.script("import tf_keras")
    assert user.json("run", script, "--tf", "9.2,9.3", "--with", "tf-keras").outcomes == ["unsupported", "pass"]
    assert user.json("run", script, "--tf", "9.2", "--with", "tf-keras==2.15.0").outcomes == ["pass"]


def test_a_script_that_names_a_gpu_is_told_that_none_was_used(user):
    assert "GPU was not measured" in user("run", user.script("with tf.device('/GPU:0'): pass")).out


def test_arrays_that_only_broadcast_do_not_pass_an_assertion(user):
    scenario = user.write("s.yaml", "title: t\nchecks: [assert: 'np.ones((3, 1)) == np.ones(3)']\n")
    assert "only broadcast" in user("run", scenario).out


def test_on_a_single_old_release_a_newer_api_is_unsupported_and_a_removed_one_an_error(user):
    assert user.json("run", user.script("tf.added_in_9_2()"), "--tf", "9.1").outcomes == ["unsupported"]
    assert user.json("run", user.script("tf.removed_in_9_3()"), "--tf", "9.3").outcomes == ["error"]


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


def test_a_new_scenario_validates_and_is_never_overwritten(user):
    user("new", "mine")
    assert "mine: valid" in user("validate", "mine").out
    assert "mine" in [one["name"] for one in user.json("list").json["scenarios"]]
    assert "already exists" in user("new", "mine", status=2).err
    assert "checks" in user.json("validate", "--schema").json["schema"]["properties"]


@pytest.mark.parametrize(("later_builds", "status", "outcome"), [(True, 0, "pass"), (False, 3, "broken")])
def test_an_added_package_that_no_longer_builds_gives_way_to_a_later_one(
    user, cold_cache, monkeypatch, later_builds, status, outcome
):
    usual = Solver.solve

    def solve(self, wanted, before, *rest, **options):
        if "helper" in wanted and (before or not later_builds):
            raise BuildError("Failed to build `helper`")
        return usual(self, wanted, before, *rest, **options)

    monkeypatch.setattr(Solver, "solve", solve)
    assert user.json("run", user.script(""), "--tf", "9.4", "--with", "helper", status=status).outcomes == [outcome]


def test_a_nul_in_a_variable_is_refused(user):
    assert "NUL character" in user("run", user.script(""), "--env", "A=b\0c", status=2).err


@pytest.mark.linux
@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_an_answer_that_cannot_be_written_is_a_clear_error(user, flags):
    with open("/dev/full", "w") as full, user.start("known", "2.15", *flags, stdout=full) as process:
        said = process.communicate()[1]
    assert process.returncode == 3 and "No space left" in said and "Traceback" not in said
