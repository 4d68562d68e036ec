"""Writes the index's opening sentences. Every figure in them comes from the atlas."""

from collections.abc import Iterator

from harness.atlas.by_release import minor_lines, problems
from harness.atlas.entries import Atlas, Entry
from harness.text import counted, listed, markdown


def _link(entry: Entry) -> str:
    return f"[{markdown(entry.name)}]({entry.page})"


def _newest(atlas: Atlas) -> Iterator[str]:
    line = list(minor_lines(atlas))[-1]
    newest = line.patches[-1]
    still, tested = line.bugs(newest), line.bugs_tested(newest)
    silent = sum(entry.is_silent(newest) for entry in atlas.scenarios if entry.name in still)
    others = len(problems(atlas.scenarios, newest)) - len(still)
    if tested:
        found = f"[{newest}](releases/{line.name}.md) has {len(still) or 'none'} of the {counted(tested, 'bug')}"
        verb = "gives" if silent == 1 else "give"
        quiet = f", and {silent} of those {verb} a wrong result with no error" if silent else ""
        rest = f" Its page lists {counted(others, 'more problem')} of other kinds." if others else ""
        yield f"**{found} tested on it{quiet}.**{rest}"


def _history(atlas: Atlas) -> Iterator[str]:
    for kind, verb in (("introduced", "broke"), ("fixed", "fixed")):
        counts = {line.name: line.bugs_changed(kind) for line in minor_lines(atlas)}
        most = max(counts.values())
        leaders = [f"[{name}](releases/{name}.md)" for name, count in counts.items() if count == most]
        if most > 1 and len(leaders) < 4:
            yield f"{listed(leaders)} {verb} the most ({most}{' each' if len(leaders) > 1 else ''})."
    if returned := [_link(entry) for entry in atlas.scenarios if entry.kind == "bug" and _came_back(entry)]:
        yield f"Fixed, and then broken again: {listed(returned)}."


def _came_back(entry: Entry) -> bool:
    kinds = [change.kind for change in entry.headline.changes]
    return "fixed" in kinds and "introduced" in kinds[kinds.index("fixed") :]


def _dependencies_at_fault(entry: Entry) -> set[str]:
    proven = (cause for cause in entry.blame if cause.status != "inseparable")
    return {name for cause in proven for name in (cause.package, *cause.others)} - {"tensorflow"}


def findings(atlas: Atlas) -> Iterator[str]:
    """Yields the sentences as Markdown, one or two at a time."""
    yield from _newest(atlas)
    yield from filter(None, [" ".join(_history(atlas))])
    slower = [
        (entry, step)
        for entry in atlas.scenarios
        for variant in entry.failures
        for step in variant.steps
        if step.kind == "slower"
    ]
    if slower:
        entry, step = max(slower, key=lambda pair: pair[1].factor)
        yield f"The largest slowdown is {_link(entry)}: {step.in_words} in {step.after} than in {step.before}."
    if blamed := [packages for entry in atlas.scenarios if (packages := _dependencies_at_fault(entry))]:
        yield (
            f"In {counted(len(blamed), 'scenario')}, swapping packages showed that a dependency had a part: "
            f"{listed(map(markdown, sorted(set().union(*blamed))))}."
        )
    if wrong := [entry for entry in atlas.scenarios if entry.disagreements]:
        entry = max(wrong, key=lambda entry: len(entry.disagreements))
        check = entry.disagreements[0]
        yield (
            f"[The measurements contradict the source](claims.md) in {counted(len(wrong), 'scenario')}. "
            f'For {_link(entry)} it says "{markdown(check.says)}", but {markdown(check.measured)}.'
        )
