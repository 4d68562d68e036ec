"""A bisection in plain sentences, as a block for a bug report, and as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from packaging.version import Version

from harness.cli.present.answer import NO_ANSWER, Answer, paragraphs
from harness.cli.present.cells import SUGGEST_SAME_AS, checks_nothing
from harness.jobs.bisect import TENSORFLOW, Bisection
from harness.jobs.lab import NO_DEVICE
from harness.jobs.nightly import Narrowed
from harness.model import Device, Machine, Outcome
from harness.search.bisection import BLIND_RUNS, Standing
from harness.search.culprit import USUAL_SUSPECTS
from harness.search.evidence import OTHER_FAILURE
from harness.search.timeline import Transition
from harness.search.tree import as_ranges, in_words, line_of
from harness.text import counted, fenced, listed, markdown, markdown_table, shorten

CommandLine = Callable[..., str]


def bisection_answer(
    result: Bisection, nightlies: Sequence[Narrowed], machine: Machine | None, has_gpu: bool, command: CommandLine
) -> Answer:
    finding = result.finding
    sentences = _sentences(result, has_gpu)
    status = NO_ANSWER if finding.status == "inconclusive" else 0
    subject = "" if result.package == TENSORFLOW else f", {result.package} versions on TensorFlow {_fixed(result)}"
    text = paragraphs(
        f"{result.request.scenario.primary.label} on {result.device.upper()}{subject}",
        sentences,
        _failures(result),
        *([_narrowed(found) for found in nightlies]),
        _what_else_changed(result, command),
        _basis(result),
        "" if status or result.is_control else f"For a bug report:\n\n{_block(result, sentences, nightlies, machine)}",
        f"To repeat: {command()}",
    )
    return Answer(text, _json(result, nightlies, command), status, covers_devices=result.is_control)


def _fixed(result: Bisection) -> str:
    return next(iter(result.cells.values())).ask.release


def _words(result: Bisection, chosen: Sequence[str]) -> str:
    return in_words(result.span.tree.versions, chosen)


def _sentences(result: Bisection, has_gpu: bool) -> list[str]:
    finding = result.finding
    bad, good = finding.of_kind("bad"), finding.of_kind("good")
    if result.problem:
        return [f"No answer: {result.problem}", "Correct that bound, or leave it out: bisect needs none."]
    if result.is_control:
        return _control(result, has_gpu)
    if finding.status == "inconclusive":
        tested = f" It is {'bad' if bad else 'good'} on {_words(result, bad or good)}." if bad or good else ""
        return [f"No answer: too little could be tested.{tested}", *_untested(result)]
    if finding.status == "unchanged":
        case = result.request.scenario.primary
        return [
            f"No change found: {'bad' if bad else 'good'} on {_words(result, bad or good)}.",
            SUGGEST_SAME_AS if good and checks_nothing(case) else "",
            *_untested(result),
        ]
    first = next(release for release, standing in finding.releases.items() if standing.label.is_verdict)
    newest = result.span.tree.versions[-1]
    return [
        f"Already bad in {first}, the oldest release that could be tested." if first in bad else "",
        *_changes(result),
        f"Still bad in {newest}, the newest release searched." if newest in bad else "",
        f"Affected: {_words(result, bad)}.",
        *_untested(result),
    ]


def _control(result: Bisection, has_gpu: bool) -> list[str]:
    claim, finding = result.request.scenario.claim, result.finding
    measured = [release for release, standing in finding.releases.items() if standing.measured]
    passing = [release for release in measured if release in finding.of_kind("good")]
    shown = listed(passing) if len(passing) < 6 else f"{len(passing)} releases, {passing[0]} to {passing[-1]}"
    other, here = str(claim.device).upper(), result.device.upper()
    why = f"{NO_DEVICE}" if claim.device is Device.GPU and not has_gpu else f"--device {result.device} was given"
    return [
        f"The {other} was not measured here: {why}.",
        f"The {here} control passes on {shown}. That says nothing about the {other}." if passing else "",
        f"The {here} control itself fails on {_words(result, bad)}." if (bad := finding.of_kind("bad")) else "",
        *_untested(result),
        f"The source claims, unverified here: {claim.text}" if claim.text else "",
        f"To see it takes {claim.hardware}" if claim.hardware else "",
    ]


def _changes(result: Bisection) -> list[str]:
    trunk, changes = result.span.tree.trunk, result.finding.transitions
    main = [change for change in changes if change.after in trunk or change.gap]
    backports: dict[Transition, list[str]] = {change: [] for change in main}
    for change in changes:
        later = next((other for other in main if Version(other.after) > Version(change.after)), None)
        if change not in backports and later and later.kind == change.kind != "changed":
            backports[later].append(change.after)
    folded = {release for releases in backports.values() for release in releases}
    return [_change(result, change, backports.get(change, [])) for change in changes if change.after not in folded]


def _change(result: Bisection, change: Transition, backports: Sequence[str]) -> str:
    verb = {"introduced": "Introduced", "fixed": "Fixed", "changed": "Fails differently"}[change.kind]
    if change.gap:
        sentence = f"{verb} after {change.before} and by {change.after}; {listed(change.gap)} could not be tested"
    else:
        sentence = f"{verb} {'from' if change.kind == 'changed' else 'in'} {change.after}"
    if backports:
        sentence += f", and in the patch release{'s' * (len(backports) > 1)} {listed(backports)}"
    if change.kind == "introduced" and (safe := newest_before(result, change)):
        basis = "" if result.finding.releases[safe].measured else " (inferred)"
        sentence += f". The newest good release before it is {safe}{basis}"
    return f"{sentence}."


def newest_before(result: Bisection, change: Transition) -> str | None:
    releases = result.finding.releases
    like_before = [release for release in releases if releases[release].label == releases[change.before].label]
    return next((release for release in reversed(like_before) if Version(release) < Version(change.after)), None)


def _groups(result: Bisection, kind: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for release in result.finding.of_kind(kind):
        standing = result.finding.releases[release]
        key = standing.observation.signature if standing.label == OTHER_FAILURE else standing.label.key
        groups.setdefault(key, []).append(release)
    return groups


def _example(result: Bisection, releases: Sequence[str]) -> Standing:
    return result.finding.releases[releases[-1]]


def _untested(result: Bisection) -> list[str]:
    sentences = []
    for releases in _groups(result, "skip").values():
        standing = _example(result, releases)
        why = "another failure, which does not match" if standing.label == OTHER_FAILURE else standing.label.key
        detail = shorten(standing.observation.detail, 300)
        sentences.append(f"No verdict on {_words(result, releases)} ({why}): {detail}")
    return sentences


def _failures(result: Bisection) -> list[str]:
    lines = []
    for releases in _groups(result, "bad").values():
        seen = _example(result, releases).observation
        lines += [f"{seen.outcome} on {_words(result, releases)}:", f"  {seen.detail}"]
    return lines


def _narrowed(found: Narrowed) -> list[str]:
    what = {"nightly": "adjacent nightlies", "candidate": "builds", "release": "releases"}[found.resolution]
    return [
        f"The change lies between the {what} {found.before} and {found.after}.",
        f"Between them, {listed(found.gap)} could not be tested or behaved like neither." if found.gap else "",
        found.note,
        f"Commits: {found.compare_url}",
    ]


def _what_else_changed(result: Bisection, command: CommandLine) -> list[str]:
    lines = []
    changes = [change for change in result.finding.transitions if change.kind != "changed"]
    # A patch release changes the fewest packages, but the trunk's edge is the one that people cross.
    on_trunk = [change for change in changes if line_of(change.before) != line_of(change.after)]
    for change in on_trunk or changes:
        others = result.also_changed(change)
        named = [other for other in others if other.package in (*USUAL_SUSPECTS, "cudatoolkit")] or others[:3]
        rest = [counted(len(others) - len(named), "other package")] if len(others) > len(named) else []
        if others:
            lines.append(f"Also changed from {change.before} to {change.after}: {listed([*named, *rest])}.")
        if others and result.package == TENSORFLOW:
            lines.append(f"  To find the culprit: {command('blame', '--between', change.before, change.after)}")
    return lines


def _basis(result: Bisection) -> list[str]:
    finding = result.finding
    tried = [release for release in finding.releases if release in result.cells]
    published = [release for release in tried if result.cells[release].source == "published"]
    groups = {"Measured": [r for r in tried if r not in published], "From published results, not run here": published}
    inferred = sum(not standing.measured for standing in finding.releases.values())
    lines = [
        f"{heading}: {', '.join(group) if len(group) < 22 else counted(len(group), 'release')}."
        for heading, group in groups.items()
        if group
    ]
    if finding.rate and finding.confidence is not None:
        rate = finding.rate
        shown = f"{rate.failures} of {rate.failures + rate.passes} runs ({rate.estimate:.0%})"
        lines.append(f"Bad releases failed {shown}. Confidence that no good release is bad: {finding.confidence:.1%}.")
    elif finding.confidence is not None:
        lines.append(
            f"No failure in {BLIND_RUNS} runs of each. A bug that shows one time in five would have been seen "
            f"with {finding.confidence:.0%} confidence."
        )
    elif finding.transitions:
        lines.append("Both sides of each change were confirmed by a second fresh run.")
    if inferred and not result.problem:
        missed = (
            "Only a change that is made and undone within one line's patches could have been missed."
            if result.request.exhaustive
            else "A bug that came and went between measured releases, or a fix in a patch release that was not tried, "
            "could have been missed; --all tries both ends of every line."
        )
        lines.append(f"Inferred from their neighbours: the other {inferred}. {missed}")
    return lines


def _block(result: Bisection, sentences: Sequence[str], nightlies: Sequence[Narrowed], machine: Machine | None) -> str:
    releases, case = result.finding.releases, result.request.scenario.primary
    sides = {side for change in result.finding.transitions for side in (change.before, change.after)}
    tried = [release for release in releases if release in result.cells]
    rows = [
        (release, cell.packages.python if cell.packages else "", releases[release].observation.outcome, cell.source)
        for release in tried
        if release in (sides or {tried[0], tried[-1]})
        for cell in [result.cells[release]]
    ]
    rows = [(*row[:3], "published" if row[3] == "published" else "measured here") for row in rows]
    bad = result.finding.of_kind("bad")
    seen = releases[bad[-1]].observation if bad else None
    name = "TensorFlow" if result.package == TENSORFLOW else result.package
    setting = "; ".join(case.context) or "each release with the dependencies of its day"
    return paragraphs(
        [f"- {markdown(sentence)}" for sentence in sentences if sentence and sentence != SUGGEST_SAME_AS],
        [f"- {found.before} -> {found.after}: {found.compare_url}" for found in nightlies],
        markdown_table((name, "Python", "Outcome", "Source"), rows),
        fenced(f"{seen.outcome}: {seen.detail}") if seen else "",
        markdown(f"Found with tensorbisect on {machine} ({setting}). Releases between those tried are inferred."),
    )


def _json(result: Bisection, nightlies: Sequence[Narrowed], command: CommandLine) -> dict[str, Any]:
    finding, case = result.finding, result.request.scenario.primary
    unknown = {"outcome": Outcome.UNSUPPORTED, "basis": "inferred", "verdict": None, "detail": "not reached"}
    data = {
        "scenario": case.scenario,
        "variant": case.variant,
        "params": dict(case.params),
        "package": result.package,
        "device": result.device,
        "control": result.is_control,
        "status": finding.status,
        "transitions": [
            {
                **asdict(change),
                "newest_before": newest_before(result, change),
                "also_changed": list(map(asdict, result.also_changed(change))),
            }
            for change in finding.transitions
        ],
        "releases": {
            release: _standing_json(result, release) if release in finding.releases else unknown
            for release in result.span.tree.versions
            if release in finding.releases or not result.problem
        },
        "affected": [] if result.problem else as_ranges(result.span.tree.versions, finding.of_kind("bad")),
        "failures": [
            {"signature": key, "detail": _example(result, group).observation.detail, "releases": group}
            for key, group in _groups(result, "bad").items()
        ],
        "failure_rate": finding.rate and finding.rate.estimate,
        "confidence": finding.confidence,
        "problem": result.problem or None,
        "claim": asdict(result.request.scenario.claim),
        "command": command(),
    }
    return data


def nightly_json(nightlies: Sequence[Narrowed]) -> dict[str, Any]:
    finest = sorted(nightlies, key=lambda found: found.resolution == "nightly")
    return {"nightly": asdict(finest[-1]) if finest else None, "nightlies": list(map(asdict, nightlies))}


def _standing_json(result: Bisection, release: str) -> dict[str, Any]:
    standing, cell = result.finding.releases[release], result.cells.get(release)
    return {
        "outcome": standing.observation.outcome,
        "basis": "measured" if cell else "inferred",
        "verdict": standing.label.kind if standing.label.is_verdict else None,
        **({"detail": standing.observation.detail, "runs": len(cell.runs), "source": cell.source} if cell else {}),
    }
