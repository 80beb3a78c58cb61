//! What must change along with one input, for a recipe to stay one that can be made.

use jominy_base::statistics::{median, range};

use super::{Repertoire, gap};
use crate::Dataset;

impl Repertoire {
    /// After `variable` was set: takes its step whole or leaves it out, moves what is tied to it, and gives each label
    /// the nearest alloy's level.
    pub fn follow(&self, dataset: &Dataset, row: &mut [f64], variable: usize) {
        for step in &self.steps {
            let Some(off) = step.off(variable) else { continue };
            let lowest = range(taken(dataset, variable, off)).0;
            let is_taken = row[variable] > off.midpoint(lowest);
            for &(member, off) in &step.settings {
                if !is_taken {
                    row[member] = off;
                } else if row[member] == off {
                    row[member] = median(&taken(dataset, member, off).collect::<Vec<_>>());
                }
            }
        }
        for tie in self.ties.iter().filter(|tie| tie.sources().any(|source| source == variable)) {
            let [low, high] = tie.factors.map(|factor| factor * tie.formula().eval(row));
            row[tie.variable] = row[tie.variable].max(low).min(high);
        }
        let parts = dataset.schema.parts();
        if !self.labels.is_empty() && parts.contains(&variable) {
            let gap = |other: &[f64]| parts.iter().map(|&part| (row[part] - other[part].max(0.0)).abs()).sum::<f64>();
            let nearest = dataset.rows.iter_rows().map(|other| (gap(other), other)).min_by(|a, b| a.0.total_cmp(&b.0));
            nearest.iter().for_each(|(_, other)| self.labels.iter().for_each(|&label| row[label] = other[label]));
        }
    }

    /// The stretches of a variable that no row has: above the value that leaves its step out, and between clusters.
    pub fn gaps(&self, dataset: &Dataset, variable: usize) -> Vec<[f64; 2]> {
        let off = self.steps.iter().find_map(|step| step.off(variable));
        let values: Vec<f64> = taken(dataset, variable, off.unwrap_or(f64::NAN)).collect();
        let to_taken = off.map(|off| [off, range(values.iter().copied()).0]).filter(|[off, lowest]| off < lowest);
        to_taken.into_iter().chain(gap(&values, dataset.schema.variables[variable].scale)).collect()
    }

    /// Whether a row's steps are a combination that exists.
    pub fn has_route(&self, row: &[f64]) -> bool {
        self.routes.contains(&self.steps.iter().map(|step| step.is_taken(row)).collect())
    }
}

fn taken(dataset: &Dataset, variable: usize, off: f64) -> impl Iterator<Item = f64> {
    dataset.rows.column(variable).filter(move |&value| !value.is_nan() && value != off)
}
