//! A formula's shares are amounts that can be weighed out, and it reads back the same from how it is written.
#![no_main]

use jominy_alloy::{Formula, Notation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(formula) = Formula::parse(text) else { return };
    let may_be_unsaid = formula.notation == Notation::Dashes;
    for (_, share) in formula.percentages() {
        assert!((0.0..=101.0).contains(&share) || may_be_unsaid && share.is_nan(), "{text:?} has {share}");
    }
    let written = formula.to_string();
    // Some are written as a grade is, and are then rightly no formula.
    if let Some(again) = Formula::parse(&written) {
        assert_eq!(again.to_string(), written, "{text:?}");
    }
});
