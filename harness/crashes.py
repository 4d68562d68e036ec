"""Which exit statuses mean that a process died, whichever system ran it and whichever reads the record."""

# A stored status gives a signal as minus its number on Linux.
SIGNALS = dict(
    enumerate(
        "SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM "  # noqa: SIM905
        "SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF "
        "SIGWINCH SIGIO SIGPWR SIGSYS".split(),
        1,
    )
)
STATUS_OF = {name: -number for number, name in SIGNALS.items()}
_WINDOWS_FAULTS = {
    0x80000003: "STATUS_BREAKPOINT",
    0xC0000005: "STATUS_ACCESS_VIOLATION",
    0xC000001D: "STATUS_ILLEGAL_INSTRUCTION",
    0xC0000094: "STATUS_INTEGER_DIVIDE_BY_ZERO",
    0xC00000FD: "STATUS_STACK_OVERFLOW",
    0xC000013A: "STATUS_CONTROL_C_EXIT",
    0xC0000374: "STATUS_HEAP_CORRUPTION",
    0xC0000409: "STATUS_STACK_BUFFER_OVERRUN",
    0xE06D7363: "EH_EXCEPTION_NUMBER",
}


def is_crash(status: int) -> bool:
    """Whether a status means that the process died. On Windows, `sys.exit(-1)` gives 0xFFFFFFFF, which does not."""
    return status < 0 or status in _WINDOWS_FAULTS or status >> 28 == 0xC


def in_words(status: int) -> str:
    if name := SIGNALS.get(-status) or _WINDOWS_FAULTS.get(status):
        return f"killed by {name}"
    return f"killed by 0x{status:X}" if status > 0 and is_crash(status) else f"exit status {status}"
