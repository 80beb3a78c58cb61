//! Every design and strategy meets every constraint of a random space, as printed.
//!
//! Each space is built around one hidden row, so it is never empty. Rows are checked in whole thousandths, read back
//! from their printed form, by code that shares nothing with the planner.

use jominy_base::{Generator, Matrix, Seed};
use jominy_plan::design::Method;
use jominy_plan::{Axis, Dimension, Error, Sense, Space, Strategy, Want};
use rand::RngExt;

use crate::batches::Past;
use crate::designs::{Refused, design};
use crate::fixtures::{Known, space};

type Check = Box<dyn Fn(&[i64]) -> bool>;

struct Case {
    space: Space,
    texts: Vec<String>,
    checks: Vec<Check>,
    shared: Option<usize>,
}

fn lab(thousandths: i64) -> f64 {
    thousandths as f64 / 1000.0
}

/// A dimension, and every value open to it.
fn dimension(rng: &mut Generator) -> (Dimension, Vec<i64>) {
    let (step, low) = ([5, 10, 50, 100][rng.random_range(0..4)], 100 * rng.random_range(0..8));
    let values: Vec<i64> = (0..rng.random_range(2..60)).map(|place| low + place * step).collect();
    let range = Axis::steps(lab(low), lab(values[values.len() - 1]), lab(step)).unwrap();
    match rng.random_range(0..10) {
        0 => (Dimension::Fixed(lab(low + 100)), vec![low + 100]),
        1 => (Dimension::Chosen(Axis::levels(&[0.2, 0.4, 0.8]).unwrap()), vec![200, 400, 800]),
        2 => (Dimension::Chosen(Axis::categories(&[0.0, 1.0, 2.0]).unwrap()), vec![0, 1000, 2000]),
        3..6 => (Dimension::Chosen(range.or_zero()), [vec![0], values].concat()),
        _ => (Dimension::Chosen(range), values),
    }
}

/// A constraint that `hidden` meets.
fn constraint(hidden: &[i64], rng: &mut Generator) -> (String, Check) {
    let [a, b, c] = [(); 3].map(|()| rng.random_range(0..hidden.len()));
    match rng.random_range(0..5) {
        0 if hidden[b] > 0 => {
            let tenths = 10 * hidden[a] / hidden[b];
            let (low, high) = (tenths - 1, tenths + 2);
            let text = format!("{} < x{a} / x{b} < {}", lab(100 * low), lab(100 * high));
            (text, Box::new(move |x| low * x[b] < 10 * x[a] && 10 * x[a] < high * x[b]))
        }
        1 => {
            let count = move |x: &[i64]| [a, b, c].iter().filter(|&&part| x[part] != 0).count();
            let most = count(hidden);
            (format!("nonzero(x{a}, x{b}, x{c}) <= {most}"), Box::new(move |x| count(x) <= most))
        }
        2 => {
            let least = hidden[a] * hidden[b] / 1000;
            let text = format!("x{a} * x{b} >= {} or x{c} == 0", lab(least));
            (text, Box::new(move |x| x[a] * x[b] >= 1000 * least || x[c] == 0))
        }
        _ => {
            let most = hidden[a] + 2 * hidden[b];
            (format!("x{a} + 2 * x{b} <= {}", lab(most)), Box::new(move |x| x[a] + 2 * x[b] <= most))
        }
    }
}

