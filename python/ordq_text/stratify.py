"""Random parts of a set of rows that keep its class proportions."""

import random
from collections import defaultdict
from collections.abc import Sequence

POOLS = ("train", "validation", "test")


def generator(seed: int, purpose: str) -> random.Random:
    """Each purpose has its own stream, so that one option does not change another's draw."""
    return random.Random(f"{seed} {purpose}")


def apportion(sizes: Sequence[int], count: int) -> list[int]:
    """Divides `count`, at most the sum of `sizes`, in their proportions, by largest remainder."""
    total = sum(sizes)
    quotas = [size * count // total for size in sizes]
    by_remainder = sorted(range(len(sizes)), key=lambda index: -(sizes[index] * count % total))
    for index in by_remainder[: count - sum(quotas)]:
        quotas[index] += 1
    return quotas


def split(
    rows: Sequence[int], classes: Sequence[int], count: int, rng: random.Random
) -> tuple[list[int], list[int]]:
    """Returns `count` of `rows` and the rest, both ascending. `classes` is indexed by row."""
    rows_by_class: dict[int, list[int]] = defaultdict(list)
    for row in rows:
        rows_by_class[classes[row]].append(row)
    groups = list(rows_by_class.values())
    quotas = apportion([len(group) for group in groups], count)
    drawn: set[int] = set()
    for group, quota in zip(groups, quotas, strict=True):
        drawn.update(rng.sample(group, quota))
    return sorted(drawn), sorted(set(rows) - drawn)
