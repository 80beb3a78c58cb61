//! New values that look like slips.

use jominy_base::statistics::range;
use jominy_data::Dataset;
use jominy_data::schema::to_digits;
use jominy_data::spec::Level;

use super::{Edit, Update};
use crate::error::{LedgerNotice, Mention};
use crate::ledger::{Experiment, History};

/// A slipped decimal point is a factor of ten. A real surprise seldom passes what was expected by this one.
const SLIP_FACTOR: f64 = 3.0;
/// Fewer other results than this give nothing to expect.
const FEWEST_OTHERS: usize = 3;

/// The new results that lie far from their prediction or, without one, from all the other results.
pub(super) fn surprising(
    updated: &[Update],
    changed: &[Experiment],
    history: &History,
    dataset: &Dataset,
) -> Vec<Mention> {
    let mut found = new_words(updated, dataset);
    for target in &dataset.targets {
        let in_ledger = history.experiments.iter().filter(|known| changed.iter().all(|each| each.id != known.id));
        let specimens = in_ledger.chain(changed).flat_map(|each| &each.report.specimens);
        let recorded = specimens.filter_map(|specimen| Some(specimen.result(&target.header)?.value));
        let mut all: Vec<f64> = recorded.chain(target.numbers()).filter(|value| !value.is_nan()).collect();
        all.sort_by(f64::total_cmp);
        for (update, experiment) in updated.iter().zip(changed) {
            let results = experiment.report.specimens.iter().filter_map(|specimen| specimen.result(&target.header));
            let new = results.filter(|result| update.results.iter().any(|edit| edit.now == Some(result.cell())));
            for result in new.filter(|result| result.bound.is_none()) {
                let forecast = experiment.predicted.get(&target.header).map(|it| [it.low, it.high]);
                if let Some(ends) = forecast.or_else(|| ends_without(&all, result.value))
                    && is_far(result.value, ends)
                {
                    let [low, high] = ends.map(|end| to_digits(end, 3));
                    found.push(Mention::new(&update.id, &target.header, format!("{} ({low} – {high})", result.value)));
                }
            }
        }
    }
    found
}

/// A third word is more often a slip of the pen than a new outcome.
fn new_words(updated: &[Update], dataset: &Dataset) -> Vec<Mention> {
    let edits = updated.iter().flat_map(|update| update.results.iter().map(move |edit| (update, edit)));
    let mention = |(update, edit): (&Update, &Edit)| {
        let target = dataset.word_targets.iter().find(|target| target.header == edit.column)?;
        let word = edit.now.as_ref()?.to_string();
        (target.words.len() > 1 && target.place_of_word(&word).is_none())
            .then(|| Mention::new(&update.id, &edit.column, format!("{word} ({})", target.words.join(", "))))
    };
    edits.filter_map(mention).collect()
}

/// The range of sorted values, but for one of them.
fn ends_without(sorted: &[f64], value: f64) -> Option<[f64; 2]> {
    let last = sorted.len().checked_sub(1).filter(|others| *others >= FEWEST_OTHERS)?;
    Some([sorted[usize::from(sorted[0] == value)], sorted[last - usize::from(sorted[last] == value)]])
}

/// Far both as a factor and beside the interval's own width, so that neither a narrow nor a wide one raises false alarms.
fn is_far(value: f64, [low, high]: [f64; 2]) -> bool {
    if high < 0.0 {
        return is_far(-value, [-high, -low]);
    }
    let width = high - low;
    let is_above = value > (SLIP_FACTOR * high).max(high + SLIP_FACTOR * width);
    let is_below = value < (low / SLIP_FACTOR).min(low - width / 2.0);
    is_above || is_below
}

/// The first input that moved by more than half of all that the study has seen of it: a slipped decimal point, or a
/// sheet sorted by one column only.
pub(super) fn far_from_aim(updated: &[Update], history: &History, dataset: &Dataset) -> Option<LedgerNotice> {
    let number = |cell: &Option<Level>| if let Some(Level::Number(number)) = cell { Some(*number) } else { None };
    let mut edits = updated.iter().flat_map(|update| update.inputs.iter().map(move |edit| (update, edit)));
    edits.find_map(|(update, Edit { column, before, now, .. })| {
        let before = number(before)?;
        let now = number(now)?;
        let aimed = history.experiments.iter().filter_map(|each| number(each.aimed.get(column)?));
        let in_table = dataset.schema.find(column).into_iter().flat_map(|at| dataset.rows.column(at));
        let (low, high) = range(aimed.chain(in_table));
        let allowed = if high > low { high - low } else { before.abs() } / 2.0;
        let notice = || LedgerNotice::FarFromAim { id: update.id.clone(), column: column.clone(), before, now };
        ((now - before).abs() > allowed).then(notice)
    })
}
