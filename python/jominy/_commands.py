"""One function for each command.

`data` and `table` are a path, a pandas or polars frame, a mapping of columns, or an array whose columns are called
x1, x2 and so on; `data` may also be a study file. `model` is a path, a `Model`, the result of `fit` or `run`, or a
fitted `Regressor`. Keyword arguments are the command's flags.
"""

from typing import Any, Unpack

from jominy import _options
from jominy._calls import call
from jominy._options import Path
from jominy._results import Result


def run(data: Any, /, **options: Unpack[_options.Run]) -> Result:
    """The main job. Writes a folder with the report, the next experiments, the model and the figures."""
    return call("run", {"data": data}, options)


def inspect(data: Any, /, **options: Unpack[_options.Inspect]) -> Result:
    """How a table is read, and what is odd in it."""
    return call("inspect", {"data": data}, options)


def analyze(data: Any, /, **options: Unpack[_options.Analyze]) -> Result:
    """Range analysis, ANOVA and the response surface of a designed experiment, under `["targets"]`."""
    return call("analyze", {"data": data}, options)


def fit(data: Any, /, **options: Unpack[_options.Fit]) -> Result:
    """One fitted, calibrated pipeline, as `.model`, and how far it can be trusted."""
    return call("fit", {"data": data}, options)


def predict(model: Any, table: Any, /, **options: Unpack[_options.Predict]) -> Result:
    """Every row of `table` again, as `.frame`, with predictions and 90% intervals."""
    return call("predict", {"model": model, "table": table}, options)


def compare(data: Any, /, **options: Unpack[_options.Compare]) -> Result:
    """Models side by side on the same folds. `.frame` has each row's held-out predictions."""
    return call("compare", {"data": data}, options)


def tune(data: Any, /, **options: Unpack[_options.Search]) -> Result:
    """One search over one model's settings. `["best"]` has the winner."""
    return call("tune", {"data": data}, options)


def select(data: Any, /, **options: Unpack[_options.Search]) -> Result:
    """The feature selection funnel. `["selected"]` has the survivors."""
    return call("select", {"data": data}, options)


def descriptors(data: Any, /, **options: Unpack[_options.Describe]) -> Result:
    """The rows with their alloy descriptors, as `.frame`."""
    return call("descriptors", {"data": data}, options)


def explain(model: Any, /, **options: Unpack[_options.Explain]) -> Result:
    """What drives a model's predictions. `.frame` has the Shapley values."""
    return call("explain", {"model": model}, options)


def init(table: Any = None, /, **options: Unpack[_options.Init]) -> Result:
    """Writes a commented study file from a table, or a template."""
    return call("init", {"table": table}, options)


def design(data: Any, /, **options: Unpack[_options.Design]) -> Result:
    """The first experiments, as `.frame`. With `output`, they enter the study's ledger."""
    return call("design", {"data": data}, options)


def suggest(data: Any, /, **options: Unpack[_options.Suggest]) -> Result:
    """The next batch, as `.frame`. With `output`, it enters the study's ledger."""
    return call("suggest", {"data": data}, options)


def record(study: Path, sheet: Any = None, /, **options: Unpack[_options.Record]) -> Result:
    """Takes a filled sheet or frame into the study's ledger."""
    return call("record", {"study": study, "sheet": sheet}, options)


def status(data: Any, /, **options: Unpack[_options.Status]) -> Result:
    """Rounds, pending work, predicted against measured, and whether to go on."""
    return call("status", {"data": data}, options)


def optimize(data: Any, /, **options: Unpack[_options.Optimize]) -> Result:
    """Recipes predicted to be best, or the compromises among several goals, as `.frame`."""
    return call("optimize", {"data": data}, options)


def window(data: Any, /, **options: Unpack[_options.Window]) -> Result:
    """The widest ranges that meet the specification, as `["ranges"]`."""
    return call("window", {"data": data}, options)


def backtest(data: Any, /, **options: Unpack[_options.Backtest]) -> Result:
    """Replays campaigns on a finished table, strategy against strategy."""
    return call("backtest", {"data": data}, options)


def export(model: Any, /, **options: Unpack[_options.Export]) -> Result:
    """The whole pipeline as C, or as a workbook of live formulas."""
    return call("export", {"model": model}, options)


def serve(folder: Path | None = None, /, **options: Unpack[_options.Serve]) -> Result:
    """Runs the web app until it is interrupted."""
    return call("serve", {"folder": folder}, options)
