//! Results typed into the page's boxes.
//!
//! Only the boxes that were edited arrive, and each is read alone, so that a decimal comma in one changes no other.

use indexmap::{IndexMap, IndexSet};
use jominy_base::Matrix;
use jominy_data::Dataset;
use jominy_data::error::DataNotice;
use jominy_table::{Cell, Form, Sheet, Value, read_typed};
use serde::Deserialize;

use super::columns::{STATUS_HEADERS, WAITING};
use super::sheet::{self, is_numeric_input};
use super::{Options, Outcome};
use crate::error::{LedgerError, LedgerNotice, Mention};
use crate::ledger::{self, History, Ledger};
use crate::{Error, Notice};

/// What was typed into one row. An emptied box erases a result, and sets an input back to its aim.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Typed {
    pub id: String,
    /// Its place among the experiment's specimens.
    pub specimen: usize,
    /// By header.
    pub cells: IndexMap<String, String>,
    /// `failed`, `skipped` or `waiting`.
    pub status: Option<String>,
}

#[derive(Default)]
struct Liberties {
    ambiguous: Vec<Mention>,
    read_as: Vec<Mention>,
}

/// `source` is what the ledger's history calls the page.
pub fn enter(
    ledger: &Ledger,
    dataset: &Dataset,
    typed: &[Typed],
    source: &str,
    options: &Options,
) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let mut liberties = Liberties::default();
    let sheet = as_sheet(typed, dataset, &history, &mut liberties);
    if !liberties.ambiguous.is_empty() {
        return Err(LedgerError::EntriesAmbiguous { entries: liberties.ambiguous }.into());
    }
    // A cell's address would mean nothing to someone who sees no sheet.
    let mut contents = sheet::read(&sheet.to_table(source)?, dataset, &history).map_err(|error| match error {
        Error::Ledger(LedgerError::EntriesUnread { entries, .. }) => {
            LedgerError::EntriesUnread { at: None, entries }.into()
        }
        other => other,
    })?;
    contents.notices.retain(names_no_cell);
    let entries = liberties.read_as;
    contents.notices.extend((!entries.is_empty()).then(|| LedgerNotice::EntriesReadAs { entries }.into()));
    contents.is_on_screen = true;
    contents.entries.iter_mut().for_each(|entry| entry.is_current = true);
    super::take_in(&store, &history, dataset, contents, options)
}

fn names_no_cell(notice: &Notice) -> bool {
    use DataNotice::{UnseenElements, UnseenLevels};
    use jominy_model::Notice::Data;
    matches!(
        notice,
        Notice::Ledger(_) | Notice::Model(Data(jominy_data::Notice::Data(UnseenLevels { .. } | UnseenElements { .. })))
    )
}

/// Specimens are told apart by their order, so those before an edited one get a blank row.
fn as_sheet(typed: &[Typed], dataset: &Dataset, history: &History, liberties: &mut Liberties) -> Sheet {
    let known = |id: &str| history.experiments.iter().find(|each| each.id == id);
    let mut headers: IndexSet<String> = typed.iter().flat_map(|row| row.cells.keys().cloned()).collect();
    if typed.iter().any(|row| known(&row.id).is_none()) {
        headers.extend(dataset.schema.sheet(&Matrix::zeros(0, dataset.schema.variables.len())).headers().to_vec());
    }
    let mut rows: IndexMap<&str, Vec<Vec<Value>>> = IndexMap::new();
    for row in typed {
        let experiment = known(&row.id);
        let mut value = |header: &String| match row.cells.get(header).map(|text| text.trim()) {
            None => Value::Blank,
            Some("") if is_target(dataset, header) => Value::Text(WAITING[0].into()),
            Some("") => ledger::value_of(experiment.and_then(|each| each.aimed.get(header)?.as_ref())),
            Some(text)
                if dataset.targets.iter().any(|target| target.header == *header)
                    || is_numeric_input(dataset, header) =>
            {
                liberties.quantity(&row.id, header, text)
            }
            Some(text) => Value::Text(text.into()),
        };
        let id = Value::from(row.id.clone());
        let cells = [id.clone(), row.status.clone().into()].into_iter().chain(headers.iter().map(&mut value));
        let place = row.specimen.min(experiment.map_or(0, |each| each.report.specimens.len().max(1)));
        let specimens = rows.entry(&row.id).or_default();
        specimens.resize(specimens.len().max(place + 1), vec![id]);
        specimens[place] = cells.collect();
    }
    let status = STATUS_HEADERS.into_iter().find(|header| dataset.schema.find(header).is_err()).unwrap_or_default();
    Sheet::from_rows(["id".into(), status.into()].into_iter().chain(headers).collect(), rows.into_values().flatten())
}

fn is_target(dataset: &Dataset, header: &str) -> bool {
    dataset.all_targets().any(|target| target.header == header)
}

impl Liberties {
    /// In a spelling that reads the same among any neighbours.
    fn quantity(&mut self, id: &str, header: &str, text: &str) -> Value {
        match read_typed(header, text) {
            None => self.ambiguous.push(Mention::new(id, header, text)),
            Some(Cell::Number(value, Form::WithError(error))) => return Value::Text(format!("{value} ± {error}")),
            Some(Cell::Number(value, form)) => {
                let is_plain = matches!(form, Form::Plain | Form::WithUnit);
                self.read_as.extend((!is_plain).then(|| Mention::new(id, header, format!("{text} → {value}"))));
                return Value::Number(value);
            }
            Some(Cell::Below(limit)) => return Value::Text(format!("<{limit}")),
            Some(Cell::Above(limit)) => return Value::Text(format!(">{limit}")),
            Some(_) => {}
        }
        Value::Text(text.into())
    }
}
