//! An experiment's report with a sheet's rows laid over it. A blank cell never erases anything, and an old sheet never
//! takes back a correction that was made elsewhere.

use jominy_data::Dataset;
use jominy_data::schema::is_close;
use jominy_data::spec::Level;
use serde::Serialize;
use serde_json::json;

use super::sheet::{Entry, Row, is_same};
use crate::Error;
use crate::error::{LedgerError, LedgerNotice, Mention};
use crate::ledger::{self, Experiment, Measurement, Report, Specimen, State};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Update {
    pub id: String,
    pub state: State,
    pub state_before: State,
    pub results: Vec<Edit>,
    /// Inputs that differ from what was aimed at, or recorded before.
    pub inputs: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub column: String,
    pub before: Option<Level>,
    pub now: Option<Level>,
    /// `before` had been recorded, and was no mere aim.
    #[serde(skip)]
    replaces: bool,
}

/// The filled cells that were not taken as they stand.
#[derive(Default)]
pub(super) struct Remarks {
    as_made_kept: Vec<String>,
    corrections_kept: Vec<Mention>,
    recomputed: Vec<Mention>,
    not_recorded: Vec<Mention>,
    against_status: Vec<Mention>,
}

/// One row on its way into one specimen.
struct Overlay<'a> {
    entry: &'a Entry,
    row: &'a Row,
    count: usize,
    remarks: &'a mut Remarks,
}

pub(super) fn revised(entry: &Entry, dataset: &Dataset, remarks: &mut Remarks) -> Result<Report, Error> {
    let before = &entry.before;
    let mut specimens = before.report.specimens.clone();
    let mut stated = Vec::new();
    for (count, row) in entry.rows.iter().enumerate() {
        if count == specimens.len() {
            specimens.push(Specimen { made: before.inputs().clone(), ..Specimen::default() });
        }
        let mut overlay = Overlay { entry, row, count, remarks };
        overlay.inputs(&mut specimens[count], dataset);
        stated.extend(overlay.results(&mut specimens[count]));
    }
    // One specimen that worked is a result, whatever became of the others.
    let state = match [State::Failed, State::Skipped, State::Pending].into_iter().find(|it| stated.contains(it)) {
        _ if specimens.iter().any(|specimen| !specimen.results.is_empty()) => State::Measured,
        Some(state) => state,
        None if before.report.state == State::Measured => State::Pending,
        None => before.report.state,
    };
    if state != State::Measured {
        specimens.truncate(1);
    }
    let is_as_planned = |specimen: &Specimen| specimen.results.is_empty() && specimen.made == before.aimed;
    specimens.truncate(specimens.iter().rposition(|specimen| !is_as_planned(specimen)).map_or(0, |last| last + 1));
    for (count, specimen) in specimens.iter_mut().enumerate() {
        let old = before.report.specimens.get(count);
        let is_new = old.is_none_or(|old| old.made != specimen.made);
        if is_new && specimen.made != before.aimed {
            specimen.twins = Some(ledger::results_near(dataset, &specimen.made, 0)?);
        }
        if !specimen.results.is_empty() && (is_new || old.is_some_and(|old| old.results.is_empty())) {
            specimen.neighbours = Some(ledger::results_near(dataset, &specimen.made, 1)?);
        }
    }
    Ok(Report { state, specimens })
}

