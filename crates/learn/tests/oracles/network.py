"""Writes network.json: scikit-learn's network after training from a known start."""

import json
import warnings
from pathlib import Path

import numpy as np
import sklearn
from sklearn.neural_network import MLPRegressor

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
x = rng.normal(size=(30, 3)).round(2)
y = (np.sin(x[:, 0]) + 0.3 * x[:, 1] + 0.1 * rng.normal(size=30)).round(2)
shapes = [(3, 4), (4, 2), (2, 1)]
layers = [(rng.uniform(-1, 1, shape).round(2), rng.uniform(0, 1, shape[1]).round(2)) for shape in shapes]


class FromStart(MLPRegressor):
    def _init_coef(self, fan_in, fan_out, dtype):
        weights, biases = layers[shapes.index((fan_in, fan_out))]
        return weights.copy(), biases.copy()


def trained(solver, activation):
    network = FromStart(
        hidden_layer_sizes=(4, 2),
        activation=activation,
        solver=solver,
        alpha=0.5,
        learning_rate_init=0.02,
        nesterovs_momentum=False,
        max_iter=2000 if solver == "lbfgs" else 40,
        n_iter_no_change=2000,
        tol=1e-9,
    )
    return [solver, activation, network.fit(x, y).predict(x).round(9).tolist()]


oracle = {
    "versions": f"scikit-learn {sklearn.__version__}",
    "x": x.tolist(),
    "y": y.tolist(),
    "start": np.concatenate([part.ravel() for layer in layers for part in layer]).tolist(),
    "trained": [trained("sgd", "relu"), trained("sgd", "tanh"), trained("adam", "logistic"), trained("lbfgs", "tanh")],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
