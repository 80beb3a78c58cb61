"""How often a 90% window truly holds, and how large it is, on simulated processes whose truth is known.

Each table has 100 random rows of four inputs, and normal noise of a tenth of the signal's deviation. The lower limit
is the signal's median. With `words`, the table says only whether each row passed. Needs numpy and scipy, and the
program in `$JOMINY` or `target/release`.

    python benchmarks/window.py [SEEDS] [words] [PROCESS ...] [-- FLAGS FOR JOMINY]
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import norm

Array = NDArray[np.float64]
Signal = Callable[[Array], Array]

JOMINY = os.environ.get("JOMINY", "target/release/jominy")
ROWS, INPUTS, CHANCE = 100, ["a", "b", "c", "d"], 0.9
PROCESSES: dict[str, Signal] = {
    "bowl": lambda x: 100 - (x - [0.5, 0.6, 0.4, 0.55]) ** 2 @ [40, 30, 20, 10],
    "slope": lambda x: 50 + x @ [8, -5, 3, 0],
    "peak": lambda x: 60 + 30 * np.exp(-((x - [0.6, 0.4, 0.5, 0.5]) ** 2) @ [5, 4, 2, 0.5]),
    "friedman": lambda x: 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3],
    "ratio": lambda x: (
        70 + 25 * np.exp(-((np.log((0.7 + 0.6 * x[:, 0]) / (0.4 + 0.5 * x[:, 1]) / 1.53) / 0.35) ** 2)) + 6 * x[:, 2]
    ),
}


def grid(low: Array, high: Array, steps: int) -> Array:
    shares = np.array(list(itertools.product(np.linspace(0, 1, steps), repeat=len(INPUTS))))
    return low + shares * (high - low)


def best_volume(signal: Signal, floor: float) -> float:
    """Of the largest box in the unit cube where the signal stays above `floor`."""
    shares = grid(np.zeros(4), np.ones(4), 5)
    points = np.random.default_rng(0).random((2000, 4))
    room = {"type": "ineq", "fun": lambda ends: signal(ends[:4] + shares * (ends[4:] - ends[:4])) - floor}
    volumes = []
    for start in points[np.argsort(-signal(points))[:400:50]]:
        found = minimize(
            lambda ends: -np.log(np.maximum(ends[4:] - ends[:4], 1e-9)).sum(),
            np.clip(np.r_[start - 0.02, start + 0.02], 0, 1),
            bounds=[(0, 1)] * 8,
            constraints=room,
        )
        if room["fun"](found.x).min() > -1e-4:
            volumes.append(float(np.exp(-found.fun)))
    return max(volumes)


def window(x: Array, y: Array, limit: float, in_words: bool, flags: list[str]) -> Array | None:
    """The low and high ends, or None for a refusal."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "simulated.csv"
        np.savetxt(
            table, np.c_[x, y >= limit if in_words else y], "%.3f", ",", header=",".join([*INPUTS, "y"]), comments=""
        )
        requirement = "y == 1" if in_words else f"y >= {limit}"
        command = [JOMINY, "window", str(table), "--result", "y", "--require", requirement, "--json", "--yes", *flags]
        ranges = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["ranges"]
    return np.array([ranges[name] for name in INPUTS]).T if ranges else None


def check(name: str, seeds: int, in_words: bool, flags: list[str]) -> None:
    signal = PROCESSES[name]
    values = signal(np.random.default_rng(0).random((100_000, 4)))
    noise, limit = values.std() / 10, round(float(np.median(values)), 2)
    floor = limit + norm.ppf(CHANCE) * noise
    best, held, refused, volume = best_volume(signal, floor), 0, 0, 0.0
    for seed in range(1, seeds + 1):
        rng = np.random.default_rng(seed)
        x = rng.random((ROWS, 4)).round(3)
        ends = window(x, signal(x) + noise * rng.standard_normal(ROWS), limit, in_words, flags)
        if ends is None:
            refused += 1
        else:
            held += signal(grid(ends[0], ends[1], 9)).min() >= floor
            volume += np.prod(ends[1] - ends[0])
    print(f"{name:9} held in {held} of {seeds}, {refused} refused, {volume / seeds / best:.0%} of the best volume")


def main() -> None:
    arguments = [*sys.argv[1:], "--"]
    own, flags = arguments[: arguments.index("--")], arguments[arguments.index("--") + 1 : -1]
    for name in [name for name in own[1:] if name != "words"] or PROCESSES:
        check(name, int(own[0]) if own else 100, "words" in own, flags)


if __name__ == "__main__":
    main()
