use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const ROW: [f64; 9] = [0.9, 0.6, 0.0, 4.0, 1.0, 95.0, f64::NAN, 250.0, 7.0];

fn parse(text: &str) -> Result<Expr, ExprError> {
    let spelt = |spellings: [&str; 2]| Name { spellings: spellings.map(String::from).into(), ..Name::default() };
    let class = Name { levels: vec!["Al alloy".into(), "Fe alloy".into()], .."class".into() };
    let names = [
        "Mg".into(),
        "Si".into(),
        "Cr".into(),
        spelt(["ageing time (h)", "ageing time"]),
        class,
        spelt(["硬度（HV）", "硬度"]),
        "blank".into(),
        "0.2% proof".into(),
        "Mg/Si".into(),
    ];
    Expr::parse(text, &names)
}

#[test]
fn arithmetic_follows_the_usual_precedence() {
    for (text, value) in [
        ("1 + 2 * 3 - 4 / 2", 5.0),
        ("8 / 4 / 2 - 1 - 1", -1.0),
        ("-2^2 + 2^3^2 + 2**-1", 508.5),
        ("ageing time² + 1e1 + .5", 26.5),
        ("Ageing_time(h) * `ageing time (h)`", 16.0),
        ("（硬度－５）×２", 180.0),
        ("0.2% proof - 0.2", 249.8),
        ("Mg / Si + Mg/Si", 8.5),
        ("nonzero(Mg, Si, Cr) + max(1, 3, 2) + MIN(5, 4) + abs(-1) + sqrt(4) + log10(100) + ln(exp(1))", 15.0),
    ] {
        assert!((parse(text).unwrap().eval(&ROW) - value).abs() < 1e-12, "{text}");
    }
}

#[test]
fn conditions_hold_as_printed() {
    for (text, holds) in [
        ("1.37 < Mg / Si < 1.72", true),
        ("1.6 < Mg / Si < 1.72", false),
        ("0.1 + 0.2 <= 0.3", true),
        ("0.1 + 0.2 > 0.3", false),
        ("Mg / Cr <= 5", false),
        ("硬度≥95且Mg＜1", true),
        ("class == 'fe alloy' and not Cr > 0", true),
        ("class != Fe alloy or Mg > 1 and Si > 0", false),
        ("blank > 1", false),
        ("not blank > 1", false),
        ("blank > 1 or Mg > 0", true),
        ("min(1, blank) == 1", false),
    ] {
        assert_eq!(parse(text).unwrap().holds(&ROW), holds, "{text}");
    }
}

#[test]
fn errors_name_the_place() {
    use ExprError::*;
    let error = |text| parse(text).unwrap_err();
    assert!(matches!(error("硬度 + clas"), ExprMisspeltName { position: 6, closest, .. } if closest == "class"));
    assert!(matches!(error("Zr > 1"), ExprUnknownName { position: 1, name, .. } if name == "Zr"));
    assert!(matches!(error("class == 'Ti'"), ExprUnknownLevel { position: 10, .. }));
    assert!(matches!(error("class > 1"), ExprCategoryAsNumber { position: 1, .. }));
    assert!(matches!(error("Mg + "), ExprValueExpected { position: 6, .. }));
    assert!(matches!(error("2 Mg"), ExprOperatorExpected { position: 3, .. }));
    assert!(matches!(error("1 + (Mg"), ExprUnclosed { position: 5, .. }));
    assert!(matches!(error("sqrt(1, 2)"), ExprOneArgument { .. }));
    assert!(matches!(Expr::parse("tht", &["THT".into(), "THt".into()]), Err(ExprAmbiguousName { .. })));
    assert_eq!(Expr::parse("THt", &["THT".into(), "THt".into()]), Ok(Expr::Variable(1)));
}

#[test]
fn huge_expressions_are_refused() {
    let doubling = (0..20).fold("Mg".to_owned(), |inner, _| format!("0 < ({inner}) < 2"));
    for text in ["(".repeat(1000), "-".repeat(1000), "1+".repeat(900) + "1", "1<".repeat(900) + "1", doubling] {
        assert!(matches!(parse(&text), Err(ExprError::ExprTooLarge { .. })), "{text}");
    }
}

#[test]
fn a_weighted_sum_has_a_linear_form() {
    let linear = parse("2 * (Si - Cr / 4) + Mg - Mg + sqrt(9)").unwrap().linear();
    assert_eq!(linear, Some(Linear { terms: vec![(1, 2.0), (2, -0.5)], constant: 3.0 }));
    assert_eq!(parse("Mg * Si").unwrap().linear(), None);
    let chain = parse("1 < Cr + Mg < 2").unwrap();
    assert_eq!((chain.conjuncts().len(), chain.variables()), (2, vec![0, 2]));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

    #[test]
    fn any_text_parses_or_fails_and_linear_forms_agree(text in "(Mg|Si|硬度|class|min|[-+*/^()<=,'` 12.²（≥]){0,9}") {
        if let Ok(expr) = parse(&text) && let Some(linear) = expr.linear() {
            let sum = linear.constant + linear.terms.iter().map(|(at, weight)| weight * ROW[*at]).sum::<f64>();
            prop_assert!((sum - expr.eval(&ROW)).abs() <= 1e-9 * (1.0 + sum.abs()));
        }
    }
}

#[test]
fn two_categories_are_compared_by_the_names_of_their_levels() {
    let category = |name: &str, levels: &[&str]| Name {
        levels: levels.iter().map(|&level| level.into()).collect(),
        ..name.into()
    };
    let names = [category("first", &["air", "oil"]), category("second quench", &["water", "Oil", "air"])];
    let same = Expr::parse("first == second quench", &names).unwrap();
    let differ = Expr::parse("`second quench` != first", &names).unwrap();
    for (row, is_same) in [([0.0, 0.0], false), ([0.0, 2.0], true), ([1.0, 1.0], true), ([1.0, 2.0], false)] {
        assert_eq!([same.holds(&row), differ.holds(&row)], [is_same, !is_same], "{row:?}");
    }
    assert!(!same.holds(&[0.0, f64::NAN]) && !differ.holds(&[0.0, f64::NAN]));
}

#[test]
fn a_set_is_the_sum_of_its_members_and_a_list_where_they_are_counted() {
    let set = |name: &str, members: &[usize]| Name { members: Some(members.into()), ..name.into() };
    let names = ["Gd".into(), "Y".into(), "Zn".into(), set("rare earths", &[0, 1]), set("precious metals", &[])];
    let value = |text: &str| Expr::parse(text, &names).unwrap().eval(&[3.0, 2.0, 1.0]);
    let texts =
        ["2 * rare_earths", "nonzero(rare_earths, Zn)", "max(rare earths)", "max(rare_earths + 1)", "precious_metals"];
    assert_eq!(texts.map(value), [10.0, 3.0, 3.0, 6.0, 0.0]);
}
