"""`why`: looks inside two releases that differ."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import BadIf, Between, FixedRelease, Match, Target
from harness.commands.common.settings import Options
from harness.commands.common.words import pair, text_of
from harness.text import markdown

if TYPE_CHECKING:
    from harness.commands.why.answer import Why


def why(
    call: Call,
    target: Target = "",
    *,
    between: Between,
    tf: FixedRelease = "",
    match: Match = "",
    bad_if: BadIf = None,
    **options: Unpack[Options],
) -> "Why":
    """Find the function, the layer or the weight behind a difference."""
    from harness.commands.common import parsing
    from harness.commands.common.workbench import Workbench, measure
    from harness.commands.why.answer import Why
    from harness.commands.why.search import Explainer
    from harness.report.folder import write_page
    from harness.store.results import slug

    criteria = parsing.criteria(match, bad_if)
    first, second = map(text_of, pair("--between", between))

    def job(bench: Workbench) -> Why:
        before, after = bench.sides((first, second), tf)
        bench.measurer.describe(bench.scenario)
        names = (first if before.swap else before.release, second if after.swap else after.release)
        found = Explainer(bench, names, criteria).why((before, after))
        found = replace(found, label=bench.scenario.primary.label, command=str(call.command_line))
        if not found.along:
            return found
        name, text = f"why/{slug(bench.scenario.name)}.md", f"# {markdown(found.label)}\n\n{found.to_markdown()}"
        return replace(found, report=str(write_page(bench.reports, name, text)))

    return measure(call, target, Why, job, single=True)
