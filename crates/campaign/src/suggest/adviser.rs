//! Turns a fitted pipeline and its goals into a batch. `suggest` and `backtest` both pick through here.

use jominy_base::statistics::correlation;
use jominy_base::{Matrix, Progress, Seed};
use jominy_data::Spec;
use jominy_learn::Skill;
use jominy_model::Pipeline;
use jominy_model::pipeline::TargetModel;
use jominy_plan::{Brief, Candidates, Goal, Pick, Rule, Strategy, Surrogate, Want, choose};

use super::guide::ranks;
use super::steering::Steering;
use crate::Error;
use crate::error::SuggestNotice;
use crate::surrogate::{Calibrated, Scenarios, Worst};
use crate::word_limits::WordLimit;

/// With fewer measurements than this, a model that shows no skill may only have had no chance to.
const ENOUGH_TO_JUDGE: usize = 24;
/// Held-out predictions whose ranks agree less than this with the measurements' are no guide at all.
const LEAST_AGREEMENT: f64 = 0.2;

pub(crate) struct Adviser<'a> {
    pub pipeline: &'a Pipeline,
    pub spec: &'a Spec,
    pub strategy: Strategy,
    pub pending: &'a Matrix,
    pub failed: &'a Matrix,
    pub word_limits: &'a [WordLimit<'a>],
}

/// How far the default strategy can follow a model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    Nothing,
    Unproven,
    Proven,
}

impl Adviser<'_> {
    pub fn pick(
        &self,
        candidates: Candidates,
        count: usize,
        seed: Seed,
        progress: &Progress,
    ) -> Result<(Vec<Pick>, Vec<SuggestNotice>), Error> {
        let pipeline = self.pipeline;
        // A user who names a model or a strategy gets just that.
        let steering = match self.spec.model.is_open() && self.strategy == Strategy::Auto {
            true => Steering::fit(pipeline, candidates, seed, progress)?,
            false => Steering::Validated,
        };
        let calibrated: Vec<Calibrated> =
            (0..pipeline.targets.len()).map(|target| Calibrated { pipeline, target }).collect();
        let mut goals: Vec<Goal> = vec![];
        for (index, (target, model)) in pipeline.targets.iter().zip(&calibrated).enumerate() {
            let wants = Some(target.spec.on(target.scale()).wants())
                .filter(|wants| !wants.is_empty())
                .unwrap_or(vec![Want::Known]);
            // Scatter is pooled in the target's own unit, which says nothing of a factor.
            let error = target.scatter.filter(|_| !target.scale().is_log()).map(|scatter| scatter.floor());
            let goal = |want| steering.steer(index, Goal { model, want, measured: self.measured(target), error });
            goals.extend(wants.into_iter().map(goal));
        }
        for limit in self.word_limits {
            goals.push(Goal { model: limit, want: WordLimit::WANT, measured: limit.measured.clone(), error: None });
        }
        // Limits on a computed target are constraints, and the candidates keep to them already.
        for computed in &pipeline.computed {
            let measured: Vec<f64> = pipeline.rows.iter_rows().map(|row| computed.expr.eval(row)).collect();
            let objective = computed.spec.sense().map(Want::Best);
            goals.extend(objective.map(|want| Goal { model: &computed.expr, want, measured, error: None }));
        }
        goals.sort_by_key(|goal| !matches!(goal.want, Want::Best(_)));

        let scenarios = Scenarios::new(&pipeline.schema, &pipeline.conditions);
        let worst: Vec<Worst> =
            goals.iter().map(|goal| Worst { model: goal.model, want: goal.want, scenarios: &scenarios }).collect();
        let [measured, pending, failed] =
            &[&pipeline.rows, self.pending, self.failed].map(|rows| scenarios.centred(rows));
        let goals = goals.into_iter().zip(&worst).map(|(mut goal, worst)| {
            if !pipeline.conditions.is_empty() {
                carry_over(&mut goal.measured, (goal.model, &pipeline.rows), (worst, measured));
            }
            Goal { model: worst as &dyn Surrogate, ..goal }
        });
        let brief = Brief { goals: goals.collect(), measured, pending, failed };
        let (rules, notices) = self.rules(count, &brief, steering.rules(count, candidates));
        Ok((choose(&brief, candidates, &rules, seed, progress)?, notices))
    }

    fn measured(&self, target: &TargetModel) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.pipeline.rows.rows()];
        target.measured.rows.iter().zip(target.learnt()).for_each(|(&row, &value)| values[row] = value);
        values
    }

    fn rules(&self, count: usize, brief: &Brief, steered: Option<Vec<Rule>>) -> (Vec<Rule>, Vec<SuggestNotice>) {
        let is_steered = steered.is_some();
        let rules = steered.unwrap_or_else(|| self.strategy.rules(count, brief));
        if brief.goals.iter().all(|goal| goal.want == Want::Known) {
            return (rules, Vec::from_iter((self.strategy == Strategy::Auto).then_some(SuggestNotice::NoGoalSet)));
        }
        let wanted = self.pipeline.targets.iter().filter(|target| !target.spec.wants().is_empty());
        let of_words = self.pipeline.word_targets.iter().filter(|model| model.spec.limits_words());
        let of_words = of_words
            .map(|model| (if model.skill() == Skill::None { Trust::Unproven } else { Trust::Proven }, &model.name));
        let trusts: Vec<(Trust, &String)> =
            wanted.map(|target| (trust(target), &target.name)).chain(of_words).collect();
        let doubted = trusts.iter().filter(|(trust, _)| *trust < Trust::Proven);
        let targets: Vec<String> = doubted.map(|(_, name)| (*name).clone()).collect();
        let bolder = if rules.contains(&Rule::Chance) { Rule::Gain } else { Rule::Promise { beta: 1.5 } };
        let (rule, notice) = match (self.strategy, trusts.iter().map(|(trust, _)| *trust).max()) {
            _ if targets.is_empty() => return (rules, vec![]),
            (Strategy::Explore | Strategy::Random, _) => return (rules, vec![]),
            (Strategy::Auto, Some(Trust::Nothing)) => (Rule::Gap, SuggestNotice::NoSkillExploring { targets }),
            (_, Some(Trust::Unproven)) if is_steered => return (rules, vec![SuggestNotice::NoSkillYet { targets }]),
            (Strategy::Auto, Some(Trust::Unproven)) => (bolder, SuggestNotice::NoSkillYet { targets }),
            _ => return (rules, vec![SuggestNotice::NoSkillFollowed { targets }]),
        };
        (vec![rule; count], vec![notice])
    }
}

