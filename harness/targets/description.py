"""What a report needs to know of a scenario, so that it can be built from results/ alone."""

from dataclasses import asdict
from typing import Any

from harness.model import digest
from harness.targets.case import Scenario


def description(scenario: Scenario) -> dict[str, Any]:
    whole = scenario.whole or scenario
    own = [case.hash for case in whole.cases]
    cases = {
        case.hash: {
            **{key: getattr(case, key) for key in ("variant", "role", "description", "context", "devices")},
            "params": case.shown_params,
            "varied": case.varied_params,
            "benchmark": case.benchmark,
            "writer": case.writer,
            "order": own.index(case.hash) if case.hash in own else len(own),
            "adjusted": case.hash not in own,
        }
        for case in (*whole.cases, *scenario.cases)
    }
    prose = ("name", "title", "summary", "why", "kind", "area", "sources", "tags", "cause", "workaround")
    # Only a file's name is kept, since its path may name the user.
    primary = whole.primary
    target = primary.sources[0].name if primary.kind in ("script", "pytest") else whole.name
    text = whole.text
    for case in whole.cases if text else ():
        text = case.secrets.hide_those_known(text)
    return {
        **{key: getattr(whole, key) for key in prose},
        **{key: value for key in ("apis", "symptom") if (value := getattr(whole, key))},
        **({"text": text} if text else {}),
        "claim": asdict(whole.claim),
        "target": "" if primary.kind == "command" else target,
        "revision": digest(own),
        "cases": cases,
    }
