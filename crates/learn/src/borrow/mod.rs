//! Learning from other tables and other properties, without letting them overrule the user's own rows.
//!
//! A model of the lent rows gives a hint for every row. The learner is fitted again to what the hints leave
//! unexplained, and that sum is mixed with the learner alone, and with pooled trees, by their errors on the user's rows:
//!
//!   weight ∝ prior × error^(−rows / 3)
//!
//! A loan that misleads therefore loses its say, and the faster the more rows the user has.

mod loan;
mod pooled;
mod slopes;

use std::borrow::Cow;
use std::sync::Arc;

use jominy_base::statistics::{deviation, median, range, root_mean_square};
use jominy_base::{Matrix, Progress, Scale, Seed};
use loan::{Evidence, Lender};
pub use loan::{Loan, Ties};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use slopes::{Belief, Slopes, slopes};

use crate::amend::Amended;
use crate::vector::add_scaled;
use crate::{Data, Error, Fitted, Model, Procedure, Resampling};

// These were chosen on twelve-row labs and sixteen-row targets cut from the public tables of `docs/figures.md`.
/// Weights before any error is seen, beside 1 for the learner alone.
const TABLE_PRIOR: f64 = 6.0;
const POOLED_PRIOR: f64 = 5.0;
const PROPERTY_PRIOR: f64 = 4.0;
/// A table's priors fall once the learner alone errs less than this many times as much as that table's own model.
const FINE: f64 = 1.2;
const ROWS_PER_POWER: f64 = 3.0;
const LEAST_POWER: f64 = 4.0;
/// A blend's own account of its error flatters it by about this factor, so honest errors are cut to match.
const FLATTERY: f64 = 0.76;
/// The chances that another table's results are on a scale other than the one that it states, and of something else.
const MISSCALED: f64 = 0.01;
const UNRELATED: f64 = 0.03;
const LEAST_WEIGHT: f64 = 0.03;

/// Fewer rows take the scale that another table chose. Alone, one low result can put them in logarithms, where trends soar.
const ROWS_TO_CHOOSE_SCALE: usize = 40;

/// On the target's scale:  prediction = `own` × the learner alone + Σ factor × term, each term on its own scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Borrowed {
    pub own: f64,
    pub terms: Vec<(f64, Arc<Fitted>)>,
}

/// One way to predict the target. The learner alone has no terms.
struct Member {
    terms: Vec<(f64, Arc<Fitted>)>,
    error: f64,
    prior: f64,
}

struct Borrower<'a> {
    procedure: &'a Procedure,
    /// On `scale`.
    data: &'a Data,
    scale: Scale,
    /// That of the learner alone.
    error: f64,
    seed: Seed,
    progress: &'a Progress,
}

