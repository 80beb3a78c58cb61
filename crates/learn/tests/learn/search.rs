//! The five optimisers, on functions whose least value is known.

use jominy_base::{Progress, Seed};
use jominy_learn::search::{Space, Tuning};
use jominy_learn::{Error, Kind, Metrics, Optimizer, Procedure, Search, Settings};

use crate::simulated::{fit, friedman, procedure};

const MIXED: &str = "C=0.01..10000 epsilon=0..1 degree=1..8 kernel=rbf,poly,linear gamma=0.5";

fn bowl(settings: &Settings) -> Result<f64, Error> {
    let real = |name| settings.real(name).unwrap();
    let wrong_kernel = f64::from(settings.word("kernel") != Some("poly"));
    Ok((real("C") / 30.0).log10().abs() + (real("epsilon") - 0.2).abs() + (real("degree") - 6.0).abs() + wrong_kernel)
}

fn run(search: Search, ranges: &str, score: fn(&Settings) -> Result<f64, Error>) -> Result<Tuning, Error> {
    let space = Space::new(&procedure(Kind::Svr, ranges).requests, Kind::Svr.parameters());
    search.run(&space, Seed::new(1), &Progress::new(), |settings, _| score(settings))
}

fn budget(optimizer: Optimizer, population: usize, iterations: usize) -> Search {
    Search {
        optimizer: Some(optimizer),
        population: Some(population),
        iterations: Some(iterations),
        ..Search::default()
    }
}

#[test]
fn each_optimiser_spends_its_budget_within_bounds_and_nears_the_bottom() {
    for (optimizer, near) in Optimizer::ALL.into_iter().zip([0.7, 0.7, 0.01, 0.01, 0.03]) {
        let tuning = run(budget(optimizer, 30, 60), MIXED, bowl).unwrap();
        assert!(tuning.trials.len() == 1800 || optimizer == Optimizer::Grid && tuning.trials.len() > 1800);
        assert!(tuning.score < near && bowl(&tuning.best) == Ok(tuning.score), "{optimizer:?}: {}", tuning.score);
        assert!(tuning.history.is_sorted_by(|a, b| a.best >= b.best && a.evaluations < b.evaluations));
        for settings in tuning.trials.iter().map(|trial| &trial.settings) {
            assert!((0.01..=1e4).contains(&settings.real("C").unwrap()) && settings.real("gamma") == Some(0.5));
            assert!((1..=8).contains(&settings.count("degree").unwrap()));
        }
    }
}

#[test]
fn a_small_grid_tries_every_setting_once() {
    let tuning = run(Search::default(), "C=1,30 epsilon=0.2 degree=4..7 kernel=rbf,poly", bowl).unwrap();
    let distinct: std::collections::HashSet<_> = tuning.trials.iter().map(|t| format!("{:?}", t.settings)).collect();
    assert_eq!((tuning.trials.len(), distinct.len(), tuning.score), (16, 16, 0.0));
}

#[test]
fn failures_are_recorded_and_the_search_goes_on() {
    fn broken(_: &Settings) -> Result<f64, Error> {
        Err(Error::Unsolvable { model: "svr".into() })
    }
    let patchy = |settings: &Settings| match settings.word("kernel") {
        Some("rbf") => broken(settings),
        Some("linear") => Ok(f64::NAN),
        _ => bowl(settings),
    };
    for optimizer in Optimizer::ALL {
        let tuning = run(budget(optimizer, 10, 5), MIXED, patchy).unwrap();
        assert!(tuning.trials.iter().any(|trial| trial.score.is_none()) && tuning.trials.len() >= 50);
        assert_eq!(tuning.best.word("kernel"), Some("poly"));
        assert_eq!(run(budget(optimizer, 10, 5), MIXED, broken).unwrap_err(), broken(&tuning.best).unwrap_err());
    }
}

#[test]
fn an_impossible_budget_is_refused() {
    assert_eq!(run(budget(Optimizer::De, 3, 5), MIXED, bowl), Err(Error::SearchTooSmall { population: 4 }));
    assert_eq!(run(budget(Optimizer::Pso, 3, 0), MIXED, bowl), Err(Error::SearchTooSmall { population: 1 }));
    for optimizer in Optimizer::ALL {
        assert!(matches!(run(budget(optimizer, usize::MAX, 2), MIXED, bowl), Err(Error::SearchTooLarge { .. })));
    }
}

#[test]
fn with_nothing_set_the_search_beats_the_defaults() {
    let (data, fresh) = (friedman(150, 5, 1), friedman(500, 5, 2));
    let rmse = |procedure: &Procedure| Metrics::new(&fresh.y, &fit(procedure, &data).predict(&fresh.x)).rmse;
    let (tuned, plain) = (rmse(&Procedure::new(Kind::Svr)), rmse(&procedure(Kind::Svr, "kernel=rbf")));
    assert!(tuned < 0.9 * plain, "{tuned} against {plain}");
}

#[test]
fn only_a_search_that_nobody_described_thins_its_rows() {
    let data = friedman(2500, 5, 1);
    let score = |search: Search| {
        let procedure = Procedure { search, ..procedure(Kind::Ridge, "alpha=1,1.000001") };
        procedure.choose(&data, Seed::new(1), &Progress::new()).unwrap().tuning.unwrap().0.score
    };
    let thorough = Search { thorough: true, ..Search::default() };
    let named = Search { optimizer: Some(Optimizer::Grid), ..Search::default() };
    assert_eq!(score(named), score(Search { thorough: true, ..named }));
    assert_eq!(thorough.folds(2500), Some(jominy_learn::Scheme::Holdout { share: 0.4 }));
    assert_eq!((thorough.folds(2000), named.folds(2500)), (None, None));
    assert!(score(Search::default()) != score(thorough) && score(thorough) != score(named));
    assert!((score(Search::default()) / score(named) - 1.0).abs() < 0.1);
}
