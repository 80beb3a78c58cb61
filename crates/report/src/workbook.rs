//! Every table of some sections in one workbook, after a sheet of contents that also holds the figures' captions.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;

use crate::{Block, Section, Table, Words, figure, text};

const LONGEST_NAME: usize = 24;
const WIDEST_COLUMN: usize = 60;
/// Excel's limit for one cell.
const MOST_CHARACTERS: usize = 32_767;

/// A table, with the titles above it from the outermost in.
type Titled = (Vec<String>, Table);

pub fn tables(sections: &[Section], words: &Words) -> Vec<u8> {
    let mut tables = Vec::new();
    sections.iter().for_each(|section| gather(section, &[], &mut tables));
    write(&tables, sections, words).expect("names are made safe, and tables are far below Excel's limits")
}

fn gather(section: &Section, above: &[String], tables: &mut Vec<Titled>) {
    let own = [above, std::slice::from_ref(&section.title)].concat();
    let mut titles = own.clone();
    for block in &section.blocks {
        match block {
            Block::Heading(heading) => titles = [&own[..], std::slice::from_ref(heading)].concat(),
            Block::Table(table) => tables.push((titles.clone(), table.clone())),
            Block::Facts(facts) => {
                let rows = facts.iter().map(|fact| [fact.label.clone(), fact.value.clone(), fact.note.clone()]);
                tables.push((titles.clone(), Table::default().rows(rows)));
            }
            Block::Detail(detail) => gather(detail, &own, tables),
            _ => {}
        }
    }
}

fn write(tables: &[Titled], sections: &[Section], words: &Words) -> Result<Vec<u8>, XlsxError> {
    let name = |at: usize| {
        let title = tables[at].0.iter().rfind(|title| !title.is_empty()).map_or("", String::as_str);
        let safe = title.chars().map(|c| if c.is_alphanumeric() && c.len_utf16() == 1 { c } else { ' ' });
        format!("{} {}", at + 1, safe.take(LONGEST_NAME).collect::<String>()).trim_end().to_owned()
    };
    let of_tables = (0..tables.len()).map(|at| [name(at), tables[at].0.join(" › "), String::new()]);
    let of_figures = figure::named(sections).into_iter();
    let of_figures =
        of_figures.map(|(stem, figure)| [format!("{stem}.pdf"), figure.title.clone(), figure.caption.clone()]);
    let headers = ["tables.where", "tables.title", "tables.caption"].map(|key| words.get(key));
    let mut workbook = Workbook::new();
    let contents = workbook.add_worksheet().set_name(words.get("page.contents"))?;
    write_table(contents, 0, &Table::new(headers).rows(of_tables).rows(of_figures))?;
    for (at, (_, table)) in tables.iter().enumerate() {
        write_table(workbook.add_worksheet().set_name(name(at))?, 0, table)?;
    }
    workbook.save_to_buffer()
}

/// Sections on one sheet: their tables, under their prose.
pub(crate) fn about(sections: &[Section], words: &Words) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.set_name(words.get("tables.about"))?;
    let mut top = 0;
    for section in sections {
        sheet.write_string_with_format(top, 0, &section.title, &Format::new().set_bold())?;
        top += 2;
        for block in &section.blocks {
            match block {
                Block::Table(table) => {
                    write_table(&mut sheet, top, table)?;
                    top += table.rows.len() as u32 + 1;
                }
                Block::Verdict(_, prose) | Block::Paragraph(prose) => {
                    for line in text::wrap(prose, |line| line.width() <= 2 * WIDEST_COLUMN) {
                        sheet.write_string(top, 0, line)?;
                        top += 1;
                    }
                }
                _ => continue,
            }
            top += 1;
        }
    }
    sheet.set_autofit_max_width(300).autofit();
    Ok(sheet)
}

/// Ruled in three lines, as journals ask.
fn write_table(sheet: &mut Worksheet, top: u32, table: &Table) -> Result<(), XlsxError> {
    let lines: Vec<&Vec<String>> =
        [&table.headers].into_iter().chain(&table.rows).filter(|line| !line.is_empty()).collect();
    for (column, is_numeric) in (0..u16::MAX).zip(table.numeric()) {
        let cells = lines.iter().map(|line| line.get(usize::from(column)).map_or("", String::as_str));
        sheet.set_column_width(
            column,
            cells.clone().map(str::width).fold(8, usize::max).min(WIDEST_COLUMN) as f64 + 2.0,
        )?;
        for (row, text) in (0..).zip(cells) {
            let is_header = row == 0 && !table.headers.is_empty();
            let mut format = Format::new().set_align(if is_numeric { FormatAlign::Right } else { FormatAlign::Left });
            if is_header {
                format = format.set_bold().set_border_top(FormatBorder::Medium).set_border_bottom(FormatBorder::Thin);
            } else if row as usize + 1 == lines.len() {
                format = format.set_border_bottom(FormatBorder::Medium);
            }
            match as_number(text).filter(|_| !is_header) {
                Some((number, digits)) => {
                    sheet.write_number_with_format(top + row, column, number, &format.set_num_format(digits))?
                }
                // The prefix keeps text that starts with `=` from becoming a formula when the cell is edited.
                None => {
                    let text: String = text.chars().take(MOST_CHARACTERS).collect();
                    sheet.write_string_with_format(top + row, column, text, &format.set_quote_prefix())?
                }
            };
        }
    }
    Ok(())
}

/// The number that a cell shows, and the format that shows it the same. A label such as `007` is none.
fn as_number(text: &str) -> Option<(f64, String)> {
    let digits = text.strip_suffix('%').unwrap_or(text);
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let format = format!("{:.decimals$}", 0.0);
    match format!("{number:.decimals$}") == digits {
        true if digits == text => Some((number, format)),
        true => Some((number / 100.0, format + "%")),
        false => (format!("{number:e}") == text).then(|| (number, "0.0#####E+00".into())),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cell_becomes_a_number_only_if_it_reads_back_the_same() {
        let found = ["0.50", "-12", "61.5%", "1.2e-9", "007", "<0.0001", "=1", "inf"].map(super::as_number);
        let numbers = [(0.5, "0.00"), (-12.0, "0"), (0.615, "0.0%"), (1.2e-9, "0.0#####E+00")];
        assert_eq!(found[..4], numbers.map(|(number, format)| Some((number, format.to_owned()))));
        assert!(found[4..].iter().all(Option::is_none));
    }
}
