use jominy_learn::Readings;

use super::*;
use crate::Observation;
use crate::dataset::Target;

fn errors(target: &Target) -> Option<Vec<f64>> {
    Readings::errors(&target.observations.iter().map(|seen| seen.readings()).collect::<Vec<_>>())
}

#[test]
fn a_target_goes_by_header_name_alias_or_letter_and_its_wishes_merge() {
    let text = "x,y,Y,抗拉强度 (UTS),\"Epit, mV (SCE)\"\n1,2,3,4,5\n2,3,4,5,6\n";
    for (name, header) in
        [("Y", "Y"), ("y", "y"), ("UTS", "抗拉强度 (UTS)"), ("epit", "Epit, mV (SCE)"), ("E", "Epit, mV (SCE)")]
    {
        assert_eq!(dataset(text, &format!("targets.'{name}' = {{}}")).targets[0].header, header);
    }
    let targets = dataset(text, "targets = { UTS = { goal = 'maximize' }, D = { at_least = 3 } }").targets;
    assert!(targets.len() == 1 && targets[0].spec.goal.is_some() && targets[0].spec.at_least == Some(3.0));
}

#[test]
fn bounds_are_censored_and_words_are_unmeasured_until_given_a_meaning() {
    let text = "x,y\n1,500\n2,>800\n3,Transpassive\n4,NA\n5,610 (repeat)\n";
    let data = dataset(text, "targets.y = {}");
    assert_row(&data.targets[0].numbers(), &[500.0, 800.0, f64::NAN, f64::NAN, 610.0]);
    assert!(
        ["target_bounds", "words_in_target", "target_blanks", "notes_dropped"]
            .iter()
            .all(|code| has(&data.notices, code))
    );
    let target = dataset(text, "targets.y = {}\ntable.words.transpassive = '>1200'").targets.remove(0);
    assert_eq!(target.observations[2], Observation::Above(1200.0));
    assert_eq!(target.observations.iter().filter(|seen| seen.bound().is_some()).count(), 2);
}

#[test]
fn fitting_needs_eight_rows_that_differ() {
    let refusal = |rows, value: fn(usize) -> usize| {
        dataset(&lines("x,y", rows, |row| format!("{row},{}", value(row))), "targets.y = {}")
            .check()
            .err()
            .as_ref()
            .map(code)
    };
    assert_eq!(refusal(7, |row| row).unwrap(), "too_few_measured");
    assert_eq!(refusal(8, |_| 5).unwrap(), "constant_target");
    assert_eq!(refusal(8, |row| row), None);
}

#[test]
fn numbered_columns_of_the_target_are_readings_and_other_numbered_columns_are_inputs() {
    for header in ["x1,x2,HV1,HV2,HV3", "x1,x2,HV #1,HV #2,HV #3", "x1,x2,HV,HV,HV"] {
        let data = dataset(&format!("{header}\n1,5,79,80,81\n2,3,87,90,93\n"), "targets.HV = {}");
        let target = &data.targets[0];
        assert_eq!((names(&data), &target.numbers()[..]), (vec!["x1", "x2"], &[80.0, 90.0][..]), "{header}");
        // Variances of 1 and 9 on two degrees of freedom each, drawn toward their mean of 5, over three readings.
        assert_row(&errors(target).unwrap(), &[(22.0f64 / 6.0 / 3.0).sqrt(), (38.0f64 / 6.0 / 3.0).sqrt()]);
        assert_eq!(target.scatter.unwrap().readings, Some(5f64.sqrt()));
    }
}

#[test]
fn a_stated_error_or_a_column_of_deviations_gives_the_measurement_error() {
    for text in ["x,y\n1,80±2\n2,90±2\n", "x,y,SD\n1,80,2\n2,90,2\n", "y std,x,y\n2,1,80\n2,2,90\n"] {
        let data = dataset(text, "targets.y = {}");
        assert_eq!((names(&data), errors(&data.targets[0])), (vec!["x"], Some(vec![2.0, 2.0])), "{text}");
    }
}

#[test]
fn indents_on_one_weld_are_kept_apart_from_welds_made_again() {
    let text = lines("Run,speed,y", 16, |row| {
        format!("{},{},{}", row / 2 + 1, row / 4, 100 + 2 * (row % 2) + 10 * (row / 2 % 2))
    });
    let data = dataset(&text, "targets.y = {}");
    assert_eq!(
        ([0, 1, 2].map(|row| data.sheet_row(row)), &data.targets[0].numbers()[..3]),
        ([2, 4, 6], &[101.0, 111.0, 101.0][..])
    );
    let scatter = data.targets[0].scatter.unwrap();
    assert_row(
        &[scatter.readings.unwrap(), scatter.specimens.unwrap(), scatter.floor()],
        &[2f64.sqrt(), 50f64.sqrt(), 50f64.sqrt()],
    );
    assert_eq!(dataset(&text, "targets.y = {}\ntable.ignore = ['Run']").rows.rows(), 16);
}
