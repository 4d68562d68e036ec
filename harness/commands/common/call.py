"""What a command's function is given, besides its own arguments."""

import threading
from dataclasses import dataclass

from harness.commands.common.command_line import CommandLine
from harness.commands.common.settings import Settings
from harness.progress import Progress


@dataclass(frozen=True)
class Call:
    # The session's options and the call's own `**options`, checked. A command reads the shared flags only from here.
    settings: Settings
    command_line: CommandLine
    progress: Progress
    # Set when the work is to stop. It belongs to this call alone, so one that fails cancels no other.
    cancel: threading.Event
