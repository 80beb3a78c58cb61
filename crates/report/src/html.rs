//! Sections as HTML: a fragment for the web app or a notebook, or a whole page that needs no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use crate::message::capitalised;
use crate::{Block, Figure, Language, Section, Table, Tone, Words};

/// Styles everything inside an element of class `jominy`, and nothing outside it.
pub const STYLE: &str = include_str!("../assets/sections.css");
const PAGE_STYLE: &str = include_str!("../assets/page.css");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const MOST_ROWS: usize = 1000;

/// Needs [`STYLE`] on the page that holds it.
pub fn fragment(sections: &[Section], words: &Words) -> String {
    body(sections, "", words).into_string()
}

/// A fragment that brings its own style, for a notebook.
pub fn styled(sections: &[Section], words: &Words) -> String {
    html! { style { (PreEscaped(STYLE)) } (body(sections, "", words)) }.into_string()
}

/// The offline report. `subtitle` says what it was made from.
pub fn page(title: &str, subtitle: &str, sections: &[Section], words: &Words) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(words.language.tag()) {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) (PreEscaped(PAGE_STYLE)) }
            }
            body {
                header { p.brand { "jominy" } h1 { (opening(title, words)) } p { (subtitle) } }
                @if sections.len() > 2 { (contents(sections, words)) }
                main { (body(sections, title, words)) }
                footer { (words.fill("page.footer", json!({ "version": env!("CARGO_PKG_VERSION") }))) }
            }
        }
    };
    page.into_string()
}

fn contents(sections: &[Section], words: &Words) -> Markup {
    html! {
        nav aria-label=(words.get("page.contents")) {
            ol {
                @for (index, section) in sections.iter().enumerate().filter(|(_, section)| !section.title.is_empty()) {
                    li { a href={ "#section-" (index + 1) } { (section.title) } }
                }
            }
        }
    }
}

/// A section's title is left out where it would only repeat the `title` above.
fn body(sections: &[Section], title: &str, words: &Words) -> Markup {
    html! {
        div.jominy lang=(words.language.tag()) {
            @for (index, section) in sections.iter().enumerate() {
                section id={ "section-" (index + 1) } {
                    @if !section.title.is_empty() && (index > 0 || section.title != title) { h2 { (section.title) } }
                    @for item in &section.blocks { (block(item, words)) }
                }
            }
        }
    }
}

fn block(item: &Block, words: &Words) -> Markup {
    html! {
        @match item {
            Block::Verdict(tone, text) => p class={ "verdict " (class(*tone)) } { (prose(&opening(text, words))) },
            Block::Heading(text) => h3 { (text) },
            Block::Paragraph(text) => p { (prose(text)) },
            Block::Note(text) => p.note { (prose(text)) },
            Block::List(items) => ul { @for item in items { li { (prose(item)) } } },
            Block::Facts(facts) => dl.facts {
                @for fact in facts {
                    div { dt { (fact.label) } dd { (fact.value) } @if !fact.note.is_empty() { dd.note { (fact.note) } } }
                }
            },
            Block::Table(content) => (table(content, words)),
            Block::Figure(content) => (figure(content, words)),
            Block::Detail(detail) => details {
                summary { (detail.title) }
                @for item in &detail.blocks { (block(item, words)) }
            },
        }
    }
}

/// English that opens with a column's name gets its capital. A short name, such as `svr`, is left as it is spelt.
fn opening(text: &str, words: &Words) -> String {
    let is_word = words.language == Language::En && text.find(' ').unwrap_or(text.len()) > 3;
    if is_word { capitalised(text) } else { text.to_owned() }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Neutral => "neutral",
        Tone::Good => "good",
        Tone::Caution => "caution",
        Tone::Bad => "bad",
    }
}

/// Names and flags between backticks are set apart. Where backticks do not pair up simply, they stay as they are.
fn prose(text: &str) -> Markup {
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return html! { (text) };
    }
    html! { @for pair in parts.chunks(2) { (pair[0]) @if let Some(name) = pair.get(1) { code { (name) } } } }
}

fn table(table: &Table, words: &Words) -> Markup {
    let numeric = table.numeric();
    html! {
        div.table.wide[numeric.len() > 10] tabindex="0" {
            table {
                thead { tr { @for (header, &number) in table.headers.iter().zip(&numeric) { th.n[number] { (header) } } } }
                tbody {
                    @for (index, row) in table.rows.iter().enumerate().take(MOST_ROWS) {
                        tr class=[table.marked.contains(&index).then_some("marked")] {
                            @for (cell, &number) in row.iter().zip(&numeric) {
                                td class=[number.then_some("n").or((cell.len() > 40).then_some("long"))] { (prose(cell)) }
                            }
                        }
                    }
                }
            }
        }
        @if table.rows.len() > MOST_ROWS {
            p.note { (words.fill("page.more_rows", json!({ "rows": table.rows.len() - MOST_ROWS }))) }
        }
    }
}

fn figure(figure: &Figure, words: &Words) -> Markup {
    html! {
        figure {
            h4 { (figure.title) }
            (PreEscaped(figure.svg(words)))
            @if !figure.caption.is_empty() { figcaption { (prose(&figure.caption)) } }
        }
    }
}
