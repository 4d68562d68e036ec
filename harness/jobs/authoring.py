"""Listing, starting and checking scenarios. Nothing is installed."""

from collections.abc import Sequence
from pathlib import Path

from harness.answers.authoring import ListedScenario, NewScenario, Scenarios, Validation, ValidTarget
from harness.errors import InputError, ScenarioError
from harness.files import write_atomically
from harness.store.results import slug
from harness.targets.loading import TEMPLATE, YAML_SUFFIXES, expand_folder, known_scenarios, load_target, load_targets


def list_scenarios(tag: str) -> Scenarios:
    listing = (
        ListedScenario(
            **{key: getattr(one, key) for key in ("name", "title", "kind", "area", "tags")},
            variants=tuple(dict.fromkeys(case.variant for case in one.cases)),
            devices=tuple(sorted({device for case in one.cases for device in case.devices})),
        )
        for one in load_targets(())
        if not tag or tag in (*one.tags, one.area)
    )
    return Scenarios(scenarios=tuple(listing), tag=tag)


def new(name: str) -> NewScenario:
    is_path = Path(name).suffix in YAML_SUFFIXES
    if not is_path and slug(name) != name:
        raise InputError(f"'{name}' cannot name a scenario.", "Use letters, digits, _ and -, or give a .yaml path.")
    path = Path(name) if is_path else Path("scenarios") / f"{name}.yaml"
    if path.exists():
        raise InputError(f"{path} already exists.", "Choose another name.")
    write_atomically(path, TEMPLATE.read_bytes())
    return NewScenario(path=str(path))


def validate(targets: Sequence[str], schema: bool) -> Validation:
    if schema:
        from harness.targets.schema import ScenarioFile

        return Validation(schema=ScenarioFile.model_json_schema())
    names = [str(path) for text in targets for path in expand_folder(text)] if targets else list(known_scenarios())
    valid, problems = [], []
    for name in names:
        try:
            valid += load_target(name)
        except InputError as error:
            problems.append(error)
    if problems:
        raise ScenarioError("\n".join(map(str, problems)))
    return Validation(valid=tuple(ValidTarget(one.name, len(one.cases), one.notices) for one in valid))
