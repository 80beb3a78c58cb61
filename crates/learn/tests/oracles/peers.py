"""Writes peers.json: what XGBoost and scikit-learn predict for boosting, forests and PLS on a simulated table."""

import json
from pathlib import Path

import numpy as np
import sklearn
import xgboost
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor

TRAINING = 100
rng = np.random.default_rng(0)
x = rng.random((120, 5)).round(2)
y = (10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + rng.normal(size=120)).round(2)
x = np.round(x * 100)
scaled = (x - x[:TRAINING].mean(0)) / x[:TRAINING].std(0)


def case(model, settings, tolerance, peer, inputs=x, rows=slice(None)):
    """`tolerance` is a root mean square difference, in the target's unit."""
    peer.fit(inputs[:TRAINING], y[:TRAINING])
    predicted = peer.predict(inputs[rows]).astype(float).round(6).tolist()
    return {"model": model, "settings": settings, "tolerance": tolerance, "predicted": predicted}


def boosted(**settings):
    return xgboost.XGBRegressor(n_estimators=30, base_score=y[:TRAINING].mean(), n_jobs=1, **settings)


# Boosted trees are compared on their training rows: where two inputs part those alike, either may be chosen.
seen = slice(TRAINING)
forest = RandomForestRegressor(4000, max_features=2, oob_score=True, random_state=0)
leafy = RandomForestRegressor(4000, min_samples_leaf=4, random_state=0)
cases = [
    case("boost", "trees=30", 1e-4, boosted(), rows=seen),
    case(
        "boost",
        "trees=30 max_depth=4 learning_rate=0.2 l2=3 min_split_gain=5 min_leaf=4",
        1e-4,
        boosted(max_depth=4, learning_rate=0.2, reg_lambda=3, gamma=5, min_child_weight=4),
        rows=seen,
    ),
    case("boost", "booster=least-squares", 1e-4, GradientBoostingRegressor(), rows=seen),
    case(
        "boost",
        "booster=linear trees=30 learning_rate=0.05 l2=0.2",
        1e-4,
        boosted(booster="gblinear", updater="coord_descent", learning_rate=0.05, reg_lambda=0.2),
        scaled,
    ),
    case("pls", "components=1", 1e-6, PLSRegression(1)),
    case("pls", "components=3", 1e-6, PLSRegression(3)),
    case("forest", "trees=4000 mtry=2", 0.1, forest),
    case("forest", "trees=4000 mtry=5 min_leaf=4", 0.1, leafy),
    case("extra-trees", "trees=4000 min_leaf=3", 0.1, ExtraTreesRegressor(4000, min_samples_leaf=3, random_state=0)),
    case("extra-trees", "trees=4000 mtry=2", 0.1, ExtraTreesRegressor(4000, max_features=2, random_state=0)),
]
gains = boosted(max_depth=2).fit(x[:TRAINING], y[:TRAINING]).get_booster().get_score(importance_type="total_gain")
oracle = {
    "versions": f"scikit-learn {sklearn.__version__}, XGBoost {xgboost.__version__}",
    "x": x.astype(int).tolist(),
    "y": y[:TRAINING].tolist(),
    "cases": cases,
    "out_of_bag_rmse": float(np.sqrt(np.mean((forest.oob_prediction_ - y[:TRAINING]) ** 2))),
    "impurity": forest.feature_importances_.round(4).tolist(),
    "gain": [gains.get(f"f{column}", 0) / sum(gains.values()) for column in range(5)],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
