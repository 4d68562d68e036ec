"""Unruly targets get their outcome, and no process outlives its run."""

import json
import random
import select
import signal
import subprocess
import sys
import time

import psutil
import pytest

from harness import system
from harness.processes import WORKER
from harness.store.results import Store
from tests.standin.index import RELEASES
from tests.support import survivors, wait_for

# On Windows, SIGTERM ends a process at once, as SIGKILL does elsewhere.
ENDINGS = [(signal.SIGTERM, 1)] if system.IS_WINDOWS else [(signal.SIGINT, 130), (signal.SIGTERM, 130), (9, -9)]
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


@pytest.mark.posix
@pytest.mark.parametrize("kills", [6, pytest.param(50, marks=pytest.mark.slow)])
def test_kills_at_random_moments_lose_nothing_and_leave_no_process(user, cold_cache, tmp_path, index, kills):
    for number in range(4):
        user.script(f"import time\ntime.sleep(0.05)\nassert tf.V[1] != {number}", f"all/s{number}.py")
    user.write("all/fresh.py", "x = 1\nimport tensorflow")
    expected = {(f"s{n}", r): "wrong" if r[2] == str(n) else "pass" for n in range(4) for r in RELEASES}
    expected |= {("fresh", release): "pass" for release in RELEASES}
    (tmp_path / "tmp").mkdir()
    command, env = ("matrix", "all", "--tf", ">=9"), {"TMPDIR": str(tmp_path / "tmp")}
    dice, kept, index.delay = random.Random(0), set(), 0.01
    for attempt in range(kills):
        if attempt % 10 == 0:
            user("cache", "clean")
        # With --rerun, there is always work in progress to be killed.
        with user.start(*command, "--rerun", env=env) as controller:
            # Counted in lines of progress, so that the kills reach every stage on a slow machine too.
            for _ in range(dice.randint(1, 22)):
                controller.stderr.readline()
            time.sleep(dice.uniform(0, 0.1))
            controller.send_signal(signal.SIGKILL if attempt % 3 else signal.SIGINT)
            controller.communicate()
        assert controller.returncode in (-signal.SIGKILL, 130)
        assert survivors(tmp_path) == []
        records = list(Store(user.folder / "results").everything())
        assert kept <= {record.id for record in records}
        assert all(expected[r.scenario, r.key.release] == r.observation.outcome for r in records)
        kept = {record.id for record in records}
    with user.start(*command, "--json", env=env) as controller:
        reply = json.loads(controller.communicate()[0])
    assert {(run["scenario"], run["release"]): run["outcome"] for run in reply["runs"]} == expected
    assert reply["run_counts"]["stored"] > 0
    assert not list(cold_cache.glob("scratch/tensorbisect-*"))


@pytest.mark.parametrize(("sent", "status"), ENDINGS)
def test_a_hanging_target_and_its_daemon_end_with_the_controller(user, tmp_path, sent, status):
    script = user.script("""
        import signal, subprocess, sys, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True).pid)
        time.sleep(600)
    """)
    with user.start("run", script, "--tf", "9.4") as controller:
        daemon = int(controller.stdout.readline())
        controller.send_signal(sent)
        controller.communicate()
    assert controller.returncode == status
    wait_for(lambda: not psutil.pid_exists(daemon))
    assert user.records() == []


def test_a_command_gets_the_releases_python_and_its_crash_is_seen(user):
    user.script("import os\nif tf.V >= (9, 4): os.abort()")
    runs = user.json("matrix", "--tf", "9.3,9.4", "--", "python", "repro.py").json["runs"]
    assert [run["outcome"] for run in runs] == ["pass", "crash"] and runs[1]["detail"].startswith("killed by SIGABRT")


@pytest.mark.posix
def test_a_daemon_is_ended_where_orphans_cannot_be_adopted(request):
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    target = f"import subprocess as s; print(s.Popen({sleep}, start_new_session=True).pid)"
    code = "import sys, supervise; supervise._adopt_orphans = lambda: False; supervise._run(sys.argv[1:])"
    argv = [sys.executable, "-c", f"import sys; sys.path.append({str(WORKER)!r}); {code}", sys.executable, "-c", target]
    bystander = subprocess.Popen(sleep)
    request.addfinalizer(bystander.kill)
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as supervisor:
        # The daemon holds this pipe for as long as it lives.
        assert int(supervisor.stdout.readline())
        assert select.select([supervisor.stdout], [], [], 60)[0] and supervisor.stdout.read() == b""
    assert bystander.poll() is None


@pytest.mark.posix
def test_the_log_has_each_process_and_each_repeat_but_no_output(user):
    script = user.script("import os\nprint('its own words')\nos.kill(os.getpid(), 15)")
    logged = user.json("matrix", script, "--tf", "9.4", "--verbose").err
    assert logged.count("Starting repro on 9.4.0 (fresh, cpu, guard ") == logged.count("): status -15 after ") == 2
    assert "Outcome of repro on 9.4.0: crash" in logged and "Repeating repro on 9.4.0 in a fresh process" in logged
    assert "its own words" not in logged
