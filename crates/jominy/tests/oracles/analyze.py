"""Writes analyze.json: simulated experiments, and what statsmodels makes of them."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

RANDOM = np.random.default_rng(19)
NAMES = ["speed", "feed", "depth"]


def measured(rows: list[tuple[float, ...]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=NAMES)
    a, b, c = ((table[name] - table[name].mean()) / table[name].std() for name in NAMES)
    table["Ra"] = (20 - 3 * a + 2 * b + 0.3 * c + a * b + b**2 + RANDOM.normal(0, 0.5, len(table))).round(2)
    return table


def case(table: pd.DataFrame, flags: str, terms: dict[str, str], real: list[str] | None = None) -> dict[str, object]:
    """`terms` maps each term of the formula to jominy's name for it."""
    fit = smf.ols("Ra ~ " + " + ".join(terms), table).fit()
    lines = anova_lm(fit, typ=3).loc[list(terms), ["df", "sum_sq", "F", "PR(>F)"]]
    found: dict[str, object] = {
        "table": table[[*NAMES, "Ra"]].to_csv(index=False),
        "flags": flags,
        "anova": dict(zip(terms.values(), lines.to_numpy().tolist(), strict=True)),
        "r2": [fit.rsquared, fit.rsquared_adj, 1 - fit.get_influence().ess_press / fit.centered_tss],
    }
    if real:
        cells = smf.ols("Ra ~ C(run)", table.assign(run=table.groupby(NAMES).ngroup())).fit()
        found["lack_of_fit"] = anova_lm(fit, cells).loc[1, ["df_diff", "ss_diff", "F", "Pr(>F)"]].tolist()
        plain = smf.ols("Ra ~ " + " + ".join(real), table).fit()
        columns = [part[["Intercept", *terms]] for part in (fit.params, fit.bse, fit.pvalues)]
        found["coefficients"] = np.column_stack([*columns, plain.params[["Intercept", *real]]]).tolist()
    if flags:
        grid = pd.DataFrame(itertools.product(*(sorted(set(table[name])) for name in NAMES)), columns=NAMES)
        frame = fit.get_prediction(grid).summary_frame().drop(columns="mean_se")
        found["best"] = frame.loc[frame["mean"].idxmin()].tolist()
    return found


def quadratic(a: str, b: str, c: str) -> list[str]:
    return [a, b, c, f"I({a} ** 2)", f"I({b} ** 2)", f"I({c} ** 2)", f"{a}:{b}", f"{a}:{c}", f"{b}:{c}"]


def main() -> None:
    pairs = list(itertools.combinations(NAMES, 2))
    main_effects = {f"C({name}, Sum)": name for name in NAMES}
    two_way = main_effects | {f"C({a}, Sum):C({b}, Sum)": f"{a} × {b}" for a, b in pairs}
    factorial = list(itertools.product([120, 180, 240], [0.08, 0.12, 0.16], [0.15, 0.3, 0.45]))
    uneven = measured(factorial[2:11] + factorial[12:] + factorial[:1] + factorial[20:24])

    axial = [tuple(side * 1.7 * (at == moved) for at in range(3)) for moved in range(3) for side in (-1, 1)]
    coded = np.array([*itertools.product([-1, 1], repeat=3), *axial, *[(0, 0, 0)] * 5])
    composite = measured([tuple(row) for row in (coded * [40, 0.02, 0.1] + [180, 0.12, 0.3]).round(6)])
    composite[["a", "b", "c"]] = coded
    named = [*NAMES, *(f"{name}²" for name in NAMES), *(f"{a} × {b}" for a, b in pairs)]
    cases = {
        "factorial": case(measured(factorial), "", two_way),
        "unbalanced": case(uneven, "", two_way),
        "unbalanced, main effects": case(uneven, "--terms main", main_effects),
        "surface": case(composite, "", dict(zip(quadratic("a", "b", "c"), named, strict=True)), quadratic(*NAMES)),
    }
    text = json.dumps({"statsmodels": statsmodels.__version__, "cases": cases}, ensure_ascii=False)
    Path(__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