/// Moves each measurement by as much as the model moves between its own conditions and the held ones. Otherwise the
/// result to beat would be that of the mildest test.
fn carry_over(values: &mut [f64], from: (&dyn Surrogate, &Matrix), to: (&dyn Surrogate, &Matrix)) {
    let shifts = to.0.believe(to.1).into_iter().zip(from.0.believe(from.1)).map(|(to, from)| to.mean - from.mean);
    values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift);
}

/// New experiments are made in a known lab, so skill within groups is enough.
fn trust(target: &TargetModel) -> Trust {
    let validation = target.predictor.in_known_groups();
    let (measured, predicted): (Vec<f64>, Vec<f64>) =
        validation.on_scale().held_out.iter().map(|row| (row.measured, row.predicted - row.baseline)).unzip();
    if validation.skill() != Skill::None {
        Trust::Proven
    } else if target.measured.rows.len() < ENOUGH_TO_JUDGE
        || correlation(&ranks(&measured), &ranks(&predicted)) > LEAST_AGREEMENT
    {
        Trust::Unproven
    } else {
        Trust::Nothing
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::Expr;

    use super::*;

    #[test]
    fn a_result_from_a_mild_test_is_marked_down_to_the_held_one() {
        let strength = Expr::parse("10 * alloying - temperature", &["alloying".into(), "temperature".into()]).unwrap();
        let made = Matrix::new(2, 2, vec![1.0, 25.0, 2.0, 600.0]);
        let held = Matrix::new(2, 2, vec![1.0, 600.0, 2.0, 600.0]);
        let mut measured = [700.0, 140.0];
        carry_over(&mut measured, (&strength, &made), (&strength, &held));
        assert_eq!(measured, [125.0, 140.0]);
    }
}
