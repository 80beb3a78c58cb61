"""Data frames and arrays to named columns, and back.

NumPy and pandas are imported only when needed, so that the `jominy` command starts at once.
"""

from collections.abc import Mapping
from numbers import Real
from typing import Any

Columns = list[tuple[str, Any]]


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
    return [
        None if blank else float(cell) if isinstance(cell, Real) else str(cell)
        for cell, blank in zip(values, blanks, strict=True)
    ]


def to_frame(columns: Columns, polars: bool) -> Any:
    import numpy as np

    named = {header: np.frombuffer(cells) if isinstance(cells, bytearray) else cells for header, cells in columns}
    if polars:
        import polars as pl

        return pl.DataFrame(named, strict=False, nan_to_null=True)
    import pandas as pd

    return pd.DataFrame(named)
