//! Learning from other tables and properties, on simulated rows.

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::{Data, Kind, Loan, Metrics, Procedure, Scheme, Ties, Validation};

use crate::simulated::{fit, friedman, table};

fn changed(data: &Data, change: impl Fn(usize, f64) -> f64) -> Data {
    Data { y: data.y.iter().enumerate().map(|(row, &y)| change(row, y)).collect(), ..data.clone() }
}

/// Over three labs of twelve rows, on new rows.
fn error(loan: impl Fn(&Data) -> Option<Loan>) -> f64 {
    let new = friedman(200, 5, 99);
    let of_lab = |seed| {
        let own = friedman(12, 5, seed);
        let own = Data { loans: Vec::from_iter(loan(&own)), ..own };
        Metrics::new(&new.y, &fit(&Procedure::new(Kind::Auto), &own).predict(&new.x)).rmse
    };
    (1..=3).map(of_lab).sum::<f64>() / 3.0
}

#[test]
fn a_table_helps_despite_an_offset_or_a_wrong_scale_and_a_misleading_one_does_no_harm() {
    let other = friedman(120, 5, 7);
    let alone = error(|_| None);
    let with = |other: Data| error(|_| Some(Loan::of_table(other.clone(), true))) / alone;
    assert!(with(changed(&other, |_, y| y + 15.0)) < 0.6);
    assert!(with(changed(&other, |_, y| 145.0 * y + 3000.0)) < 0.7);
    assert!(with(changed(&other, |row, _| other.y[(row + 1) % 120])) < 1.02);
    let misled = with(table(120, 5, 0.5, 8, |x| 14.0 + 20.0 * (9.0 * x[4]).sin()));
    assert!(misled < 1.05, "{misled}");
}

#[test]
fn no_named_model_follows_a_borrowed_trend_far_past_the_lent_results() {
    let straight = |rows, seed| table(rows, 2, 0.1, seed, |x| 10.0 * x[0] + 5.0 * x[1]);
    let own = Data { loans: vec![Loan::of_table(straight(60, 7), true)], ..straight(10, 1) };
    let far = Matrix::new(1, 2, vec![300.0, 300.0]);
    for kind in [Kind::Ridge, Kind::Pls, Kind::Mlp] {
        let fitted = fit(&Procedure::new(kind), &own);
        let borrowed: f64 = fitted.parts().skip(1).map(|(factor, part)| factor * part.predict(&far)[0]).sum();
        assert!((0.1..25.0).contains(&borrowed.abs()), "{kind:?}: {borrowed}");
    }
}

#[test]
fn our_rows_correct_a_thin_table_along_the_inputs_that_it_knows_to_matter() {
    // Of eight inputs two matter, which twelve rows cannot tell.
    let rows = |count, seed| table(count, 8, 0.3, seed, |x| 10.0 * (5.0 * x[0]).sin() + 8.0 * (4.0 * x[1]).sin());
    let (theirs, new) = (rows(25, 7), rows(200, 99));
    let missed = |data: &Data| Metrics::new(&new.y, &fit(&Procedure::new(Kind::Auto), data).predict(&new.x)).rmse;
    let of_lab = |seed| missed(&Data { loans: vec![Loan::of_table(theirs.clone(), true)], ..rows(12, seed) });
    let ratio = (1..=3).map(of_lab).sum::<f64>() / 3.0 / missed(&theirs);
    assert!(ratio < 0.88, "{ratio}");
}

fn property(own: &Data, ties: Ties) -> Loan {
    let lent = changed(&friedman(120, 5, 7), |_, y| 400.0 - 3.0 * y);
    Loan::of_property(lent, own.y.iter().map(|y| 400.0 - 3.0 * y).collect(), ties)
}

#[test]
fn a_plentiful_property_helps_a_scarce_one() {
    let apart = || Ties { own: (0..12).collect(), lent: (12..132).collect() };
    assert!(error(|own| Some(property(own, apart()))) < 0.6 * error(|_| None));
}

#[test]
fn nothing_of_a_held_out_heat_can_change_the_model_that_predicts_it() {
    let heats = |rows: usize| (0..rows).map(|row| row % 6).collect::<Vec<_>>();
    let own = Data { groups: Some(heats(18)), ..friedman(18, 5, 1) };
    let lent = friedman(90, 5, 7);
    let validate = |own: &Data, lent: &Data| {
        let ties = Ties { own: heats(18), lent: heats(90) };
        let loans =
            vec![Loan::of_property(lent.clone(), own.y.clone(), ties), Loan::of_table(friedman(40, 5, 8), true)];
        let data = Data { loans, ..own.clone() };
        let scheme = Scheme::Holdout { share: 0.15 };
        Validation::run(&Procedure::new(Kind::Auto), &data, scheme, Seed::new(1), &Progress::new()).unwrap().held_out
    };
    let before = validate(&own, &lent);
    let held = before[0].row % 6;
    let spoiled = |data: &Data, heat| changed(data, |row, y| if row % 6 == heat { 30.0 - y } else { y });
    let predicted = |own: &Data, lent: &Data| validate(own, lent)[0].predicted;
    assert_eq!(predicted(&spoiled(&own, held), &spoiled(&lent, held)), before[0].predicted);
    assert_ne!(predicted(&own, &spoiled(&lent, (held + 1) % 6)), before[0].predicted);
}
