"""The command `ordq`, without MPI. It is also `python -m ordq`."""

import locale
import os
import signal
import sys

from ordq import _core


def restore_process_defaults() -> None:
    """Undoes what Python sets at its start, so that the command behaves as the program does."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    locale.setlocale(locale.LC_CTYPE, "C")


def main() -> int:
    arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
    restore_process_defaults()
    return _core.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
