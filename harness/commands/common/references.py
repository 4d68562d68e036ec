"""Chooses the release whose predictions a saved model's are compared with."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from zipfile import BadZipFile, ZipFile, is_zipfile

from harness.log import tolerating
from harness.measure.devices import Devices
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial
from harness.model import Outcome
from harness.releases.selector import find_version, last_patches
from harness.targets.adjust import Adjustments, adjust_case
from harness.targets.case import Case, Scenario
from harness.targets.from_model import FIRST_THAT_LOADS

_SNIFFED_BYTES = 4 * 2**20


def with_reference(
    measurer: Measurer, devices: Devices, versions: Sequence[str], scenario: Scenario, prefer: Sequence[str]
) -> Scenario:
    """Gives a saved model its reference: the release that wrote it, or else the first that loads it, if any does."""
    case = scenario.primary
    if not case.same_as or case.same_as.release != FIRST_THAT_LOADS:
        return scenario
    device = devices.one(scenario)
    written_by = find_version(_version_in_file(case) or "0", versions)
    preferred = sorted(prefer, key=lambda release: release != written_by)
    candidates = preferred or [written_by or "", *reversed(last_patches(versions))]
    loading = replace(case, same_as=None, keeps_values=True, context=(*case.context, "loading only"))
    for release in filter(None, candidates):
        if measurer.measure_one(Trial(loading, release, device)).outcome is Outcome.PASS:
            change = Adjustments(same_as=replace(case.same_as, release=release))
            return replace(scenario, cases=(adjust_case(case, change),), whole=scenario.whole or scenario)
    return replace(scenario, cases=(loading,), whole=scenario.whole or scenario)


def _version_in_file(case: Case) -> str:
    """Guesses the release that wrote a model, or returns "".

    Keras 2 shares TensorFlow's version numbers from 2.6, and a SavedModel names TensorFlow's own.
    """
    path = next((file.path for name, file in case.files.items() if name.endswith("saved_model.pb")), None)
    path = path or next(iter(case.files.values())).path
    if is_zipfile(path):
        with tolerating("read the model's metadata", KeyError, ValueError, BadZipFile), ZipFile(path) as archive:
            return "".join(re.findall(r"^2\.\d+\.\d+", str(json.loads(archive.read("metadata.json"))["keras_version"])))
    with path.open("rb") as file:
        # In a SavedModel, the tag of the next field happens to be the character "2".
        found = re.search(rb"(?<![\d.])2\.\d\d?\.\d(?:(?![\d.])|(?=2.v))", file.read(_SNIFFED_BYTES))
    return found[0].decode() if found else ""
