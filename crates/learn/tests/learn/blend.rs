//! The default model, and the predicted-error input.

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::blend::{Member, View};
use jominy_learn::{Data, Error, Feature, Fitted, Kind, Metrics, Model, Procedure, Readings};

use crate::simulated::{fit, largest_gap, table};

fn weight_of(fitted: &Fitted, wanted: impl Fn(&Member) -> bool) -> f64 {
    let Model::Blend(blend) = &fitted.model else { panic!("no blend") };
    blend.members.iter().filter(|member| wanted(member)).map(|member| member.weight).sum()
}

#[test]
fn weight_goes_to_the_trees_on_steps_and_to_the_processes_on_curves() {
    let of_trees = |truth: fn(&[f64]) -> f64| {
        weight_of(&fit(&Procedure::default(), &table(200, 4, 0.01, 1, truth)), |member| member.view == View::ExtraTrees)
    };
    let (steps, curves) = (of_trees(|x| f64::from(x[0] > 0.5 && x[1] > 0.3)), of_trees(|x| (3.0 * x[0] * x[1]).sin()));
    assert!(steps > 0.15 && curves < 0.05, "{steps} {curves}");
}

#[test]
fn effects_that_multiply_or_act_on_a_log_scale_are_learnt_better_than_by_one_process() {
    let multiplying = |seed| table(40, 4, 0.0, seed, |x| (2.0 * x.iter().sum::<f64>()).exp());
    let on_a_log_scale = |seed| {
        let mut data = table(40, 2, 0.02, seed, |x| (6.0 * x[0]).sin() + x[1]);
        (0..40).for_each(|row| data.x[(row, 0)] = 1000f64.powf(data.x[(row, 0)]));
        data
    };
    for draw in [&multiplying as &dyn Fn(u64) -> Data, &on_a_log_scale] {
        let rmse = |kind| {
            let fitted = fit(&Procedure::new(kind), &draw(1));
            (2..9).map(draw).map(|fresh| Metrics::new(&fresh.y, &fitted.predict(&fresh.x)).rmse).sum::<f64>()
        };
        assert!(rmse(Kind::Auto) < 0.8 * rmse(Kind::Gp), "{} {}", rmse(Kind::Auto), rmse(Kind::Gp));
    }
}

#[test]
fn descriptors_count_only_where_they_help() {
    let described = |descriptor: &dyn Fn(&[f64]) -> f64| {
        let data = table(60, 5, 0.05, 1, |x| (4.0 * x.iter().sum::<f64>()).sin() + 3.0 * x[0]);
        let x = Matrix::from_rows(7, data.x.iter_rows().map(|row| [row, &[descriptor(row), row[0]]].concat()));
        let features = [vec![Feature::Element; 5], vec![Feature::Descriptor; 2]].concat();
        weight_of(&fit(&Procedure::default(), &Data { x, features, ..data }), |member| member.descriptors)
    };
    assert!(described(&|x| x.iter().sum()) > 0.8);

    let data = table(60, 6, 0.05, 1, |x| 3.0 * x[0] + x[1] * x[2]);
    let features = [[Feature::Element; 3], [Feature::Descriptor; 3]].concat();
    assert_eq!(weight_of(&fit(&Procedure::default(), &Data { features, ..data }), |member| member.descriptors), 0.0);
}

#[test]
fn the_error_input_is_learnt_from_the_inputs_alone() {
    // The target follows the measurement error, which is a curve that a straight line cannot draw.
    let mut data = table(40, 2, 0.0, 1, |x| 1.0 + (5.0 * x[0]).sin().powi(2));
    let procedure = Procedure { error_input: true, ..Procedure::new(Kind::Ridge) };
    assert_eq!(procedure.fit(&data, Seed::new(1), &Progress::new()), Err(Error::NoMeasurementErrors));
    let readings = |&y: &f64| Readings::of([-2.0 * y, 2.0 * y].into_iter().cycle().take(400)).1;
    data.readings = Some(data.y.iter().map(readings).collect());
    let fitted = fit(&procedure, &data);
    assert!(largest_gap(&fitted.predict(&data.x), &data.y) < 0.05);

    data.y.reverse();
    let (Model::Chain(first), Model::Chain(second)) = (fitted.model, fit(&procedure, &data).model) else { panic!() };
    assert!(largest_gap(&first.errors.weights, &second.errors.weights) < 1e-3);
}

#[test]
fn a_trend_in_logarithms_does_not_soar_beyond_the_highest_result() {
    let mut lives = crate::simulated::table(16, 3, 0.05, 1, |x| 8.0 * x.iter().sum::<f64>());
    lives.y.iter_mut().for_each(|life| *life = life.exp());
    lives.scale = Some(jominy_base::Scale::Log);
    let longest = lives.y.iter().copied().fold(0.0, f64::max);
    let fitted = crate::simulated::fit(&jominy_learn::Procedure::default(), &lives);
    let predicted = fitted.predict(&jominy_base::Matrix::new(1, 3, vec![1.0; 3]))[0];
    assert!((1.0..3.0).contains(&(predicted / longest)), "{predicted} after {longest}");
}
