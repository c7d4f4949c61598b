"""One row of the comparison with the peers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    """`ours` and `theirs` are CPU seconds for the same work."""

    work: str
    peer: str
    ours: float
    theirs: float
    agreement: str
