"""What the tools share as commands: errors, notes and checked options."""

import argparse
import signal
import sys
from collections.abc import Callable
from pathlib import Path

BAD_INPUT = 2
INTERRUPTED = 130


class InputError(Exception):
    """Something that the user can put right."""

    def __init__(
        self, cause: str, path: Path | None = None, line: int | None = None, *, fix: str = ""
    ) -> None:
        parts = [f"error: {cause}"]
        if path is not None:
            parts.append(f"  --> {path}" if line is None else f"  --> {path}:{line}")
        if fix:
            parts.append(f"help: {fix}")
        super().__init__("\n".join(parts))


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def at_least(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return integer


def share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError("must lie between 0 and 1")
    return float(text)


def exit_status(work: Callable[[], None]) -> int:
    # A scheduler's time limit then removes temporary files, as Ctrl-C does.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        work()
    except InputError as error:
        note(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        note("Interrupted.")
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    return 0
