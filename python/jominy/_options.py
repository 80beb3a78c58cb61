"""The keyword arguments of the commands. Each is the flag of the same name; `jominy COMMAND --help` describes it.

A list repeats a flag. A mapping gives NAME=VALUE pairs, in which a tuple is a range and a list is a choice.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

Path = str | PathLike[str]
Texts = str | Sequence[str]
Pairs = Texts | Mapping[str, Any]


class Running(TypedDict, total=False):
    threads: int
    lang: Literal["en", "zh"]


class General(Running, total=False):
    report: Path
    tables: Path
    force: bool
    yes: bool


class Writing(General, total=False):
    output: Path


class Seeded(TypedDict, total=False):
    seed: int


class Drawing(Writing, Seeded, total=False):
    figures: Path


class Reading(TypedDict, total=False):
    sheet: str | int
    stack_sheets: bool
    header_rows: int
    encoding: str
    decimal: Literal["point", "comma"]


class Columns(Reading, total=False):
    fill_down: bool
    input: Texts
    only_input: Texts
    result: Texts
    ignore: Texts
    derive: Pairs
    balance: str
    unit: Literal["wt%", "at%"]
    where: Texts
    exclude: Sequence[int]


class Roles(Columns, total=False):
    target: Texts
    maximize: Texts
    minimize: Texts
    aim: Pairs
    require: Texts
    group: str
    condition: Texts
    scale: Pairs


class Others(TypedDict, total=False):
    also: Any
    also_sheet: str | int
    also_column: Pairs


class Held(TypedDict, total=False):
    at: Pairs


class Space(Held, total=False):
    range: Pairs
    constraint: Texts


class Learning(Roles, Others, Drawing, total=False):
    set: Pairs
    bootstrap: int
    scaling: Literal["standard", "min-max"]
    optimizer: Literal["grid", "random", "pso", "de", "ga"]
    population: int
    iterations: int
    inner_cv: int | str
    steps: Texts
    keep_composition: bool
    descriptors: bool
    error_input: bool


class Validating(Learning, total=False):
    cv: int | str


class OneModel(Validating, total=False):
    model: str


class Inspect(Roles, Others, Held, General):
    pass


class Analyze(Roles, Space, General, total=False):
    terms: Literal["main", "quadratic"]
    pool: Texts
    figures: Path


class Init(Roles, Others, Space, Writing, Seeded):
    pass


class Fit(OneModel, Held):
    pass


class Plan(OneModel, Space):
    pass


class Status(Plan, total=False):
    beside: Texts


class Run(Plan, total=False):
    count: int
    strategy: str


class Suggest(Run, total=False):
    candidates: Any


class Predict(Reading, Writing, total=False):
    column: Pairs
    unknown: Texts
    using: Texts
    fill_down: bool
    figures: Path


class Compare(Validating, total=False):
    model: Texts
    variant: Pairs
    test: Sequence[int]
    learning_curves: bool | int
    bootstrap_error: bool | int
    diagnostics: bool


class Search(OneModel, total=False):
    nested: bool
    outer_cv: int | str


class Describe(Columns, Writing, total=False):
    compact: bool
    dictionary: Path


class Explain(Drawing, total=False):
    target: Texts
    only: Texts
    row: int
    along: Texts
    map: Sequence[str]
    by_descriptor: bool
    effort: int


class Design(Roles, Space, Drawing, total=False):
    count: int
    method: str
    levels: int
    replicates: int


class Record(Reading, General, total=False):
    undo: bool
    redo: bool
    relabel: bool


class Optimize(Plan, total=False):
    count: int
    chance: float


class Window(Plan, total=False):
    chance: float
    tolerance: Pairs


class Backtest(Learning, Space, total=False):
    model: str
    strategy: Texts
    start: int
    count: int
    rounds: int
    repeats: int


class Export(Writing, total=False):
    to: Literal["c", "xlsx"]
    intervals: bool
    precision: Literal["double", "float"]


class Serve(Running, total=False):
    port: int
    no_open: bool
