//! What a predictor says of its own error, beside fresh simulated rows.

use jominy_base::statistics::{mean, root_mean_square};
use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::{Data, Kind, Metrics, Predictor, Procedure, Scheme, Sequence, Skill};
use rayon::prelude::*;

use crate::simulated::{friedman, procedure, table};

fn predictor(procedure: &Procedure, data: &Data) -> Predictor {
    Predictor::fit(procedure, data, None, Seed::new(1), &Progress::new()).unwrap()
}

fn covered(predictor: &Predictor, fresh: &Data) -> f64 {
    let inside = predictor.predict(&fresh.x).into_iter().zip(&fresh.y).filter(|(p, y)| (p.low..=p.high).contains(y));
    inside.count() as f64 / fresh.rows() as f64
}

#[test]
fn from_twelve_rows_up_intervals_hold_and_the_quoted_error_is_not_optimistic() {
    let bag = Procedure { bootstrap: 30, ..procedure(Kind::Svr, "C=10") };
    let cases = [
        (Procedure::default(), 12, 80),
        (Procedure::new(Kind::Gp), 25, 80),
        (bag, 25, 80),
        (Procedure::new(Kind::Ridge), 50, 60),
    ];
    for (procedure, rows, tables) in cases {
        let measure = |seed| {
            let (predictor, fresh) = (predictor(&procedure, &friedman(rows, 5, seed)), friedman(200, 5, 1000 + seed));
            let real = Metrics::new(&fresh.y, &predictor.fitted.predict(&fresh.x)).rmse;
            (covered(&predictor, &fresh), (predictor.validation.metrics().rmse, real))
        };
        let (shares, (quoted, real)): (Vec<f64>, (Vec<f64>, Vec<f64>)) =
            (0..tables).into_par_iter().map(measure).unzip();
        assert!((0.87..0.93).contains(&mean(&shares)), "{:?}: {}", procedure.kind, mean(&shares));
        let ratio = root_mean_square(quoted.into_iter()) / root_mean_square(real.into_iter());
        assert!((0.97..1.2).contains(&ratio), "{:?}: {ratio}", procedure.kind);
    }
}

#[test]
fn every_models_intervals_widen_beyond_the_data_and_scale_with_the_target() {
    let data = table(30, 2, 0.05, 1, |x| x[0] * x[0] + x[1]);
    let rescaled = Data { y: data.y.iter().map(|y| 1024.0 * y).collect(), ..data.clone() };
    let rows = Matrix::from_rows(2, [data.x.row(3), &[1.3, 1.3], &[3.0, 3.0]]);
    for procedure in [Procedure::default(), Procedure::new(Kind::Ridge), procedure(Kind::Forest, "trees=30")] {
        let fitted = predictor(&procedure, &data);
        let [near, beyond, far] = fitted.predict(&rows)[..] else { panic!() };
        assert!(!near.outside && beyond.outside && far.outside, "{:?}", procedure.kind);
        assert!(near.sd < beyond.sd && beyond.sd < far.sd && far.sd > 3.0 * near.sd, "{near:?} {beyond:?} {far:?}");
        assert!(near.sd_of_mean / near.sd < far.sd_of_mean / far.sd && far.sd_of_mean < far.sd);
        let larger = predictor(&procedure, &rescaled).predict(&rows)[0];
        assert!(((larger.high - larger.low) / (near.high - near.low) / 1024.0 - 1.0).abs() < 1e-3);
        assert!((fitted.posterior(&rows).correlations(1)[1] - 1.0).abs() < 1e-12);
    }
}

#[test]
fn pure_noise_is_unpredictable_and_a_trend_in_twelve_rows_is_not() {
    let skill = |rows, seed, slope: f64| {
        let data = table(rows, 3, 1.0, seed, |x| slope * x[0]);
        predictor(&Procedure::new(Kind::Gp), &data).validation.skill()
    };
    let fooled =
        (0..100).into_par_iter().filter(|&seed| skill(12 + seed as usize / 3, seed, 0.0) > Skill::None).count();
    assert!(fooled <= 4, "{fooled}");
    assert!((0..10).all(|seed| skill(12, seed, 20.0) >= Skill::Fair));
}

