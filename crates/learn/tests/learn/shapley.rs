//! Shapley values against their definition.

use std::sync::atomic::{AtomicUsize, Ordering};

use jominy_base::statistics::{mean, root_mean_square};
use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::shapley::{Game, Method, Shapley};
use jominy_learn::{Data, Fitted, Kind, Model, Procedure};

use crate::simulated::{fit, friedman, largest_gap, procedure};

/// The mean gain over every order of the players.
fn by_definition(fitted: &Fitted, x: &Matrix, owners: &[usize]) -> Matrix {
    let players = owners.iter().max().unwrap() + 1;
    let worth = |row: usize, coalition: usize| {
        let pick = |other, column: usize| x[(if coalition >> owners[column] & 1 == 1 { row } else { other }, column)];
        mean(&fitted.predict(&Matrix::from_fn(x.rows(), x.cols(), pick)))
    };
    let worths = Matrix::from_fn(x.rows(), 1 << players, worth);
    let factorial = |count: usize| (1..=count).product::<usize>() as f64;
    Matrix::from_fn(x.rows(), players, |row, player| {
        let gain = |rest: usize| {
            let size = rest.count_ones() as usize;
            let orders = factorial(size) * factorial(players - 1 - size) / factorial(players);
            orders * (worths[(row, rest | 1 << player)] - worths[(row, rest)])
        };
        (0..1 << players).filter(|rest| rest >> player & 1 == 0).map(gain).sum()
    })
}

fn play<T>(predict: impl Fn(&Matrix) -> Vec<f64> + Sync, x: &Matrix, owners: &[usize], then: impl Fn(Game) -> T) -> T {
    let columns = |player| (0..owners.len()).filter(|&column| owners[column] == player).collect();
    let players: Vec<Vec<usize>> = (0..=*owners.iter().max().unwrap()).map(columns).collect();
    then(Game { rows: x, predictions: &predict(x), players: &players, predict: &|rows| predict(&rows) })
}

fn within(budget: usize) -> impl Fn(Game) -> Shapley {
    move |game| game.shapley(budget, Seed::new(1), &Progress::new()).unwrap()
}

fn exact(fitted: &Fitted, x: &Matrix, owners: &[usize]) -> Option<Shapley> {
    let (players, owners) = (owners.iter().max().unwrap() + 1, owners.iter().copied().map(Some).collect::<Vec<_>>());
    fitted.exact_shapley(x, &owners, players, 1e12, &Progress::new()).unwrap()
}

fn assert_adds_up(found: &Shapley, predictions: &[f64]) {
    let sums: Vec<f64> = found.values.iter_rows().map(|row| mean(predictions) + row.iter().sum::<f64>()).collect();
    assert!(largest_gap(&sums, predictions) < 1e-8);
}

#[test]
fn every_model_matches_the_definition_and_adds_up() {
    let (mut data, owners) = (friedman(20, 6, 1), [0, 1, 2, 3, 1, 4]);
    (0..20).for_each(|row| data.x[(row, 3)] = data.x[(row, 3)].round());
    data.x[(4, 0)] = f64::NAN;
    let with_exact_forms = [
        Procedure::new(Kind::Ridge),
        Procedure::new(Kind::Pls),
        procedure(Kind::Svr, "C=10"),
        procedure(Kind::Svr, "kernel=linear"),
        procedure(Kind::Gp, "kernel=rbf length=2"),
        procedure(Kind::Forest, "trees=30 min_leaf=1"),
        procedure(Kind::ExtraTrees, "trees=30"),
        procedure(Kind::Boost, "trees=30"),
        Procedure { bootstrap: 10, ..procedure(Kind::Svr, "C=10") },
        Procedure { bootstrap: 3, ..procedure(Kind::Forest, "trees=5") },
    ];
    for procedure in with_exact_forms.iter().chain(&Kind::ALL.map(Procedure::new)) {
        let fitted = fit(procedure, &data);
        let (expected, exact) = (by_definition(&fitted, &data.x, &owners), exact(&fitted, &data.x, &owners));
        assert!(exact.is_some() || !with_exact_forms.contains(procedure), "{procedure:?}");
        let enumerated = play(|x| fitted.predict(x), &data.x, &owners, within(10_000));
        assert_eq!(enumerated.method, Method::Enumerated);
        for found in exact.into_iter().chain([enumerated]) {
            assert!(largest_gap(found.values.values(), expected.values()) < 1e-8, "{:?} {procedure:?}", found.method);
            assert_adds_up(&found, &fitted.predict(&data.x));
        }
    }
}

