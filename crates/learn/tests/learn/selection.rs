//! The funnel finds what matters, and finds nothing in noise once it is validated.

use jominy_base::{Progress, Seed};
use jominy_learn::select::Funnel;
use jominy_learn::{Data, Feature, Kind, Procedure, Resampling, Scheme, Selection, Skill, Step, Validation};

use crate::simulated::{fit, friedman, prepare, procedure, table};

fn selecting(kind: Kind, settings: &str, steps: &[Step]) -> Procedure {
    Procedure { selection: Selection { steps: steps.into(), keep_composition: false }, ..procedure(kind, settings) }
}

fn funnel(procedure: &Procedure, data: &Data) -> Funnel {
    Funnel::run(procedure, &prepare(data), Seed::new(1), &Progress::new()).unwrap()
}

#[test]
fn the_funnel_keeps_the_true_inputs_and_one_of_two_twins() {
    let mut data = table(120, 30, 0.1, 1, |x| 2.0 * x[3] + 8.0 * (x[7] - 0.5).powi(2));
    for row in 0..120 {
        data.x[(row, 0)] = 1.0;
        data.x[(row, 20)] = 0.05 * data.x[(row, 20)] - data.x[(row, 3)];
    }
    for (kind, settings) in [(Kind::Svr, "C=10"), (Kind::Boost, "trees=30")] {
        let columns = fit(&selecting(kind, settings, &Step::ALL), &data).preprocessing.columns;
        assert!(columns == [3, 7] || columns == [7, 20], "{kind:?}: {columns:?}");
    }
}

#[test]
fn each_filter_drops_some_noise_and_no_signal() {
    let data = table(200, 40, 0.1, 2, |x| x[0] + 4.0 * (x[1] - 0.5).powi(2));
    for step in [Step::Mi, Step::Mic, Step::Importance] {
        let selected = funnel(&selecting(Kind::Svr, "", &[step]), &data).selected;
        assert!(selected.starts_with(&[0, 1]) && selected.len() < 32, "{step:?}: {selected:?}");
    }
}

#[test]
fn importance_passes_no_more_than_the_walks_can_take() {
    let procedure = selecting(Kind::Svr, "", &[Step::Importance]);
    assert_eq!(funnel(&procedure, &table(40, 500, 1.0, 1, |_| 0.0)).selected.len(), 80);
}

#[test]
fn walks_go_all_the_way_and_their_scores_equal_those_of_fresh_subsets() {
    let data = friedman(30, 7, 3);
    let mut procedure = selecting(Kind::Svr, "C=10 gamma=0.1", &[Step::Forward, Step::Backward]);
    procedure.search.scheme = Some(Scheme::LeaveOneOut);
    let funnel = funnel(&procedure, &data);
    let scoring = funnel.scoring.unwrap();
    for stop in funnel.walks.iter().inspect(|walk| assert_eq!(walk.stops.len(), 7)).flat_map(|walk| &walk.stops) {
        let subset = prepare(&Data::new(data.x.select_columns(&stop.columns), data.y.clone()));
        let resampling = Resampling::new(&subset, procedure.search.scheme, Seed::new(1)).unwrap();
        let fresh = resampling.score(&Kind::Svr.learner(&scoring.settings), &subset, &Progress::new()).unwrap();
        assert!((stop.score - fresh).abs() < 1e-3 && scoring.search_rmse <= stop.score, "{stop:?}: {fresh}");
    }
}

#[test]
fn the_composition_can_be_kept_beside_what_is_chosen() {
    let mut data = table(60, 10, 0.1, 4, |x| 3.0 * x[6]);
    data.features[..3].fill(Feature::Element);
    let mut procedure = selecting(Kind::Ridge, "", &Step::ALL);
    assert_eq!(funnel(&procedure, &data).selected, [6]);
    procedure.selection.keep_composition = true;
    assert_eq!(funnel(&procedure, &data).selected, [0, 1, 2, 6]);
}

#[test]
fn selection_from_noise_flatters_itself_but_shows_no_nested_skill() {
    for seed in 0..3 {
        let (data, procedure) = (table(32, 300, 1.0, seed, |_| 0.0), selecting(Kind::Svr, "C=10", &Step::ALL));
        let nested = Validation::run(&procedure, &data, Scheme::folds(8), Seed::new(1), &Progress::new()).unwrap();
        let own = funnel(&procedure, &data).scoring.unwrap().search_rmse;
        assert!(own < 0.8 * nested.baseline().rmse, "{own}");
        assert!(nested.skill() == Skill::None && nested.metrics().r2 < 0.1, "{:?}", nested.metrics());
    }
}
