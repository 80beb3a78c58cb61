"""Fit plus predict through `jominy.Regressor`, beside scikit-learn and XGBoost at equal fixed settings.

Needs `pip install . xgboost-cpu`. The data is simulated, and every model may use all cores.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.svm import SVR
from xgboost import XGBRegressor

from jominy import Regressor

INPUTS = 8
SVR_SETTINGS = {"C": 10.0, "gamma": 0.08, "epsilon": 0.1}
BOOST = {"trees": 200, "learning_rate": 0.1, "max_depth": 5, "subsample": 1, "colsample": 1, "min_split_gain": 0}
KERNEL = ConstantKernel() * Matern(np.ones(INPUTS), nu=2.5) + WhiteKernel(0.1)

# Each peer is timed on one core and on all, where it has the choice, and its faster time counts.
PAIRS = {
    "svr": (Regressor("svr", SVR_SETTINGS), [SVR(**SVR_SETTINGS)]),
    "forest": (
        Regressor("forest", {"trees": 200, "mtry": 3, "min_leaf": 1}),
        [RandomForestRegressor(200, max_features=3, n_jobs=jobs) for jobs in (1, -1)],
    ),
    "boost": (
        Regressor("boost", BOOST),
        [XGBRegressor(n_estimators=200, learning_rate=0.1, max_depth=5, n_jobs=jobs) for jobs in (1, None)],
    ),
    "gp": (Regressor("gp"), [GaussianProcessRegressor(KERNEL)]),
}


def simulate(rows: int, seed: int) -> tuple[Any, Any]:
    """Friedman's first function, standardised so that the peers need no scaling."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, INPUTS))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return (x - 0.5) * 12**0.5, (y + rng.normal(size=rows) - 14.4) / 5


def median_seconds(work: Callable[[], object]) -> float:
    work()
    times: list[float] = []
    enough = time.perf_counter() + 0.5
    while len(times) < 3 or time.perf_counter() < enough:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(model: Any, rows: int) -> tuple[float, float, float]:
    """Seconds to fit and to predict as many new rows, their RMSE, and seconds to predict one row."""
    (x, y), (new, truth), model = simulate(rows, 1), simulate(rows, 2), clone(model)
    seconds = median_seconds(lambda: model.fit(x, y).predict(new))
    return seconds, np.sqrt(np.mean((model.predict(new) - truth) ** 2)), median_seconds(lambda: model.predict(new[:1]))


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Model | Rows | jominy, ms | Peer, ms | Times faster | RMSE over the peer's | One prediction, µs |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (ours, peers) in PAIRS.items():
        for rows in (30, 300) if name == "gp" else (30, 300, 3000):
            (seconds, rmse, one), (theirs, their_rmse, _) = measure(ours, rows), min(measure(p, rows) for p in peers)
            times = f"{seconds * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / seconds:.1f}"
            print(f"| {name} | {rows} | {times} | {rmse / their_rmse:.2f} | {one * 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main()
