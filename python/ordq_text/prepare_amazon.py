"""Builds the three pools of Amazon-OQ-BK from raw reviews, one JSON object on each line."""

import argparse
import csv
import json
import random
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ordq_text.command_line import InputError, at_least, exit_status, note
from ordq_text.files import read_lines, replacing
from ordq_text.stratify import POOLS, apportion, generator

STARS = range(1, 6)
MIN_CHARACTERS = 200
LINES_PER_NOTE = 1_000_000
VOTE_COUNT = re.compile(r"[0-9]+|[0-9]{1,3}(,[0-9]{3})+")

UNRATED = "without stars"
TOO_SHORT = f"shorter than {MIN_CHARACTERS} characters"
NOT_USEFUL = "without a useful vote"


@dataclass(frozen=True)
class Review:
    stars: int  # 0 if unrated.
    text: str
    useful_votes: int


class Reservoir:
    """A uniform sample of a stream of line numbers (Vitter's algorithm R)."""

    def __init__(self, capacity: int, rng: random.Random) -> None:
        self.seen = 0
        self._capacity = capacity
        self._rng = rng
        self._lines = array("q")

    def offer(self, line: int) -> None:
        self.seen += 1
        if len(self._lines) < self._capacity:
            self._lines.append(line)
        elif (slot := self._rng.randrange(self.seen)) < self._capacity:
            self._lines[slot] = line

    def take(self, count: int) -> list[int]:
        """Removes `count` lines at random, once the stream has ended."""
        self._rng.shuffle(self._lines)
        return [self._lines.pop() for _ in range(count)]


def parse_review(line: str, path: Path, number: int) -> Review:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        cause = f"the line is not JSON, at column {error.pos + 1}: {error.msg.removesuffix(' at')}"
        raise InputError(cause, path, number) from error
    except (ValueError, RecursionError) as error:  # Thousands of digits, or of brackets.
        raise InputError(f"the line is not a review: {error}", path, number) from error

    def mistyped(field: str, expected: str) -> InputError:
        found = json.dumps(record[field])[:40] if field in record else "missing"
        return InputError(f"`{field}` must be {expected}, but is {found}", path, number)

    if not isinstance(record, dict):
        raise InputError("the line is not a JSON object", path, number)
    stars = record.get("overall")
    if isinstance(stars, bool) or stars is None or stars not in (0, *STARS):
        raise mistyped("overall", "a number of stars, at most 5")
    text = record.get("reviewText", "")
    if not isinstance(text, str):
        raise mistyped("reviewText", "a string")

    if "helpful" in record:
        pair = record["helpful"]
        if not (isinstance(pair, list) and len(pair) == 2 and all(map(is_count, pair))):
            raise mistyped("helpful", "two counts, [useful, total]")
        return Review(int(stars), text, pair[0])
    votes = record.get("vote", "0")
    if not (isinstance(votes, str) and len(votes) < 20 and VOTE_COUNT.fullmatch(votes)):
        raise mistyped("vote", 'a count in a string, such as "1,234"')
    return Review(int(stars), text, int(votes.replace(",", "")))


def is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def reason_to_drop(review: Review) -> str | None:
    if review.stars == 0:
        return UNRATED
    if len(review.text) < MIN_CHARACTERS:
        return TOO_SHORT
    if review.useful_votes == 0:
        return NOT_USEFUL
    return None


def numbered_lines(path: Path, activity: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path), start=1):
        if number % LINES_PER_NOTE == 0:
            note(f"{activity}: line {number:,}")
        if not line.isspace():
            yield number, line


def survey(path: Path, capacity: int, seed: int) -> tuple[list[Reservoir], Counter[str]]:
    """Returns a sample of each class's lines that pass the filters, and the counts of the rest."""
    reservoirs = [Reservoir(capacity, generator(seed, f"{stars} stars")) for stars in STARS]
    dropped = Counter({UNRATED: 0, TOO_SHORT: 0, NOT_USEFUL: 0})
    for number, line in numbered_lines(path, "Filtering"):
        review = parse_review(line, path, number)
        if reason := reason_to_drop(review):
            dropped[reason] += 1
        else:
            reservoirs[review.stars - 1].offer(number)
    return reservoirs, dropped


