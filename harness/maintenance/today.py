"""Measures the atlas with the dependencies that people get now: `nox -s today -- [keras] [installs] [--all]`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from harness.atlas import surveyed, versions
from harness.atlas.surveyed import KerasSurvey, TodaysSurvey
from harness.maintenance.bench import survey_bench
from harness.maintenance.install_survey import InstallSurvey
from harness.maintenance.keras_survey import EveryKeras
from harness.model import Device
from harness.store.results import Store
from harness.targets.loading import load_targets


def survey(words: Sequence[str]) -> None:
    """Runs the surveys that are named, or both. What results/ holds is kept, unless --all is given."""
    symptoms = [
        (case, scenario.symptom)
        for scenario in load_targets([])
        for case in scenario.cases
        if case.role == "failure" and not case.benchmark and Device.CPU in case.devices
    ]
    with survey_bench() as bench:
        published, again = Store(Path("results"), bench.progress.warn), "--all" in words
        if "keras" in words or "installs" not in words:
            every_keras = [keras.version for keras in versions.shipped()["keras"]]
            known = KerasSurvey() if again else surveyed.read(published, KerasSurvey)
            surveyed.write(published, EveryKeras(bench, published, symptoms, known).run(every_keras))
        if "installs" in words or "keras" not in words:
            earlier = TodaysSurvey() if again else surveyed.read(published, TodaysSurvey)
            surveyed.write(published, InstallSurvey(bench, published, symptoms).run(earlier))


if __name__ == "__main__":
    survey(sys.argv[1:])
