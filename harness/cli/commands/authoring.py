"""Commands for writing scenarios. None of them installs anything."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli.options import Json, Targets
from harness.cli.present.answer import Answer
from harness.errors import ScenarioError, UsageError
from harness.text import columns, counted


def list_(
    tag: Annotated[str, Option(help="Only scenarios with this tag, or in this folder.")] = "", json: Json = False
) -> Answer:
    """List the bundled scenarios, and those in ./scenarios."""
    from harness.scenario.targets import load_targets

    scenarios = [one for one in load_targets(()) if not tag or tag in (*one.tags, one.area)]
    listing = [
        {
            **{key: getattr(one, key) for key in ("name", "title", "kind", "area", "tags")},
            "variants": list(dict.fromkeys(case.variant for case in one.cases)),
            "devices": sorted({device for case in one.cases for device in case.devices}),
        }
        for one in scenarios
    ]
    text = columns((one.name, one.area, one.title) for one in scenarios) or f"No scenario has the tag '{tag}'."
    return Answer(text, {"scenarios": listing})


def new(
    name: Annotated[str, Argument(metavar="NAME", help="A name, for scenarios/NAME.yaml, or a .yaml path.")],
    json: Json = False,
) -> Answer:
    """Write a new scenario to start from."""
    from harness import scenario
    from harness.files import write_atomically
    from harness.store.results import slug

    is_path = Path(name).suffix in (".yaml", ".yml")
    if not is_path and slug(name) != name:
        raise UsageError(f"'{name}' cannot name a scenario.", "Use letters, digits, _ and -, or give a .yaml path.")
    path = Path(name) if is_path else Path("scenarios") / f"{name}.yaml"
    if path.exists():
        raise UsageError(f"{path} already exists.", "Choose another name.")
    write_atomically(path, (Path(scenario.__file__).parent / "template.yaml").read_bytes())
    steps = f"  tensorbisect validate {shlex.quote(str(path))}\n  tensorbisect run {shlex.quote(str(path))} --tf latest"
    return Answer(f"Wrote {path}. Edit it, then:\n{steps}", {"path": str(path)})


def validate(
    targets: Targets = None,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of a scenario, for editors.")] = False,
    json_: Json = False,
) -> Answer:
    """Check scenarios and scripts for mistakes, without running them."""
    from harness.scenario.schema import ScenarioFile
    from harness.scenario.targets import expand_folder, known_scenarios, load_target

    if schema:
        return Answer(
            json.dumps(ScenarioFile.model_json_schema(), indent=1), {"schema": ScenarioFile.model_json_schema()}
        )
    names = [str(path) for text in targets for path in expand_folder(text)] if targets else list(known_scenarios())
    valid, problems = [], []
    for name in names:
        try:
            valid += load_target(name)
        except UsageError as error:
            problems.append(error)
    if problems:
        raise ScenarioError("\n".join(map(str, problems)))
    lines = [
        line
        for one in valid
        for line in (f"{one.name}: valid, {counted(len(one.cases), 'case')}", *(f"  {note}" for note in one.notices))
    ]
    return Answer("\n".join(lines), {"valid": [{"name": one.name, "cases": len(one.cases)} for one in valid]})
