//! Fills a phrase's placeholders, in one pass. [`Words::fill`] lists their forms.

use serde_json::{Value, json};

use crate::{Words, numbers};

enum Piece<'a> {
    Text(&'a str),
    Field { name: &'a str, form: &'a str },
    Optional(&'a str),
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let between = |open: &str, close: &str| rest.strip_prefix(open)?.split_once(close);
        let piece;
        (piece, rest) = if rest.starts_with("{{") || rest.starts_with("}}") {
            (Piece::Text(&rest[..1]), &rest[2..])
        } else if let Some((inner, after)) = between("[[", "]]") {
            (Piece::Optional(inner), after)
        } else if let Some((inner, after)) = between("{", "}") {
            let (name, form) = inner.split_at(inner.find([':', '@', '|']).unwrap_or(inner.len()));
            (Piece::Field { name, form }, after)
        } else {
            let first = rest.chars().next()?.len_utf8();
            let end = rest[first..].find(['{', '}', '[']).map_or(rest.len(), |next| first + next);
            (Piece::Text(&rest[..end]), &rest[end..])
        };
        Some(piece)
    })
}

pub fn fields(phrase: &str) -> Vec<&str> {
    let named = |piece| match piece {
        Piece::Text(_) => Vec::new(),
        Piece::Field { name, .. } => vec![name],
        Piece::Optional(inner) => fields(inner),
    };
    pieces(phrase).flat_map(named).collect()
}

pub fn fill(phrase: &str, values: &Value, words: &Words) -> String {
    let value = |name: &str| name.split('.').fold(values, |value, step| &value[step]);
    let filled = |piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Field { name, form } => show(value(name), form, words),
        Piece::Optional(inner) if fields(inner).into_iter().any(|name| is_empty(value(name))) => String::new(),
        Piece::Optional(inner) => fill(inner, values, words),
    };
    let mut parts: Vec<String> = pieces(phrase).map(filled).filter(|part| !part.is_empty()).collect();
    for at in 1..parts.len() {
        if let [before, after] = &mut parts[at - 1..=at] {
            close_up(before, after);
        }
    }
    parts.concat()
}

/// A Chinese phrase leaves a space beside a field, for a number or a Latin name. A Chinese name needs none.
fn close_up(before: &mut String, after: &mut String) {
    let is_chinese = |c: char| ('\u{4e00}'..='\u{9fff}').contains(&c);
    let is_chinese_seam = |before: &str, after: &str| before.ends_with(is_chinese) && after.starts_with(is_chinese);
    if before.strip_suffix(' ').is_some_and(|before| is_chinese_seam(before, after)) {
        before.pop();
    } else if after.strip_prefix(' ').is_some_and(|after| is_chinese_seam(before, after)) {
        after.remove(0);
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn show(value: &Value, form: &str, words: &Words) -> String {
    if let Some((one, many)) = form.strip_prefix('|').and_then(|forms| forms.split_once('|')) {
        let count = value.as_array().map(|items| items.len() as f64).or(value.as_f64());
        return if count == Some(1.0) || value == true { one } else { many }.to_owned();
    }
    let text = match value {
        Value::Null => return numbers::MISSING.to_owned(),
        Value::Array(items) => return words.list(items.iter().map(|item| show(item, form, words))),
        Value::Object(_) => return crate::message::place(value, false, words),
        Value::Bool(yes) if form.is_empty() => words.get(if *yes { "answer.yes" } else { "answer.no" }),
        Value::Bool(yes) => yes.to_string(),
        Value::String(text) => text.clone(),
        Value::Number(number) => match number.as_f64() {
            Some(share) if form == ":%" => numbers::percent(share),
            Some(real) if number.is_f64() => numbers::number(real),
            _ => number.to_string(),
        },
    };
    match form.strip_prefix('@') {
        Some(topic) => words.find(&format!("{topic}.{text}")).map_or(text, str::to_owned),
        None if form == ":q" => words.fill("list.quoted", json!({ "text": text })),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    fn english(phrase: &str, values: Value) -> String {
        fill(phrase, &values, &Words::default())
    }

    #[test]
    fn what_is_put_in_is_not_read_again() {
        assert_eq!(english("{a} {b:q}", json!({ "a": "{b} [[x]]", "b": "{text}" })), "{b} [[x]] `{text}`");
    }

    #[test]
    fn plurals_follow_a_count_or_a_list() {
        let phrase = "{n} {n|row|rows}; {names:q} {names|is|are} blank";
        assert_eq!(english(phrase, json!({ "n": 1, "names": ["Si", "Mg"] })), "1 row; `Si` and `Mg` are blank");
        assert_eq!(english(phrase, json!({ "n": 0, "names": ["Si"] })), "0 rows; `Si` is blank");
    }

    #[test]
    fn an_optional_part_needs_its_fields() {
        let phrase = "no [such] key[[; try {near}]] {{here}}";
        assert_eq!(english(phrase, json!({ "near": "seed" })), "no [such] key; try seed {here}");
        assert_eq!(english(phrase, json!({ "near": null })), "no [such] key {here}");
    }

    #[test]
    fn only_a_name_that_is_not_chinese_is_set_off_by_spaces() {
        let text = |a: &str| fill("对 {a} 影响最大：{a} {a}", &json!({ "a": a }), &Words::new(Language::Zh));
        assert_eq!([text("硬度"), text("HV")], ["对硬度影响最大：硬度 硬度", "对 HV 影响最大：HV HV"]);
    }

    #[test]
    fn numbers_and_lists_suit_the_language() {
        let values = json!({ "best": { "rmse": 4.4912345 }, "share": 0.873, "names": ["硅", "镁", "铜"], "ok": "yes" });
        let text = fill("{best.rmse}，{share:%}，{names}，{ok@answer}", &values, &Words::new(Language::Zh));
        assert_eq!(text, "4.49，87%，硅、镁、铜，是");
    }
}
