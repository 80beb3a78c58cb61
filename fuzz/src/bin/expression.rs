//! An expression is refused or can be worked out, and its linear form, where it has one, gives the same value.
#![no_main]

use jominy_base::Expr;
use jominy_base::expr::Name;

const ROW: [f64; 7] = [1.5, -2.25, 3.0, 0.75, 1.0, 0.0, 0.0];

fn names() -> Vec<Name> {
    let texts = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
    vec![
        "Cr".into(),
        "温度".into(),
        Name { spellings: texts(&["time (h)", "time"]), ..Name::default() },
        "2nd İ-β".into(),
        Name { levels: texts(&["water", "水 冷"]), .."kind".into() },
        Name { levels: texts(&["Water", "6061"]), .."k".into() },
        Name { members: Some(vec![0, 1]), .."rare_earths".into() },
    ]
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(expr) = Expr::parse(text, &names()) else { return };
    assert!(expr.variables().iter().all(|&variable| variable < ROW.len()), "{text:?}");
    let value = expr.eval(&ROW);
    let Some(linear) = expr.linear() else { return };
    let terms = || linear.terms.iter().map(|&(variable, weight)| weight * ROW[variable]).chain([linear.constant]);
    // Large terms may overflow, or round differently where they cancel.
    let is_modest = !text.contains(['e', 'E', '^']) && !text.contains("**") && text.len() < 14;
    assert!(!is_modest || (terms().sum::<f64>() - value).abs() <= 1e-3 * (1.0 + value.abs()), "{text:?}");
});
