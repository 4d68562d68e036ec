"""`doctor`: examines this machine."""

from typing import TYPE_CHECKING, Annotated

from harness.commands.common.call import Call
from harness.commands.common.flags import Flag

if TYPE_CHECKING:
    from harness.commands.doctor.answer import CudaExamination, Examination


def doctor(
    call: Call,
    *,
    cuda: Annotated[str, Flag("RELEASES", "Build these GPU environments and load their libraries. Needs no GPU.")] = "",
) -> "Examination | CudaExamination":
    """Say what this machine can run, and why not the rest."""
    from harness.commands.doctor import checks
    from harness.envs.cache import open_cache

    return checks.check_cuda(open_cache(), cuda, call.progress) if cuda else checks.examine(open_cache())
