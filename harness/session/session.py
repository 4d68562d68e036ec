"""The public entry to every question."""

from harness.session.housekeeping import Housekeeping
from harness.session.knowing import Knowing
from harness.session.running import Running
from harness.session.searching import Searching
from harness.session.upgrading import Upgrading


class Session(Running, Searching, Upgrading, Knowing, Housekeeping):
    """Each command is a method, and its long flags are the keywords. Nothing is printed.

    A question raises InputError where the command exits 2, and NoAnswer where it ends in an error with status 3.
    """
