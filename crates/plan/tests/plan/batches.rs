use jominy_base::{Matrix, Progress, Seed};
use jominy_plan::{Brief, Candidates, Goal, Rule, Sense, Space, Strategy, Surrogate, Want, choose};

use crate::fixtures::{Known, cube, expr};

/// Measured, pending and failed rows.
pub struct Past(pub [Matrix; 3]);

impl Past {
    fn on_a_line(measured: &[f64], pending: &[f64], failed: &[f64]) -> Self {
        Self([measured, pending, failed].map(|values| Matrix::new(values.len(), 1, values.to_vec())))
    }

    pub fn batch(
        &self,
        space: &Space,
        wants: &[(&dyn Surrogate, Want)],
        strategy: Strategy,
        count: usize,
    ) -> Vec<(Vec<f64>, Rule)> {
        let [measured, pending, failed] = &self.0;
        let values = |model: &dyn Surrogate| model.believe(measured).iter().map(|belief| belief.mean).collect();
        let goals = wants.iter().map(|&(model, want)| Goal { model, want, measured: values(model), error: None });
        let brief = Brief { goals: goals.collect(), measured, pending, failed };
        let picks =
            choose(&brief, Candidates::Space(space), &strategy.rules(count, &brief), Seed::new(1), &Progress::new());
        picks.unwrap().into_iter().map(|pick| (pick.row, pick.rule)).collect()
    }

    fn along(&self, wants: &[(&dyn Surrogate, Want)], strategy: Strategy, count: usize) -> Vec<f64> {
        self.batch(&cube(1, 0.01), wants, strategy, count).iter().map(|(row, _)| row[0]).collect()
    }
}

const MAXIMIZE: Want = Want::Best(Sense::Maximize);

/// Peaks at 0.25 and, a little lower, at 0.75.
fn two_peaks() -> impl Surrogate {
    Known { mean: |x: &[f64]| (x[0] * std::f64::consts::TAU).sin().powi(2) - 0.02 * x[0], sd: 0.3, reach: 0.2 }
}

fn rising() -> impl Surrogate {
    Known { mean: |x: &[f64]| x[0], sd: 0.03, reach: 0.1 }
}

#[test]
fn a_batch_and_pending_work_send_the_next_pick_to_another_peak() {
    for strategy in [Strategy::Auto, Strategy::Ei, Strategy::Pi, Strategy::Ucb] {
        let batch = Past::on_a_line(&[0.0, 0.4], &[], &[]).along(&[(&two_peaks(), MAXIMIZE)], strategy, 2);
        assert_eq!(batch, [0.25, 0.75], "{strategy:?}");
        let next = Past::on_a_line(&[0.0, 0.4], &[0.25], &[]).along(&[(&two_peaks(), MAXIMIZE)], strategy, 1);
        assert_eq!(next, [0.75], "{strategy:?}");
    }
}

#[test]
fn the_neighbours_of_a_failed_run_are_avoided() {
    let batch = Past::on_a_line(&[0.1, 0.6], &[], &[0.98]).along(&[(&rising(), MAXIMIZE)], Strategy::Auto, 2);
    assert!(batch.iter().all(|&x| (0.6..0.88).contains(&x)), "{batch:?}");
}

#[test]
fn picks_keep_clear_of_each_other_and_of_what_is_measured() {
    let sure = Known { mean: |x: &[f64]| x[0], sd: 1e-4, reach: 0.1 };
    assert_eq!(
        Past::on_a_line(&[0.1, 1.0], &[], &[]).along(&[(&sure, MAXIMIZE)], Strategy::Ucb, 3),
        [0.98, 0.95, 0.92]
    );
}

#[test]
fn each_kind_of_goal_leads_where_it_should() {
    let (past, model, cost) = (Past::on_a_line(&[0.1, 0.9], &[], &[]), rising(), expr("x0"));
    let first = |wants: &[(&dyn Surrogate, Want)]| past.along(wants, Strategy::Auto, 1)[0];
    assert_eq!(first(&[(&model, MAXIMIZE)]), 1.0);
    assert_eq!(first(&[(&model, Want::Best(Sense::Minimize))]), 0.0);
    assert_eq!(first(&[(&model, Want::Best(Sense::Aim(0.4)))]), 0.4);
    assert_eq!(first(&[(&model, Want::Within(0.6, 0.7))]), 0.65);
    let cheapest = first(&[(&cost, Want::Best(Sense::Minimize)), (&model, Want::Within(0.5, f64::INFINITY))]);
    assert!((0.5..0.6).contains(&cheapest), "{cheapest}");
}

