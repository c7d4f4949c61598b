"""Times EDy's learning on generated posteriors, as its labelled set grows tenfold."""

import math

from posteriors import blurred_classes, run_ordq

SIZES = [20_000, 50_000, 100_000, 200_000]


def main() -> None:
    times = {}
    for items in SIZES:
        work = blurred_classes(10, items)
        times[items] = min(float(run_ordq(work, "edy", rounds=1)["learning"]) for _ in range(3))
    print("items    learning  growth  n log n")
    for n, seconds in times.items():
        law = n * math.log(n, SIZES[0]) / SIZES[0]
        print(f"{n:<8} {seconds:6.3f} s {seconds / times[SIZES[0]]:7.1f} {law:8.1f}")


if __name__ == "__main__":
    main()
