"""A simulated lab. Every number that it gives is made up, from textbook trends and seeded scatter.

python3 lab.py fill PROCESS SHEET.csv     fills in the results of a sheet from `design` or `suggest`
python3 lab.py table PROCESS TABLE.csv    writes a finished table of experiments
"""

import argparse
import csv
import itertools
import re
from collections.abc import Callable, Mapping
from math import exp, log, sqrt
from pathlib import Path
from random import Random

Row = dict[str, float | str]
Recipe = Mapping[str, float]


def peak(value: float, best: float, width: float) -> float:
    return exp(-0.5 * ((value - best) / width) ** 2)


def casting(alloy: Recipe, luck: Random) -> Row:
    """Ten indents on a 6061 casting. Mg and Si harden it most at a ratio of 1.5, and iron ties up some silicon."""
    # Past the solubility limit, more Mg and Si only make coarse particles.
    precipitates = min(alloy["Mg"] + alloy["Si"] - 0.25 * alloy["Fe"], 1.65)
    balance = 0.45 + 0.55 * peak(log(alloy["Mg"] / alloy["Si"]), log(1.5), 0.2)
    solutes = 38 * alloy["Cu"] + 12 * alloy["Zn"] + 15 * alloy["Mn"] + 20 * alloy["Ti"]
    dispersoids = 5 * peak(alloy["Cr"], 0.2, 0.1)
    hardness = luck.gauss(36 + 28 * precipitates * balance + solutes + dispersoids, 1.0)
    # Coarse iron phases make the indents of one specimen scatter more.
    scatter = 2.5 + 4 * alloy["Fe"]
    return {f"hardness {reading}": round(luck.gauss(hardness, scatter), 1) for reading in range(1, 11)}


def ageing(recipe: Recipe, luck: Random) -> Row:
    """An Al-Mg-Si extrusion that ages to a peak, sooner when hotter, and loses ductility as it gains strength."""
    hours_to_peak = 6 * exp(9000 * (1 / (recipe["ageing temperature"] + 273) - 1 / 448))
    aged = peak(log(recipe["ageing time"]), log(hours_to_peak), 1.3)
    precipitates = min(recipe["Mg"], 1.4 * recipe["Si"]) + 0.3 * recipe["Si"] + 0.5 * recipe["Cu"]
    strength = 110 + 165 * precipitates * aged
    elongation = 21 - 0.028 * strength - 7 * max(recipe["Si"] - recipe["Mg"] / 1.73, 0)
    return {
        "yield strength (MPa)": round(luck.gauss(strength, 4)),
        "elongation (%)": round(luck.gauss(elongation, 0.3), 1),
    }


def tensile(alloy: Recipe, luck: Random) -> Row:
    """A Ti-V-Cr bar. Solutes strengthen it, silicides and aluminium embrittle it, and carbon gives some back."""
    strength = 880 + 5 * (alloy["V"] - 25) + 28 * alloy["Al"] + 150 * alloy["Si"] + 90 * sqrt(alloy["C"])
    ductility = 18 - 0.15 * (alloy["V"] - 25) - 0.6 * alloy["Al"] ** 2 - 10 * alloy["Si"] + 18 * alloy["C"]
    return {
        "tensile strength (MPa)": round(luck.gauss(strength + 35 + 100 * alloy["C"], 7)),
        "yield strength (MPa)": round(luck.gauss(strength, 7)),
        "elongation (%)": round(luck.gauss(ductility, 0.6), 1),
        "reduction of area (%)": round(luck.gauss(1.9 * ductility, 1.5), 1),
    }


def extrusion(luck: Random) -> list[Row]:
    """26 extrusions of 7005. A hot exit and a fast quench keep zinc and magnesium in solution for ageing."""
    plans = itertools.product([440, 460, 480, 500], [2, 4, 6], ["air", "mist", "water"], [4, 8, 16, 24, 36])
    rows: list[Row] = []
    for temperature, speed, quench, hours in luck.sample(list(plans), 26):
        dissolved = peak(temperature + 4 * speed, 500, 55) * {"air": 0.82, "mist": 0.93, "water": 1.0}[quench]
        gain = dissolved * peak(log(hours), log(20), 1.9)
        rows.append(
            {
                "extrusion temperature (°C)": temperature,
                "extrusion speed (m/min)": speed,
                "quench": quench,
                "ageing time (h)": hours,
                "tensile strength (MPa)": round(luck.gauss(265 + 145 * gain, 4)),
                "yield strength (MPa)": round(luck.gauss(180 + 175 * gain, 5)),
                "hardness (HV)": round(luck.gauss(78 + 52 * gain, 1.5), 1),
            }
        )
    return rows