impl Overlay<'_> {
    fn mention(&self, column: &str, text: impl ToString) -> Mention {
        Mention::new(&self.entry.before.id, column, text)
    }

    /// Whether what the row says once held, and was changed after its sheet was written, by other means than that sheet.
    fn is_outdated(&self, holds: impl Fn(State, &Specimen) -> bool) -> bool {
        let Some(based_on) = self.entry.based_on else { return false };
        let planned = Specimen { made: self.entry.before.aimed.clone(), ..Specimen::default() };
        let mut held = holds(State::Pending, &planned);
        let mut is_outdated = false;
        for version in &self.entry.before.versions {
            let holds_now = holds(version.report.state, version.report.specimens.get(self.count).unwrap_or(&planned));
            if held && !holds_now {
                is_outdated = version.revision > based_on && version.based_on != Some(based_on);
            }
            held = holds_now;
        }
        is_outdated && !held
    }

    /// A second copy of the sheet, such as the one that went to the tensile lab, still holds the aimed inputs. Only a
    /// row that is known to follow on from the earlier results may set an input back.
    fn inputs(&mut self, specimen: &mut Specimen, dataset: &Dataset) {
        let Entry { before, is_current, .. } = self.entry;
        let repeats =
            |header: &String| self.row.results.keys().any(|own| jominy_data::dataset::is_same_name(own, header));
        let is_remade = self.count > 0 && self.count >= before.report.specimens.len();
        let follows_on =
            *is_current || is_remade || !specimen.results.is_empty() && specimen.results.keys().all(repeats);
        let earlier = specimen.made.clone();
        // A ledger of format 1 may hold a stale balance, which sheets show recomputed.
        let mut completed = earlier.clone();
        ledger::complete(&dataset.schema, &mut completed);
        let mut taken = Vec::new();
        for (header, cell) in &self.row.made {
            let known = specimen.made.entry(header.clone()).or_default();
            let is_aimed = before.aimed.get(header) == Some(cell);
            let is_as_shown = is_aimed || completed.get(header).is_some_and(|shown| is_same(shown, cell));
            if is_same(known, cell) || is_as_shown && is_computed(dataset, header) {
                continue;
            }
            let is_outdated = || self.is_outdated(|_, old| old.made.get(header).is_some_and(|old| is_same(old, cell)));
            match known {
                Some(_) if is_aimed && !is_remade && (!follows_on || is_outdated()) => {
                    let is_news = !self.row.results.is_empty() && !self.remarks.as_made_kept.contains(&before.id);
                    self.remarks.as_made_kept.extend(is_news.then(|| before.id.clone()));
                }
                Some(known) if !is_remade && is_outdated() => {
                    self.remarks.corrections_kept.push(self.mention(header, known));
                }
                _ => {
                    known.clone_from(cell);
                    taken.push((header, cell));
                }
            }
        }
        if specimen.made != earlier {
            ledger::complete(&dataset.schema, &mut specimen.made);
        }
        for (header, cell) in taken.into_iter().filter(|(header, cell)| !is_same(&specimen.made[*header], cell)) {
            if let (Some(Level::Number(typed)), Some(now)) = (cell, &specimen.made[header]) {
                self.remarks.recomputed.push(self.mention(header, format!("{typed} → {now}")));
            }
        }
    }

    /// Gives the states that the row names.
    fn results(&mut self, specimen: &mut Specimen) -> Vec<State> {
        let mut stated: Vec<State> = self.row.unmeasured.values().copied().filter(|it| self.takes(*it)).collect();
        if let Some(state) = self.row.status.filter(|state| self.takes(*state)) {
            self.withdraw(specimen);
            return vec![state];
        }
        for (header, result) in &self.row.results {
            let is_outdated = || self.is_outdated(|_, old| old.result(header).is_some_and(|old| is_alike(old, result)));
            let known = specimen.result(header);
            if known.is_some_and(|known| self.adds_nothing(known, result)) {
                continue;
            } else if is_outdated() {
                self.remarks.corrections_kept.push(self.mention(header, shown(&known.map(|known| known.cell()))));
            } else if let Some(at) = specimen.place_of(header) {
                specimen.results[at] = result.clone();
            } else {
                specimen.results.insert(header.clone(), result.clone());
            }
        }
        for header in self.row.unmeasured.keys() {
            let Some(at) = specimen.place_of(header) else { continue };
            if self.is_outdated(|_, old| old.result(header).is_none()) {
                self.remarks.corrections_kept.push(self.mention(header, specimen.results[at].cell()));
            } else {
                specimen.results.shift_remove_index(at);
            }
        }
        if !specimen.results.is_empty() {
            // The ledger keeps one state for an experiment, and none for each of its results.
            let unkept = self.row.unmeasured.iter().filter(|(_, state)| **state != State::Pending);
            let unkept: Vec<_> = unkept.map(|(header, _)| self.mention(header, "—")).collect();
            self.remarks.not_recorded.extend(unkept);
            stated.clear();
        }
        stated
    }

    /// Whether a state that the row names still holds.
    fn takes(&mut self, state: State) -> bool {
        let is_outdated = self.is_outdated(|old, _| old == state);
        let kept = self.mention("status", json!(self.entry.before.report.state).as_str().unwrap_or_default());
        self.remarks.corrections_kept.extend(is_outdated.then_some(kept));
        !is_outdated
    }

    /// A bare number leaves the readings behind it alone. It drops a stated error only where that was in view.
    fn adds_nothing(&self, known: &Measurement, new: &Measurement) -> bool {
        let keeps_error = known.readings.is_mean() || !self.entry.is_current;
        let is_bare = !new.readings.has_scatter() && known.says_the_same(new) && known.bound == new.bound;
        is_alike(known, new) && known.readings.is_mean() == new.readings.is_mean() || is_bare && keeps_error
    }

    /// The row's status says that there are no results, so it may only repeat those that were recorded.
    fn withdraw(&mut self, specimen: &mut Specimen) {
        let recorded = self.entry.before.versions.iter().filter_map(|version| version.report.specimens.get(self.count));
        for (header, result) in &self.row.results {
            if !recorded.clone().any(|old| old.result(header).is_some_and(|old| old.says_the_same(result))) {
                self.remarks.against_status.push(self.mention(header, result.cell()));
            }
        }
        specimen.results.clear();
    }
}

