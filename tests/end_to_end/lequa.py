"""Writes small tasks in the layouts of LeQua's archives."""

import csv

import numpy as np

WORDS = [f"w{number}" for number in range(60)]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_task(folder, classes=3, size=40, samples=(6, 12), text=False, training_samples=False):
    """Returns the folder `public`."""
    public = folder / "public"
    rng = np.random.default_rng(classes)
    centres = rng.normal(size=(classes, 6)) * 1.5
    columns = ["text"] if text else list(range(6))

    def item(label):
        if not text:
            return list(np.round(centres[label] + rng.normal(size=6), 4))
        words = [WORDS[(3 * label + int(rng.exponential(6))) % 60] for _ in range(12)]
        return [", ".join(words[:6]) + '\n"' + " ".join(words[6:])]

    labelled = [[label, *item(label)] for label in np.arange(60 * classes) % classes]
    if training_samples:
        for number in range(3):
            rows = labelled[20 * classes * number : 20 * classes * (number + 1)]
            write_rows(public / "training_samples" / f"{number}.txt", [["label", *columns], *rows])
    else:
        write_rows(public / "training_data.txt", [["label", *columns], *labelled])
    (public / "label_map.txt").write_text("".join(f"Kind {n}\t{n}\n" for n in range(classes)))
    for stage, count in zip(["dev", "test"], samples, strict=True):
        truth = [["id", *range(classes)]]
        for number in range(count):
            counts = rng.multinomial(size, rng.dirichlet(np.ones(classes)))
            rows = [item(label) for label in rng.permutation(np.repeat(range(classes), counts))]
            write_rows(public / f"{stage}_samples" / f"{number}.txt", [columns, *rows])
            truth.append([number, *(counts / size)])
        write_rows(public / f"{stage}_prevalences.txt", truth)
    return public
