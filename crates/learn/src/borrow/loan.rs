//! Rows that can teach something of a target without being measurements of it that count as the user's own.

use std::collections::HashSet;
use std::sync::Arc;

use jominy_base::caps::{Cap, Capped};
use jominy_base::statistics::{deviation, median};
use jominy_base::{Matrix, Progress, Scale, Seed};
use serde::{Deserialize, Serialize};

use crate::preprocessing::varies;
use crate::ridge::Linear;
use crate::{Affine, Data, Error, Fitted, Kind, Model, Preprocessing, Procedure, pick};

/// A lender's evidence of skill is the share of its results' deviation that it explains, times the root of its number
/// of recipes. Shuffled results reach about this much. Trust starts there, and is full one further on.
const BY_CHANCE: f64 = 1.9;
/// Fewer rows than this cannot show that their model has any skill.
const FEWEST_ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Loan {
    /// Over the borrower's columns.
    pub(super) rows: Arc<Data>,
    pub(super) evidence: Evidence,
    /// None until it is needed. Folds share it for as long as they leave `rows` whole.
    pub(super) lender: Option<Lender>,
    /// A second, for a borrower that may go in logarithms where `lender` does not.
    pub(super) in_logs: Option<Lender>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Evidence {
    /// Other people's measurements of the target.
    Table { is_in_our_unit: bool },
    /// Another property, and what it read on each of the borrower's rows, if anything.
    Property { readings: Vec<f64>, ties: Ties },
    /// A property that will have been measured on new rows too, and so is a column.
    Column(usize),
}

/// Numbers such that rows which validation must hold out together share one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ties {
    pub own: Vec<usize>,
    pub lent: Vec<usize>,
}

/// A model of the lent rows.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lender {
    pub fitted: Arc<Fitted>,
    /// Of the lent results, on the model's scale.
    pub deviation: f64,
    /// Its own, on held-out rows and on that scale.
    pub error: f64,
    /// From 0 to 1.
    pub trust: f64,
}

impl Lender {
    fn fit(procedure: &Procedure, rows: &Data, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let procedure = Procedure { error_input: false, ..procedure.clone() };
        let amended = procedure.amend(rows, seed, progress)?;
        let fitted = super::kept_near(procedure.fit_alone(&amended, seed, progress)?, &amended.data.y);
        let deviation = deviation(&amended.data.y);
        let error = super::inner_error(&procedure, &fitted, &amended.data, seed, progress)?;
        let evidence = (1.0 - error / deviation) * (rows.first_of_each_recipe().len() as f64).sqrt();
        let trust = if evidence > BY_CHANCE { (evidence - BY_CHANCE).min(1.0) } else { 0.0 };
        Ok(Self { fitted: fitted.into(), deviation, error, trust })
    }

    /// One that only reads a column.
    pub fn of_column(data: &Data, column: usize) -> Self {
        let values: Vec<f64> = data.x.column(column).collect();
        let unchanged = Affine { centre: 0.0, width: 1.0 };
        let preprocessing = Preprocessing {
            columns: vec![column],
            fills: vec![median(&values)],
            scales: vec![unchanged],
            target: unchanged,
            target_scale: Scale::Linear,
        };
        let fitted = Fitted::new(preprocessing, Model::Linear(Linear { offset: 0.0, slopes: vec![1.0] }));
        Self { fitted: fitted.into(), deviation: deviation(&values), error: 0.0, trust: f64::from(varies(&values)) }
    }
}

impl Loan {
    pub fn of_table(rows: Data, is_in_our_unit: bool) -> Self {
        Self { rows: rows.into(), evidence: Evidence::Table { is_in_our_unit }, lender: None, in_logs: None }
    }

    /// `rows` lack the target. `readings` run along the borrower's rows, with NaN where there is none.
    pub fn of_property(rows: Data, readings: Vec<f64>, ties: Ties) -> Self {
        let own: HashSet<usize> = ties.own.iter().copied().collect();
        let mut loan =
            Self { rows: rows.into(), evidence: Evidence::Property { readings, ties }, lender: None, in_logs: None };
        // Tied rows cost a fit in every fold, so they are done without where they are the fewer.
        let untied = loan.without(&own);
        if 2 * untied.rows.rows() >= loan.rows.rows() {
            loan = untied;
        }
        loan
    }

