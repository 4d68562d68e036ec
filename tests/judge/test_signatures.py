"""A signature's stored text, and what an Observation reads from it."""

import pytest

from harness.judge.verdict import judged
from harness.model import Observation, Outcome

PROPERTIES = ("is_cut_off", "failed_on_import", "differs_from_reference", "exception_name", "place")


def raised(name, **more):
    return {"status": 1, "raised": {"type": name, "frames": [["(user)", "a.py", 3]], **more}}


@pytest.mark.parametrize(
    ("facts", "signature", "properties"),
    [
        ({}, "", {}),
        (raised("KeyError"), "error KeyError at a.py:3", {"exception_name": "KeyError", "place": "a.py:3"}),
        (raised("ImportError", stage="check 2"), "error ImportError in check 2", {"exception_name": "ImportError"}),
        (raised("AssertionError"), "wrong at a.py:3", {"place": "a.py:3"}),
        (raised("OSError", errno=28), "outside: the disk", {"is_cut_off": True}),
        ({"unlinked": "data"}, "outside: the guard", {"is_cut_off": True}),
        ({"import_failed": {"type": "TypeError"}}, "import TypeError in tensorflow", {"failed_on_import": True}),
        ({"died_importing": True, "status": -4}, "import killed by SIGILL", {"failed_on_import": True}),
        (
            {"differs": {"release": "2.0.0", "detail": "1, not 2", "where": "loss"}},
            "wrong against 2.0.0 in loss",
            {"differs_from_reference": True},
        ),
        ({"bad_output": "NaN"}, "wrong output", {}),
        ({"status": 3}, "error exit 3", {}),
        ({"kind": "checks"}, "error early exit", {}),
        ({"status": -11}, "crash SIGSEGV", {}),
        ({"status": -6, "finished": True}, "crash SIGABRT at interpreter exit", {}),
        ({"exceeded": "timeout", "limit": 2}, "timeout", {}),
    ],
)
def test_each_failure_has_its_signature_and_properties(facts, signature, properties):
    seen = judged(Observation(Outcome.PASS, facts={"kind": "script", "started": True, **facts}))
    assert seen.signature == signature
    assert {name: getattr(seen, name) for name in PROPERTIES if getattr(seen, name)} == properties
