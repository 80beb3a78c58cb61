//! The Gaussian process. `oracles/gp.py` made scikit-learn's values.

use jominy_base::Matrix;
use jominy_learn::gp::Posterior;
use jominy_learn::{Data, Kind, Metrics, Procedure, Readings};
use serde::Deserialize;

use crate::simulated::{fit, friedman, largest_gap, procedure, table};

#[derive(Deserialize)]
struct Oracle {
    x: Vec<Vec<f64>>,
    y: Vec<f64>,
    weights: Vec<f64>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    settings: String,
    mean: Vec<f64>,
    sd: Vec<f64>,
    correlations: Vec<f64>,
}

#[test]
fn fixed_settings_give_scikit_learns_means_deviations_and_correlations() {
    let Oracle { x, y, weights, cases } = serde_json::from_str(include_str!("../oracles/gp.json")).unwrap();
    let (seen, new) = x.split_at(y.len());
    let (data, new) = (Data { weights, ..Data::new(Matrix::from_rows(3, seen), y) }, Matrix::from_rows(3, new));
    for case in cases {
        let fitted = fit(&procedure(Kind::Gp, &case.settings), &data);
        let estimate = fitted.estimate(&new);
        assert!(largest_gap(&estimate.mean, &case.mean) < 1e-4, "{}", case.settings);
        assert!(largest_gap(&estimate.spread, &case.sd) < 1e-4, "{}", case.settings);
        let posterior = Posterior::new(fitted.model.process().unwrap(), &fitted.preprocessing.apply(&new));
        assert!(largest_gap(&posterior.correlations(0), &case.correlations) < 1e-4, "{}", case.settings);
        assert!(largest_gap(posterior.matrix().row(3), &posterior.covariances(3)) < 1e-10);
    }
}

#[test]
fn inputs_that_play_no_part_get_the_longest_length_scales() {
    let fitted = fit(&Procedure::new(Kind::Gp), &friedman(120, 7, 1));
    let process = fitted.model.process().unwrap();
    let (curved, idle) = (&process.covariance.rates[..3], &process.covariance.rates[4..]);
    assert!(curved.iter().all(|curved| idle.iter().all(|idle| *curved > 3.0 * idle)), "{curved:?} {idle:?}");
    let noise = process.noise_sd() * fitted.preprocessing.target.width;
    assert!((0.75..1.3).contains(&noise), "{noise}");
}

#[test]
fn the_noise_is_never_below_the_known_measurement_error() {
    let exact = table(30, 2, 0.0, 1, |x| x[0] + x[1]);
    let noise = |readings| {
        let fitted = fit(&Procedure::new(Kind::Gp), &Data { readings, ..exact.clone() });
        fitted.model.process().unwrap().noise_sd() * fitted.preprocessing.target.width
    };
    assert!(noise(None) < 0.01 && noise(Some(vec![Readings::stated(0.1); 30])) >= 0.1);
}

#[test]
fn thousands_of_rows_go_through_inducing_points_and_reach_the_noise() {
    let (fitted, fresh) = (fit(&Procedure::new(Kind::Gp), &friedman(2500, 5, 1)), friedman(1000, 5, 2));
    assert!(fitted.model.process().unwrap().points.rows() < 1000);
    let rmse = Metrics::new(&fresh.y, &fitted.predict(&fresh.x)).rmse;
    assert!(rmse < 1.07, "{rmse}");
}
