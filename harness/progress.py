"""How lower layers tell the user what is going on, without printing."""

from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """Silent. The command line supplies one that shows things."""

    def say(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def output(self, text: str) -> None:
        """A piece of a target's own output, when the user asked to see it."""

    @contextmanager
    def activity(self, description: str) -> Iterator[None]:
        yield