def milling(luck: Random) -> list[Row]:
    """1,000 cuts of rail steel. Feed leaves marks, a slow spindle builds up an edge, and heavy cuts chatter."""
    rows: list[Row] = []
    for _ in range(1000):
        feed, depth = luck.randrange(100, 601, 10), luck.randrange(2, 21) / 10
        width, speed = luck.randrange(4, 21) / 2, luck.randrange(1500, 5001, 50)
        marks = 1.9 * (feed / speed) ** 0.6 * depth**0.15
        built_up_edge = 0.5 * exp(-(speed - 1500) / 900)
        chatter = 0.45 * (depth * width > 7 + 4 * peak(speed, 3600, 400))
        rows.append(
            {
                "feed (mm/min)": feed,
                "depth of cut (mm)": depth,
                "width of cut (mm)": width,
                "spindle speed (r/min)": speed,
                "roughness (µm)": round((0.25 + marks + built_up_edge + chatter) * luck.lognormvariate(0, 0.07), 3),
            }
        )
    return rows


def titanium(luck: Random) -> list[Row]:
    """Twelve Ti-V-Cr alloys, in which each level of an element is used equally often."""
    levels: dict[str, list[float]] = {
        "V": [25, 30, 35],
        "Cr": [15],
        "Al": [0, 1, 2, 3],
        "Si": [0, 0.2, 0.4],
        "C": [0, 0.05, 0.1, 0.15],
    }
    columns = [luck.sample(values * (12 // len(values)), 12) for values in levels.values()]
    rows: list[Row] = []
    for amounts in zip(*columns, strict=True):
        alloy = dict(zip(levels, amounts, strict=True))
        composition = {f"{element} (wt%)": amount for element, amount in alloy.items()}
        rows.append({"Ti (wt%)": "Bal.", **composition, **tensile(alloy, luck)})
    return rows


def welding(luck: Random) -> list[Row]:
    """60 stainless spot welds. Joule heat depletes chromium, and force lowers the contact resistance that makes it."""
    rows: list[Row] = []
    for cycles, current, force in itertools.product([6, 9, 12, 15], [5, 6, 7, 8, 9], [2, 3, 4]):
        heat = current**2 * cycles / force**0.4 / 500
        potential = luck.gauss(0.22 + 0.26 * exp(-(heat**1.5)), 0.008)
        rows.append(
            {
                "weld time (cycles)": cycles,
                "current (kA)": current,
                "electrode force (kN)": force,
                "pitting potential (V)": round(potential, 3),
            }
        )
    # One reading is planted above all others, as when the test spot misses the weld and lands on the parent sheet.
    rows[22]["pitting potential (V)"] = 0.53
    return rows


SHEETS: dict[str, Callable[[Recipe, Random], Row]] = {"casting": casting, "ageing": ageing, "tensile": tensile}
TABLES: dict[str, Callable[[Random], list[Row]]] = {
    "extrusion": extrusion,
    "milling": milling,
    "titanium": titanium,
    "welding": welding,
}


def carry_out(process: str, planned: dict[str, str]) -> Row:
    """The planned row with its results. Its id seeds the scatter, so the order of the rows does not matter."""
    numbers = {header: float(cell) for header, cell in planned.items() if re.fullmatch(r"\d+(\.\d+)?", cell)}
    recipe = {re.sub(r" \(.*\)$", "", header): number for header, number in numbers.items()}
    return {**planned, **SHEETS[process](recipe, Random(f"{process} {planned['id']}"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(dest="job", required=True)
    for job, processes in [("fill", list(SHEETS)), ("table", list(TABLES))]:
        arguments = jobs.add_parser(job)
        arguments.add_argument("process", choices=processes)
        arguments.add_argument("file", type=Path)
    asked = parser.parse_args()

    if asked.job == "table":
        rows = TABLES[asked.process](Random(asked.process))
    else:
        with asked.file.open(encoding="utf-8-sig", newline="") as sheet:
            rows = [carry_out(asked.process, planned) for planned in csv.DictReader(sheet)]
    with asked.file.open("w", encoding="utf-8", newline="") as sheet:
        writer = csv.DictWriter(sheet, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
