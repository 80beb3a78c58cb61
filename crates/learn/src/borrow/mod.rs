//! Learning from other tables and other properties, without letting them overrule the user's own rows.
//!
//! A model of the lent rows gives a hint for every row. Several members then learn what the hints leave unexplained,
//! and are mixed with the learner alone by the evidence that the hints bear on the user's rows, and by their errors there:
//!
//!   weight ∝ prior × chance that the loan is related × error^(−rows / 6)
//!
//! A loan that misleads therefore loses its say, and the faster the more rows the user has.

mod joint;
mod loan;
mod pooled;
mod properties;
mod slopes;
mod table;

use std::borrow::Cow;
use std::sync::Arc;

use jominy_base::statistics::{deviation, range};
use jominy_base::{Matrix, Progress, Scale, Seed};
use loan::{Evidence, Lender};
pub use loan::{Loan, Ties};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::amend::{Amended, may_go_in_logs};
use crate::vector::add_scaled;
use crate::{Data, Error, Fitted, Model, Procedure, Resampling};

// These, and the constants of `table` and `properties`, were chosen on labs of 12 and 40 rows, and on sixteen-row targets,
// cut from public tables.
const ROWS_PER_POWER: f64 = 6.0;
const LEAST_POWER: f64 = 2.0;
/// A blend's own account of its error flatters it by about this factor, so honest errors are cut to match.
const FLATTERY: f64 = 0.76;
/// A model of lent rows, or of what they leave, predicts no further than this share of their range beyond them. One that
/// follows trends would otherwise soar at a row unlike any that it has seen, where no held-out error has judged it.
const MARGIN: f64 = 0.25;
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
        let mut terms: Vec<(f64, Arc<Fitted>)> = Vec::new();
        for (member, weight) in members.into_iter().zip(&weights).filter(|(_, weight)| **weight > 0.0) {
            for (factor, term) in member.terms {
                // Members share their lender, which is kept and run once.
                match terms.iter_mut().find(|(_, known)| Arc::ptr_eq(known, &term)) {
                    Some((sum, _)) => *sum += weight * factor,
                    None => terms.push((weight * factor, term)),
                }
            }
        }
        Ok(Some(Self { own: weights[0], terms }).filter(|borrowed| !borrowed.terms.is_empty()))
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
        if scale.map_or(may_go_in_logs(&data.y), Scale::is_log) {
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

    /// The slope at which the lender's whole spread would be the target's.
    fn usual_slope(&self, lender: &Lender) -> f64 {
        deviation(&self.data.y) / lender.deviation
    }

    /// The hints at these slopes, and the learner on what they leave.
    fn following(&self, lenders: &[&Lender], hints: &[Vec<f64>], slopes: &[f64]) -> Result<Member, Error> {
        let mut left = Data { loans: Vec::new(), ..self.data.clone() };
        hints.iter().zip(slopes).for_each(|(hints, slope)| add_scaled(&mut left.y, -slope, hints));
        let amended = Amended { data: Cow::Borrowed(&left), scale: Scale::Linear, drift: None };
        let fitted = kept_near(self.procedure.fit_alone(&amended, self.seed, self.progress)?, &left.y);
        let error = inner_error(self.procedure, &fitted, &left, self.seed, self.progress)?;
        let lent = slopes.iter().zip(lenders).map(|(&slope, lender)| (slope, lender.fitted.clone()));
        Ok(Member { terms: lent.chain([(1.0, fitted.into())]).collect(), error, prior: 1.0 })
    }
}

/// The same, predicting no further than `MARGIN` beyond these values.
fn kept_near(fitted: Fitted, values: &[f64]) -> Fitted {
    let (low, high) = range(values.iter().copied());
    Fitted { limits: Some([low - MARGIN * (high - low), high + MARGIN * (high - low)]), ..fitted }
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
