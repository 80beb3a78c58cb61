//! The whole ledger as a sheet, in the form that `record` takes back.

use jominy_data::Dataset;
use jominy_data::spec::Level;
use jominy_table::{Sheet, Value};

use super::{Experiment, History, Inputs, STAMP_HEADER, Stamp, State, complete, sheet_of, value_of};

/// One row of it: a specimen, or an experiment that has none yet.
pub struct Line<'a> {
    pub experiment: &'a Experiment,
    /// Its place among the experiment's specimens.
    pub count: usize,
    /// As made, with the balance and the derived inputs recomputed.
    pub inputs: Inputs,
}

impl Line<'_> {
    /// As it would be typed.
    pub fn result(&self, header: &str) -> Option<Level> {
        Some(self.experiment.report.specimens.get(self.count)?.result(header)?.cell())
    }
}

impl History {
    pub fn lines(&self, dataset: &Dataset) -> Vec<Line<'_>> {
        let mut lines = Vec::new();
        for experiment in &self.experiments {
            let specimens = &experiment.report.specimens;
            for count in 0..specimens.len().max(1) {
                let mut inputs = specimens.get(count).map_or(&experiment.aimed, |specimen| &specimen.made).clone();
                if inputs != experiment.aimed {
                    complete(&dataset.schema, &mut inputs);
                }
                lines.push(Line { experiment, count, inputs });
            }
        }
        lines
    }

    pub fn sheet(&self, dataset: &Dataset) -> Sheet {
        self.sheet_of(&self.lines(dataset), dataset)
    }

    pub fn sheet_of(&self, lines: &[Line], dataset: &Dataset) -> Sheet {
        let experiments = || lines.iter().map(|line| line.experiment);
        let mut sheet = sheet_of(&lines.iter().map(|line| &line.inputs).collect::<Vec<_>>());
        sheet.insert_column(0, "id", experiments().map(|each| each.id.clone()));
        for header in dataset.targets.iter().map(|target| &target.header) {
            sheet.push_column(header, lines.iter().map(|line| value_of(line.result(header).as_ref())));
            let predicted = experiments().map(|each| each.predicted.get(header).map_or(f64::NAN, |it| it.mean));
            sheet.push_column(format!("{header}_pred"), predicted);
        }
        for header in dataset.word_targets.iter().map(|target| &target.header) {
            sheet.push_column(header, lines.iter().map(|line| value_of(line.result(header).as_ref())));
        }
        let word = |state: State| match state {
            State::Failed => Value::Text("failed".into()),
            State::Skipped => Value::Text("skipped".into()),
            State::Pending | State::Measured => Value::Blank,
        };
        if dataset.schema.find("status").is_err() {
            sheet.push_column("status", experiments().map(|each| word(each.report.state)));
        }
        sheet.push_column(STAMP_HEADER, experiments().map(|each| Stamp::new(each, self.revision).to_string()));
        sheet
    }
}
