use jominy_table::{Header, key, same_unit};
use proptest::prelude::*;

use crate::seeded;

#[test]
fn a_header_splits_into_name_and_unit() {
    let cases = [
        ("Hardness (HV)", "Hardness", Some("HV")),
        ("Streckgrenze [N/mm²]", "Streckgrenze", Some("N/mm2")),
        ("屈服强度/MPa", "屈服强度", Some("MPa")),
        ("延伸率（%）", "延伸率", Some("%")),
        ("速度/(mm/min)", "速度", Some("mm/min")),
        ("Epit, mV (SCE)", "Epit", Some("mV (SCE)")),
        ("Conductivity (measured) (S/cm)", "Conductivity (measured)", Some("S/cm")),
        ("Scan Rate mV/s", "Scan Rate", Some("mV/s")),
        ("strength_MPa", "strength", Some("MPa")),
        ("Cr wt%", "Cr", Some("wt%")),
        ("C%", "C", Some("%")),
        ("T/K", "T", Some("K")),
        ("屈服强度（YS/MPa）", "屈服强度", Some("MPa")),
        ("抗拉强度 (UTS)", "抗拉强度", None),
        ("flow (furlongs/h)", "flow", Some("furlongs/h")),
        ("Mg/Si", "Mg/Si", None),
        ("Ti/C", "Ti/C", None),
        ("p/v", "p/v", None),
        ("S/A Temp", "S/A Temp", None),
        ("Point A", "Point A", None),
        ("(mm)", "(mm)", None),
    ];
    for (text, name, unit) in cases {
        let header = Header::parse(text);
        assert_eq!((&*header.name, header.unit.as_deref()), (name, unit), "{text}");
    }
}

#[test]
fn spellings_of_one_unit_agree_and_other_units_do_not() {
    for (one, other) in [("MPa", "N/mm²"), ("℃", "deg C"), ("hrs", "h"), ("µm", "um"), ("wt.%", "wt %"), ("%", "wt%")]
    {
        assert!(same_unit(one, other), "{one} {other}");
    }
    assert!(same_unit("mm·s⁻¹", "mm/s") && same_unit("J.mm-3", "J/mm³") && !same_unit("J·mm-2", "J/mm3"));
    for (one, other) in [("MPa", "GPa"), ("°C", "K"), ("h", "min"), ("wt%", "at%"), ("HV", "HB"), ("m", "mm")] {
        assert!(!same_unit(one, other), "{one} {other}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_bracketed_unit_always_comes_off(name in "[A-Za-z屈服σ]{2,8}( [a-z]{6,8})?", unit in "MPa|°C|mm/min|wt%", form in 0..3usize) {
        let text = [format!("{name} ({unit})"), format!("{name}[{unit}]"), format!(" {name}\n（{unit}）")];
        let header = Header::parse(&text[form]);
        prop_assert_eq!((&header.name, header.unit.as_ref()), (&name, Some(&unit)));
        prop_assert_eq!(key(&text[form]), key(&text[0].to_uppercase().replace('Σ', "σ")));
    }

    #[test]
    fn any_header_keeps_a_name(text in "[a-c(][()\\[\\]/,%（） a-cKh°]{0,12}|x\\PC{0,12}") {
        prop_assert!(!Header::parse(&text).name.is_empty());
    }
}

#[test]
fn two_capitals_in_brackets_are_a_second_name_and_other_symbols_a_unit() {
    let parts = |text: &str| [Header::parse(text).alias, Header::parse(text).unit];
    assert_eq!(parts("屈服强度 (YS)"), [Some("YS".into()), None]);
    assert_eq!(parts("coercivity (Oe)"), [None, Some("Oe".into())]);
}
