"""How many of `upgrade --static`'s findings are true, and how many real failures it foresees, on public packages.

    python benchmarks/upgrade_accuracy.py FOLDER [findings|failures]

The packages are unpacked into FOLDER, and each answer is kept there.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from source_packages import unpacked

import tensorbisect as tb

BEFORE, AFTER = "2.15", "2.19"
PACKAGES = {
    "deepctr": "0.9.3",
    "keras-adabound": "0.6.0",
    "keras-lmu": "0.6.0",
    "keras-self-attention": "0.51.0",
    "keras-tcn": "3.5.0",
    "keras-transformer": "0.40.0",
    "keras-tuner": "1.3.5",
    "larq": "0.13.3",
    "qkeras": "0.9.0",
    "spektral": "1.3.1",
}
# A release that each works on, and some quick tests of its own.
SUITES = {
    "keras-self-attention": (BEFORE, "tests/seq_self_attention/test_mask.py tests/seq_weighted_attention"),
    "larq": (BEFORE, "larq/activations_test.py larq/math_test.py"),
    "keras-lmu": ("2.12", "keras_lmu/tests/test_layers.py::test_hidden_types"),
    "keras-transformer": (BEFORE, "tests/test_get_encoders.py tests/test_get_decoders.py"),
}
IN_CODE = ("removed", "argument", "default")


def static_findings(folder: Path) -> Iterator[tuple[str, int | None, str, str, str]]:
    for package in PACKAGES.items():
        project = unpacked(*package, folder)
        for one in tb.upgrade(project, from_=BEFORE, to=AFTER, static=True).findings:
            if one.kind in IN_CODE:
                subject = "".join(re.findall(r"(\w+)=", one.detail)[:1])
                yield str(project / one.file), one.line, one.kind, one.api.rpartition(".")[2], subject


def check_findings(folder: Path) -> None:
    """A finding is true if its expression works before, and after either raises for that reason or binds otherwise."""
    findings = list(static_findings(folder))
    (asked := folder / "findings.json").write_text(json.dumps(findings))
    probe, seen = Path(__file__).resolve().with_name("upgrade_probe.py"), []
    for release in (BEFORE, AFTER):
        command = ["python", str(probe), str(asked), str(answered := folder / f"seen-{release}.json")]
        tb.run(command=command, tf=release, no_project=True, results=folder / "results", rerun=True)
        seen.append(json.loads(answered.read_text()))
    true = 0
    for (file, line, kind, _, subject), before, after in zip(findings, *seen, strict=True):
        reason = "^(Attribute|Import|ModuleNotFound)Error" if kind == "removed" else f"^(Type|Value)Error.*{subject}"
        if "gave" in before and (re.search(reason, after["raised"]) if "raised" in after else after != before):
            true += 1
        else:
            print(f"Not confirmed: {file}:{line} {before} {after}")
    print(f"{true} of {len(findings)} findings in {len(PACKAGES)} packages are true when executed.")


def check_failures(folder: Path) -> None:
    for name, (start, tests) in SUITES.items():
        project = unpacked(name, PACKAGES[name], folder)
        answer = tb.upgrade(project, from_=start, to=AFTER, command=["pytest", *tests.split()])
        (folder / f"{name}.txt").write_text(f"{answer}\n")
        causes = {one.cause: one.kind in IN_CODE for one in answer.findings if one.tests}
        broken = len({test for one in answer.findings for test in one.tests})
        counts = f"{broken} of {len(answer.tests)} tests break; {sum(causes.values())} of {len(causes)} causes foreseen"
        print(name, answer.problem or counts, *map(str, answer.switches), sep="\n  ", flush=True)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for part, check in {"findings": check_findings, "failures": check_failures}.items():
        if part in (sys.argv[2:] or [part]):
            check(Path(sys.argv[1]).resolve())
