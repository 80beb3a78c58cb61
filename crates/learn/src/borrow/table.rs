//! The members that another table gives: its model with the lender's processes corrected, its model with the learner on
//! what that leaves, and trees on both tables.

use jominy_base::statistics::median;

use super::joint::Joint;
use super::loan::Lender;
use super::slopes::{Belief, Finding, Rows, log_sum};
use super::{Borrower, FLATTERY, LEAST_WEIGHT, Loan, Member, pooled};
use crate::{Error, Kind};

/// The chances, before any row is seen, that another table tells nothing of ours; and that its results, if it does, are
/// on another scale than it states.
const UNRELATED: f64 = 0.35;
const MISSCALED: f64 = 0.15;
/// How far the slope strays from 1 where the scale is right.
const SLOPE_DEVIATION: f64 = 0.15;
/// Each member's weight where a table is surely related, before any error is seen. The learner on what the hints leave
/// has what the joint member leaves of 1.
const JOINT_PRIOR: f64 = 0.75;
const POOLED_PRIOR: f64 = 0.35;
const ALONE_PRIOR: f64 = 0.15;
/// A table's priors fall once the learner alone errs less than this many times as much as that table's own model.
const FINE: f64 = 1.2;
/// As `FLATTERY`, for the joint member, whose own account is a little flattering already.
const JOINT_FLATTERY: f64 = 0.85;

/// What the user's rows say of a table, over all accounts of them.
struct Relation {
    /// That its hints bear on them at all.
    chance: f64,
    /// If they do: the slope, and the chance that the two tables go step for step.
    slope: f64,
    in_step: f64,
}

impl Relation {
    /// Each account of a related table comes with its prior chance.
    fn new(related: &[(f64, &Finding)], unrelated: &Finding) -> Self {
        let evidence = log_sum(related.iter().map(|(prior, account)| prior.ln() + account.evidence));
        let expected = |of: fn(&Finding) -> f64| {
            related.iter().map(|(prior, account)| prior * (account.evidence - evidence).exp() * of(account)).sum()
        };
        Self {
            chance: 1.0 / (1.0 + UNRELATED / (1.0 - UNRELATED) * (unrelated.evidence - evidence).exp()),
            slope: expected(|account| account.slopes[0]),
            in_step: expected(|account| account.chances[0]),
        }
    }
}

fn belief(chance: f64, mean: f64, deviation: f64) -> Belief {
    Belief { chance, means: vec![mean], deviations: vec![deviation] }
}

impl Borrower<'_> {
    pub(super) fn with_table(&self, loan: &Loan, lender: &Lender, is_in_our_unit: bool) -> Result<Vec<Member>, Error> {
        let usual = self.scale.undo(median(&self.data.y));
        let step_for_step = Some(lender.fitted.scale().slope(usual) / self.scale.slope(usual));
        let step_for_step = step_for_step.filter(|&slope| is_in_our_unit && slope > 0.0);
        let free = self.usual_slope(lender);
        let beliefs = match step_for_step {
            Some(slope) => [belief(1.0 - MISSCALED, slope, SLOPE_DEVIATION * slope), belief(MISSCALED, 0.0, free)],
            None => [belief(0.0, 0.0, 0.0), belief(1.0, 0.0, free)],
        };
        let hints = [lender.fitted.predict_on_scale(&self.data.x)];
        let rows = Rows::new(self.data, &hints, self.seed);
        let joint = Joint::new(&lender.fitted, &self.data.x.select_rows(&rows.places));
        let mut covariances = rows.plain_covariances(self.data);
        let apart = rows.weigh(&covariances, &beliefs);
        let together =
            joint.as_ref().map(|joint| rows.weigh_mixtures(&joint.covariances, &Joint::mixtures(), &beliefs));
        // Knowing which inputs matter is no sign that the hints do, so the rival account may know that too.
        covariances.extend(joint.as_ref().map(|joint| joint.covariances[0].clone()));
        let unrelated = rows.weigh(&covariances, &[belief(1.0, 0.0, 0.0)]);
        let following_prior = if joint.is_some() { 1.0 - JOINT_PRIOR } else { 1.0 };
        let mut related = vec![(following_prior, &apart)];
        related.extend(together.as_ref().map(|together| (JOINT_PRIOR, together)));
        let Relation { chance, slope, in_step } = Relation::new(&related, &unrelated);

        // A coarse model has little to add to a series that its own rows already trace finely.
        let coarseness = FINE * slope.abs().max(free).min(step_for_step.unwrap_or(free)) * lender.error;
        let odds = lender.trust * (self.error / coarseness).min(1.0) * chance / (1.0 - chance + chance * ALONE_PRIOR);
        // Trees take the other table's results as they stand, so those must go step for step with ours, and lie near them.
        let offset = (lender.fitted.scale().apply(usual) - median(&hints[0])) / lender.deviation;
        let pooled_prior = odds * POOLED_PRIOR * in_step * (-0.5 * offset * offset).exp();
        let pool = || pooled::fit(self.data, &loan.rows, self.scale, self.seed, self.progress);
        let (following, pooled) = rayon::join(
            || self.following(&[lender], &hints, &[slope]),
            || (loan.is_pooled(self.procedure) && pooled_prior > LEAST_WEIGHT).then(pool).transpose(),
        );
        let following = Member { prior: odds * following_prior, ..following? };
        let pooled = pooled?.flatten().map(|(trees, error)| Member {
            terms: vec![(1.0, trees.into())],
            error: FLATTERY * error,
            prior: pooled_prior,
        });
        let joint = joint.zip(together).map(|(joint, finding)| Member {
            terms: [vec![(finding.slopes[0], lender.fitted.clone())], joint.terms(&finding)].concat(),
            error: self.joint_error(&finding),
            prior: odds * JOINT_PRIOR,
        });
        Ok([following].into_iter().chain(pooled).chain(joint).collect())
    }

    /// On the footing of the learner's own, which only a blend flatters. Rows of a single group are parted by recipe.
    fn joint_error(&self, finding: &Finding) -> f64 {
        let blocks = Some(self.data.blocks()).filter(|blocks| blocks.iter().any(|&block| block > 0));
        let error = JOINT_FLATTERY * finding.error(&blocks.unwrap_or_else(|| self.data.recipes()));
        if self.procedure.kind == Kind::Auto { error } else { error / FLATTERY }
    }
}
