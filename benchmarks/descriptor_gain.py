"""What descriptors gain or lose on the multi-principal alloys, when whole alloy systems are held out.

Usage: python3 benchmarks/descriptor_gain.py [JOMINY]
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
JOMINY = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "target" / "release" / "jominy")
RUNS = [
    ("auto", "--no-descriptors"),
    ("auto", None),
    ("extra-trees", "--no-descriptors"),
    ("extra-trees", "--descriptors"),
]


def write_with_systems(path: Path) -> None:
    """An alloy's system is the set of its elements. It takes the place of the source as the group."""
    with (ROOT / "examples" / "data" / "alloys.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        del row["source"]
        row["system"] = "-".join(sorted(set(re.findall("[A-Z][a-z]?", row["formula"]))))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


with tempfile.TemporaryDirectory() as folder:
    table = Path(folder) / "alloys.csv"
    write_with_systems(table)
    for model, flag in RUNS:
        command = [JOMINY, "compare", str(table), "--target", "hardness"]
        command += ["--group", "system", "--cv", "5", "--model", model, "--json", *filter(None, [flag])]
        results = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["results"]
        result = next(result for result in results if result["model"] == model)
        print(f"{model:13}{flag or '':18}RMSE {result['rmse']:.0f} HV  R² {result['r2']:.2f}", flush=True)
