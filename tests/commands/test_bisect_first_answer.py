"""`bisect` says where the change is as soon as it knows."""

import json
import signal

import pytest

import tensorbisect as tb
from harness.releases.catalogue import shipped_versions
from tests.support import CASES

BREAKS_IN_9_2 = "assert tf.V < (9, 2)"
FIRST = "Introduced in 9.2.0: 9.1.0 was good and 9.2.0 bad."
# The search asks for 9.1.2 only after it has found the boundary.
THEN_HANGS = "import time\ntime.sleep(600 * (tf.V == (9, 1, 2)))\n" + BREAKS_IN_9_2


def test_the_boundary_is_printed_before_the_patches_are_tried(user):
    events = []
    with tb.Session(on_event=events.append) as session:
        session.bisect(user.script(BREAKS_IN_9_2), tf=">=9")
    (found,) = (event for event in events if isinstance(event, tb.BoundaryFound))
    assert found == tb.BoundaryFound("introduced", "9.1.0", "9.2.0")
    before = {event.release for event in events[: events.index(found)] if isinstance(event, tb.RunFinished)}
    assert {"9.1.0", "9.2.0"} <= before and "9.1.2" not in before


def test_it_goes_to_standard_error_where_the_output_is_for_a_program_and_is_left_out_of_a_reused_answer(user):
    command = ("bisect", user.script(BREAKS_IN_9_2), "--tf", ">=9")
    assert user(*command).out.startswith(FIRST)
    assert FIRST not in user(*command).out
    for flag in ("--json", "--markdown"):
        reply = user(*command, "--rerun", flag)
        assert FIRST in reply.err and FIRST not in reply.out


@pytest.mark.parametrize("flags", [(), ("--json",)])
@pytest.mark.posix
def test_ctrl_c_after_it_keeps_the_partial_answer(user, flags):
    with user.start("bisect", user.script(THEN_HANGS), "--tf", ">=9", *flags) as controller:
        assert any(line.startswith(FIRST) for line in (controller.stderr if flags else controller.stdout))
        controller.send_signal(signal.SIGINT)
        out = controller.communicate()[0]
    assert controller.returncode == 130
    if flags:
        reply = json.loads(out)
        assert reply["partial"] and reply["error"]["message"] == "Interrupted."
        assert [(one["kind"], one["after"]) for one in reply["transitions"]] == [("introduced", "9.2.0")]
        assert reply["releases"]["9.1.2"]["basis"] == "inferred"
    else:
        assert "A partial answer." in out and "is 9.1.2 (inferred)" in out and "were confirmed" not in out


def test_in_python_the_interrupt_holds_it_and_a_change_still_being_narrowed_is_left_out(user):
    def interrupt(event):
        if isinstance(event, tb.BoundaryFound):
            raise KeyboardInterrupt

    script = user.script("assert not (9, 1) <= tf.V < (9, 4)")
    with pytest.raises(tb.Interrupted) as raised, tb.Session(on_event=interrupt) as session:
        session.bisect(script, good="9.0.0", bad="9.1.0", tf=">=9")
    answer = raised.value.answer
    assert answer.partial and [(one.before, one.after) for one in answer.transitions] == [("9.0.0", "9.1.0")]


def test_a_line_that_later_runs_overturn_is_taken_back_and_flaky_searches_print_none(user, shared):
    script = user.script(f"""
        import os
        marker = {str(shared / "ran")!r} + tf.__version__
        is_first = not os.path.exists(marker)
        open(marker, "w").close()
        assert tf.V < (9, 1) or (tf.V < (9, 2) and is_first)
    """)
    reply = user.json("bisect", script, "--tf", ">=9", "--share", shared)
    assert FIRST in reply.err and reply.transitions == [("introduced", "9.0.0", "9.1.0")]
    assert "Later runs did not bear out 'Introduced in 9.2.0'." in reply.json["notices"]
    assert "Introduced in" not in user.json("bisect", user.script(BREAKS_IN_9_2), "--tf", ">=9", "--flaky").err


def test_a_suite_names_the_tests_that_change(user):
    user.script("def test_breaks(): assert tf.V < (9, 2)\ndef test_holds(): pass", "test_it.py")
    first = user("bisect", "test_it.py", "--tf", ">=9").out.splitlines()[0]
    assert first.startswith("Introduced in 9.2.0 for") and "test_breaks" in first and "test_holds" not in first


@pytest.mark.real
@pytest.mark.slow
def test_on_real_tensorflow(real_user):
    newest = shipped_versions()[-1]
    reply = real_user("bisect", CASES / "xlogy_grad_zero.py", "--tf", f">=2.21,<={newest}")
    assert reply.out.startswith("Fixed in 2.22.0: 2.22.0 was good and 2.21.0 bad.")
