//! Takes back the changes that gain nothing, so that a proposal is a known alloy with a few things altered.
//!
//! A search sets every input, and leaves those that the model cares little about wherever it last tried them. With
//! twenty inputs that is a dozen traces of this and that, each a cost to the shop and none with a reason.

use jominy_base::statistics::deviation;
use jominy_base::{Matrix, Seed};
use jominy_data::Spec;
use jominy_plan::{Seen, Space, Surrogate, Want};

use crate::Error;
use crate::demands::Demands;
use crate::space::{Nearness, Open};
use crate::surrogate::Worst;

/// With no more free inputs than this, each is there to be chosen.
const FEW_INPUTS: usize = 8;
/// So many changes are always left, for the experiment to learn from.
const FEWEST_CHANGES: usize = 3;
/// All that is taken back may cost each goal this share of its results' deviation.
const SPARE: f64 = 0.05;
/// A proposal comes no nearer than this, in ranges, to one before it.
const APART: f64 = 0.1;

struct Restraint<'a> {
    demands: &'a Demands<'a>,
    space: &'a Space,
    nearness: Nearness,
    loose: &'a [usize],
}

/// Draws each row toward the measured one nearest to it, in the inputs that have no declared values. None becomes one
/// that is `taken`.
pub(crate) fn restrain(
    demands: &Demands,
    spec: &Spec,
    open: &Open,
    rows: &mut Matrix,
    taken: &Seen,
) -> Result<(), Error> {
    if open.loose.len() > FEW_INPUTS && !demands.leading_target().measured_rows().is_empty() {
        let nearness = Nearness::new(demands.dataset, spec, [demands.leading_target()].into_iter())?;
        Restraint { demands, space: &open.space, nearness, loose: &open.loose }.apply(rows, taken, spec.seed());
    }
    Ok(())
}

impl Restraint<'_> {
    fn apply(&self, rows: &mut Matrix, taken: &Seen, seed: Seed) {
        let dataset = self.demands.dataset;
        let measured = dataset.rows.select_rows(&self.demands.leading_target().measured_rows());
        let places = self.nearness.places(&measured);
        for at in 0..rows.rows() {
            let row = rows.row(at).to_vec();
            let Some(branch) = self.space.branch_of(&row) else { continue };
            let nearest = measured.row(self.nearness.nearest_first(&row, &places)[0]);
            let Some(known) = branch.mend(nearest, &mut seed.rng()) else { continue };
            let distance = self.space.distance();
            let is_apart = |plainer: &[f64]| {
                let mut earlier = rows.iter_rows().take(at);
                let is_repeat = rows.iter_rows().any(|other| other == plainer);
                !is_repeat
                    && earlier.all(|other| distance.between(plainer, other) >= APART.min(distance.between(&row, other)))
            };
            let steps = self.steps_back(branch, &row, &known);
            let losses = self.losses(&row, &steps);
            let is_fit =
                |&step: &usize| losses[step] <= SPARE && is_apart(steps.row(step)) && !taken.contains(steps.row(step));
            if let Some(step) = (0..steps.rows()).rfind(is_fit) {
                rows.row_mut(at).copy_from_slice(steps.row(step));
            }
        }
    }

    /// Allowed rows, each with one more change taken back than the last: the least missed first.
    fn steps_back(&self, branch: &Space, row: &[f64], known: &[f64]) -> Matrix {
        let mut changed = branch.free().to_vec();
        changed.retain(|at| self.loose.contains(at) && row[*at] != known[*at]);
        let undone = |row: &[f64], at: usize| {
            let mut undone = row.to_vec();
            undone[at] = known[at];
            branch.complete(&mut undone);
            undone
        };
        let losses = self.losses(row, &Matrix::from_rows(row.len(), changed.iter().map(|&at| undone(row, at))));
        let mut order: Vec<usize> = (0..changed.len()).collect();
        order.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        order.truncate(changed.len().saturating_sub(FEWEST_CHANGES));
        let mut steps = Matrix::zeros(0, row.len());
        let mut last = row.to_vec();
        // An addition may come back only once another has gone, so what was refused is tried again.
        for &place in order.iter().chain(&order) {
            let next = undone(&last, changed[place]);
            if next != last && branch.allows(&next) {
                steps.push_row(&next);
                last = next;
            }
        }
        steps
    }

    /// The most that any goal loses from `row` to each of `others`, in deviations. A lower chance of meeting the limits,
    /// and a worse computed goal, are never worth it.
    fn losses(&self, row: &[f64], others: &Matrix) -> Vec<f64> {
        let Demands { dataset, pipeline, targets, scenarios, .. } = self.demands;
        let rows = Matrix::from_rows(row.len(), [row].into_iter().chain(others.iter_rows()));
        let modelled =
            targets.iter().map(|(model, spec)| (model as &dyn Surrogate, spec.on(model.scale()).sense(), true));
        let computed = dataset.computed.iter().map(|own| (&own.expr as &dyn Surrogate, own.spec.sense(), false));
        let mut merits: Vec<(Vec<f64>, f64)> = Vec::new();
        for (model, sense, is_modelled) in modelled.chain(computed) {
            let Some(sense) = sense else { continue };
            let beliefs = Worst { model, want: Want::Best(sense), scenarios }.believe(&rows);
            let some = pipeline.rows.iter_rows().step_by(pipeline.rows.rows().div_ceil(64));
            let known: Vec<f64> =
                model.believe(&Matrix::from_rows(row.len(), some)).iter().map(|belief| belief.mean).collect();
            let unit = if is_modelled { deviation(&known) } else { 0.0 };
            merits.push((beliefs.iter().map(|belief| sense.merit(belief.mean)).collect(), unit));
        }
        merits.extend(self.demands.chances(&rows).map(|chances| (chances, 1e-3)));
        let loss =
            |other: usize| merits.iter().map(|(own, unit)| (own[0] - own[other]) / unit).fold(f64::MIN, f64::max);
        (1..rows.rows()).map(loss).collect()
    }
}
