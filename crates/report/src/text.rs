//! Sections as plain text for a terminal.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::{Block, Fact, Section, Table, Words};

/// Prose is wrapped to this many columns.
const WIDTH: usize = 100;
/// A table wider than this continues underneath.
const TABLE_WIDTH: usize = 140;
const MOST_ROWS: usize = 200;

/// Figures and details are left out, and so is a section that has nothing else.
pub fn render(sections: &[Section], words: &Words) -> String {
    let mut parts = Vec::new();
    for section in sections {
        let mut blocks = Vec::new();
        let mut heading = None;
        for block in &section.blocks {
            match (block, self::block(block, words)) {
                (Block::Heading(_), text) => heading = text,
                (_, Some(text)) => blocks.extend(heading.take().into_iter().chain([text])),
                (_, None) => {}
            }
        }
        if !blocks.is_empty() && !section.title.is_empty() {
            parts.push(underlined(&section.title, "="));
        }
        parts.extend(blocks);
    }
    parts.join("\n")
}

/// Text that cannot move the cursor, change colours or reverse the line.
pub fn harmless(text: &str) -> String {
    let safe = |c: char| match c {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(safe).collect()
}

/// Breaks at spaces and between Chinese characters, so that lines `fit`. A word too long for a line is kept whole.
pub(crate) fn wrap(text: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let is_wide = |c: char| unicode_width::UnicodeWidthChar::width(c) == Some(2);
    let mut lines = Vec::new();
    let mut start = 0;
    let mut last_break = 0;
    let mut previous = ' ';
    for (index, c) in text.char_indices().chain([(text.len(), '\n')]) {
        let clings = "，。、；：？！）”》%".contains(c) || "（“《".contains(previous) || c == ' ';
        if c == '\n' || (!clings && (previous == ' ' || is_wide(previous) || is_wide(c))) {
            if last_break > start && !fits(text[start..index].trim_end()) {
                lines.push(text[start..last_break].trim_end().to_owned());
                start = last_break;
            }
            last_break = index;
        }
        previous = c;
    }
    lines.push(text[start..].trim_end().to_owned());
    lines
}

fn block(block: &Block, words: &Words) -> Option<String> {
    match block {
        Block::Verdict(_, text) | Block::Paragraph(text) | Block::Note(text) => Some(prose(text, "")),
        Block::Heading(text) => Some(underlined(text, "-")),
        Block::List(items) => Some(items.iter().map(|item| prose(item, "- ")).collect()),
        Block::Facts(facts) => Some(self::facts(facts)),
        Block::Table(table) => Some(self::table(table, words)),
        Block::Figure(_) | Block::Detail(_) => None,
    }
}

fn underlined(title: &str, rule: &str) -> String {
    let title = harmless(title);
    format!("{title}\n{}\n", rule.repeat(title.width().min(WIDTH)))
}

fn prose(text: &str, bullet: &str) -> String {
    let lines = wrap(&harmless(text), |line| bullet.len() + line.width() <= WIDTH);
    format!("{bullet}{}\n", lines.join(&format!("\n{}", " ".repeat(bullet.len()))))
}

fn facts(facts: &[Fact]) -> String {
    let column = |part: fn(&Fact) -> &String| padded(facts.iter().map(|fact| harmless(part(fact))).collect(), false);
    lines(&[&column(|fact| &fact.label), &column(|fact| &fact.value), &column(|fact| &fact.note)])
}

fn table(table: &Table, words: &Words) -> String {
    let shown = &table.rows[..table.rows.len().min(MOST_ROWS)];
    let column = |(index, numeric): (usize, bool)| {
        let cells = [&table.headers].into_iter().chain(shown).map(|row| harmless(row.get(index).map_or("", |c| c)));
        let mut cells = padded(cells.collect(), numeric);
        cells.insert(1, "-".repeat(cells[0].width()));
        cells
    };
    let columns: Vec<Vec<String>> = table.numeric().into_iter().enumerate().map(column).collect();
    let Some((first, others)) = columns.split_first() else { return String::new() };
    let mut parts = vec![vec![first]];
    for column in others {
        let used = |part: &[&Vec<String>]| part.iter().map(|column| column[0].width() + 2).sum::<usize>();
        match parts.last_mut() {
            Some(part) if part.len() == 1 || used(part) + column[0].width() <= TABLE_WIDTH => part.push(column),
            _ => parts.push(vec![first, column]),
        }
    }
    let mut text = parts.iter().map(|part| lines(part)).collect::<Vec<_>>().join("\n");
    if table.rows.len() > shown.len() {
        text += &prose(&words.fill("page.more_rows", json!({ "rows": table.rows.len() - shown.len() })), "");
    }
    text
}

fn padded(cells: Vec<String>, right: bool) -> Vec<String> {
    let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let pad = |cell: String| {
        let gap = " ".repeat(width - cell.width());
        if right { gap + &cell } else { cell + &gap }
    };
    cells.into_iter().map(pad).collect()
}

fn lines(columns: &[&Vec<String>]) -> String {
    let line = |row: usize| columns.iter().map(|column| column[row].as_str()).collect::<Vec<_>>().join("  ");
    (0..columns[0].len()).map(|row| format!("{}\n", line(row).trim_end())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_columns_line_up_and_numbers_keep_right() {
        let rows = [["硬度", "95.3"], ["a\tb\u{1b}", "7"]].map(|row| row.map(str::to_owned));
        let section = Section::new("结果").table(Table::new(["name", "值"]).rows(rows));
        let expected = "结果\n====\n\nname    值\n----  ----\n硬度  95.3\na b\u{fffd}     7\n";
        assert_eq!(render(&[section], &Words::default()), expected);
    }

    #[test]
    fn a_long_table_counts_the_rows_that_it_leaves_out() {
        let table = Table::new(["name"]).rows((0..500).map(|_| ["heat".to_owned()]));
        let text = render(&[Section::new("a").table(table)], &Words::default());
        assert!(text.contains(&(500 - text.matches("heat").count()).to_string()), "{text}");
    }

    #[test]
    fn lines_break_between_words_and_never_before_punctuation() {
        assert_eq!(wrap("one two three", |line| line.width() <= 7), ["one two", "three"]);
        assert_eq!(wrap("一二三，四五", |line| line.width() <= 6), ["一二", "三，四", "五"]);
    }

    #[test]
    fn details_stay_out_with_their_heading() {
        let section = Section::new("a").heading("b").detail(Section::new("c").paragraph("d"));
        assert_eq!(render(&[section], &Words::default()), "");
    }
}
