"""Answers from the published atlas, and installs and runs nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from harness import system
from harness.atlas import api, api_lookup, by_release, files, lookup, two_kerases
from harness.atlas.breakages import limits_for_import
from harness.atlas.entries import Atlas, Entry, VariantEntry
from harness.atlas.today import TodaysInstall, todays_install
from harness.commands.known.answer import Known, KnownInstall, KnownScenario, upgrades_for
from harness.commands.known.causes import known_apis, known_breakages
from harness.commands.known.libraries import known_libraries
from harness.errors import InputError, NoAnswer
from harness.releases.catalogue import shipped_versions
from harness.releases.selector import find_version, no_such_version

# Forums and editors turn straight quotes into curly ones.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_VERSION = re.compile(r"v?\d+\.\d+(\.\d+)?([.-]?(post|rc|dev)\d+)?|latest")


def known(words: Sequence[str], tf: str, reports: Path | None) -> Known:
    if words and not tf and _VERSION.fullmatch(words[0]):
        tf, words = words[0], words[1:]
    atlas, query = _read(reports), " ".join(" ".join(words).translate(_STRAIGHT_QUOTES).split())
    entries = lookup.find(atlas.scenarios, query) if query else atlas.scenarios
    release = _release(tf, atlas.releases) if tf else None
    found = Known(date=atlas.date, machines=tuple(atlas.machines), release=release, query=query, scenarios=())
    if system.this_platform() not in atlas.platforms:
        found = replace(found, unmeasured_platform=system.this_platform())
    found = replace(found, apis=tuple(known_apis(query)), breakages=tuple(known_breakages(query, release)))
    libraries = tuple(known_libraries(atlas.libraries, query, release))
    found = replace(found, libraries=libraries, mixes_kerases=two_kerases.is_about(query))
    if query and not (entries or found.apis or found.breakages or libraries):
        found = replace(found, similar=tuple(api_lookup.similar(api.shipped(), query)))
    if release:
        found = _about_a_release(found, atlas, entries, release)
    else:
        found = replace(found, scenarios=tuple(_anywhere(atlas, entry) for entry in entries))
    return replace(found, pins=tuple(dict.fromkeys(_pins(found))))


def _about_a_release(found: Known, atlas: Atlas, entries: list[Entry], release: str) -> Known:
    line = next(line for line in by_release.minor_lines(atlas) if release in line.patches)
    today = todays_install(atlas, release)
    scenarios = [_on_release(problem, release, today) for problem in by_release.problems(entries, release)]
    if today:
        scenarios += [_only_today(problem, release) for problem in today.new_problems(entries)]
        had, measured_on, misfit = today.keras_of_its_day, today.measured_on, today.to_avoid(atlas.scenarios)
        found = replace(
            found,
            today=KnownInstall(**vars(today.install), keras_of_its_day=had, measured_on=measured_on, misfit=misfit),
        )
    named = {known.scenario for known in scenarios}
    return replace(
        found,
        scenarios=tuple(scenarios),
        considered=len(entries),
        no_verdict=tuple(entry.name for entry in by_release.undecided(entries, release) if entry.name not in named),
        cpu_only=tuple(entry.name for entry in entries if entry.not_measured and entry.kind != "benchmark"),
        timed_instead=tuple(by_release.timed_instead(entries, release)),
        take=line.take,
        avoided=tuple(sorted(line.bugs(release) - line.bugs(line.take))),
    )


def _pins(found: Known) -> Iterator[str]:
    """Yields the requirements that the answer advises, best first."""
    if found.query and len({row.pins for row in found.libraries}) == 1:
        yield from found.libraries[0].pins
    yield from (known.pin for known in found.apis if known.pin)
    # A release with no query has all of its breakages listed, and most of them are not the user's.
    yield from (breakage.pin for breakage in found.breakages if found.query)
    yield from limits_for_import(found.release) if found.release and not found.query else ()
    misfit = found.today.misfit if found.today and not found.query else None
    yield from upgrades_for(found.scenarios[:1] if found.query else found.scenarios, misfit)


def _read(reports: Path | None) -> Atlas:
    advice = "Build it with `tensorbisect report`, or name another folder with --reports."
    try:
        return files.read(reports)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.", advice) from None
    except ValueError as error:
        raise InputError(f"{error}.", advice) from None


def _release(text: str, measured: list[str]) -> str:
    if found := find_version(text, measured):
        return found
    shipped = shipped_versions()
    if find_version(text, shipped) or Version(text).is_prerelease or Version(text) > Version(shipped[-1]):
        raise NoAnswer(f"Nothing is published for {text}.", f"To measure it: tensorbisect matrix --tf {text}")
    raise no_such_version(text, shipped)


def _scenario(entry: Entry, variant: VariantEntry, release: str | None) -> KnownScenario:
    keras = entry.keras_variant.keras if entry.keras_variant else None
    return KnownScenario(
        scenario=entry.name,
        title=entry.title,
        kind=entry.kind,
        area=entry.area,
        summary=entry.summary,
        cause=entry.cause,
        workaround=entry.workaround,
        workaround_tested=entry.workaround_tested,
        command=entry.command,
        verdict=entry.verdict,
        apis=tuple(entry.apis),
        sources=tuple(entry.sources),
        not_measured=tuple(entry.not_measured),
        blame=tuple(entry.blame),
        functions=tuple(entry.functions),
        affected=tuple(entry.headline.affected),
        keras=keras.summary(entry.kind) if keras else "",
        keras_affected=tuple(keras.affected) if keras else (),
        variant=variant.label,
        is_headline=variant is entry.headline,
        measured_on=release,
        outcome=variant.outcome(release) if release else None,
        detail=variant.by_release[release].detail if release else None,
    )


def _anywhere(atlas: Atlas, entry: Entry) -> KnownScenario:
    release = next(reversed(entry.first_affected.releases("affected")), None)
    today = todays_install(atlas, release) if release else None
    return replace(_scenario(entry, entry.first_affected, release), fixed_by=today.fixed_by(entry) if today else None)


def _on_release(problem: by_release.Problem, release: str, today: TodaysInstall | None) -> KnownScenario:
    return replace(
        _scenario(problem.entry, problem.variant, problem.release),
        affected=tuple(problem.variant.affected),
        basis="measured" if problem.release == release else "inferred",
        fixed_in=problem.fixed_in,
        fixed_in_words=problem.fixed_in_words,
        fixed_by=today.fixed_by(problem.entry) if today else None,
        today=today.status(problem.entry) if today else None,
    )


def _only_today(problem: by_release.Problem, release: str) -> KnownScenario:
    result = problem.variant.today.by_release[problem.release]
    return replace(
        _scenario(problem.entry, problem.variant, None),
        measured_on=problem.release,
        outcome=result.outcome,
        detail=result.detail,
        basis="measured" if problem.release == release else "inferred",
        today="affected",
        is_only_today=True,
    )
