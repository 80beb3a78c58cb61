//! What was cut short to save time.

use jominy_base::caps::Capped;
use serde_json::json;

use crate::Words;

/// A sentence for each distinct cap that bit.
pub fn said<'a>(caps: impl IntoIterator<Item = &'a Capped>, words: &Words) -> String {
    let mut caps: Vec<&Capped> = caps.into_iter().collect();
    caps.sort();
    caps.dedup();
    let sentence = |capped: &Capped| {
        let fields = json!(capped);
        words.fill(&format!("cap.{}", fields["cap"].as_str().unwrap_or_default()), fields)
    };
    words.sentences(caps.into_iter().map(sentence))
}
