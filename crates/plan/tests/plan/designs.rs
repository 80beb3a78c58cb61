use jominy_base::{Cancelled, Matrix, Progress, Seed};
use jominy_plan::design::{Design, Method, Request, Terms};
use jominy_plan::{Axis, Dimension, Error, Space};

use crate::fixtures::{cube, space, steps};

#[derive(Debug, PartialEq)]
pub struct Refused(pub Error);

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Cancelled> for Refused {
    fn from(_: Cancelled) -> Self {
        panic!("nothing here is cancelled")
    }
}

pub fn design(space: &Space, method: Method, runs: usize) -> Result<Design, Refused> {
    Design::new(space, &Request { method, runs: Some(runs), ..Request::default() }, Seed::new(1), &Progress::new())
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn latin_and_sobol_put_one_run_in_each_part_of_each_range() {
    for method in [Method::Latin, Method::Sobol] {
        let rows = design(&space(vec![steps(0.0, 159.0, 1.0); 3], &[]).unwrap(), method, 16).unwrap().rows;
        for input in 0..3 {
            let parts = sorted(rows.column(input).map(|value| (value / 10.0).floor()));
            assert_eq!(parts, (0..16).map(f64::from).collect::<Vec<_>>(), "{method:?}");
        }
    }
}

#[test]
fn an_orthogonal_design_uses_every_listed_value_equally() {
    let mut dimensions = vec![steps(100.0, 200.0, 10.0); 5];
    dimensions.push(Dimension::Chosen(Axis::categories(&[0.0, 1.0]).unwrap()));
    let rows = design(&space(dimensions, &[]).unwrap(), Method::Orthogonal, 19).unwrap().rows;
    assert_eq!(sorted(rows.column(0)), [[100.0; 6], [150.0; 6], [200.0; 6]].concat());
    assert_eq!(sorted(rows.column(5)), [[0.0; 9], [1.0; 9]].concat());
    assert_ne!(rows.column(5).collect::<Vec<_>>(), sorted(rows.column(5)), "the order is random");
}

#[test]
fn a_design_that_needs_more_runs_says_how_many() {
    let needs = |method, asked, needed| {
        assert_eq!(design(&cube(8, 0.1), method, asked), Err(Refused(Error::DesignNeedsMoreRuns { asked, needed })));
    };
    needs(Method::Orthogonal, 8, 12);
    needs(Method::Factorial, 100, 256);
    needs(Method::DOptimal, 8, 9);
}

#[test]
fn the_d_optimal_quadratic_design_on_a_square_is_its_three_by_three_grid() {
    let design = design(&cube(2, 0.01), Method::DOptimal, 9).unwrap();
    assert_eq!(design.terms, Some(Terms::Quadratic));
    let on_grid = |value: &f64| ((value * 2.0).round() - value * 2.0).abs() < 0.1;
    assert!(design.rows.values().iter().all(on_grid), "{:?}", design.rows);
}

#[test]
fn maximin_fills_the_gap_that_existing_rows_leave() {
    let existing = Matrix::new(4, 2, vec![0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0]);
    let request = Request { method: Method::Maximin, runs: Some(1), existing, levels: None };
    let design = Design::new::<Refused>(&cube(2, 0.1), &request, Seed::new(1), &Progress::new()).unwrap();
    assert_eq!(design.rows.values(), [0.5, 0.5]);
}
