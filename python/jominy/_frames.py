"""Data frames and arrays to named columns, and back.

NumPy and pandas are imported only when needed, so that the `jominy` command starts at once.
"""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

Columns = list[tuple[str, Any]]

# Dates cross to Rust as Excel counts them, which holds from March 1900 on.
_DAY_ZERO = datetime(1899, 12, 30)


def is_polars(table: object) -> bool:
    return type(table).__module__.startswith("polars")


def is_frame(table: object) -> bool:
    return hasattr(table, "columns")


def to_columns(table: Any, headers: list[str] | None = None) -> Columns:
    """From a pandas or polars frame, a mapping of columns, or an array, whose columns are x1, x2 and so on."""
    import numpy as np

    if is_polars(table):
        named = [(column.name, column) for column in table.get_columns()]
    elif is_frame(table) or isinstance(table, Mapping):
        named = list(table.items())
    else:
        array = table if isinstance(table, np.ndarray) else np.asarray(table, dtype=object)
        if array.ndim != 2:
            raise TypeError("expected a path, a data frame, a mapping of columns or a two-dimensional array")
        named = [(f"x{at + 1}", column) for at, column in enumerate(array.T)]
    headers = headers or [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in named]
    return [(header, _cells(column)) for header, (_, column) in zip(headers, named, strict=True)]


def _cells(column: Any) -> Any:
    import numpy as np
    import pandas as pd

    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if values.dtype.kind in "biuf":
        return np.ascontiguousarray(values, dtype=np.float64)
    blanks = pd.isna(values)
    cells = pd.Series(values) if values.dtype.kind in "mM" else values
    return [None if blank else _cell(cell) for cell, blank in zip(cells, blanks, strict=True)]


def _cell(cell: object) -> float | str | tuple[str, float]:
    if isinstance(cell, Real | Decimal):
        return float(cell)
    if isinstance(cell, timedelta):
        return "duration", cell.total_seconds()
    if isinstance(cell, date) and cell.year > 1900:
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        if moment.tzinfo is None:
            return "date", (moment - _DAY_ZERO) / timedelta(days=1)
    return str(cell)


def _restored(cell: Any) -> Any:
    if not isinstance(cell, tuple):
        return cell
    kind, number = cell
    if kind == "duration":
        return timedelta(seconds=number)
    return _DAY_ZERO + timedelta(milliseconds=round(number * 86_400_000))


def to_frame(columns: Columns, polars: bool) -> Any:
    import numpy as np

    named = {
        header: np.frombuffer(cells) if isinstance(cells, bytearray) else list(map(_restored, cells))
        for header, cells in columns
    }
    if polars:
        import polars as pl

        return pl.DataFrame(named, strict=False, nan_to_null=True)
    import pandas as pd

    return pd.DataFrame(named)
