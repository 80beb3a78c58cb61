//! A cell's numbers are finite, a plain number is read as Rust reads it, and spaces around a text change nothing.
#![no_main]

use jominy_table::{Cell, Form, read_typed};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let cell = Cell::parse(text);
    if let Cell::Number(value, _) | Cell::Below(value) | Cell::Above(value) = cell {
        assert!(value.is_finite(), "{text:?} is {cell:?}");
    }
    if let Cell::Number(_, Form::WithError(error)) = cell {
        assert!(error.is_finite() && error >= 0.0, "{text:?} is {cell:?}");
    }
    // A backslash and a space are LaTeX's space.
    if text.len() < 100 && !text.contains('\\') {
        if let Some(plain) = text.parse::<f64>().ok().filter(|number| number.is_normal()) {
            assert_eq!(cell.number(), Some(plain), "{text:?}");
        }
        assert_eq!(Cell::parse(&format!(" {text} ")), cell, "{text:?}");
    }
    let typed = read_typed("stress (MPa)", text);
    assert!(typed.is_none_or(|typed| typed == cell || typed == Cell::Word), "{text:?}");
});