impl Borrowed {
    /// None where nothing that was lent earns a say. `alone` was fitted to `amended`.
    pub(crate) fn fit(
        procedure: &Procedure,
        amended: &Amended,
        alone: &Fitted,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Option<Self>, Error> {
        let data = &*procedure.with_lenders(&amended.data, seed, progress)?;
        if !data.loans.iter().any(|loan| loan.may_help(procedure)) {
            return Ok(None);
        }
        let seed = seed.label("borrow");
        let error = inner_error(procedure, alone, data, seed, progress)?;
        let mut members = Borrower { procedure, data, scale: amended.scale, error, seed, progress }.members()?;
        members.insert(0, Member { terms: Vec::new(), error, prior: 1.0 });
        let blocks = data.blocks().into_iter().max().map_or(0, |last| last + 1);
        let weights = weights(&members, (blocks as f64 / ROWS_PER_POWER).max(LEAST_POWER));
        let counted = members.into_iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let terms =
            counted.flat_map(|(member, weight)| member.terms.into_iter().map(move |(by, term)| (weight * by, term)));
        Ok(Some(Self { own: weights[0], terms: terms.collect() }).filter(|borrowed| !borrowed.terms.is_empty()))
    }

    /// Turns what the learner alone says of `x` into the whole prediction.
    pub(crate) fn mix_into(&self, predictions: &mut [f64], x: &Matrix) {
        predictions.iter_mut().for_each(|prediction| *prediction *= self.own);
        self.terms.iter().for_each(|(factor, term)| add_scaled(predictions, *factor, &term.predict_on_scale(x)));
    }
}

fn weights(members: &[Member], power: f64) -> Vec<f64> {
    let least = members.iter().map(|member| member.error).fold(f64::INFINITY, f64::min);
    let standing = |error: f64| if error > least { (least / error).powf(power) } else { f64::from(error == least) };
    let mut weights: Vec<f64> = members.iter().map(|member| member.prior * standing(member.error)).collect();
    let floor = LEAST_WEIGHT * weights.iter().sum::<f64>();
    weights.iter_mut().filter(|weight| **weight < floor).for_each(|weight| *weight = 0.0);
    crate::blend::shares(weights)
}

impl Procedure {
    /// The same rows, with a model of each loan that lacks one. Fitting them here saves doing so in every fold.
    pub fn with_lenders<'a>(&self, data: &'a Data, seed: Seed, progress: &Progress) -> Result<Cow<'a, Data>, Error> {
        if !data.loans.iter().any(|loan| loan.needs_lender(self)) {
            return Ok(Cow::Borrowed(data));
        }
        let lend = |loan: &Loan| match loan.needs_lender(self) {
            true => loan.with_lender(self, seed.label("lender"), progress),
            false => Ok(loan.clone()),
        };
        let mut loans: Vec<Loan> = data.loans.par_iter().map(lend).collect::<Result<_, _>>()?;
        let has_place = |scale: &Scale| data.y.iter().all(|&value| scale.apply(value).is_finite());
        let lent_scale = loans.iter().find_map(Loan::scale).filter(|_| data.rows() < ROWS_TO_CHOOSE_SCALE);
        let scale = data.scale.or(lent_scale.filter(has_place));
        let (low, high) = range(data.y.iter().copied());
        if scale.map_or(low > 0.0 && high >= 10.0 * low, Scale::is_log) {
            let in_logs = |loan: &Loan| loan.with_lender_in_logs(self, seed.label("lender"), progress);
            loans = loans.par_iter().map(in_logs).collect::<Result<_, _>>()?;
        }
        Ok(Cow::Owned(Data { scale, loans, ..data.clone() }))
    }
}

