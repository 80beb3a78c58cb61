from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples/data"


@pytest.fixture
def simulated():
    """Inputs, and a smooth response with a noise of 0.1."""

    def draw(rows, seed=0):
        rng = np.random.default_rng(seed)
        x = rng.random((rows, 3))
        return x, np.sin(3 * x[:, 0]) + 2 * x[:, 1] + 0.1 * rng.normal(size=rows)

    return draw


@pytest.fixture
def treatments():
    """Simulated heat treatments: hardness peaks at 180 °C, rises with time and gains 6 from water."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "temperature (°C)": rng.integers(140, 221, 40),
            "time (h)": rng.uniform(1, 8, 40).round(1),
            "quench": rng.choice(["water", "air"], 40),
        }
    )
    temperature, time, quench = (frame[name] for name in frame)
    hardness = 90 - ((temperature - 180) / 10) ** 2 + 2 * time + 6 * (quench == "water") + rng.normal(0, 0.5, 40)
    return frame.assign(**{"hardness (HV)": hardness.round(1)})