fn is_alike(one: &Measurement, other: &Measurement) -> bool {
    let error = |result: &Measurement| result.readings.stated_error().unwrap_or(0.0);
    one.says_the_same(other) && one.bound == other.bound && is_close(error(one), error(other))
}

fn is_computed(dataset: &Dataset, header: &str) -> bool {
    dataset.schema.find(header).is_ok_and(|at| !dataset.schema.variables[at].is_given())
}

fn shown(cell: &Option<Level>) -> String {
    cell.as_ref().map_or_else(|| "—".into(), Level::to_string)
}

impl Remarks {
    pub fn check(&self) -> Result<(), LedgerError> {
        let entries = self.against_status.clone();
        if entries.is_empty() { Ok(()) } else { Err(LedgerError::EntriesAgainstStatus { entries }) }
    }

    pub fn notices(self) -> impl Iterator<Item = LedgerNotice> {
        let some = |entries: Vec<Mention>| Some(entries).filter(|entries| !entries.is_empty());
        let notices = [
            (!self.as_made_kept.is_empty()).then_some(LedgerNotice::AsMadeKept { ids: self.as_made_kept }),
            some(self.corrections_kept).map(|entries| LedgerNotice::CorrectionsKept { entries }),
            some(self.recomputed).map(|entries| LedgerNotice::EntriesRecomputed { entries }),
            some(self.not_recorded).map(|entries| LedgerNotice::EntriesNotRecorded { entries }),
        ];
        notices.into_iter().flatten()
    }
}

impl Update {
    pub(super) fn between(before: &Experiment, report: &Report, dataset: &Dataset) -> Self {
        let mut results = Vec::new();
        let mut inputs = Vec::new();
        let planned = Specimen { made: before.aimed.clone(), ..Specimen::default() };
        for count in 0..report.specimens.len().max(before.report.specimens.len()) {
            let old = before.report.specimens.get(count).unwrap_or(&planned);
            let new = report.specimens.get(count).unwrap_or(&planned);
            let erased = old.results.keys().filter(|column| new.result(column).is_none());
            results.extend(new.results.keys().chain(erased).map(|column| {
                let [before, now] = [old, new].map(|specimen| specimen.result(column).map(|result| result.cell()));
                Edit { column: column.clone(), replaces: before.is_some(), before, now }
            }));
            inputs.extend(new.made.iter().filter_map(|(column, now)| {
                let earlier = old.made.get(column)?;
                let was_recorded = !old.results.is_empty() || before.aimed.get(column) != Some(earlier);
                let replaces = was_recorded && earlier.is_some() && !is_computed(dataset, column);
                Some(Edit { column: column.clone(), before: earlier.clone(), now: now.clone(), replaces })
            }));
        }
        results.retain(|edit| edit.before != edit.now);
        inputs.retain(|edit| edit.before != edit.now);
        Self { id: before.id.clone(), state: report.state, state_before: before.report.state, results, inputs }
    }

    /// The recorded values that it changes.
    pub fn replaced(&self) -> impl Iterator<Item = Mention> {
        let edits = self.results.iter().chain(&self.inputs).filter(|edit| edit.replaces);
        edits
            .map(|edit| Mention::new(&self.id, &edit.column, format!("{} → {}", shown(&edit.before), shown(&edit.now))))
    }
}
