"""The default `suggest` beside BayBE's defaults, on simulated problems with noise and several peaks.

Each campaign draws a pool of candidates, starts from 10 of them and runs 10 rounds of 4. Both tools meet the same pool,
start and noise. The result is judged on the true, noiseless values of the rows that were picked: regret against the
pool's best row for one goal, and the share of the pool's hypervolume for two.

    pip install baybe==0.15.0
    python benchmarks/search.py --keep baybe.json
"""

import argparse
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
Recommender = Callable[[pd.DataFrame, pd.DataFrame, list[str], int], list[int]]

POOL, START, BATCH, ROUNDS = 1000, 10, 4, 10


@dataclass(frozen=True)
class Problem:
    inputs: int
    #: From rows in the unit cube to one column for each goal, all to be maximised.
    truth: Callable[[Array], Array]
    #: The noise's deviation, as a share of each goal's deviation over the pool.
    noise: float = 0.25


def hartmann(x: Array) -> Array:
    widths = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    peaks = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    bumps = np.exp(-(np.array(widths) * (x[:, None] - np.array(peaks) / 1e4) ** 2).sum(axis=2))
    return np.asarray(bumps @ np.array([[1.0], [1.2], [3.0], [3.2]]))


def ackley(x: Array) -> Array:
    """On -5 to 10, so that the peak is not at the centre."""
    z = 15 * x - 5
    funnel = 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1)))
    return np.asarray(funnel + np.exp(np.cos(2 * np.pi * z).mean(axis=1)) - 20 - np.e)[:, None]


def dtlz2(x: Array) -> Array:
    radius, angle = 1 + ((x[:, 1:] - 0.5) ** 2).sum(axis=1), x[:, 0] * np.pi / 2
    return -np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


PROBLEMS = {"hartmann-6": Problem(6, hartmann), "ackley-4": Problem(4, ackley), "dtlz2": Problem(5, dtlz2, 0.1)}


def jominy(measured: pd.DataFrame, pool: pd.DataFrame, goals: list[str], seed: int) -> list[int]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measured.to_csv(folder / "done.csv", index=False)
        pool.to_csv(folder / "pool.csv", index=False)
        command = [os.environ.get("JOMINY", "target/release/jominy"), "suggest", str(folder / "done.csv"), "--json"]
        command += ["--candidates", str(folder / "pool.csv"), "-n", str(BATCH), "--seed", str(seed)]
        command += [word for goal in goals for word in ("--maximize", goal)]
        outcome = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    picks = pd.DataFrame(experiment["inputs"] for experiment in outcome["experiments"])
    return [int(index) for index in pool.reset_index().merge(picks)["index"]]


def baybe(measured: pd.DataFrame, pool: pd.DataFrame, goals: list[str], seed: int) -> list[int]:
    from baybe.objectives import ParetoObjective
    from baybe.parameters import NumericalDiscreteParameter
    from baybe.recommenders import BotorchRecommender
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget
    from baybe.utils.random import set_random_seed

    warnings.filterwarnings("ignore")
    set_random_seed(seed)
    parameters = [NumericalDiscreteParameter(name, sorted({*measured[name], *pool[name]})) for name in pool.columns]
    targets = [NumericalTarget(goal) for goal in goals]
    objective = ParetoObjective(targets) if len(targets) > 1 else targets[0].to_objective()
    return list(
        BotorchRecommender().recommend(BATCH, SearchSpace.from_dataframe(pool, parameters), objective, measured).index
    )


def hypervolume(points: Array, reference: Array) -> float:
    first, second = (points[np.argsort(-points[:, 0])] - reference).clip(min=0).T
    return float(first @ np.diff(np.maximum.accumulate(second), prepend=0))


def campaign(problem: Problem, seed: int, recommend: Recommender) -> float:
    rng = np.random.default_rng(seed)
    x = rng.random((POOL, problem.inputs)).round(2)
    truth = problem.truth(x)
    goals = [f"y{goal + 1}" for goal in range(truth.shape[1])]
    table = pd.DataFrame(x, columns=[f"x{column + 1}" for column in range(problem.inputs)])
    table[goals] = (truth + problem.noise * truth.std(axis=0) * rng.normal(size=truth.shape)).round(4)
    done = list(range(START))
    for _ in range(ROUNDS):
        done += recommend(table.loc[done], table.drop(index=done, columns=goals), goals, seed)
    if len(goals) == 1:
        return float(truth.max() - truth[done].max())
    reference = np.full(2, -1.1)
    return hypervolume(truth[done], reference) / hypervolume(truth, reference)


def summary(results: list[float]) -> str:
    return f"{np.mean(results):.3f} ± {np.std(results, ddof=1) / np.sqrt(len(results)):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("problems", nargs="*", help=f"any of {', '.join(PROBLEMS)}; all by default")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="a file that keeps BayBE's results, as they take minutes")
    args = parser.parse_args()
    kept = json.loads(args.keep.read_text()) if args.keep and args.keep.exists() else {}
    for name in args.problems or PROBLEMS:
        theirs = kept.setdefault(name, [])
        for seed in range(len(theirs), args.seeds):
            theirs.append(campaign(PROBLEMS[name], seed, baybe))
            if args.keep:
                args.keep.write_text(json.dumps(kept))
        ours = [campaign(PROBLEMS[name], seed, jominy) for seed in range(args.seeds)]
        measure = "share of hypervolume" if name == "dtlz2" else "regret"
        print(f"{name:11} {measure}: jominy {summary(ours)}, BayBE {summary(theirs[: args.seeds])}", flush=True)


if __name__ == "__main__":
    main()