impl Borrower<'_> {
    /// Each table is tried alone, so that a bad one cannot spoil a good one. Properties are tried together, since a
    /// target may follow their difference.
    fn members(&self) -> Result<Vec<Member>, Error> {
        let mut members = Vec::new();
        let mut properties = Vec::new();
        for loan in self.data.loans.iter().filter(|loan| loan.serves(self.procedure)) {
            let lender = match loan.evidence {
                Evidence::Column(column) => Some(Lender::of_column(self.data, column)),
                _ => loan.in_logs.clone().filter(|_| self.scale.is_log()).or_else(|| loan.lender.clone()),
            };
            let Some(lender) = lender.filter(|lender| lender.trust > 0.0) else { continue };
            match &loan.evidence {
                Evidence::Table { is_in_our_unit } => {
                    members.extend(self.with_table(loan, &lender, *is_in_our_unit)?)
                }
                Evidence::Property { readings, .. } => properties.push((lender, &readings[..])),
                Evidence::Column(_) => properties.push((lender, &[])),
            }
        }
        members.extend((!properties.is_empty()).then(|| self.with_properties(&properties)).transpose()?);
        Ok(members)
    }

    fn with_table(&self, loan: &Loan, lender: &Lender, is_in_our_unit: bool) -> Result<Vec<Member>, Error> {
        let usual = self.scale.undo(median(&self.data.y));
        let step_for_step = Some(lender.fitted.scale().slope(usual) / self.scale.slope(usual));
        let step_for_step = step_for_step.filter(|&slope| is_in_our_unit && slope > 0.0);
        let free = self.usual_slope(lender);
        let belief = |chance, mean, deviation| Belief { chance, means: vec![mean], deviations: vec![deviation] };
        let beliefs = [
            belief(UNRELATED, 0.0, 0.0),
            belief(MISSCALED, 0.0, free),
            step_for_step.map_or(belief(0.0, 0.0, 0.0), |slope| belief(1.0 - UNRELATED - MISSCALED, slope, 0.0)),
        ];
        let hints = [lender.fitted.predict_on_scale(&self.data.x)];
        let Slopes { means, chances } = slopes(self.data, &hints, &beliefs, self.seed);

        // A coarse model has little to add to a series that its own rows already trace finely.
        let slope = means[0].abs().max(free).min(step_for_step.unwrap_or(free));
        let trust = lender.trust * (self.error / (FINE * slope * lender.error)).min(1.0).powi(2);
        // Trees take the other table's results as they stand, so those must go step for step with ours, and lie near them.
        let offset = (lender.fitted.scale().apply(usual) - median(&hints[0])) / lender.deviation;
        let likeness = chances[2].sqrt() * (-0.5 * offset * offset).exp();
        let pool = || pooled::fit(self.data, &loan.rows, self.scale, self.seed, self.progress);
        let (following, pooled) = rayon::join(
            || self.following(&[lender], &hints, &means),
            || (loan.is_pooled(self.procedure) && likeness > LEAST_WEIGHT).then(pool).transpose(),
        );
        // A slope that was fitted flatters the errors, and so earns no more than the learner alone.
        let following = Member { prior: trust * (TABLE_PRIOR * chances[2] + chances[1]), ..following? };
        let pooled = pooled?.flatten().map(|(trees, error)| Member {
            terms: vec![(1.0, trees.into())],
            error: FLATTERY * error,
            prior: POOLED_PRIOR * trust * likeness,
        });
        Ok([following].into_iter().chain(pooled).collect())
    }

    /// A row's own reading is a truer hint than the lender's prediction, though a new row will have only that.
    fn with_properties(&self, properties: &[(Lender, &[f64])]) -> Result<Member, Error> {
        let lenders: Vec<&Lender> = properties.iter().map(|(lender, _)| lender).collect();
        let predicted: Vec<Vec<f64>> =
            lenders.iter().map(|lender| lender.fitted.predict_on_scale(&self.data.x)).collect();
        let mut hints = predicted.clone();
        for (hints, (lender, readings)) in hints.iter_mut().zip(properties) {
            let read = readings.iter().map(|&reading| lender.fitted.scale().apply(reading));
            hints.iter_mut().zip(read).filter(|(_, read)| read.is_finite()).for_each(|(hint, read)| *hint = read);
        }
        // Each property either bears on the target or does not.
        let belief = |set: usize| {
            let deviation = |(at, lender): (usize, &&Lender)| (set >> at & 1) as f64 * self.usual_slope(lender);
            Belief {
                chance: 1.0,
                means: vec![0.0; lenders.len()],
                deviations: lenders.iter().enumerate().map(deviation).collect(),
            }
        };
        let slopes = slopes(self.data, &hints, &Vec::from_iter((0..1 << lenders.len()).map(belief)), self.seed).means;
        let member = self.following(&lenders, &hints, &slopes)?;
        let missed = |row: usize| (0..slopes.len()).map(|at| slopes[at] * (predicted[at][row] - hints[at][row])).sum();
        let lent_error = FLATTERY * root_mean_square((0..self.data.rows()).map(missed));
        let trust = lenders.iter().map(|lender| lender.trust).fold(0.0, f64::max);
        Ok(Member { error: member.error.hypot(lent_error), prior: PROPERTY_PRIOR * trust, ..member })
    }

    /// The slope at which the lender's whole spread would be the target's.
    fn usual_slope(&self, lender: &Lender) -> f64 {
        deviation(&self.data.y) / lender.deviation
    }

    /// The hints at these slopes, and the learner on what they leave.
    fn following(&self, lenders: &[&Lender], hints: &[Vec<f64>], slopes: &[f64]) -> Result<Member, Error> {
        let mut left = Data { loans: Vec::new(), ..self.data.clone() };
        hints.iter().zip(slopes).for_each(|(hints, slope)| add_scaled(&mut left.y, -slope, hints));
        let amended = Amended { data: Cow::Borrowed(&left), scale: Scale::Linear, drift: None };
        let fitted = self.procedure.fit_alone(&amended, self.seed, self.progress)?;
        let error = inner_error(self.procedure, &fitted, &left, self.seed, self.progress)?;
        let lent = slopes.iter().zip(lenders).map(|(&slope, lender)| (slope, lender.fitted.clone()));
        Ok(Member { terms: lent.chain([(1.0, fitted.into())]).collect(), error, prior: 1.0 })
    }
}

/// A fit's error on inner folds of its own rows, on their scale. It ranks fits, and is no estimate of accuracy.
fn inner_error(
    procedure: &Procedure,
    fitted: &Fitted,
    data: &Data,
    seed: Seed,
    progress: &Progress,
) -> Result<f64, Error> {
    let width = fitted.preprocessing.target.width;
    if let Model::Blend(blend) = &fitted.model {
        return Ok(width * blend.inner_error());
    }
    let prepared = fitted.preprocessing.prepare(data);
    if !prepared.can_be_split() {
        return Ok(deviation(&data.y));
    }
    let score = Resampling::new(&prepared, None, seed)?.score(
        &procedure.kind.learner(&fitted.settings),
        &prepared,
        progress,
    )?;
    Ok(width * score / prepared.unit)
}
