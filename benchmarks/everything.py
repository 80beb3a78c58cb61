"""Times every command, through the command line, Python and the web app, on simulated tables of many sizes.

    cargo build --release && pip install . && python benchmarks/everything.py

Each cell is wall seconds and the peak memory of the process that did the work. The command line is timed as a whole
process. Python and the peers are timed inside a warm process, and the web app from a request to its answer.
"""

import argparse
import json
import math
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("JOMINY") or str(Path(__file__).resolve().parents[1] / "target/release/jominy")
ELEMENTS = ["Cr", "Ni", "Mo", "Mn"]
GOAL = {"maximize": "strength"}
GOALS = [f"strength {at}" for at in range(1, 21)]
HELD = [f"x{at}=0.3..0.7" for at in range(10)]
FOREST = {"target": "strength", "model": "forest", "set": ["trees=200", "mtry=2", "min_leaf=1"], "cv": 5}
SVR_GRID = {"target": "strength", "model": "svr", "set": ["C=1,10", "gamma=0.01,0.1"], "cv": 5}

# In an order that works: a name, then the command, its files and its options.
CASES: dict[str, tuple[str, list[str], dict[str, Any]]] = {
    "inspect": ("inspect", ["t.csv"], {}),
    "fit": ("fit", ["t.csv"], {"target": "strength", "output": "m.jominy"}),
    "predict": ("predict", ["m.jominy", "t.csv"], {"output": "p.csv"}),
    "explain": ("explain", ["m.jominy"], {}),
    "export": ("export", ["m.jominy"], {"output": "m.c"}),
    "descriptors": ("descriptors", ["t.csv"], {"output": "d.csv"}),
    "compare": ("compare", ["t.csv"], {"target": "strength"}),
    "compare, a forest": ("compare", ["t.csv"], FOREST),
    "tune": ("tune", ["t.csv"], {"target": "strength", "model": "svr"}),
    "tune, a grid": ("tune", ["t.csv"], SVR_GRID),
    "select": ("select", ["t.csv"], {"target": "strength"}),
    "optimize": ("optimize", ["t.csv"], GOAL),
    "window": ("window", ["t.csv"], {"require": "strength >= 520"}),
    "suggest, 100": ("suggest", ["t.csv"], {**GOAL, "count": 100}),
    "suggest, 1,000": ("suggest", ["t.csv"], {**GOAL, "count": 1000}),
    "suggest, 2 goals": ("suggest", ["goals.csv"], {"maximize": GOALS[:2]}),
    "suggest, 6 goals": ("suggest", ["goals.csv"], {"maximize": GOALS[:6]}),
    "suggest, 20 goals": ("suggest", ["goals.csv"], {"maximize": GOALS}),
    "suggest, 3 ranges held": ("suggest", ["conditions.csv"], {"maximize": GOALS[0], "at": HELD[:3]}),
    "suggest, 10 ranges held": ("suggest", ["conditions.csv"], {"maximize": GOALS[0], "at": HELD}),
    "backtest": ("backtest", ["t.csv"], GOAL),
    "run": ("run", ["t.csv"], {**GOAL, "output": "run"}),
    "init": ("init", ["t.csv"], {**GOAL, "output": "study.toml"}),
    "design": ("design", ["study.toml"], {"count": 16}),
    "suggest": ("suggest", ["study.toml"], {"output": "next.csv"}),
    "record": ("record", ["study.toml", "filled.csv"], {}),
    "status": ("status", ["study.toml"], {}),
}

PEER_SETUP = """
import pandas as pd
from sklearn import ensemble, model_selection, preprocessing, svm
x = preprocessing.scale(pd.read_csv("t.csv").drop(columns="Fe (wt%)"))
x, y = x[:, :-1], x[:, -1]
"""
PEERS = {
    "inspect": "pd.read_csv('t.csv').describe()",
    "compare, a forest": "model_selection.cross_val_predict("
    "ensemble.RandomForestRegressor(200, max_features=2, n_jobs=-1), x, y)",
    "tune, a grid": "model_selection.GridSearchCV("
    "svm.SVR(), {'C': [1, 10], 'gamma': [0.01, 0.1]}, scoring='neg_mean_squared_error', refit=False).fit(x, y)",
}


def write_table(folder: Path, rows: int, inputs: int, seed: int) -> None:
    """Four elements in iron and some process settings, of which one matters."""
    rng = random.Random(seed)
    headers = [f"{name} (wt%)" for name in ["Fe", *ELEMENTS]] + [f"x{at}" for at in range(1, inputs - 3)]
    lines = [",".join([*headers, "strength (MPa)"])]
    for _ in range(rows):
        x = [round(rng.uniform(0.5, 5), 2) for _ in range(inputs)]
        strength = 450 + 30 * x[0] + 60 * math.sin(x[1]) - 8 * (x[2] - 3) ** 2 + 3 * x[0] * x[4] + rng.gauss(0, 8)
        lines.append(",".join(["Bal.", *map(str, x), f"{strength:.1f}"]))
    (folder / "t.csv").write_text("\n".join(lines) + "\n")
    (folder / "filled.csv").write_text("id,strength (MPa)\n" + "".join(f"R1-{n:02},{600 + n}\n" for n in range(1, 9)))


def write_hills(path: Path, rows: int, inputs: int, goals: int, seed: int) -> None:
    """Each goal is a hill with a top of its own."""
    rng = random.Random(seed)
    tops = [[rng.random() for _ in range(inputs)] for _ in range(goals)]
    lines = [",".join([f"x{at}" for at in range(inputs)] + GOALS[:goals])]
    for _ in range(rows):
        x = [round(rng.random(), 2) for _ in range(inputs)]
        heights = [round(1000 - 30 * math.dist(x, top) ** 2 + rng.gauss(0, 0.5), 2) for top in tops]
        lines.append(",".join(map(str, x + heights)))
    path.write_text("\n".join(lines) + "\n")


