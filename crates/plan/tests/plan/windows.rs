use jominy_base::{Matrix, Progress, Seed};
use jominy_plan::window::{Problem, Window};
use jominy_plan::{Ranking, Requirement, Specification, Surrogate};

use crate::fixtures::{Known, cube};

/// In a cube of four inputs, all of which lies within the data.
fn window(model: &dyn Surrogate, low: f64) -> Option<Window> {
    let space = &cube(4, 0.001);
    let requirement = Requirement { model, low, high: f64::INFINITY };
    let specification = &Specification::new(vec![requirement], &Matrix::new(1, 1, vec![1.0]));
    let rows = space.sample(600, Seed::new(1));
    let means: Vec<f64> = model.believe(&rows).iter().map(|belief| belief.mean).collect();
    let problem = Problem {
        space,
        specification,
        chance: 0.9,
        freedom: 50.0,
        conditions: Vec::new(),
        ratios: Vec::new(),
        slips: vec![0.3; 4],
        cliffs: vec![],
        cover: &|rows| vec![1.0; rows.rows()],
        seed: Seed::new(1),
    };
    problem.solve(&Ranking::new(&rows, &means).rows, &Progress::new()).unwrap()
}

#[test]
fn a_broad_hill_is_chosen_over_a_higher_ridge() {
    let hill = |x: &[f64]| if x[0] < 0.4 && x[1] < 0.5 { 2.0 - x[0] - x[1] } else { 0.0 };
    let ridges = |x: &[f64]| if x[0] > 0.5 && (40.0 * x[2]).fract() < 0.3 { 9.0 } else { hill(x) };
    let found = window(&Known { mean: ridges, sd: 0.05, reach: 0.3 }, 1.0).unwrap();
    assert!(found.volume > 0.1 && found.sides[0].range[1] <= 0.4, "{:?}", found.sides);
}

#[test]
fn on_a_rough_model_no_easier_limit_loses_the_window_or_closes_a_side() {
    let rough = |x: &[f64]| x.iter().map(|x| x + 0.6 * (23.0 * x).fract()).sum::<f64>();
    for low in [4.4, 4.0, 3.6, 3.2, 2.8] {
        let found =
            window(&Known { mean: rough, sd: 0.02, reach: 0.3 }, low).unwrap_or_else(|| panic!("none at {low}"));
        assert!(found.sides.iter().all(|side| side.range[0] < side.range[1]), "{low}: {:?}", found.sides);
        assert!(found.checked.iter_rows().all(|row| rough(row) > low), "{low}");
    }
}

#[test]
fn volume_is_given_up_to_keep_a_steep_side_wide_enough_to_hold() {
    let steep = |x: &[f64]| 3.0 - 45.0 * x[0] - x[1] - x[2] - x[3];
    let found = window(&Known { mean: steep, sd: 0.05, reach: 3.0 }, 0.0).unwrap();
    assert!(found.sides[0].share() > 0.033 && found.sides[1].share() > 0.3, "{:?}", found.sides);
}