fn case(seed: u64) -> Case {
    let mut rng = Seed::new(seed).rng();
    let (mut dimensions, open): (Vec<Dimension>, Vec<Vec<i64>>) =
        (0..rng.random_range(2..8)).map(|_| dimension(&mut rng)).unzip();
    let hidden: Vec<i64> = open.iter().map(|values| values[rng.random_range(0..values.len())]).collect();
    let (mut texts, mut checks): (Vec<String>, Vec<Check>) =
        (0..rng.random_range(0..4)).map(|_| constraint(&hidden, &mut rng)).unzip();
    if let Some(total) = [None, Some(hidden.iter().sum()), Some(100_000)][rng.random_range(0..3)] {
        dimensions.extend((total == 100_000).then(|| Dimension::Chosen(Axis::balance(0.0, 100.0).unwrap())));
        let parts: Vec<String> = (0..dimensions.len()).map(|part| format!("x{part}")).collect();
        texts.push(format!("{} == {}", parts.join(" + "), lab(total)));
        checks.push(Box::new(move |x| x.iter().sum::<i64>() == total));
    }
    checks.push(Box::new(move |x| open.iter().zip(x).all(|(values, value)| values.contains(value))));
    let shared = rng.random_ratio(1, 4).then(|| rng.random_range(0..hidden.len()));
    let space = space(dimensions, &texts.iter().map(String::as_str).collect::<Vec<_>>());
    let space = space.unwrap_or_else(|error| panic!("seed {seed}: {error:?}, but {hidden:?} meets {texts:?}"));
    Case { space: space.sharing(shared.into_iter().collect()), texts, checks, shared }
}

impl Case {
    fn check<'a>(&self, what: &str, rows: impl Iterator<Item = &'a [f64]>) {
        let read = |value: &f64| {
            let printed = value.to_string();
            let (whole, decimals) = printed.split_once('.').unwrap_or((&printed, ""));
            assert!(decimals.len() <= 3, "{what}: {printed} is not rounded");
            format!("{whole}{decimals:0<3}").parse::<i64>().unwrap()
        };
        let rows: Vec<Vec<i64>> = rows.map(|row| row.iter().map(read).collect()).collect();
        for (place, row) in rows.iter().enumerate() {
            assert!(self.checks.iter().all(|check| check(row)), "{what}: {row:?} breaks one of {:?}", self.texts);
            assert!(!rows[..place].contains(row), "{what}: {row:?} is repeated");
            assert!(
                self.shared.is_none_or(|shared| row[shared] == rows[0][shared]),
                "{what}: the batch does not share"
            );
        }
    }
}

#[test]
fn every_design_meets_every_constraint_as_printed() {
    let mut made = 0;
    for seed in 0..100 {
        let case = case(seed);
        for method in Method::ALL {
            match design(&case.space, method, 18) {
                Ok(design) => {
                    case.check(&format!("seed {seed}, {method:?}"), design.rows.iter_rows());
                    made += design.rows.rows();
                }
                Err(Refused(Error::NothingToVary)) => {}
                Err(error) => {
                    assert!(method.is_on_levels(), "seed {seed}: {error:?}")
                }
            }
        }
    }
    assert!(made > 100 * 7 * 10, "only {made} runs were checked");
}

#[test]
fn every_strategy_meets_every_constraint_as_printed_and_repeats_nothing() {
    let rising = Known { mean: |x: &[f64]| x[0] + x[1], sd: 0.3, reach: 1.0 };
    let wavy = Known { mean: |x: &[f64]| x.iter().map(|x| x.sin()).sum(), sd: 0.3, reach: 1.0 };
    let mut made = 0;
    for seed in 0..48 {
        let case = case(seed);
        let tried = case.space.sample(6, Seed::new(seed));
        let past = Past([&[0, 1, 2, 3][..], &[4], &[5]].map(|rows| tried.select_rows(rows)));
        let second = [Want::Known, Want::Within(1.0, 2.0), Want::Best(Sense::Aim(1.0))][seed as usize % 3];
        for strategy in Strategy::ALL {
            let batch =
                past.batch(&case.space, &[(&rising, Want::Best(Sense::Maximize)), (&wavy, second)], strategy, 4);
            let rows = Matrix::from_rows(tried.cols(), batch.iter().map(|(row, _)| row));
            case.check(&format!("seed {seed}, {strategy:?}"), rows.iter_rows());
            assert!(rows.iter_rows().all(|row| tried.iter_rows().all(|old| old != row)), "seed {seed}, {strategy:?}");
            made += rows.rows();
        }
    }
    assert!(made > 48 * 8 * 3, "only {made} picks were checked");
}