def finish(process: subprocess.Popen[str]) -> tuple[int, float]:
    """The exit status, and the peak memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def timed(command: list[str], folder: Path, limit: float, times_itself: bool = False) -> str:
    start = time.perf_counter()
    output = subprocess.PIPE if times_itself else subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, text=True) as process:
        alarm = threading.Timer(limit, os.kill, (process.pid, signal.SIGKILL))
        alarm.start()
        status, megabytes = finish(process)
        alarm.cancel()
        if status != 0:
            return f"over {limit:g} s" if status == -signal.SIGKILL else "refused"
        seconds = float(process.stdout.read()) if process.stdout else time.perf_counter() - start
    return f"{seconds:.3g} s, {megabytes:.0f} MB"


def in_python(setup: str, work: str, folder: Path, limit: float) -> str:
    script = f"import time\n{setup}\nstart = time.perf_counter()\n{work}\nprint(time.perf_counter() - start)"
    return timed([sys.executable, "-c", script], folder, limit, times_itself=True)


def command_line(folder: Path, names: list[str], limit: float) -> Iterator[tuple[str, str]]:
    for name in names:
        command, files, options = CASES[name]
        flags = [f"--{key}={one}" for key, all in options.items() for one in (all if isinstance(all, list) else [all])]
        yield name, timed([PROGRAM, command, *files, *flags], folder, limit)


def python(folder: Path, names: list[str], limit: float) -> Iterator[tuple[str, str]]:
    for name in names:
        command, files, options = CASES[name]
        yield name, in_python("import jominy, pandas", f"jominy.{command}(*{files}, **{options}).frame", folder, limit)


def peer(folder: Path, names: list[str], limit: float) -> Iterator[tuple[str, str]]:
    for name in (name for name in names if name in PEERS):
        yield name, in_python(PEER_SETUP, PEERS[name], folder, limit)


class Page:
    """Asks a server of its own what the web app's page would ask."""

    def __init__(self, address: str, limit: float) -> None:
        self.origin, self.query = address.split("/?")
        self.limit = limit

    def ask(self, action: str, body: Any, query: str = "") -> Any:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.origin}/api/{action}?{self.query}&{query}", data)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=self.limit) as answer:
            return json.load(answer)

    def time(self, action: str, body: Any, query: str = "") -> str:
        start = time.perf_counter()
        answer = self.ask(action, body, query)
        while answer.get("running"):
            if time.perf_counter() - start > self.limit:
                raise TimeoutError
            time.sleep(0.005)
            answer = self.ask("job", {"id": answer["id"]})
        return "refused" if answer.get("problem") else f"{time.perf_counter() - start:.3g} s"


@contextmanager
def serving(folder: Path, memory: list[float]) -> Iterator[str]:
    with subprocess.Popen(
        [PROGRAM, "serve", folder / "studies", "--no-open"], stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            yield app.stdout.readline().split()[-1] if app.stdout else ""
        finally:
            os.kill(app.pid, signal.SIGINT)
            memory.append(finish(app)[1])


def web(folder: Path, names: list[str], limit: float) -> Iterator[tuple[str, str]]:
    memory: list[float] = []
    with serving(folder, memory) as address:
        page = Page(address, limit)
        page.query += "&study=" + page.ask("create", (folder / "t.csv").read_bytes(), "name=t.csv")["study"]
        view = page.ask("open", {})
        view["spec"]["targets"] = {"strength": {"goal": "maximize", "at_least": 520}}
        revision = {"revision": page.ask("save", view)["revision"]}
        steps = [("inspect", "open", {}), ("run", "run", revision), ("profiler, first", "profile", {})]
        steps += [("profiler", "profile", {}), ("window", "window", {})]
        steps += [("suggest", "suggest", {"count": 8, **revision}), ("status", "rounds", {})]
        for name, action, body in steps:
            try:
                yield name, page.time(action, body)
            except TimeoutError:
                yield name, f"over {limit:g} s"
                break
    yield "the server's peak memory", f"{memory[0]:.0f} MB"


INTERFACES = {"command-line": command_line, "python": python, "web": web, "peer": peer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[12, 100, 1000, 10_000])
    parser.add_argument("--inputs", type=int, nargs="+", default=[6, 60], help="at least 5")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("--limit", type=float, default=300, help="seconds after which a case is given up")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for through in arguments.through:
        for inputs in arguments.inputs:
            cells: dict[str, dict[int, str]] = {}
            for rows in arguments.rows:
                with tempfile.TemporaryDirectory() as folder:
                    write_table(Path(folder), rows, inputs, arguments.seed)
                    write_hills(Path(folder) / "goals.csv", rows, inputs, len(GOALS), arguments.seed)
                    write_hills(Path(folder) / "conditions.csv", rows, inputs + len(HELD), 1, arguments.seed)
                    for name, cell in INTERFACES[through](Path(folder), arguments.only, arguments.limit):
                        cells.setdefault(name, {})[rows] = cell
            print(f"\n| {through}, {inputs} inputs | " + " | ".join(f"{rows:,} rows" for rows in arguments.rows) + " |")
            print("|---" + "|--:" * len(arguments.rows) + "|")
            for name, found in cells.items():
                print(f"| {name} | " + " | ".join(found.get(rows, "") for rows in arguments.rows) + " |", flush=True)


if __name__ == "__main__":
    main()