#[test]
fn two_opposed_goals_fill_the_gaps_in_their_front() {
    let wants: [(&dyn Surrogate, Want); 2] = [(&rising(), MAXIMIZE), (&expr("x0"), Want::Best(Sense::Minimize))];
    let mut batch = Past::on_a_line(&[0.0, 1.0], &[], &[]).along(&wants, Strategy::Ei, 3);
    batch.sort_by(f64::total_cmp);
    assert!(batch.iter().zip([0.25, 0.5, 0.75]).all(|(x, wanted)| (x - wanted).abs() < 0.03), "{batch:?}");
}

#[test]
fn the_portfolio_is_four_of_each_and_the_baseline_covers_the_predictions() {
    let (past, model) = (Past::on_a_line(&[0.1, 0.9], &[], &[]), rising());
    let batch = past.batch(&cube(1, 0.01), &[(&model, MAXIMIZE)], Strategy::Portfolio, 16);
    let rules = [Rule::GainOnMeasured, Rule::GainOnPredicted, Rule::Mean, Rule::Doubt].map(|rule| [rule; 4]).concat();
    assert_eq!(batch.iter().map(|(_, rule)| *rule).collect::<Vec<_>>(), rules);
    let spread = past.along(&[(&model, MAXIMIZE)], Strategy::Spread, 4);
    assert!(spread.iter().zip([0.75, 0.5, 0.25, 0.0]).all(|(x, low)| (low..=low + 0.25).contains(x)), "{spread:?}");
}

#[test]
fn a_space_that_runs_out_gives_what_is_left() {
    let batch = Past::on_a_line(&[0.0], &[0.5], &[]).batch(&cube(1, 0.5), &[(&rising(), MAXIMIZE)], Strategy::Auto, 4);
    assert_eq!(batch.len(), 1);
}

#[test]
fn a_large_space_gives_the_same_batch_on_any_number_of_threads() {
    let model = Known { mean: |x: &[f64]| -x.iter().map(|x| (x - 0.3).powi(2)).sum::<f64>(), sd: 0.1, reach: 0.5 };
    let past = Past([Matrix::new(2, 5, [[0.0; 5], [1.0; 5]].concat()), Matrix::zeros(0, 5), Matrix::zeros(0, 5)]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| past.batch(&cube(5, 0.01), &[(&model, MAXIMIZE)], Strategy::Auto, 4))
    };
    let batch = on(1);
    assert!(batch[0].0.iter().all(|x| (x - 0.3).abs() < 0.025), "{batch:?}");
    assert_eq!(batch, on(8));
}

#[test]
fn a_batch_too_large_to_see_at_once_still_spreads_out() {
    let model = Known { mean: |x: &[f64]| x[0], sd: 1.0, reach: 0.1 };
    let past = Past([Matrix::new(1, 2, vec![0.5; 2]), Matrix::zeros(0, 2), Matrix::zeros(0, 2)]);
    let batch = past.batch(&cube(2, 0.02), &[(&model, Want::Known)], Strategy::Explore, 100);
    let covers = |x: f64, y: f64| batch.iter().any(|(row, _)| (row[0] - x).hypot(row[1] - y) < 0.1);
    assert!((0..400).all(|at| covers(f64::from(at / 20) / 19.0, f64::from(at % 20) / 19.0)));
    let gap = |late: usize| {
        batch[..late]
            .iter()
            .map(|(row, _)| (row[0] - batch[late].0[0]).hypot(row[1] - batch[late].0[1]))
            .fold(9.0, f64::min)
    };
    assert!((70..100).all(|late| gap(late) > 0.065), "{:?}", (70..100).map(gap).collect::<Vec<_>>());
}
