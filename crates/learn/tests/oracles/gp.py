"""Writes gp.json: scikit-learn's Gaussian process at fixed settings, on a simulated table."""

import json
from pathlib import Path

import numpy as np
import sklearn
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern

TRAINING = 30
rng = np.random.default_rng(0)
x = rng.integers(0, 100, (40, 3))
y = (10 * np.sin(x[:TRAINING, 0] / 20) + x[:TRAINING, 1] / 10 + rng.normal(size=TRAINING)).round(2)
weights = rng.integers(1, 4, TRAINING)
repeated, repeated_y = x[:TRAINING].repeat(weights, axis=0), y.repeat(weights)
scaled = (np.vstack([repeated, x[TRAINING:]]) - repeated.mean(0)) / repeated.std(0)


def case(name, kernel):
    """A row of weight 2 is given to scikit-learn twice."""
    peer = GaussianProcessRegressor(2 * kernel, alpha=0.05, optimizer=None, normalize_y=True)
    mean, covariance = peer.fit(scaled[: len(repeated)], repeated_y).predict(scaled[len(repeated) :], return_cov=True)
    sd = np.sqrt(covariance.diagonal())
    return {
        "settings": f"kernel={name} length=1.5 signal=2 noise=0.05",
        "mean": mean.round(8).tolist(),
        "sd": sd.round(8).tolist(),
        "correlations": (covariance[0] / sd / sd[0]).round(8).tolist(),
    }


oracle = {
    "versions": f"scikit-learn {sklearn.__version__}",
    "x": x.tolist(),
    "y": y.tolist(),
    "weights": weights.tolist(),
    "cases": [case("rbf", RBF(1.5)), case("matern", Matern(1.5, nu=2.5))],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
