//! Boosting, forests and PLS beside XGBoost and scikit-learn. `oracles/peers.py` made their values.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::boost::Boost;
use jominy_learn::forest::Forest;
use jominy_learn::{Data, Kind, Prepared, Sample, Settings};
use serde::Deserialize;

use crate::simulated::{fit, prepare, procedure};

#[derive(Deserialize)]
struct Oracle {
    x: Vec<Vec<f64>>,
    y: Vec<f64>,
    cases: Vec<Case>,
    out_of_bag_rmse: f64,
    impurity: Vec<f64>,
    gain: Vec<f64>,
}

#[derive(Deserialize)]
struct Case {
    model: Kind,
    settings: String,
    tolerance: f64,
    predicted: Vec<f64>,
}

fn oracle() -> (Oracle, Data, Prepared) {
    let oracle: Oracle = serde_json::from_str(include_str!("../oracles/peers.json")).unwrap();
    let data = Data::new(Matrix::from_rows(5, &oracle.x[..oracle.y.len()]), oracle.y.clone());
    let prepared = prepare(&data);
    (oracle, data, prepared)
}

fn gap(found: &[f64], expected: &[f64]) -> f64 {
    root_mean_square(found.iter().zip(expected).map(|(found, expected)| found - expected))
}

#[test]
fn predictions_match_the_peers() {
    let (oracle, data, _) = oracle();
    for case in &oracle.cases {
        let fitted = fit(&procedure(case.model, &case.settings), &data);
        let gap = gap(&fitted.predict(&Matrix::from_rows(5, &oracle.x)), &case.predicted);
        assert!(gap < case.tolerance, "{:?} {}: {gap}", case.model, case.settings);
    }
}

#[test]
fn a_forests_out_of_bag_error_and_importances_match_scikit_learn() {
    let ((oracle, _, prepared), sample, seed) = (oracle(), Sample::all(100), Seed::new(0));
    let learner = Forest { trees: 4000, mtry: Some(2), ..Forest::random(&Settings::default()) };
    let forest = learner.fit(&prepared, &sample, seed, &Progress::new()).unwrap();
    let errors = learner.out_of_bag(&forest, &prepared, &sample, seed).error_by_trees;
    assert!((errors[3999] * prepared.target.width / oracle.out_of_bag_rmse - 1.0).abs() < 0.02);
    assert!(errors[4] > 1.1 * errors[3999]);
    assert!(gap(&forest.importance(), &oracle.impurity) < 0.006, "{:?}", forest.importance());
    // The last input plays no part in the target.
    let shuffled = learner.permutation(&forest, &prepared, &sample, seed);
    assert!(shuffled[3].z_score > 30.0 && shuffled[3].rise > 10.0 * shuffled[4].rise.abs(), "{shuffled:?}");
}

#[test]
fn boostings_gains_match_xgboost_and_its_last_round_is_its_model() {
    let ((oracle, _, prepared), sample, seed, progress) = (oracle(), Sample::all(100), Seed::new(0), Progress::new());
    let boost = Boost { trees: 30, max_depth: 2, ..Boost::new(&Settings::default()) };
    assert!(gap(&boost.fit_trees(&prepared, &sample, seed, &progress).unwrap().importance(), &oracle.gain) < 1e-4);
    for boost in [Boost { subsample: 0.5, colsample: 0.5, ..boost }, Boost { linear: true, ..boost }] {
        let mut rounds = vec![];
        boost.each_round(&prepared, &sample, seed, &progress, &prepared.x, |y| rounds.push(y.to_vec())).unwrap();
        assert!(
            gap(&rounds[29], &boost.fit(&prepared, &sample, seed, &progress).unwrap().predict(&prepared.x)) < 1e-12
        );
        assert!(gap(&rounds[29], &prepared.y) < gap(&rounds[0], &prepared.y));
    }
}
