"""The entry point, and the only place that turns an error into an exit status."""

import gc
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import typer
from typer.core import TyperGroup

from harness.cli.commands import BY_SITUATION, MEASURING
from harness.cli.options import Invocation, calling_a_session
from harness.cli.terminal import Terminal
from harness.errors import Error, InputError, Interrupted, StorageError
from harness.model import FORMAT
from harness.text import printable

if TYPE_CHECKING:
    from harness.answers.base import Answer

INTERRUPTED = 130


class _BySituation(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for situation, declared in BY_SITUATION.items():
            names = [command.__name__.rstrip("_") for command in declared]
            with formatter.section(situation):
                formatter.write_dl([(name.ljust(9), self.commands[name].get_short_help_str(96)) for name in names])


app = typer.Typer(
    help="Which TensorFlow release broke or fixed it, was it TensorFlow or a dependency, and what do I pin?\n\n"
    "A TARGET is a scenario's name, NAME:VARIANT, a .yaml, .py, .ipynb or .md file, a saved model, a folder, "
    "or a command after '--'. Targets are code, and run with your rights.",
    cls=_BySituation,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (command for group in BY_SITUATION.values() for command in group):
    app.command(_command.__name__.rstrip("_"))(calling_a_session(_command, measures=_command in MEASURING))


def _split(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """(our arguments, the command target). After '--', a file or a scenario's name is still just a target."""
    if "--" not in argv:
        return list(argv), []
    ours, rest = list(argv[: argv.index("--")]), list(argv[argv.index("--") + 1 :])
    from harness.targets.loading import known_scenarios

    if rest and (rest[0].partition(":")[0] in known_scenarios() or Path(rest[0]).suffix in (".yaml", ".yml", ".ipynb")):
        return [*ours, *rest], []
    if rest and rest[0].endswith(".py"):
        return ([*ours, *rest], []) if len(rest) == 1 else (ours, ["python", *rest])
    return ours, rest


def _answer(ours: list[str], command: list[str]) -> "Answer | int":
    """An exit status alone where Typer has answered, as for --help."""
    is_text = not {"--json", "--markdown"} & {*ours}
    terminal = Terminal(output_to_stdout=ours[:1] == ["run"] and is_text, answers_to_stdout=is_text)
    try:
        answer: Answer | Interrupted | int = app(
            ours or ["--help"], "tensorbisect", obj=Invocation(command, terminal), standalone_mode=False
        )
    except typer.Abort:
        raise KeyboardInterrupt from None
    except Exception as error:
        # Typer does not export the base class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        name = f"{ours[0]} " if any(c.name == ours[0] for c in app.registered_commands) else ""
        raise InputError(error.format_message(), f"See `tensorbisect {name}--help`.") from None
    finally:
        terminal.close()
    if isinstance(answer, Interrupted):
        raise answer
    if answer == INTERRUPTED:
        raise KeyboardInterrupt
    return answer


def execute(argv: Sequence[str]) -> int:
    if list(argv) == ["--version"]:
        from importlib.metadata import version

        _show(f"tensorbisect {version('tensorbisect')}")
        return 0
    flags = argv[: argv.index("--")] if "--" in argv else argv
    as_json = "--json" in flags
    try:
        answer = _answer(*_split(argv))
        if isinstance(answer, int):
            return answer
        _show(answer.to_json() if as_json else _in_words(answer, flags))
        return answer.exit_status
    except Error as error:
        return _fail(error.message, error.advice, error.exit_status, as_json)
    except KeyboardInterrupt as interrupt:
        partial = interrupt.answer if isinstance(interrupt, Interrupted) else None
        if partial and not as_json:
            with suppress(StorageError):
                _show(_in_words(partial, flags))
        advice = "Finished runs are kept, and the same command carries on."
        return _fail("Interrupted.", advice, INTERRUPTED, as_json, partial)
    except Exception as error:
        import traceback

        # Left to Python, this would exit 1, which means "the gate failed".
        traceback.print_exc()
        return _fail(f"Internal error: {error!r}", "Please report it, with the traceback above.", 3, as_json)


def _in_words(answer: "Answer", flags: Sequence[str]) -> str:
    return answer.to_markdown() if "--markdown" in flags else str(answer)


def _show(content: str | dict[str, Any]) -> None:
    try:
        print(content if isinstance(content, str) else json.dumps(content, indent=1), flush=True)
    except OSError as error:
        # Python would try again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise StorageError(f"Cannot write the answer: {error.strerror}.", "Send it somewhere else.") from None


def _fail(message: str, advice: str, status: int, as_json: bool, partial: "Answer | None" = None) -> int:
    print(printable(f"tensorbisect: {message}\n{advice}".strip()), file=sys.stderr)
    if as_json:
        known = partial.to_json() if partial else {}
        with suppress(StorageError):
            _show({"format": FORMAT, **known, "error": {"message": message, "advice": advice}})
    return status


def main() -> NoReturn:
    # Starting up makes many objects that all stay, so collecting among them only takes time.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
