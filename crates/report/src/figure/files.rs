//! Figures as files: SVG, PNG, and their numbers as CSV.

use std::collections::HashSet;

use jominy_table::Format;
use rayon::prelude::*;

use super::{Figure, png};
use crate::{Section, Words};

const LONGEST_STEM: usize = 60;

/// The name and bytes of three files for each figure in `sections`. Names are distinct, and safe on any system.
pub fn files(sections: &[Section], words: &Words) -> Vec<(String, Vec<u8>)> {
    let mut taken = HashSet::new();
    let named = |figure| (unique(&stem(figure), &mut taken), figure);
    let figures: Vec<(String, &Figure)> = sections.iter().flat_map(Section::figures).map(named).collect();
    let forms = |(stem, figure): &(String, &Figure)| {
        let svg = figure.svg(words);
        let png = png::from_svg(&svg);
        let csv = figure.sheet(words).to_bytes(Format::Csv).ok();
        [("svg", Some(svg.into_bytes())), ("png", png), ("csv", csv)]
            .map(|(extension, bytes)| Some((format!("{stem}.{extension}"), bytes?)))
    };
    figures.par_iter().with_max_len(1).flat_map_iter(forms).flatten().collect()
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
