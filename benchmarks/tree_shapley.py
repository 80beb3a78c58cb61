"""`explain --only shap` on a forest, as a whole process, beside shap's TreeExplainer on a like forest.

Needs scikit-learn and shap, and the program in `$JOMINY` or `target/release`. The data is simulated. shap is timed
with the rows as background, which gives the same kind of value, and by its quicker path-dependent method.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import shap
from sklearn.ensemble import RandomForestRegressor

JOMINY = os.environ.get("JOMINY", "target/release/jominy")
# Rows, inputs and trees.
SIZES = [(64, 12, 500), (300, 8, 200), (1000, 8, 20)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def jominy(*arguments: object) -> None:
    subprocess.run([JOMINY, *map(str, arguments), "--force"], check=True, capture_output=True)


def compare(rows: int, inputs: int, trees: int, folder: Path) -> None:
    rng = np.random.default_rng(0)
    x = rng.random((rows, inputs))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + rng.standard_normal(rows)
    table, model, mtry = folder / "simulated.csv", folder / "forest.jominy", inputs // 3
    header = ",".join([*(f"x{at + 1}" for at in range(inputs)), "y"])
    np.savetxt(table, np.c_[x, y], "%.5f", ",", header=header, comments="")
    settings = [f"--set={setting}" for setting in (f"trees={trees}", f"mtry={mtry}", "min_leaf=1")]
    jominy("fit", table, "--target", "y", "--model", "forest", *settings, "-o", model)
    ours = min(seconds(partial(jominy, "explain", model, "--only", "shap", "-o", folder / "s.csv")) for _ in range(3))
    forest = RandomForestRegressor(trees, max_features=mtry, random_state=0).fit(x, y)
    background = shap.maskers.Independent(x, max_samples=rows)
    peers = {"interventional": shap.TreeExplainer(forest, background), "path-dependent": shap.TreeExplainer(forest)}
    for name, explainer in peers.items():
        theirs = seconds(partial(explainer.shap_values, x, check_additivity=False))
        size = f"{rows} rows, {inputs} inputs, {trees} trees"
        print(f"{size}: {ours:.3f} s against {theirs:.3f} s {name}, {theirs / ours:.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            compare(*size, Path(scratch))
