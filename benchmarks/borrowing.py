"""What a literature table is worth: in rows of one's own, and in experiments of a replayed campaign.

Each lab is one family of an example table, and the literature is the rest of it.
Usage: python benchmarks/borrowing.py [DRAWS], with the Python package and pandas installed.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import jominy

DATA = Path(__file__).parent.parent / "examples" / "data"
DRAWS = int(sys.argv[1]) if len(sys.argv) > 1 else 6
OWN_ROWS = 12
SIZES = [12, 18, 24, 36, 48, 72]
STEEL, CONCRETE = "yield strength (MPa)", "compressive strength (MPa)"
LABS = [
    ("steels", STEEL, "`Co (wt%)` > 10"),
    ("steels", STEEL, "`Cr (wt%)` > 12"),
    ("concrete", CONCRETE, "`fly ash (kg/m3)` > 120"),
    ("concrete", CONCRETE, "`slag (kg/m3)` > 180"),
]


def error(train: pd.DataFrame, test: pd.DataFrame, target: str, also: pd.DataFrame | None = None) -> float:
    model = jominy.fit(train, target=target, also=also, cv=2, yes=True).model
    predicted = jominy.predict(model, test.drop(columns=target)).frame[f"{target}_pred"]
    return float(np.mean((predicted.to_numpy() - test[target].to_numpy()) ** 2))


def rows_worth(own: pd.DataFrame, literature: pd.DataFrame, target: str) -> str:
    """How many rows alone predict as well as twelve with the literature. Repeats of a recipe are averaged first."""
    inputs = list(own.columns.drop(target))
    own = own.groupby(inputs, as_index=False, dropna=False)[target].mean()
    sizes = [size for size in SIZES if size <= len(own) - 15]
    borrowed, alone = [], []
    for draw in range(DRAWS):
        rows = own.sample(frac=1, random_state=draw)
        test = rows[sizes[-1] :]
        borrowed.append(error(rows[:OWN_ROWS], test, target, literature))
        alone.append([error(rows[:size], test, target) for size in sizes])
    curve, goal = np.minimum.accumulate(np.sqrt(np.mean(alone, axis=0))), np.sqrt(np.mean(borrowed))
    worth = f"over {sizes[-1]}" if goal < curve[-1] else f"{np.interp(-goal, -curve, sizes):.0f}"
    return f"{curve[0]:.3g} | {goal:.3g} | {worth}"


def experiments(own: pd.DataFrame, target: str, also: pd.DataFrame | None) -> float:
    """How many picks, after the first eight, find half of the best twentieth."""
    options = {"strategy": "auto", "count": 2, "rounds": 20, "repeats": DRAWS, "yes": True}
    rounds = jominy.backtest(own, maximize=target, also=also, **options)["results"][0]["rounds"]
    found = [0, *(each["found"]["mean"] for each in rounds)]
    return float(np.interp(0.5, found, 2 * np.arange(len(found))))


def main() -> None:
    print("| Lab | RMSE of 12 rows | With the literature | Rows alone to match | Picks alone | With the literature |")
    for name, target, family in LABS:
        table = pd.read_csv(DATA / f"{name}.csv")
        own = table.query(family)
        literature = table.drop(index=own.index)
        picks = [experiments(own, target, also) for also in (None, literature)]
        print(
            f"| {name}, {family} | {rows_worth(own, literature, target)} | {picks[0]:.0f} | {picks[1]:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
