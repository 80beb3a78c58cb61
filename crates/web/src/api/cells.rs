//! The table's cells, a page at a time, with what is doubtful about each.

use std::collections::HashMap;

use jominy_data::Spec;
use jominy_data::dataset::{Identities, Use, excluded_rows};
use jominy_data::error::{DataError, Oddity};
use jominy_data::inspect::{self, ColumnSummary};
use jominy_report::Words;
use jominy_study::Study;
use jominy_table::{Cell, Column, Form, Kind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call, view};

const MOST_ROWS: usize = 100;
/// A wide table gets fewer rows, so that the page stays quick.
const MOST_CELLS: usize = 5000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Browsing {
    from: usize,
    /// Only the rows that have a doubtful cell.
    doubtful: bool,
}

pub fn page(call: &Call) -> Answer {
    let (study, browsing, words): (Study, Browsing, _) = (call.folder()?.study()?, call.json()?, &call.words);
    let table = study.table()?.ok_or(DataError::NoData)?;
    let inspected = |spec: &Spec| inspect::Outcome::new(table, spec);
    let found = inspected(study.spec()).or_else(|_| inspected(&view::without_formulas(study.spec())));
    let found = found.or_else(|_| inspected(&Spec::default()))?;

    let typo = |oddity: &Oddity| match oddity {
        Oddity::LikelyTypo { row, column, .. } => {
            let column = found.columns.iter().position(|known| known.label == *column)?;
            Some(((*row, column), words.notice(oddity).sentence(words)))
        }
        _ => None,
    };
    let typos: HashMap<(u32, usize), String> = found.oddities.iter().filter_map(typo).collect();
    let doubts = |row: usize| {
        let typos = &typos;
        let number = table.sheet_rows[row];
        table.columns.iter().zip(&found.columns).enumerate().map(move |(at, (column, summary))| {
            typos.get(&(number, at)).map(String::as_str).or_else(|| words.find(doubt(column.cell(row), summary)?))
        })
    };
    let doubtful: Vec<usize> = (0..table.rows()).filter(|&row| doubts(row).any(|doubt| doubt.is_some())).collect();
    let listed = if browsing.doubtful && !doubtful.is_empty() { doubtful.clone() } else { (0..table.rows()).collect() };
    let page = (MOST_CELLS / table.columns.len().max(1)).clamp(5, MOST_ROWS);
    let from = if browsing.from < listed.len() { browsing.from } else { 0 };
    let identities = Identities::new(table, study.spec());
    let remembered = study.spec_remembering_rows();
    let excluded = excluded_rows(table, &remembered.table.exclude);
    let row = |&row: &usize| {
        let cells: Vec<_> = table.columns.iter().map(|column| column.text(row)).collect();
        json!({
            "number": table.sheet_rows[row],
            "identity": identities.of(row),
            "exclusion": excluded.iter().position(|found| *found == Some(row)).map(|at| &remembered.table.exclude[at]),
            "cells": cells,
            "doubts": doubts(row).collect::<Vec<_>>(),
        })
    };
    let rows: Vec<Value> = listed.iter().skip(from).take(page).map(row).collect();
    let columns: Vec<Value> = table.columns.iter().zip(&found.columns).map(|pair| head(pair, words)).collect();
    Ok(
        json!({ "columns": columns, "rows": rows, "from": from, "page": page, "total": listed.len(), "doubtful": doubtful.len() }),
    )
}

fn head((column, summary): (&Column, &ColumnSummary), words: &Words) -> Value {
    let (texts, rows) = column.distinct();
    let mut counts = vec![0; texts.len()];
    rows.iter().flatten().for_each(|&text| counts[text] += 1);
    let commonest = rows.iter().enumerate().max_by_key(|(_, text)| text.map(|text| counts[text]));
    let usual = commonest.map(|(row, _)| column.cell(row).number().map_or(json!(column.text(row)), Value::from));
    let mut head = json!(summary);
    head["why"] = words.fill("web.data.why", json!({ "reason": summary.reason })).into();
    head["usual"] = json!(usual);
    head
}

/// The key of what to say about a cell that is not a plain number where one is used.
fn doubt(cell: Cell, column: &ColumnSummary) -> Option<&'static str> {
    let is_input = matches!(column.role, Use::Input | Use::Condition);
    if !is_input && column.role != Use::Property {
        return None;
    }
    Some(match cell {
        Cell::Blank | Cell::Missing if is_input && column.element.is_none() => "web.doubt.blank",
        _ if column.kind != Kind::Number => return None,
        Cell::Missing => "web.doubt.missing",
        Cell::Word => "web.doubt.word",
        Cell::Below(_) | Cell::Above(_) => "web.doubt.bound",
        Cell::Number(_, Form::WithNote) => "web.doubt.note",
        Cell::Number(_, Form::Range) => "web.doubt.range",
        Cell::Number(_, Form::RoomTemperature) => "web.doubt.room",
        Cell::Number(..) | Cell::Blank | Cell::Balance => return None,
    })
}