#[test]
fn sampled_values_add_up_and_lie_within_their_stated_error() {
    let (data, owners) = (friedman(150, 12, 2), (0..12).collect::<Vec<_>>());
    for procedure in [procedure(Kind::Svr, "C=10"), procedure(Kind::ExtraTrees, "trees=10")] {
        let fitted = fit(&procedure, &data);
        let expected = exact(&fitted, &data.x, &owners).unwrap();
        let found = play(|x| fitted.predict(x), &data.x, &owners, within(40_000));
        assert_eq!(found.method, Method::Sampled);
        assert_adds_up(&found, &fitted.predict(&data.x));
        for player in 0..12 {
            let misses = found.values.column(player).zip(expected.values.column(player)).map(|(a, b)| a - b);
            let ratio = root_mean_square(misses) / found.errors[player];
            assert!((0.6..1.25).contains(&ratio), "{ratio} {procedure:?}");
        }
    }
}

#[test]
fn among_many_idle_players_the_few_that_matter_get_the_work() {
    let (data, owners) = (friedman(260, 40, 2), (0..40).collect::<Vec<_>>());
    let narrow = Data::new(Matrix::from_fn(260, 4, |row, column| data.x[(row, column)]), data.y.clone());
    let mut fitted = fit(&procedure(Kind::Boost, "trees=20 max_depth=4"), &narrow);
    let idle = fit(&procedure(Kind::Boost, "trees=20 colsample=0.1 learning_rate=0.005"), &data);
    let (Model::Trees(trees), Model::Trees(weak)) = (&mut fitted.model, idle.model) else { panic!() };
    trees.trees.extend(weak.trees);
    fitted.preprocessing = idle.preprocessing;
    let predicted = AtomicUsize::new(0);
    let predict = |x: &Matrix| {
        predicted.fetch_add(x.rows(), Ordering::Relaxed);
        fitted.predict(x)
    };
    let (found, expected) = (play(predict, &data.x, &owners, within(0)), exact(&fitted, &data.x, &owners).unwrap());
    assert!(predicted.into_inner() < 260 * 4 * 78);
    assert_adds_up(&found, &fitted.predict(&data.x));
    for player in 0..40 {
        let misses = found.values.column(player).zip(expected.values.column(player)).map(|(a, b)| a - b);
        assert!(root_mean_square(misses) < 1.3 * found.errors[player] + 1e-9, "{player}");
    }
}

#[test]
fn variations_of_a_row_are_predicted_as_any_rows_are() {
    let data = friedman(45, 8, 4);
    let x = Matrix::from_fn(300, 8, |row, column| 1.5 * data.x[((row + column) / 8, column)] - 0.2);
    for procedure in [Procedure::new(Kind::Auto), Procedure::new(Kind::Gp), procedure(Kind::Gp, "kernel=rbf")] {
        let fitted = fit(&procedure, &data);
        assert!(largest_gap(&fitted.predict_variations(&x), &fitted.predict_on_scale(&x)) < 1e-8, "{procedure:?}");
    }
}

#[test]
fn only_inputs_that_act_together_interact() {
    let (x, owners) = (friedman(200, 4, 3).x, [0, 1, 2, 3]);
    let predict = |x: &Matrix| x.iter_rows().map(|row| 12.0 * row[1] * row[3] + row[0].exp() + row[2]).collect();
    for (pair, strength) in play(predict, &x, &owners, |game| game.interactions(&owners, 2000, Seed::new(1))) {
        // The product of two centred uniform inputs has a deviation of a twelfth.
        assert!(if pair == [1, 3] { (strength - 1.0).abs() < 0.15 } else { strength < 1e-12 }, "{pair:?} {strength}");
    }
}
