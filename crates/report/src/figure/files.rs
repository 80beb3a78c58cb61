//! Figures as files: SVG, PDF, PNG, and their numbers as CSV.

use std::collections::HashSet;

use jominy_table::Format;
use rayon::prelude::*;

use super::{Figure, pdf, png};
use crate::{Section, Words};

const LONGEST_STEM: usize = 60;

/// Each figure with the stem of its files. Stems are distinct, and safe on any system.
pub(crate) fn named(sections: &[Section]) -> Vec<(String, &Figure)> {
    let mut taken = HashSet::new();
    let named = |figure| (unique(&stem(figure), &mut taken), figure);
    sections.iter().flat_map(Section::figures).map(named).collect()
}

/// The name and bytes of four files for each figure in `sections`.
pub fn files(sections: &[Section], words: &Words) -> Vec<(String, Vec<u8>)> {
    let forms = |(stem, figure): &(String, &Figure)| {
        let svg = figure.svg(words);
        let tree = png::lettered(&svg);
        let png = tree.as_ref().and_then(png::from_tree);
        let csv = figure.sheet(words).to_bytes(Format::Csv).ok();
        [("svg", Some(svg.into_bytes())), ("png", png), ("csv", csv), ("pdf", tree.as_ref().map(pdf::from_tree))]
            .map(|(extension, bytes)| Some((format!("{stem}.{extension}"), bytes?)))
    };
    named(sections).par_iter().with_max_len(1).flat_map_iter(forms).flatten().collect()
}

fn stem(figure: &Figure) -> String {
    let parts: Vec<&str> = figure.name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "figure".to_owned() } else { parts.join("-").chars().take(LONGEST_STEM).collect() }
}

/// Case is ignored, as Windows and macOS ignore it.
fn unique(stem: &str, taken: &mut HashSet<String>) -> String {
    let mut names = (1..).map(|copy| if copy == 1 { stem.to_owned() } else { format!("{stem}-{copy}") });
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
