//! Which of a workbook's sheets make the table.

use crate::workbook::Workbook;
use crate::{Column, Error, Kind, Notice, Place, ReadOptions, Source, Table, key, stack};

const FULL_MERIT: (usize, bool, usize) = (2, true, 3);

struct Sheets<'a> {
    workbook: Workbook<'a>,
    source: Source,
    visible: Vec<String>,
    options: &'a ReadOptions,
}

pub(crate) fn table<'a>(workbook: Workbook<'a>, mut source: Source, options: &'a ReadOptions) -> Result<Table, Error> {
    let all = workbook.sheets();
    source.sheets = all.iter().map(|(name, _)| name.clone()).collect();
    let visible = all.into_iter().filter(|(_, is_visible)| *is_visible).map(|(name, _)| name).collect();
    let mut sheets = Sheets { workbook, source, visible, options };
    let mut table = match &options.sheet {
        Some(name) => sheets.named(name)?,
        None => sheets.best()?,
    };
    let sheet = table.source.place.sheet.clone().unwrap_or_default();
    if options.stack_sheets {
        return sheets.stacked(table, &sheet);
    }
    let others: Vec<String> = sheets.visible.into_iter().filter(|other| *other != sheet).collect();
    if options.sheet.is_none() && !others.is_empty() {
        table.notices.insert(0, Notice::OtherSheets { sheet, others });
    }
    Ok(table)
}

impl Sheets<'_> {
    fn read(&mut self, sheet: &str) -> Result<Table, Error> {
        let place = Place { sheet: Some(sheet.to_owned()), ..self.source.place.clone() };
        Table::from_grid(self.workbook.grid(sheet, &place)?, Source { place, ..self.source.clone() }, self.options)
    }

    fn named(&mut self, name: &str) -> Result<Table, Error> {
        let known = self.source.sheets.clone();
        let sheet = known.iter().find(|sheet| *sheet == name);
        let sheet = sheet.or_else(|| known.iter().find(|sheet| key(sheet) == key(name)));
        match sheet.or_else(|| known.get(name.parse::<usize>().ok()?.checked_sub(1)?)) {
            Some(sheet) => self.read(sheet),
            None => Err(Error::UnknownSheet { at: self.source.place.clone(), name: name.into(), known }),
        }
    }

    fn best(&mut self) -> Result<Table, Error> {
        let mut best: Result<Table, Error> = Err(Error::EmptyFile { at: self.source.place.clone() });
        for sheet in self.visible.clone() {
            match self.read(&sheet) {
                Ok(table) if best.as_ref().is_ok_and(|best| merit(best) >= merit(&table)) => {}
                Ok(table) => best = Ok(table),
                Err(Error::EmptyFile { .. }) => {}
                Err(error @ Error::NoRows { .. }) => best = best.or(Err(error)),
                Err(error) => return Err(error),
            }
            if best.as_ref().is_ok_and(|best| merit(best) == FULL_MERIT) {
                break;
            }
        }
        best
    }

    /// With every visible sheet of its layout, in the workbook's order.
    fn stacked(&mut self, model: Table, name: &str) -> Result<Table, Error> {
        let mut tables = Vec::new();
        let mut sheets = Vec::new();
        for sheet in self.source.sheets.clone() {
            if sheet == name {
                tables.push(model.clone());
            } else if self.visible.contains(&sheet) {
                match self.read(&sheet) {
                    Ok(table) if stack::shares_layout(&model, &table) => tables.push(table),
                    Ok(_) | Err(Error::NoRows { .. }) => sheets.push(sheet),
                    Err(Error::EmptyFile { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        let mut table = stack::stack(tables)?;
        if !sheets.is_empty() {
            table.notices.insert(1, Notice::SheetsNotStacked { sheets, model: name.into() });
        }
        Ok(table)
    }
}

/// How much this looks like a table of experiments, and not like a cover sheet.
fn merit(table: &Table) -> (usize, bool, usize) {
    let has_numbers = |column: &&Column| column.kind == Kind::Number && column.cells().any(|cell| cell.is_quantity());
    let has_header = !table.source.header_rows.is_empty();
    let numbers = table.columns.iter().filter(has_numbers).count();
    let is_long = has_header && table.rows() >= 8 && table.columns.len() > 1;
    (if numbers == 1 && is_long { 2 } else { numbers.min(2) }, has_header, table.rows().min(3))
}