#[test]
fn with_groups_intervals_hold_on_a_new_group() {
    // Each source measures in its own corner, with its own offset.
    let sources = |count: usize, seed: u64| {
        let (centres, mut data) = (table(count, 2, 1.0, seed, |_| 0.0), table(6 * count, 2, 0.1, seed + 500, |_| 0.0));
        for row in 0..data.rows() {
            (0..2).for_each(|col| data.x[(row, col)] = centres.x[(row / 6, col)] + 0.03 * data.x[(row, col)]);
            data.y[row] += 3.0 * data.x[(row, 0)] + centres.y[row / 6];
        }
        Data { groups: Some((0..6 * count).map(|row| row / 6).collect()), ..data }
    };
    for count in [3, 12] {
        let measure = |seed| {
            let predictor = predictor(&Procedure::new(Kind::Gp), &sources(count, seed));
            let within = predictor.within_groups.as_ref().unwrap().metrics().rmse;
            (covered(&predictor, &sources(40, 100 + seed)), within / predictor.validation.metrics().rmse)
        };
        let (shares, ratios): (Vec<f64>, Vec<f64>) = (0..24).into_par_iter().map(measure).unzip();
        assert!(mean(&shares) > 0.85 && mean(&ratios) < 0.4, "{count}: {} {}", mean(&shares), mean(&ratios));
    }
    let one = predictor(&Procedure::new(Kind::Gp), &sources(1, 1));
    assert_eq!((one.within_groups, one.validation.scheme), (None, Scheme::LeaveOneOut));
}

#[test]
fn a_mistyped_measurement_is_the_first_suspect_and_clean_tables_seldom_have_one() {
    let suspects = |seed, slip: f64| {
        let mut data = table(40, 3, 0.3, seed, |x| 5.0 * x[0] + 3.0 * x[1]);
        data.y[7] += slip;
        predictor(&Procedure::new(Kind::Gp), &data).suspects()
    };
    assert!((0..5).all(|seed| suspects(seed, 4.0).first().is_some_and(|suspect| suspect.row == 7)));
    assert!((0..30).filter(|&seed| !suspects(seed, 0.0).is_empty()).count() <= 4);
}

#[test]
fn errors_that_grow_with_the_target_get_intervals_that_do() {
    let mut data = table(400, 1, 0.1, 1, |_| 1.0);
    (0..400).for_each(|row| data.y[row] *= 1.0 + 20.0 * data.x[(row, 0)]);
    let found = predictor(&Procedure::new(Kind::Ridge), &data).predict(&Matrix::new(2, 1, vec![0.1, 0.9]));
    assert!(found[0].sd < 0.6 && (1.6..2.2).contains(&found[1].sd), "{found:?}");
}

#[test]
fn plain_tables_seldom_raise_an_alarm_of_batches_or_drift() {
    let alarm = |seed: u64| {
        let data = friedman(20 + seed as usize % 60, 4, seed);
        let runs: Vec<f64> = (0..data.rows()).map(|row| row as f64).collect();
        let validation = predictor(&Procedure::new(Kind::Ridge), &data).validation;
        Sequence::find(&data, &validation, Some(&runs)).is_some() || data.near_duplicates().is_some()
    };
    let alarms = (0..400).into_par_iter().filter(|&seed| alarm(seed)).count();
    assert!(alarms <= 16, "{alarms}");
}

#[test]
fn a_table_sorted_by_its_result_shows_no_drift() {
    for seed in 0..10 {
        let data = table(60, 3, 1.0, seed, |x| x[0]);
        let mut order: Vec<usize> = (0..60).collect();
        order.sort_by(|&a, &b| data.y[a].total_cmp(&data.y[b]));
        let sorted = data.subset(&order);
        assert_eq!(Sequence::find(&sorted, &predictor(&Procedure::new(Kind::Ridge), &sorted).validation, None), None);
    }
}

#[test]
fn a_region_where_the_process_fails_is_no_slip_of_the_decimal_point() {
    let data = table(60, 2, 3.0, 1, |x| if x[0] < 0.25 && x[1] < 0.25 { 30.0 } else { 300.0 + 20.0 * x[0] });
    assert!((2..=5).contains(&data.y.iter().filter(|&&y| y < 100.0).count()));
    assert_eq!(predictor(&Procedure::new(Kind::Gp), &data).validation.slips, []);
}