    /// The column must have no blank.
    pub fn of_column(column: usize) -> Self {
        let rows = Data::new(Matrix::zeros(0, 0), Vec::new()).into();
        Self { rows, evidence: Evidence::Column(column), lender: None, in_logs: None }
    }

    /// For a borrower that keeps only these of its rows. What is tied to none but the others goes with them.
    pub(crate) fn for_rows(&self, rows: &[usize]) -> Self {
        let Evidence::Property { readings, ties } = &self.evidence else { return self.clone() };
        let own = pick(&ties.own, rows);
        let mut gone: HashSet<usize> = ties.own.iter().copied().collect();
        own.iter().for_each(|tie| _ = gone.remove(tie));
        let evidence =
            Evidence::Property { readings: pick(readings, rows), ties: Ties { own, lent: ties.lent.clone() } };
        Self { evidence, ..self.clone() }.without(&gone)
    }

    fn without(&self, gone: &HashSet<usize>) -> Self {
        let Evidence::Property { readings, ties } = &self.evidence else { return self.clone() };
        let kept: Vec<usize> = (0..ties.lent.len()).filter(|&row| !gone.contains(&ties.lent[row])).collect();
        if kept.len() == ties.lent.len() {
            return self.clone();
        }
        let ties = Ties { own: ties.own.clone(), lent: pick(&ties.lent, &kept) };
        let evidence = Evidence::Property { readings: readings.clone(), ties };
        Self { rows: self.rows.subset(&kept).into(), evidence, lender: None, in_logs: None }
    }

    /// A user who names a learner gets no loan that was not asked for, and an equation must be the whole model.
    pub fn serves(&self, procedure: &Procedure) -> bool {
        match self.evidence {
            _ if procedure.chances => false,
            Evidence::Property { .. } => procedure.kind == Kind::Auto,
            Evidence::Table { .. } => procedure.kind != Kind::Equation,
            Evidence::Column(_) => true,
        }
    }

    /// That of another table's model, if it shows skill.
    pub(super) fn scale(&self) -> Option<Scale> {
        let lender = self.lender.as_ref().filter(|lender| lender.trust > 0.0);
        lender.filter(|_| matches!(self.evidence, Evidence::Table { .. })).map(|lender| lender.fitted.scale())
    }

    pub(crate) fn cap(&self, procedure: &Procedure) -> Option<Capped> {
        Cap::PooledRows.on(self.rows.rows()).filter(|_| self.is_pooled(procedure))
    }

    pub(super) fn is_pooled(&self, procedure: &Procedure) -> bool {
        self.evidence == Evidence::Table { is_in_our_unit: true } && procedure.kind == Kind::Auto
    }

    pub(super) fn may_help(&self, procedure: &Procedure) -> bool {
        let is_trusted = self.lender.as_ref().is_some_and(|lender| lender.trust > 0.0);
        self.serves(procedure) && (is_trusted || matches!(self.evidence, Evidence::Column(_)))
    }

    pub(super) fn needs_lender(&self, procedure: &Procedure) -> bool {
        self.lender.is_none() && self.serves(procedure) && self.rows.rows() >= FEWEST_ROWS
    }

    pub(super) fn with_lender(&self, procedure: &Procedure, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        Ok(Self { lender: Some(Lender::fit(procedure, &self.rows, seed, progress)?), ..self.clone() })
    }

    pub(super) fn with_lender_in_logs(
        &self,
        procedure: &Procedure,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let positive: Vec<usize> = (0..self.rows.rows()).filter(|&row| self.rows.y[row] > 0.0).collect();
        let is_needed = self.scale() == Some(Scale::Linear) && positive.len() >= FEWEST_ROWS;
        let fit =
            || Lender::fit(procedure, &Data { scale: Some(Scale::Log), ..self.rows.subset(&positive) }, seed, progress);
        Ok(Self { in_logs: is_needed.then(fit).transpose()?, ..self.clone() })
    }
}
