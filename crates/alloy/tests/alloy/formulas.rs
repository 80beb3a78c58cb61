use jominy_alloy::Formula;

fn written(text: &str) -> Option<String> {
    Formula::parse(text).map(|formula| formula.to_string())
}

#[test]
fn a_bracket_among_ratios_multiplies_even_where_every_part_has_an_amount() {
    assert_eq!(written("Al0.5(CoCr)2").as_deref(), Some("Al0.5Co2Cr2"));
}

#[test]
fn rounding_may_take_a_full_list_past_100_but_leaves_no_balance_negative() {
    assert_eq!(written("50.3Ni-50.2Ti").as_deref(), Some("50.3Ni-50.2Ti"));
    assert_eq!(written("Fe-50.3Ni-50.2Ti"), None);
}

#[test]
fn an_amount_is_never_taken_off_with_its_unit() {
    assert_eq!(written("Al-4Cu (0.5 wt%)"), None);
    assert_eq!(written("Al-4Cu 0.5wt%Mg").as_deref(), Some("Al-4Cu-0.5Mg (wt%)"));
}
