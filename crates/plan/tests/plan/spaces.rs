use std::sync::Arc;

use jominy_base::{Matrix, Progress, Seed};
use jominy_plan::{Axis, Dimension, Effort, Error};

use crate::fixtures::{cube, expr, mixture, space, steps};

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn a_small_space_is_listed_as_its_constraints_read_in_decimals() {
    let grid = vec![steps(0.0, 0.5, 0.1), steps(0.0, 0.5, 0.1)];
    assert_eq!(space(grid.clone(), &["x0 + x1 <= 0.3"]).unwrap().list().unwrap().rows(), 10);
    assert_eq!(space(grid.clone(), &["x0 + x1 < 0.3"]).unwrap().list().unwrap().rows(), 6);
    assert_eq!(space(grid, &["x0 / x1 == 2"]).unwrap().list().unwrap().values(), [0.2, 0.1, 0.4, 0.2]);
}

#[test]
fn a_narrow_mixture_of_twenty_is_sampled_alike_in_every_part() {
    // The total holds each part to a twentieth of its range on average, so blind draws would never meet it.
    let sample = mixture(vec![steps(4.9, 6.9, 0.001); 20]).sample(4_000, Seed::new(1));
    assert!(sample.iter_rows().all(|row| (row.iter().sum::<f64>() - 100.0).abs() < 1e-9));
    for part in 0..20 {
        // A part's share of the slack of 2 follows Beta(1, 19).
        let above = mean(sample.column(part).map(|value| f64::from(value > 5.1)));
        assert!((mean(sample.column(part)) - 5.0).abs() < 0.01, "part {part}");
        assert!((above - 0.9f64.powi(19)).abs() < 0.03, "part {part}: {above}");
    }
}

#[test]
fn a_walk_gives_additions_the_odds_of_independent_draws() {
    let addition = Dimension::Chosen(Axis::steps(0.04, 0.35, 0.01).unwrap().or_zero());
    let all = (0..14).map(|variable| format!("x{variable}")).collect::<Vec<_>>().join(", ");
    let sample = space(vec![addition; 14], &[&format!("nonzero({all}) <= 2")]).unwrap().sample(4_000, Seed::new(1));
    let with =
        |count| mean(sample.iter_rows().map(|row| f64::from(row.iter().filter(|&&v| v != 0.0).count() == count)));
    // There are 1, 14 and 91 ways to choose none, one and two.
    assert!(
        (with(1) - 14.0 / 106.0).abs() < 0.025 && (with(2) - 91.0 / 106.0).abs() < 0.025,
        "{} {}",
        with(1),
        with(2)
    );
    assert!(sample.values().iter().all(|&value| value == 0.0 || (0.04..=0.35).contains(&value)));
}

#[test]
fn only_the_constraints_that_clash_are_named() {
    let texts = ["x2 <= 0.9", "x0 + x1 >= 1.5", "x3 > x4", "x0 / x1 <= 0.4"];
    for step in [0.25, 0.001] {
        let error = space(vec![steps(0.0, 1.0, step); 5], &texts).unwrap_err();
        assert_eq!(error, Error::ConstraintsClash { constraints: vec![texts[1].into(), texts[3].into()] });
    }
}

#[test]
fn equations_over_derived_variables_are_met_together() {
    let mut dimensions = vec![steps(0.0, 10.0, 0.001); 4];
    dimensions.extend([Dimension::Fixed(2.0), Dimension::Derived(expr("x0 + x1 * x4"))]);
    let space = space(dimensions, &["x5 == 7", "x1 + x2 + x3 == 9.5"]).unwrap();
    let sample = space.sample(200, Seed::new(1));
    assert_eq!(space.free().len(), 2);
    assert!(sample.iter_rows().all(|x| (x[0] + 2.0 * x[1] - 7.0).abs() + (x[1] + x[2] + x[3] - 9.5).abs() < 1e-9));
}

#[test]
fn search_finds_a_constrained_peak_among_10_to_the_15_rows() {
    let space = space(vec![steps(0.0, 1.0, 0.05); 12], &["x0 + x1 <= 1"]).unwrap();
    let score =
        |rows: &Matrix| rows.iter_rows().map(|row| -row.iter().map(|x| (x - 0.7).powi(2)).sum::<f64>()).collect();
    let found = space.search(&score, &Matrix::default(), Effort::default(), Seed::new(1), &Progress::new()).unwrap();
    assert!(space.size() > 1e15);
    assert!(found.scores[0] > -0.1, "{} against the best, -0.08", found.scores[0]);
}

#[test]
fn a_space_near_some_rows_stays_near_them() {
    let rows = Matrix::new(2, 4, vec![0.1, 0.1, 0.1, 0.1, 0.9, 0.9, 0.9, 0.9]);
    let whole = cube(4, 0.01);
    let distance = whole.distance().clone();
    let anchors = rows.clone();
    let space = whole.near(&rows, Arc::new(move |row| distance.is_within(row, &anchors, 0.2))).unwrap();
    let sample = space.sample(300, Seed::new(1));
    assert!(sample.iter_rows().all(|row| space.distance().to_nearest(row, &rows) <= 0.2 + 1e-12));
    assert!((mean(sample.column(0)) - 0.5).abs() < 0.1);
}

#[test]
fn every_row_of_a_divided_space_lies_wholly_in_one_branch() {
    let corner = |low: f64| space(vec![steps(low, low + 0.3, 0.01); 4], &[]).unwrap();
    let divided = cube(4, 0.01).divided(vec![corner(0.0), corner(0.7)]).unwrap();
    let is_high = |row: &[f64]| row.iter().all(|&value| value >= 0.7);
    let is_whole = |row: &[f64]| is_high(row) || row.iter().all(|&value| value <= 0.3);
    assert_eq!(divided.sample(100, Seed::new(1)).iter_rows().filter(|row| is_high(row)).count(), 50);

    let mixed = |rows: &Matrix| rows.iter_rows().map(|row| row[0] + row[1] + row[2] - row[3]).collect();
    let found = divided.search(&mixed, &Matrix::default(), Effort::default(), Seed::new(1), &Progress::new()).unwrap();
    assert_eq!(found.rows.row(0), [1.0, 1.0, 1.0, 0.7]);
    assert!(found.rows.iter_rows().all(is_whole));
    assert!(divided.sharing(vec![0]).beside(found.rows.row(0)).sample(20, Seed::new(1)).iter_rows().all(is_high));
}
