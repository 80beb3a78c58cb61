//! Setting procedures side by side, and looking inside the tree models.

use jominy_base::{Progress, Seed};
use jominy_learn::comparison::{Gap, bootstrap_error, learning_curve};
use jominy_learn::diagnostics::{Diagnosis, diagnose};
use jominy_learn::{Data, Kind, Procedure, Scheme, Validation};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::simulated::{procedure, table};

/// The first column is constant, the second matters most and the last not at all. The noise has a deviation of 10.
fn plane(rows: usize) -> Data {
    let mut data = table(rows, 4, 10.0, 3, |x| 200.0 * x[1] + 80.0 * x[2]);
    (0..rows).for_each(|row| data.x[(row, 0)] = 1.0);
    data
}

fn ridge() -> Procedure {
    procedure(Kind::Ridge, "alpha=0.01")
}

#[test]
fn equal_models_are_seldom_told_apart_and_a_worse_one_usually_is() {
    let template =
        Validation::run(&ridge(), &plane(60), "5x3".parse().unwrap(), Seed::new(0), &Progress::new()).unwrap();
    // A row errs alike in each repeat, so repeats must not count as evidence.
    let erring = |size: f64, seed: Seed| {
        let mut validation = template.clone();
        for held in &mut validation.held_out {
            held.predicted = held.measured + size * seed.index(held.row).rng().sample::<f64, _>(StandardNormal);
        }
        validation
    };
    let ruled_out = |size: f64| {
        let gap = |trial| Gap::new(&erring(size, Seed::new(trial)), &erring(1.0, Seed::new(trial).label("rival")), 1);
        (0..400).filter(|&trial| !gap(trial).is_within_noise()).count()
    };
    assert!((10..=32).contains(&ruled_out(1.0)), "{}", ruled_out(1.0));
    assert!(ruled_out(1.6) > 360, "{}", ruled_out(1.6));
}

#[test]
fn a_learning_curve_falls_toward_the_noise_from_above_and_training_error_stays_below() {
    let curve = learning_curve(&ridge(), &plane(30), 100, Seed::new(0), &Progress::new()).unwrap();
    assert_eq!(curve.iter().map(|point| point.rows).collect::<Vec<_>>(), [9.0, 12.0, 15.0, 18.0, 21.0, 24.0, 27.0]);
    assert!(curve[0].rmse > 1.1 * curve[6].rmse && curve[0].training_rmse < curve[6].training_rmse, "{curve:?}");
    assert!(curve.iter().all(|point| point.training_rmse < point.rmse));
}

#[test]
fn bootstrap_error_never_scores_a_twin_of_a_training_row() {
    let twice = plane(80).subset(&(0..160).map(|row| row / 2).collect::<Vec<_>>());
    let recalling = procedure(Kind::ExtraTrees, "trees=10");
    let error = bootstrap_error(&recalling, &twice, 20, Seed::new(0), &Progress::new()).unwrap().unwrap();
    let folds = Validation::run(&recalling, &twice, Scheme::folds(5), Seed::new(0), &Progress::new()).unwrap();
    assert!(error.rmse > 0.95 * folds.metrics().rmse && error.low < error.rmse && error.rmse < error.high, "{error:?}");
}

#[test]
fn diagnoses_speak_of_the_callers_columns_and_unit() {
    for kind in [Kind::Forest, Kind::Boost] {
        let procedure = procedure(kind, "trees=60");
        let (diagnosis, importances) =
            diagnose(&procedure, &plane(150), Seed::new(0), &Progress::new()).unwrap().unwrap();
        assert_eq!(importances.iter().map(|found| found.column).collect::<Vec<_>>(), [1, 2, 3]);
        let (points, length) = match diagnosis {
            Diagnosis::Forest { by_mtry, out_of_bag } => {
                assert!((10.0..30.0).contains(&out_of_bag[59]) && importances[0].permutation.unwrap().rise > 1000.0);
                (by_mtry, 3)
            }
            Diagnosis::Boost { by_round } => (by_round, 60),
        };
        let last = points[length - 1];
        assert!(
            last.at == length && last.training < last.validation && (10.0..20.0).contains(&last.validation),
            "{last:?}"
        );
    }
    assert_eq!(diagnose(&ridge(), &plane(20), Seed::new(0), &Progress::new()), Ok(None));
}
