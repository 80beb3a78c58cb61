//! What every learner must do.

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::{Data, Fitted, Kind, Procedure, Readings, Sample, Scaling, Scheme, Selection, Step, Validation};

use crate::simulated::{fit, friedman, largest_gap, prepare, procedure};

/// Every learner as it comes, and each further step that a pipeline can have.
fn every_procedure() -> Vec<Procedure> {
    let selection = Selection { steps: Step::ALL.into(), keep_composition: false };
    let further = [
        Procedure { bootstrap: 40, ..procedure(Kind::Svr, "C=10") },
        Procedure { bootstrap: 5, scaling: Scaling::MinMax, ..procedure(Kind::Forest, "trees=20") },
        Procedure { selection, ..Procedure::new(Kind::Svr) },
    ];
    Kind::ALL.map(Procedure::new).into_iter().chain(further).collect()
}

fn with_gaps() -> Data {
    let mut data = friedman(24, 5, 1);
    (0..24).step_by(5).for_each(|row| data.x[(row, row % 4)] = f64::NAN);
    data
}

fn bytes(fitted: &Fitted) -> Vec<u8> {
    rmp_serde::to_vec_named(fitted).unwrap()
}

#[test]
fn counts_equal_repeated_rows() {
    let counts: Vec<u32> = (0..20).map(|row| [1, 0, 3, 2][row % 4]).collect();
    let data = friedman(20, 4, 2);
    // Every row is there three times over, so both samples share one scaling.
    let prepared = prepare(&data.subset(&(0..60).map(|at| at / 3).collect::<Vec<_>>()));
    let counted: Vec<u32> = (0..60).map(|at| if at % 3 == 0 { counts[at / 3] } else { 0 }).collect();
    let repeated = (0..60).filter(|at| at % 3 < counts[at / 3] as usize).collect();
    let samples = [Sample::from_counts(&counted), Sample::once(repeated)];
    // The others draw at random: rows, cuts, batches or folds.
    for kind in [Kind::Gp, Kind::Svr, Kind::Boost, Kind::Pls, Kind::Ridge] {
        let predict = |sample| {
            let model = kind.learner(&Default::default()).fit(&prepared, sample, Seed::new(1), &Progress::new());
            model.unwrap().predict(&prepared.x)
        };
        let gap = largest_gap(&predict(&samples[0]), &predict(&samples[1]));
        assert!(gap < 1e-3, "{kind:?}: {gap}");
    }
}

#[test]
fn saving_keeps_predictions_and_threads_change_no_byte() {
    let (data, x) = (with_gaps(), friedman(600, 5, 2).x);
    let pools = [1, 8].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for procedure in every_procedure() {
        let [one, eight] = pools.each_ref().map(|pool| pool.install(|| fit(&procedure, &data)));
        assert!(bytes(&one) == bytes(&eight), "{procedure:?}");
        let loaded: Fitted = rmp_serde::from_slice(&bytes(&one)).unwrap();
        let estimate = pools[0].install(|| one.estimate(&x));
        assert!(estimate == pools[1].install(|| loaded.estimate(&x)), "{procedure:?}");
        assert!(largest_gap(&estimate.mean, &loaded.predict(&x)) < 1e-4, "{procedure:?}");
    }
}

#[test]
fn a_rescaled_target_gives_the_same_answer_rescaled() {
    let (data, x) = (with_gaps(), friedman(50, 5, 2).x);
    // A power of two leaves the rounding alone, which a tie between two splits or two settings would turn on.
    let factor = 1024.0;
    let rescaled = Data { y: data.y.iter().map(|y| y * factor).collect(), ..data.clone() };
    for procedure in every_procedure() {
        let (plain, scaled) = (fit(&procedure, &data).estimate(&x), fit(&procedure, &rescaled).estimate(&x));
        for (plain, scaled) in [(plain.mean, scaled.mean), (plain.spread, scaled.spread)] {
            let gap = largest_gap(&plain, &scaled.iter().map(|y| y / factor).collect::<Vec<_>>());
            assert!(gap < 1e-3, "{procedure:?}: {gap}");
        }
    }
}

#[test]
fn with_no_input_that_varies_the_prediction_is_a_middle_value() {
    let y: Vec<f64> = (0..12).map(f64::from).collect();
    for (procedure, cols) in every_procedure().iter().flat_map(|procedure| [(procedure, 0), (procedure, 2)]) {
        let predicted = fit(procedure, &Data::new(Matrix::zeros(12, cols), y.clone())).predict(&Matrix::zeros(3, cols));
        assert!(largest_gap(&predicted, &[5.5; 3]) < 1.0, "{procedure:?}: {predicted:?}");
    }
}

#[test]
fn two_rows_or_a_constant_target_still_fit() {
    let flat = Data { y: vec![7.0; 10], ..friedman(10, 4, 1) };
    for procedure in every_procedure() {
        assert!(largest_gap(&fit(&procedure, &flat).predict(&flat.x), &flat.y) < 0.1, "{procedure:?}");
        assert!(fit(&procedure, &friedman(2, 4, 1)).predict(&flat.x).iter().all(|y| y.is_finite()), "{procedure:?}");
    }
}

#[test]
fn held_out_rows_cannot_change_the_pipeline_that_predicts_them() {
    let readings = (0..24).map(|row| Readings::stated(0.1 * f64::from(row % 7)));
    let data = Data { readings: Some(readings.collect()), ..with_gaps() };
    for procedure in every_procedure() {
        let validate = |data: &Data| {
            let scheme = Scheme::Holdout { share: 0.3 };
            Validation::run(&procedure, data, scheme, Seed::new(1), &Progress::new()).unwrap().held_out
        };
        let before = validate(&data);
        // One held-out row keeps its inputs, to show what the pipeline predicts.
        let mut spoiled = data.clone();
        for (at, held_out) in before.iter().enumerate() {
            spoiled.y[held_out.row] = -1e3 * at as f64;
            spoiled.readings.as_mut().unwrap()[held_out.row] = Readings::stated(1e3);
            spoiled.x.row_mut(held_out.row).iter_mut().filter(|_| at > 0).for_each(|x| *x = 50.0 + at as f64);
        }
        let after = validate(&spoiled);
        assert_eq!((after[0].row, after[0].predicted), (before[0].row, before[0].predicted), "{procedure:?}");
        assert_ne!(after[0].measured, before[0].measured);
    }
}

#[test]
fn a_bag_too_large_for_memory_is_refused_after_its_first_member() {
    let forests = Procedure { bootstrap: 10_000, ..crate::simulated::procedure(Kind::ExtraTrees, "trees=100") };
    let refusal = forests.fit(&crate::simulated::friedman(200, 4, 1), Seed::new(1), &Progress::new()).unwrap_err();
    assert!(matches!(refusal, jominy_learn::Error::BagTooLarge { most: 1_000..5_000, .. }), "{refusal:?}");
}
