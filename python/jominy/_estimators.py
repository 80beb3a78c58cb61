"""The scikit-learn classes."""

import json
from os import PathLike
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from jominy import _core
from jominy._calls import setting
from jominy._frames import Columns, is_frame, to_columns
from jominy._results import Model

Array = NDArray[np.float64]


class _Learner(BaseEstimator):
    """The parameters that `Regressor` and `Classifier` share."""

    def __init__(
        self,
        model: str = "auto",
        settings: dict[str, Any] | None = None,
        *,
        bootstrap: int = 0,
        scaling: Literal["standard", "min-max"] = "standard",
        validation: int | str | None = None,
        optimizer: str | None = None,
        population: int | None = None,
        iterations: int | None = None,
        steps: list[str] | None = None,
        descriptors: bool | None = None,
        unit: str | None = None,
        balance: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.settings = settings
        self.bootstrap = bootstrap
        self.scaling = scaling
        self.validation = validation
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.steps = steps
        self.descriptors = descriptors
        self.unit = unit
        self.balance = balance
        self.random_state = random_state
        self.n_jobs = n_jobs

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; ``settings__C=10`` changes one of the model's settings."""
        single = {name: params.pop(name) for name in list(params) if name.startswith("settings__")}
        super().set_params(**params)
        if single:
            self.settings = (self.settings or {}) | {name.removeprefix("settings__"): single[name] for name in single}
        return self

    def to_model(self) -> Model:
        raise NotImplementedError

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes a model file that the command line reads."""
        self.to_model().save(path, force=force)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_estimator")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _threads(self) -> int:
        return max(self.n_jobs or 0, 0)

    def _spec(self) -> str:
        seed = self.random_state
        model = {
            "name": self.model,
            "set": {name: setting(value) for name, value in (self.settings or {}).items()},
            "bootstrap": self.bootstrap,
            "scaling": self.scaling,
            "cv": None if self.validation is None else str(self.validation),
            "optimizer": self.optimizer,
            "population": self.population,
            "iterations": self.iterations,
            "select": self.steps or [],
            "descriptors": self.descriptors,
        }
        spec = {
            "model": model,
            "composition": {"unit": self.unit, "balance": self.balance},
            "seed": seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31),
        }
        return json.dumps(spec, default=np.generic.item)


class Regressor(RegressorMixin, _Learner):
    """Any of jominy's models as a scikit-learn regressor, with calibrated intervals.

    Every column of `X` is an input, and NaN is a blank. A data frame may also hold categories, element amounts or
    a column of formulas. The validation behind the intervals runs when one is first asked for.

    Args:
        model: auto, gp, svr, forest, extra-trees, boost, mlp, pls, pls-mlp, ridge or equation.
        settings: The model's settings by name. A value fixes one, a ``(low, high)`` tuple searches a range and a
            list searches choices. With none, the model is tuned.
        bootstrap: How many bootstrap samples to bag.
        scaling: "standard" or "min-max".
        validation: The scheme that calibrates the intervals: 5, "10x100", "loo" or "holdout:0.2".
        optimizer: How settings are searched: grid, random, pso, de or ga.
        population: Settings tried in each iteration of the search.
        iterations: Iterations of the search.
        steps: Feature selection steps: constant, mic, importance, correlation, forward, backward.
        descriptors: Whether a composition's alloy descriptors are inputs too. By default `auto` decides.
        unit: The composition's unit, "wt%" or "at%", where the headers do not tell it.
        balance: The element that makes up the rest.
        random_state: The seed.
        n_jobs: How many cores to use. By default all; results do not depend on it.

    Attributes:
        settings_: The settings that were fixed, and those that the search chose.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits the model. A weight of 2 counts as the row twice, and validation never splits one of `groups`."""
        rows = _rows(self, X, reset=True)
        count = _count(rows)
        target = (str(getattr(y, "name", None) or "y"), _target(y, count))
        weights = None if sample_weight is None else _weights(sample_weight, count)
        groups = _groups(groups, count)
        self._estimator = _core.Estimator.fit(rows, target, weights, groups, self._spec(), self._threads())
        return self

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Array, Array]: ...
    def predict(self, X: Any, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The predictions and, with `return_std`, the standard deviation of a new measurement about each."""
        if return_std:
            found = self._intervals(X)
            return found[:, 0].copy(), found[:, 1].copy()
        return np.frombuffer(self._fitted().predict(_rows(self, X), self._threads()))

    def predict_interval(self, X: Any) -> Array:
        """For each row, the low and high end of an interval that holds a new measurement nine times in ten."""
        return self._intervals(X)[:, 2:4].copy()

    def outside(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row lies beyond the training data."""
        return self._intervals(X)[:, 4] > 0

    def to_model(self) -> Model:
        """The calibrated model, for `jominy.explain`, `jominy.export` and the command line."""
        return Model(self._fitted().pipeline(self._threads()))

    @classmethod
    def load(cls, path: str | PathLike[str], target: str | None = None) -> Self:
        """A regressor that predicts as a model file does. `target` is a header, needed where it has several."""
        model, regressor = Model.load(path), cls()
        if target not in model.targets and (target is not None or len(model.targets) > 1):
            raise ValueError(f"target must be one of {model.targets}")
        regressor._estimator = _core.Estimator.of(model._pipeline, model.targets.index(target) if target else 0)
        regressor.n_features_in_ = len(model.inputs)
        regressor.feature_names_in_ = np.array(model.inputs, dtype=object)
        return regressor

    @property
    def settings_(self) -> dict[str, Any]:
        return dict(json.loads(self._fitted().settings()))

    def _fitted(self) -> _core.Estimator:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This Regressor is not fitted yet. Call `fit` first.")
        return self._estimator

    def _intervals(self, X: Any) -> Array:
        return np.frombuffer(self._fitted().predict_intervals(_rows(self, X), self._threads())).reshape(-1, 5)


class Classifier(ClassifierMixin, _Learner):
    """The chances of a result that is a word, such as cracked or sound, as a scikit-learn classifier.

    It takes the parameters and the inputs of `Regressor`.

    Attributes:
        classes_: The results, in the order of the columns of `predict_proba`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fits the model. A weight of 2 counts as the row twice, and validation never splits one of `groups`."""
        rows = _rows(self, X, reset=True)
        count = _count(rows)
        if y is None:
            raise ValueError("Classifier requires y to be passed, but the target y is None")
        labels = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(range(count), labels)
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        weights = None if sample_weight is None else _weights(sample_weight, count)
        if len(np.unique(places if weights is None else places[weights > 0])) < 2:
            raise ValueError("Classifier needs two results or more to tell apart, and y has only one class.")
        target = (
            str(getattr(y, "name", None) or "y"),
            places.astype(np.float64),
            [str(word) for word in self.classes_],
        )
        groups = _groups(groups, count)
        self._estimator = _core.Classifier.fit(rows, target, weights, groups, self._spec(), self._threads())
        return self

    def predict_proba(self, X: Any) -> Array:
        """For each row, the calibrated chance of each of `classes_`."""
        check_is_fitted(self)
        return np.frombuffer(self._estimator.chances(_rows(self, X), self._threads())).reshape(-1, len(self.classes_))

    def predict(self, X: Any) -> Any:
        """The likeliest result for each row."""
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def to_model(self) -> Model:
        """The validated model, for `jominy.explain`, `jominy.export` and the command line."""
        check_is_fitted(self)
        return Model(self._estimator.pipeline(self._threads()))


class Descriptors(TransformerMixin, BaseEstimator):
    """Alloy descriptors of a data frame's element columns, or of its column of formulas.

    Descriptors for which an element of the fitted rows has no data are left out.

    Args:
        unit: "wt%" or "at%", where the headers do not tell it.
        balance: The element that makes up the rest.
        compact: Only the 25 descriptors that the default model uses, and not all 345.
    """

    def __init__(self, unit: str | None = None, balance: str | None = None, *, compact: bool = False) -> None:
        self.unit = unit
        self.balance = balance
        self.compact = compact

    def fit(self, X: Any, y: Any = None) -> Self:
        """Finds the composition among the columns."""
        spec = json.dumps({"composition": {"unit": self.unit, "balance": self.balance}})
        self.describer_ = _core.Describer.fit(_rows(self, X, reset=True), spec, self.compact)
        return self

    def transform(self, X: Any) -> Array:
        """A row of descriptors for each row; NaN where one is undefined."""
        check_is_fitted(self)
        return np.frombuffer(self.describer_.describe(_rows(self, X))).reshape(-1, len(self.describer_.names()))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The descriptors' names."""
        check_is_fitted(self)
        return np.array(self.describer_.names(), dtype=object)


def _rows(estimator: BaseEstimator, X: Any, reset: bool = False) -> Array | Columns:
    """Named columns where the estimator knows its inputs by name, and otherwise a matrix."""
    named = hasattr(estimator, "feature_names_in_")
    # scikit-learn's checks cost more than a whole prediction, and a plain matrix of the right shape needs none.
    if not named and type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    if is_frame(X) and (reset or named) and len(X) and all(isinstance(name, str) for name in X.columns):
        if reset:
            validate_data(estimator, X, reset=True, skip_check_array=True)
        return to_columns(X)
    if named and not reset:
        X = validate_data(estimator, X, reset=False, dtype=None, ensure_all_finite="allow-nan")
        return to_columns(X, list(estimator.feature_names_in_))
    matrix: Array = validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
    return matrix


def _count(rows: Array | Columns) -> int:
    return len(rows[0][1]) if isinstance(rows, list) else len(rows)


def _groups(groups: Any, rows: int) -> list[int] | None:
    if groups is None:
        return None
    check_consistent_length(range(rows), groups)
    numbers: list[int] = np.unique(column_or_1d(groups).astype(str), return_inverse=True)[1].tolist()
    return numbers


def _target(y: Any, rows: int) -> Array:
    if type(y) is np.ndarray and y.dtype == np.float64 and y.shape == (rows,) and np.isfinite(y).all():
        return y
    if y is None:
        raise ValueError("Regressor requires y to be passed, but the target y is None")
    values: Array = column_or_1d(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), warn=True)
    check_consistent_length(range(rows), values)
    return values


def _weights(sample_weight: Any, rows: int) -> Array:
    weights: Array = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected ({rows},)")
    if (weights < 0).any() or not weights.any():
        raise ValueError("Sample weights must not be negative, and must contain at least one non-zero number.")
    return weights
