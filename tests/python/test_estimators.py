import multiprocessing
import os
import pickle
import signal
import sys
import threading

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import parametrize_with_checks

import jominy
from jominy import Descriptors, Regressor

FIXED_SVR = {"C": 10.0, "gamma": 0.2, "epsilon": 0.1}
ENDLESS = {"model": "boost", "optimizer": "random", "population": 100, "iterations": 1000}


@parametrize_with_checks([Regressor(), Regressor("svr"), Regressor("forest", {"trees": 50})])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_svr_agrees_with_scikit_learn(simulated):
    (x, y), (new, _) = simulated(60), simulated(20, seed=1)
    peer = make_pipeline(StandardScaler(), SVR(**FIXED_SVR, tol=1e-6)).fit(x, (y - y.mean()) / y.std())
    ours = Regressor("svr", FIXED_SVR).fit(x, y).predict(new)
    np.testing.assert_allclose(ours, y.mean() + y.std() * peer.predict(new), atol=5e-3)


def test_intervals_hold_and_belong_to_the_same_predictions(simulated):
    (x, y), (new, truth) = simulated(120), simulated(2000, seed=1)
    regressor = Regressor("gp").fit(x, y)
    mean, sd = regressor.predict(new, return_std=True)
    low, high = regressor.predict_interval(new).T
    np.testing.assert_allclose(mean, regressor.predict(new), rtol=1e-12)
    assert 0.8 < np.mean((low < truth) & (truth < high)) < 0.97
    assert 0.08 < sd.mean() < 0.15
    assert regressor.outside([[0.5, 0.5, 0.5], [0.5, 3.0, 0.5]]).tolist() == [False, True]


def test_a_weight_pulls_the_fit_toward_its_row(simulated):
    x, y = simulated(30)
    y[0] += 3
    miss = [
        abs(Regressor("ridge", {"alpha": 1}).fit(x, y, [weight] + [1] * 29).predict(x[:1])[0] - y[0])
        for weight in (0, 1, 50)
    ]
    assert miss[0] > miss[1] > 3 * miss[2]


def test_grid_search_in_a_pipeline_across_processes(simulated):
    pipeline = make_pipeline(StandardScaler(), Regressor("svr"))
    search = GridSearchCV(pipeline, {"regressor__settings__C": [1e-3, 10]}, n_jobs=2).fit(*simulated(60))
    assert search.best_params_ == {"regressor__settings__C": 10}
    assert search.best_estimator_[-1].settings_ == {"C": 10}


def test_a_local_dask_cluster_gives_the_same_scores(simulated):
    def scores():
        return cross_val_score(Regressor("forest", {"trees": 20}), *simulated(60), n_jobs=2)

    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**cluster), joblib.parallel_config("dask"):
        spread = scores()
    assert spread.tolist() == scores().tolist()


def refit(x, y):
    return Regressor("forest", {"trees": 20}).fit(x, y).predict(x)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_can_fit(simulated):
    here = refit(*simulated(300))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(refit, simulated(300)).get(60).tolist() == here.tolist()


def test_pickling_keeps_predictions_and_intervals(treatments):
    x, y = treatments.iloc[:, :3], treatments.iloc[:, 3]
    regressor = Regressor("gp").fit(x, y)
    before = pickle.loads(pickle.dumps(regressor))
    intervals = regressor.predict_interval(x)
    for copy in (before, pickle.loads(pickle.dumps(regressor))):
        assert copy.predict_interval(x).tolist() == intervals.tolist()


def test_frames_are_matched_by_name(treatments):
    x, y = treatments.iloc[:, :3], treatments.iloc[:, 3]
    regressor = Regressor("gp").fit(x, y)
    assert regressor.score(x, y) > 0.97
    for same in (x.iloc[:, ::-1], pl.DataFrame(x.to_dict("list"))):
        assert regressor.predict(same).tolist() == regressor.predict(x).tolist()
    with pytest.raises(jominy.JominyError, match="quench"):
        regressor.predict(x.iloc[:, :2])


def test_model_files_are_shared_with_the_commands(treatments, tmp_path):
    x, y = treatments.iloc[:, :3], treatments.iloc[:, 3]
    regressor = Regressor("svr", FIXED_SVR).fit(x, y)
    regressor.save(tmp_path / "m.jominy")
    np.testing.assert_allclose(
        jominy.predict(tmp_path / "m.jominy", x).frame["hardness (HV)_pred"], regressor.predict(x)
    )
    assert Regressor.load(tmp_path / "m.jominy").predict(x).tolist() == regressor.predict(x).tolist()


def test_loading_needs_a_known_target_where_the_file_has_several(treatments, tmp_path):
    both = treatments.assign(**{"strength (MPa)": 3 * treatments["hardness (HV)"] + treatments["time (h)"]})
    jominy.fit(both, target=["hardness", "strength"], model="ridge", output=tmp_path / "m.jominy")
    for target in (None, "toughness"):
        with pytest.raises(ValueError, match="must be one of"):
            Regressor.load(tmp_path / "m.jominy", target)
    assert Regressor.load(tmp_path / "m.jominy", "strength (MPa)").predict(both.iloc[:, :3]).min() > 200


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX signal")
def test_ctrl_c_stops_a_long_fit(simulated, request):
    # A shell has its background jobs ignore the signal, and Python then sets no handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    # The timer can fire only if the fit has released the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        Regressor(**ENDLESS).fit(*simulated(1000))


def test_descriptors_of_formulas_and_of_element_columns_agree():
    formulas = pd.DataFrame({"alloy": ["CoCrFeMnNi", "CoCrFeNi", "Co2CrFeNi"]})
    shares = [[20, 20, 20, 20, 20], [25, 25, 25, 0, 25], [40, 20, 20, 0, 20]]
    columns = pd.DataFrame(shares, columns=["Co", "Cr", "Fe", "Mn", "Ni"])
    found = Descriptors(compact=True).set_output(transform="pandas").fit_transform(formulas)
    np.testing.assert_allclose(found, Descriptors("at%", compact=True).fit_transform(columns), rtol=1e-9)
    assert found.filter(like="entropy").iloc[0, 0] == pytest.approx(13.38, abs=0.01)


def test_a_bad_setting_raises_the_command_lines_message(simulated):
    with pytest.raises(jominy.JominyError, match="hint") as caught:
        Regressor("svr", {"depth": 3}).fit(*simulated(20))
    assert pickle.loads(pickle.dumps(caught.value)).code == "unknown_setting"
