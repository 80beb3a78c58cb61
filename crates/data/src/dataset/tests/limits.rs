//! Where each clue stops: tables that come close to one and must not set it off, or only just do.

use super::evidence::Cells::{self, *};
use super::evidence::{roles, simulated};
use super::*;
use crate::question::{Stakes, doubts};

type Case<'a> = (&'a [(&'a str, Cells)], &'a str);

const CR: (&str, Cells) = ("Cr", Amount);
const W: (&str, Cells) = ("W", Amount);
const POWER: (&str, Cells) = ("power", Varied);
const FEED: (&str, Cells) = ("feed", Varied);
const UTS: (&str, Cells) = ("*UTS", Varied);
const WORDS: Cells = By(|row| ["p", "q", "r"][spread(8, row) as usize % 3].into());

#[track_caller]
fn assert_roles(cases: &[Case]) {
    let mismatch = |(columns, wanted): &Case| {
        let headers: Vec<&str> = columns.iter().map(|(header, _)| *header).collect();
        let found = roles(columns);
        (found != *wanted).then(|| format!("{headers:?} is {found}, not {wanted}"))
    };
    assert_eq!(cases.iter().filter_map(mismatch).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_name_counts_only_for_what_it_says() {
    assert_roles(&[
        (&[POWER, ("heat#", Levels), FEED, UTS], "IGIP"),
        (&[POWER, ("A 2 (%)", Varied), FEED, UTS], "IIIP"),
        (&[POWER, FEED, UTS, ("YS", Varied), ("As", Varied), ("Mn", Varied)], "IIPPPP"),
        (&[CR, W, ("zork T", Levels), ("quench", WORDS), ("*creep life", Varied)], "IIiIP"),
        (&[CR, W, ("specimen plate thickness", Levels), UTS], "IIIP"),
        (&[("load", Levels), ("disc hardness", Levels), CR, W, ("*wear rate", Varied)], "CcIIP"),
        (&[POWER, FEED, ("R_a", Varied), UTS], "IIPP"),
        (&[POWER, ("tool name", WORDS), FEED, UTS], "IIIP"),
        (&[POWER, ("(zork)", Levels), FEED, UTS], "IIIP"),
    ]);
}

#[test]
fn values_tell_only_beside_settings_that_are_written_otherwise() {
    let three = [("power", Levels), ("feed", Levels), ("hatch", Levels)];
    let logged = By(|row| format!("{}.{:02}", 30 + spread(5, row), spread(6, row)));
    let many_levels = By(|row| (100 + spread(5, row) % 22).to_string());
    assert_roles(&[
        (&[three[0], three[1], three[2], ("zork", many_levels), UTS], "IIIiP"),
        (&[three[0], ("SiC", logged), three[1], three[2], UTS], "IIIIP"),
        (
            &[CR, W, ("R", Levels), ("frequency", Levels), ("load type", WORDS), ("σa", logged), ("*Nf", Varied)],
            "IICCCCP",
        ),
        (&[CR, W, ("load", Varied), UTS, ("YS", Varied)], "IIiPP"),
        (&[CR, W, ("zork", Varied), ("YS", Varied), UTS], "IIpPP"),
        (&[POWER, FEED, UTS, ("hatch", Levels)], "IIPI"),
        (&[POWER, ("gas", By(|row| ["air", "fcc", "bcc"][row % 3].into())), FEED, UTS], "IIIP"),
        (&[POWER, ("treatment", By(|row| ["bending", "torsion"][row % 2].into())), FEED, UTS], "IIIP"),
        (&[("zork", Varied), ("blip", Varied), ("quux", Varied), ("plugh", Varied), UTS], "IIIiP"),
    ]);
}

#[test]
fn numbers_are_labels_only_if_whole_and_no_factor() {
    let blocks = By(|row| (1 + row / 9).to_string());
    let within = By(|row| (1 + row % 3).to_string());
    assert_roles(&[
        (&[("zork (mm)", By(|row| (1 + row).to_string())), POWER, FEED, UTS], "IIIP"),
        (&[("zork", By(|row| format!("{}.5", 1 + row / 6))), POWER, FEED, UTS], "IIIP"),
        (&[("k", blocks), ("n", within), ("feed", Factor(1)), UTS], "IIIP"),
        (&[("specimen", blocks), ("temperature", Levels), ("time", Levels), ("*hardness", Varied)], "GIIP"),
        (&[POWER, FEED, ("zork", By(|row| if row < 3 { row.to_string() } else { String::new() })), UTS], "IIXP"),
    ]);
}

#[test]
fn the_test_claims_a_setting_only_where_no_process_does() {
    let at_room = By(|row| ["25", "300", "600"][row % 3].into());
    assert_roles(&[
        (&[CR, W, ("strain rate", Levels), ("temperature", Levels), UTS], "IICCP"),
        (&[CR, W, ("temperature", Levels), ("strain rate", Levels), UTS], "IICCP"),
        (&[POWER, ("speed", Levels), ("coating", WORDS), ("*wear rate", Varied)], "IiIP"),
        (&[("material", WORDS), ("temperature", at_room), UTS], "ICP"),
        (&[("load", Factor(0)), ("speed", Factor(1)), ("stress", Factor(2)), ("*corrosion wear rate", Varied)], "iiCP"),
    ]);
}

#[test]
fn a_machine_is_set_aside_only_if_it_is_a_guess_that_varies() {
    let paper = ("reference", By(|row| format!("P{}", row / 6)));
    assert_roles(&[
        (&[paper, ("machine", By(|_| "EOS".into())), POWER, UTS], "GIIP"),
        (&[paper, POWER, ("machine speed", WORDS), UTS], "GIIP"),
    ]);
}

#[test]
fn a_quantity_at_other_places_is_one_of_the_targets_size() {
    let text = "Position B4,Position C6,Position A5\n10,40,1.12\n20,30,1.11\n";
    assert_eq!(names(&dataset(text, "targets.C = {}")), ["Position B4", "Position C6"]);
    // One other place is as likely a setting.
    assert_eq!(names(&dataset("Position B4,Position A5\n1.1,1.12\n1.2,1.11\n", "targets.B = {}")), ["Position B4"]);
}

#[test]
fn a_fit_asks_whether_a_column_is_given_and_not_whether_it_is_held() {
    let text = simulated(&[CR, W, ("temperature", Levels), ("zork", Varied), ("UTS", Varied)]);
    let data = dataset(&text, "targets.UTS = {}");
    let asked = |stakes| doubts(&data.columns, stakes).into_iter().map(|doubt| doubt.column).collect::<Vec<_>>();
    assert_eq!(asked(Stakes::Errors), ["zork"]);
    assert_eq!(asked(Stakes::Proposals), ["temperature", "zork"]);
}
