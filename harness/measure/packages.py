"""Which packages a trial runs with."""

from harness.envs.resolve import Resolver
from harness.measure.trial import Trial
from harness.model import PackageSet
from harness.releases.catalogue import Catalogue
from harness.targets.adjust import spec_on


class PackageChooser:
    def __init__(self, catalogue: Catalogue, resolver: Resolver) -> None:
        self._catalogue = catalogue
        self._resolver = resolver

    def __call__(self, trial: Trial) -> PackageSet:
        """Returns the trial's packages. Raises ConflictError if none go together, and BuildError if uv cannot tell."""
        spec = trial.swap or spec_on(trial.case, trial.release)
        return self._resolver.resolve(self._catalogue[trial.release], trial.device, spec)

    def has_wheel(self, trial: Trial) -> bool:
        return bool(self._catalogue[trial.release].distribution(trial.device, trial.case.spec.python))
