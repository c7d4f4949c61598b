"""`python -m ordq_text COMMAND ARGUMENT...`, which is what the program `ordq` starts."""

import importlib
import sys

from ordq_text.command_line import InputError, exit_status

MODULES = {"fine-tune": "fine_tune", "prepare-amazon": "prepare_amazon"}


def refuse(cause: str, fix: str) -> int:
    def fail() -> None:
        raise InputError(cause, fix=fix)

    return exit_status(fail)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in MODULES:
        return refuse("no command is given", "the commands are " + " and ".join(MODULES))
    command, *rest = arguments
    try:
        return int(importlib.import_module(f"ordq_text.{MODULES[command]}").main(rest))
    except ModuleNotFoundError as error:
        return refuse(
            f"`ordq {command}` needs the package `{error.name}`, which Python lacks",
            "install the extra `ordq[text]`",
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
