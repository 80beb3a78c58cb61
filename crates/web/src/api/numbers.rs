//! What is typed into the page's number boxes, read as a table's cells are.

use jominy_data::spec::Level;
use jominy_table::{Cell, Form, Header, is_unit, plain, read_typed};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call};
use crate::fault::{Fault, Refusal};

#[derive(Deserialize)]
struct Typed {
    /// Of the column that it is about, for its unit.
    #[serde(default)]
    header: String,
    text: String,
    #[serde(default)]
    holds: Holds,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Holds {
    #[default]
    Number,
    Numbers,
    /// Numbers, or else the levels of a category.
    Levels,
}

/// For each box, its `value`, which is null if it is empty, or its `problem`.
pub fn read(call: &Call) -> Answer {
    let reading = |Typed { header, text, holds }: Typed| {
        let value = match holds {
            _ if text.trim().is_empty() => Ok(Value::Null),
            Holds::Number => number(&header, &text).map(Value::from),
            Holds::Numbers | Holds::Levels => list(&header, &text, holds).map(|levels| json!(levels)),
        };
        value.map_or_else(
            |refusal| json!({ "problem": Fault::from(refusal).message(&call.words) }),
            |value| json!({ "value": value }),
        )
    };
    Ok(call.json::<Vec<Typed>>()?.into_iter().map(reading).collect())
}

fn number(header: &str, text: &str) -> Result<f64, Refusal> {
    match read_typed(header, text) {
        Some(Cell::Number(value, Form::Plain | Form::WithUnit | Form::RoomTemperature)) => Ok(value),
        Some(_) => Err(Refusal::NotOneNumber { text: text.trim().into() }),
        None => Err(Refusal::CommaInDoubt { text: text.trim().into() }),
    }
}

/// A comma parts the values only where nothing else does, since it may be a decimal mark.
fn list(header: &str, typed: &str, holds: Holds) -> Result<Vec<Level>, Refusal> {
    let text = plain(typed);
    let numbers = |pieces: &[&str]| pieces.iter().map(|piece| number(header, piece)).collect::<Result<Vec<_>, _>>();
    let split = |marks: &[char]| -> Vec<&str> {
        text.split(marks).map(|piece| piece.trim_matches([' ', ','])).filter(|piece| !piece.is_empty()).collect()
    };
    let spaced = split(&[' ', ';', '、']);
    let parted = split(if text.contains([';', '、']) { &[';', '、'] } else { &[','] });
    let found = if spaced.len() > 1 { numbers(&spaced).or_else(|_| numbers(&parted)) } else { numbers(&parted) };
    let has_unit = Header::parse(header).unit.is_some_and(|unit| is_unit(&unit));
    match found {
        Err(_) if holds == Holds::Levels && !has_unit => {
            Ok(parted.into_iter().map(|piece| Level::Text(piece.into())).collect())
        }
        found => Ok(found?.into_iter().map(Level::Number).collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_holds_one_number_in_its_columns_unit() {
        for text in ["12,5", "12，5", "12。5", "１２．５", " 12.5 h"] {
            assert_eq!(number("time (h)", text), Ok(12.5), "{text}");
        }
        for text in ["95-105", "1,050", "12 min", "<3", "5 ± 1", "1e", "twelve"] {
            assert!(number("time (h)", text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_list_is_read_however_it_is_parted() {
        let read = |header, text| list(header, text, Holds::Levels).map(|levels| json!(levels));
        for text in ["2 4 8", "2,4,8", "2, 4, 8", "2，4，8", "2、4、8", "2; 4; 8;", "2 h, 4 h, 8 h"] {
            assert_eq!(read("time (h)", text), Ok(json!([2.0, 4.0, 8.0])), "{text}");
        }
        assert_eq!(read("time", "0,5 1,5"), Ok(json!([0.5, 1.5])));
        assert_eq!(read("T", "100 200 300"), Ok(json!([100.0, 200.0, 300.0])));
        assert_eq!(read("quench", "hot oil, 304L"), Ok(json!(["hot oil", "304L"])));
        assert!(read("time (h)", "2 4 x").is_err());
    }
}
