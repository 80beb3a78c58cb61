use super::*;
use crate::error::Oddity;
use crate::inspect::Outcome;

fn oddities(text: &str) -> Vec<Oddity> {
    Outcome::new(&table(text), &spec("targets.UTS = {}")).unwrap().oddities
}

#[test]
fn a_slipped_digit_is_pointed_out_and_a_wide_spread_is_not() {
    let text = |odd: u64| {
        lines("x,UTS", 20, |row| {
            format!("{:e},{}", 3f64.powi(row as i32), if row == 5 { odd } else { 570 + spread(0, row) })
        })
    };
    let found = oddities(&text(6161));
    assert!(matches!(&found[..], [Oddity::LikelyTypo { row: 7, probably: Some(616.1), .. }]), "{found:?}");
    assert_eq!(oddities(&text(720)), []);
}

#[test]
fn micrometres_among_millimetres_are_pointed_out() {
    let text = lines("spot (mm),UTS", 12, |row| format!("{},{}", [0.07, 0.08, 0.1, 80.0][row % 4], 500 + row * row));
    assert!(matches!(&oddities(&text)[..], [Oddity::TwoScales { count: 3, value: 80.0, .. }]));
}

#[test]
fn totals_constants_twins_copies_and_giveaways_are_pointed_out() {
    let text = lines("Co,Ni,furnace,T (°C),T (K),index,feed,UTS", 12, |row| {
        let source = row.max(1);
        let (cobalt, heat, strength) = (20 + spread(0, source) / 2, 400 + spread(1, source), 500 + spread(2, source));
        let nickel = if row == 4 { 90 } else { 100 } - cobalt;
        format!("{cobalt},{nickel},3,{heat},{},{row},{},{strength}", heat + 273, 2 * strength + 1)
    });
    let codes: Vec<String> = oddities(&text).iter().map(code).collect();
    assert_eq!(codes, ["totals_miss", "constant_columns", "twin_columns", "copied_rows", "gives_target_away"]);
}
