"""Which devices a question is answered for."""

from collections.abc import Iterable

from harness.errors import NoAnswer, NoDeviceError
from harness.execute.run import Executor
from harness.model import NO_GPU, Device, Machine
from harness.targets.case import Case, Scenario


class Devices:
    def __init__(self, executor: Executor, named: Device | None) -> None:
        self._named = named
        self._machines = {device: executor.machines(device) for device in Device}

    def machines(self, device: Device) -> list[Machine]:
        """Returns every kind of machine that has the device, the usual one first."""
        return self._machines[device]

    def in_words(self, device: Device) -> str:
        return str(self._machines[device][0])

    def present(self, case: Case) -> list[Device]:
        if self._named and not self._machines[self._named]:
            raise NoAnswer(f"--device {self._named} was asked for, but {NO_GPU}.", "`tensorbisect doctor` shows why.")
        return [self._named] if self._named else [device for device in case.devices if self._machines[device]]

    def absent(self, cases: Iterable[Case]) -> tuple[Device, ...]:
        wanted = [] if self._named else [device for case in cases for device in case.devices]
        return tuple(device for device in dict.fromkeys(wanted) if not self._machines[device])

    def one(self, scenario: Scenario) -> Device:
        """Returns the device that a search follows: the one that the claim is about, if it is here."""
        present = self.present(scenario.primary)
        if not present:
            raise NoDeviceError(
                f"Nothing was measured: {scenario.name} needs a GPU, and {NO_GPU}.",
                "Run it on a machine with one, or add --device cpu.",
            )
        return scenario.claim.device if scenario.claim.device in present else present[0]
