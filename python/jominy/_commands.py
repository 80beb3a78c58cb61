from typing import Any

from jominy._calls import call
from jominy._results import Result


def fit(data: Any, **options: Any) -> Result:
    return call("fit", {"data": data}, options)


def predict(model: Any, table: Any, **options: Any) -> Result:
    return call("predict", {"model": model, "table": table}, options)