def pool_quotas(class_sizes: list[int], train: int, max_pool: int) -> dict[str, list[int]]:
    """Returns the rows of each class in each pool."""
    rest = sum(class_sizes) - train
    if rest < 2:
        raise InputError(
            f"{sum(class_sizes):,} reviews pass the filters, "
            f"too few for {train:,} to train and two more pools",
            fix="lower --train",
        )
    pool_sizes = (train, min(max_pool, rest // 2), min(max_pool, rest - rest // 2))
    quotas = {}
    for pool, size in zip(POOLS, pool_sizes, strict=True):
        quotas[pool] = apportion(class_sizes, size)
        class_sizes = [left - used for left, used in zip(class_sizes, quotas[pool], strict=True)]
        if 0 in quotas[pool]:
            raise InputError(
                f"the {pool} pool would have no {quotas[pool].index(0) + 1}-star review",
                fix="enlarge the pool, or use more reviews",
            )
    return quotas


def copy_reviews(path: Path, pool_of_line: dict[int, str], outputs: dict[str, Path]) -> None:
    with ExitStack() as stack:
        writers = {}
        for pool, output in outputs.items():
            # JSON can hold half of a surrogate pair, which UTF-8 cannot.
            file = output.open("w", encoding="utf-8", errors="replace", newline="")
            writers[pool] = csv.writer(stack.enter_context(file))
            writers[pool].writerow(["label", "text"])
        last_line = max(pool_of_line)
        for number, line in numbered_lines(path, "Copying"):
            if number in pool_of_line:
                review = parse_review(line, path, number)
                # Many readers of CSV refuse a NUL.
                text = review.text.replace("\0", " ")
                writers[pool_of_line[number]].writerow([review.stars - 1, text])
            if number == last_line:
                return
    raise InputError("the file became shorter while it was read", path)


def run(options: argparse.Namespace) -> None:
    source: Path = options.reviews
    if source.exists() and not source.is_file():
        raise InputError("the reviews are read twice, so they must be in a file", source)
    try:
        options.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", options.output) from error

    with ExitStack() as stack:
        outputs = {
            pool: stack.enter_context(replacing(options.output / f"{pool}.csv", [source]))
            for pool in POOLS
        }
        reservoirs, dropped = survey(source, options.train + 2 * options.max_pool, options.seed)
        class_sizes = [reservoir.seen for reservoir in reservoirs]
        print(f"read: {sum(class_sizes) + dropped.total():,}")
        for reason, count in dropped.items():
            print(f"dropped, {reason}: {count:,}")
        print(describe("kept", class_sizes), flush=True)

        quotas = pool_quotas(class_sizes, options.train, options.max_pool)
        pool_of_line = {
            line: pool
            for pool, counts in quotas.items()
            for reservoir, count in zip(reservoirs, counts, strict=True)
            for line in reservoir.take(count)
        }
        copy_reviews(source, pool_of_line, outputs)
    for pool, counts in quotas.items():
        print(describe(f"{pool}.csv", counts))


def describe(name: str, class_sizes: Sequence[int]) -> str:
    by_stars = " / ".join(f"{size:,}" for size in class_sizes)
    return f"{name}: {sum(class_sizes):,} (1 to 5 stars: {by_stars})"


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ordq prepare-amazon", description=__doc__)
    add = parser.add_argument
    add("reviews", type=Path, help="JSON lines in the layout of 2014 or 2018, gzipped or not")
    add("-o", "--output", required=True, type=Path, help="the folder for the three CSV files")
    add("--train", type=at_least(1), default=20_000, help="training rows (default: %(default)s)")
    add(
        "--max-pool",
        type=at_least(1),
        default=100_000,
        help="the most rows in each of the other two pools (default: %(default)s)",
    )
    add("--seed", type=at_least(0), default=1, help="of all draws (default: %(default)s)")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    return exit_status(lambda: run(options))
