"""The keyword arguments of the commands. Each is the flag of the same name; `jominy COMMAND --help` describes it.

A list repeats a flag. A mapping gives NAME=VALUE pairs, in which a tuple is a range and a list is a choice.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Path = str | PathLike[str]
Texts = str | Sequence[str]
Pairs = Texts | Mapping[str, Any]


class General(TypedDict, total=False):
    report: Path
    figures: Path
    force: bool
    seed: int
    threads: int
    lang: Literal["en", "zh"]


class Writing(General, total=False):
    output: Path


class Reading(TypedDict, total=False):
    sheet: str | int
    header_rows: int
    encoding: str
    decimal: Literal["point", "comma"]
    fill_down: bool


class Roles(Reading, total=False):
    target: Texts
    maximize: Texts
    minimize: Texts
    aim: Pairs
    require: Texts
    input: Texts
    ignore: Texts
    group: str
    derive: Pairs
    balance: str
    unit: Literal["wt%", "at%"]
    where: Texts
    exclude: Sequence[int]
    at: Pairs
    range: Pairs
    constraint: Texts


class Learning(Roles, Writing, total=False):
    set: Pairs
    bootstrap: int
    cv: int | str
    scaling: Literal["standard", "min-max"]
    optimizer: Literal["grid", "random", "pso", "de", "ga"]
    population: int
    iterations: int
    inner_cv: int | str
    steps: Texts
    keep_composition: bool
    descriptors: bool
    error_input: bool


class Inspect(Roles, General):
    pass


class Tabulate(Roles, Writing):
    pass


class Fit(Learning, total=False):
    model: str


class Run(Fit, total=False):
    count: int
    strategy: str


class Suggest(Run, total=False):
    candidates: Any


class Predict(Reading, Writing):
    pass


class Compare(Learning, total=False):
    model: Texts
    learning_curves: bool | int
    bootstrap_error: bool | int
    diagnostics: bool


class Search(Fit, total=False):
    nested: bool
    outer_cv: int | str


class Describe(Tabulate, total=False):
    compact: bool
    dictionary: Path


class Explain(Writing, total=False):
    target: Texts
    only: Texts
    row: int
    along: Texts
    map: Sequence[str]
    by_descriptor: bool
    effort: int


class Design(Tabulate, total=False):
    count: int
    method: str
    levels: int
    replicates: int


class Record(Reading, General, total=False):
    undo: bool


class Optimize(Fit, total=False):
    count: int
    chance: float


class Window(Fit, total=False):
    chance: float
    tolerance: Pairs


class Backtest(Fit, total=False):
    strategy: Texts
    start: int
    count: int
    rounds: int
    repeats: int


class Export(Writing, total=False):
    to: Literal["c"]
    precision: Literal["double", "float"]


class Serve(General, total=False):
    port: int
    no_open: bool
