"""How well a lab's table predicts its properties, what drives them, and what to try next.

Each command of the `jominy` program is a function here, and `Regressor`, `Classifier` and `Descriptors` work with
scikit-learn.
"""

from typing import TYPE_CHECKING, Any

from jominy._commands import (
    analyze,
    backtest,
    compare,
    descriptors,
    design,
    explain,
    export,
    fit,
    init,
    inspect,
    optimize,
    predict,
    record,
    run,
    select,
    serve,
    status,
    suggest,
    tune,
    window,
)
from jominy._core import VERSION as __version__
from jominy._errors import JominyError
from jominy._results import Model, Result

if TYPE_CHECKING:
    from jominy._estimators import Classifier, Descriptors, Regressor

__all__ = [
    "Classifier",
    "Descriptors",
    "JominyError",
    "Model",
    "Regressor",
    "Result",
    "__version__",
    "analyze",
    "backtest",
    "compare",
    "descriptors",
    "design",
    "explain",
    "export",
    "fit",
    "init",
    "inspect",
    "optimize",
    "predict",
    "record",
    "run",
    "select",
    "serve",
    "status",
    "suggest",
    "tune",
    "window",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, which the command should not pay.
    if name in ("Classifier", "Descriptors", "Regressor"):
        from jominy import _estimators

        return getattr(_estimators, name)
    raise AttributeError(f"module 'jominy' has no attribute {name!r}")
