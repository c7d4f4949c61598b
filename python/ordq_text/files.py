"""Reading lines with errors that name the place, and writing all of a file or nothing."""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ordq_text.command_line import InputError

GZIP_MAGIC = b"\x1f\x8b"


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a plain or gzipped UTF-8 file, each with its line ending."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    number = 1
    with file:
        try:
            compressed = file.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC)
            for line in gzip.GzipFile(fileobj=file) if compressed else file:
                yield line.decode("utf-8-sig" if number == 1 else "utf-8")
                number += 1
        except UnicodeDecodeError as error:
            raise InputError("the line is not UTF-8", path, number) from error
        except (EOFError, OSError, zlib.error) as error:
            raise InputError(f"the file is cut short or damaged: {error}", path, number) from error


@contextmanager
def replacing(path: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """Yields a temporary file, which becomes `path` if the block succeeds.

    Entering fails if `path` cannot be written, so enter before the long work.
    An OSError from the block counts as a failure to write.
    """
    temporary = path.parent / f"{path.name}.{os.getpid()}.tmp"
    try:
        if path.exists() and not path.is_file():
            raise InputError("the output exists, and is not a file", path)
        if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError("the output would replace the input", path)
        temporary.touch()
        try:
            yield temporary
            with temporary.open("rb") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the output: {error.strerror or error}", path) from error
