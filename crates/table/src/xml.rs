//! Attributes and text of the XML inside xlsx and ods workbooks.

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

pub(crate) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// None for anything but characters.
pub(crate) fn text_of(event: &Event) -> Option<String> {
    match event {
        Event::Text(text) => Some(text.xml10_content().into()),
        Event::CData(text) => Some(text.xml10_content().into()),
        Event::GeneralRef(entity) => Some(match entity.resolve_char_ref() {
            Ok(Some(character)) => character.into(),
            _ => quick_xml::escape::resolve_xml_entity(entity.as_ref()).unwrap_or_default().into(),
        }),
        _ => None,
    }
}
