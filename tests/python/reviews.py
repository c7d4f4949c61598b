"""Made-up labelled texts."""

import csv
import random

MOODS = ["awful", "fair", "great"]
DIGITS = list("0123456789")
WORDS = [*MOODS, *DIGITS]
CLASS_SIZES = [60, 120, 180]


def make_rows(labels=(1, 2, 3)):
    """Distinct texts of many lengths, whose words give the class away."""
    rng = random.Random(0)
    classes = [index for index, size in enumerate(CLASS_SIZES) for _ in range(size)]
    rng.shuffle(classes)
    return [
        (labels[index], " ".join([MOODS[index]] * rng.randint(1, 20) + list(str(row))))
        for row, index in enumerate(classes)
    ]


def write_csv(path, rows, header=("label", "text")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path
