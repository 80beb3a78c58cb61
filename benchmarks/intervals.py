"""How often the default model's 90% intervals hold fresh simulated rows, and whether its quoted RMSE is honest.

Usage: python3 benchmarks/intervals.py [JOMINY]
"""

import csv
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

JOMINY = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).parent.parent / "target" / "release" / "jominy")
TABLES, FRESH = 30, 200

Truth = Callable[[list[float]], float]

# The number of inputs, the noise's standard deviation, and the true surface.
SURFACES: list[tuple[int, float, Truth]] = [
    (4, 4, lambda x: 100 + 30 * x[0] - 20 * x[1] + 10 * x[2]),
    (6, 1, lambda x: 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]),
    (2, 0.05, lambda x: math.sin(5 * x[0]) * math.cos(3 * x[1])),
    (3, 0.3, lambda x: math.exp(x[0] + x[1]) + 2 * (x[2] > 0.6)),
]


def simulate(path: Path, rows: int, surface: tuple[int, float, Truth], rng: random.Random) -> list[float]:
    inputs, noise, truth = surface
    xs = [[round(rng.random(), 4) for _ in range(inputs)] for _ in range(rows)]
    ys = [round(rng.gauss(truth(x), noise), 4) for x in xs]
    header = [*(f"x{at + 1}" for at in range(inputs)), "y"]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*x, y] for x, y in zip(xs, ys, strict=True))])
    return ys


def jominy(*arguments: object) -> str:
    return subprocess.check_output([JOMINY, *map(str, arguments), "--force"], stderr=subprocess.DEVNULL, text=True)


def trial(folder: Path, rows: int, surface: tuple[int, float, Truth], rng: random.Random) -> tuple[float, float, float]:
    """The share of fresh rows covered, and the quoted and the real mean squared error."""
    seen, fresh, model, out = (folder / name for name in ("seen.csv", "fresh.csv", "model.jominy", "out.csv"))
    simulate(seen, rows, surface, rng)
    ys = simulate(fresh, FRESH, surface, rng)
    quoted = json.loads(jominy("fit", seen, "--target", "y", "-o", model, "--json"))["targets"][0]["mse"]
    jominy("predict", model, fresh, "-o", out)
    with out.open(encoding="utf-8-sig", newline="") as file:
        pairs = list(zip(ys, csv.DictReader(file), strict=True))
    covered = statistics.mean(float(row["y_low"]) <= y <= float(row["y_high"]) for y, row in pairs)
    return covered, quoted, statistics.mean((y - float(row["y_pred"])) ** 2 for y, row in pairs)


def main() -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (12, 25, 50):
            shares, ratios = [], []
            for surface in SURFACES:
                trials = [trial(Path(folder), rows, surface, rng) for _ in range(TABLES)]
                covered, quoted, real = map(statistics.mean, zip(*trials, strict=True))
                shares.append(covered)
                ratios.append(math.sqrt(quoted / real))
            print(
                f"{rows} rows: covers {statistics.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%}),",
                f"quoted RMSE over real {statistics.mean(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
