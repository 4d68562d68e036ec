"""A rewritten module does what the original does, on the same lines."""

import ast
import builtins
from pathlib import Path

import pytest

from harness.scan import instrument
from harness.scan.observed import reports_in
from harness.scan.sources import Module
from harness.worker import observing
from tests.support import ROOT

ODD = """\
import contextlib
class Base:
    def f(self, *given, **named): return len(given) + len(named)
class Child(Base):
    __hidden = 2
    def f(self, *given): return super().f(*given, a=self.__hidden)
def steps():
    got = yield(1).real
    yield from[got]
é = "ü".join(str(x)for x in[1,2]if x)
with (contextlib.nullcontext)(3) as three, contextlib.nullcontext():
    result = [é, f"{three!r:>{three}}", Child().f(*é[1:])]
result += [(n := 4), *steps(), (lambda a=abs(-1): a)(), \\
    not[n].count(4)]
match result:
    case [first, *_]: del result[0:1]
"""


def every_expression(text, path=Path("odd.py")):
    module = Module(path, path.name, ast.parse(text), text)
    sites, files = instrument.rewritten((module, node) for node in ast.walk(module.tree) if isinstance(node, ast.expr))
    return sites, files.get(path.resolve(), text.encode()).decode()


def test_wrapping_every_expression_changes_no_result(monkeypatch, tmp_path):
    monkeypatch.setattr(builtins, observing.REPORT, None, raising=False)
    observing.watch_types(tmp_path)
    sites, text = every_expression(ODD)
    plain, watched = {}, {}
    exec(ODD, plain), exec(text, watched)
    reported = {site for site, _ in reports_in((tmp_path / observing.FILE).read_bytes())}
    assert watched["result"] == plain["result"] and reported == set(range(len(sites)))


def test_a_hot_loop_stops_reporting_and_keeps_its_result(monkeypatch, tmp_path):
    monkeypatch.setattr(builtins, observing.REPORT, None, raising=False)
    observing.watch_types(tmp_path)
    exec(every_expression("total = sum(abs(number) for number in range(30_000))")[1], names := {})
    assert names["total"] == sum(range(30_000)) and list.pop in getattr(builtins, observing.REPORT).values()


@pytest.mark.parametrize("path", sorted(ROOT.glob("harness/scan/*.py"))[:8], ids=lambda path: path.name)
def test_real_code_still_compiles_and_keeps_its_lines(path):
    text = path.read_text("utf-8")
    rewritten = every_expression(text, path)[1]
    compile(rewritten, path, "exec")

    def lines(source):
        return [node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]

    assert lines(rewritten) == lines(text)
