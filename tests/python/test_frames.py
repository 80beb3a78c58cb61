from datetime import datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

import jominy

MINUTES = [30, 90, 45, 240, 120, 15, 180, 60, 150, 75]


def log():
    return {
        "date": [datetime(2024, 3, day + 1, 8, 30) for day in range(len(MINUTES))],
        "holding time": [timedelta(minutes=minutes) for minutes in MINUTES],
        "hardness": [80 + minutes / 6 for minutes in MINUTES],
    }


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_durations_are_hours_and_come_back_as_durations_beside_dates(frame):
    data = frame(log())
    time = jominy.inspect(data)["columns"][1]
    assert (time["unit"], time["min"], time["max"]) == ("h", 0.25, 4)
    back = jominy.predict(jominy.fit(data, target="hardness", model="ridge"), data).frame
    for name in ("date", "holding time"):
        assert list(back[name]) == log()[name]


def test_a_decimal_does_not_depend_on_the_marks_in_other_columns():
    data = {"Cu": [Decimal("1.011"), Decimal("2.125")], "hardness": ["110,1 ± 2,5", "142,3 ± 2,5"]}
    assert jominy.inspect(data)["columns"][0]["max"] == 2.125
