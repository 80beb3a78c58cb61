//! A header keeps a name, reads back the same from its own text, and is found by it.
#![no_main]

use jominy_table::{Header, is_unit, key, plain, same_unit};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let header = Header::parse(text);
    assert_eq!(header.name.is_empty(), plain(text).is_empty(), "{text:?}");
    assert_eq!(Header::parse(&header.text), header, "{text:?}");
    assert_eq!(key(&header.text), key(text), "{text:?}");
    let unit = header.unit.unwrap_or_default();
    is_unit(&unit);
    assert!(same_unit(&unit, &unit), "{text:?}");
    assert_eq!(same_unit(&unit, &header.name), same_unit(&header.name, &unit), "{text:?}");
});
