//! The axes and constraints of one family by one route, or of the whole table.

use jominy_base::expr::{Comparison, Function};
use jominy_base::statistics::{median, range};
use jominy_base::{Expr, Matrix};
use jominy_data::repertoire::{Branch, Repertoire, Tie};
use jominy_data::schema::{Role, tidy, to_digits};
use jominy_data::spec::InputSpec;
use jominy_data::{Dataset, Spec};
use jominy_plan::{Axis, Constraint, Dimension, Space};

use super::declared::{declarations, declared_axis, shared};
use super::observed::{self, Setting};
use super::{Grain, constraints};
use crate::Error;
use crate::error::SpaceError;

/// Rows whose parts come this close to 100 are meant to add up to it.
pub(super) const NEAR_TOTAL: f64 = 2.0;

/// What holds for every branch.
pub(super) struct Layout<'a> {
    pub dataset: &'a Dataset,
    pub declared: Vec<InputSpec>,
    /// The free numbers with neither a range nor values.
    pub loose: Vec<usize>,
    grain: Grain,
    /// What the study says that each variable may be: its declared values, or the value that it is held at.
    stated: Vec<Option<Axis>>,
    constraints: Vec<Constraint>,
    /// The variables of the user's own equations.
    equated: Vec<usize>,
    /// Inputs that add up to a total with no balance to take up the slack.
    sums: Vec<Vec<usize>>,
    shared: Vec<usize>,
}

/// The values that one space is laid out from.
struct Scope<'a> {
    values: &'a [Vec<f64>],
    /// A free part that makes up the total.
    base: Option<usize>,
    /// What the rows lack of that total.
    unlisted: f64,
}

impl<'a> Layout<'a> {
    pub fn new(dataset: &'a Dataset, spec: &Spec, grain: Grain) -> Result<Self, Error> {
        let variables = &dataset.schema.variables;
        let declared = declarations(dataset, spec);
        let is_loose = |&at: &usize| {
            let is_declared = declared[at].range.is_some() || declared[at].values.is_some();
            variables[at].role == Role::Free && variables[at].levels().is_empty() && !is_declared
        };
        let loose: Vec<usize> = (0..variables.len()).filter(is_loose).collect();
        let mut constraints = constraints::declared(dataset, spec)?;
        let tests = constraints.iter().flat_map(|constraint| constraint.expr().conjuncts());
        let equations = tests.filter(|test| matches!(test, Expr::Compare(Comparison::Equal, ..)));
        let equated: Vec<usize> = equations.flat_map(|test| dataset.schema.sources_of(test)).collect();
        let fixed_sums = constraints::fixed_sums(dataset, &loose);
        let mut sums: Vec<Vec<usize>> = fixed_sums.iter().map(|sum| sum.expr().variables()).collect();
        let total = constraints::composition(dataset);
        sums.extend((total.is_some() && !dataset.schema.has_rest()).then(|| dataset.schema.parts().to_vec()));
        constraints.extend(total.into_iter().chain(fixed_sums));
        let stated = |at: usize| match dataset.conditions.iter().find(|(condition, _)| *condition == at) {
            Some((_, held)) => Ok(Axis::levels(&[held.middle()])),
            None => {
                let is_tied = equated.contains(&at) || sums.iter().any(|sum| sum.contains(&at));
                declared_axis(dataset, at, &declared[at], grain != Grain::Fine && !is_tied)
            }
        };
        let stated: Vec<Option<Axis>> = (0..variables.len()).map(stated).collect::<Result<_, _>>()?;
        for &part in dataset.schema.parts() {
            if let Some(value) = stated[part].as_ref().map(|axis| axis.bounds().0).filter(|&value| value < 0.0) {
                return Err(SpaceError::NegativeAmount { name: variables[part].header.clone(), value }.into());
            }
        }
        Ok(Self { dataset, declared, loose, grain, stated, constraints, equated, sums, shared: shared(dataset, spec) })
    }

    /// Over all that the table has had. Fails where the study's constraints clash.
    pub fn whole(&self) -> Result<Space, Error> {
        let rows = &self.dataset.rows;
        let known = |at: usize| rows.column(at).filter(|value| !value.is_nan()).collect();
        let values: Vec<Vec<f64>> = (0..rows.cols()).map(known).collect();
        let mut constraints = self.constraints.clone();
        constraints.extend(constraints::most_additions(self.dataset, rows, &self.loose));
        Ok(Space::new(
            self.dimensions(&Scope { values: &values, base: None, unlisted: self.unlisted(rows, None) })?,
            constraints,
        )?
        .sharing(self.shared.clone()))
    }

    /// None where the study's ranges and constraints leave nothing of the branch.
    pub fn branch(&self, repertoire: &Repertoire, branch: &Branch) -> Option<Space> {
        let schema = &self.dataset.schema;
        let family = &repertoire.families[branch.family];
        let rows = self.dataset.rows.select_rows(&branch.rows);
        let mut constraints = self.constraints.clone();
        let meant = self.meant_total(&rows, family.base);
        let total = |(total, _)| constraints::total(self.dataset, schema.parts(), Comparison::Equal, total);
        constraints.extend(meant.map(total));
        let is_summed = self.sums.iter().any(|sum| sum == schema.parts());
        let base = meant.map(|(_, base)| base).or(family.base.filter(|base| is_summed && self.loose.contains(base)));
        constraints.extend(self.ties(repertoire).flat_map(Tie::tests).map(test));
        let unlisted = self.unlisted(&rows, meant.map(|(total, _)| total));
        let mut dimensions = self.dimensions(&Scope { values: &branch.values, base, unlisted }).ok()?;
        for (step, &is_taken) in repertoire.steps.iter().zip(&repertoire.routes[branch.route]) {
            for &(variable, off) in &step.settings {
                let is_free = schema.variables[variable].role == Role::Free;
                let could_be_off = self.stated[variable].as_ref().map(|axis| axis.contains(off));
                if is_taken && could_be_off == Some(true) {
                    constraints.push(test(Expr::compare(
                        Comparison::Unequal,
                        Expr::Variable(variable),
                        Expr::Number(off),
                    )));
                } else if !is_taken && could_be_off == Some(false) && !(step.is_declared && is_free) {
                    return None;
                } else if !is_taken && is_free {
                    dimensions[variable] = Dimension::Chosen(Axis::levels(&[off])?);
                }
            }
        }
        for &(label, level) in family.labels.iter().filter(|(_, level)| !level.is_nan()) {
            self.stated[label].as_ref().is_none_or(|axis| axis.contains(level)).then_some(())?;
            dimensions[label] = Dimension::Chosen(Axis::categories(&[level])?);
        }
        constraints.extend(family.declared.iter().map(|(_, own)| test(own.clone())));
        if let Some(base) = family.base.filter(|_| repertoire.families.len() > 1) {
            let others = schema.parts().iter().filter(|&&part| part != base).map(|&part| Expr::Variable(part));
            let next = Expr::Call(Function::Max, others.chain([Expr::Number(0.0)]).collect());
            constraints.push(test(Expr::compare(Comparison::Greater, Expr::Variable(base), next)));
        }
        constraints.extend(constraints::most_additions(self.dataset, &rows, &self.loose));
        let gaps = branch.gaps.iter().filter(|(at, _)| self.loose.contains(at) && Some(*at) != base);
        let gaps = gaps.filter_map(|&(at, [from, to])| {
            let Dimension::Chosen(axis) = &dimensions[at] else { return None };
            // An edge that lies between two open values goes to the inner one, or a lone value would be lost.
            let [first, last] = axis.within(from, to).filter(|_| !axis.is_listed())?;
            Some(test(constraints::outside(at, [axis.value(first), axis.value(last)])))
        });
        constraints.extend(gaps.collect::<Vec<_>>());
        Space::from_rows(dimensions, constraints, &rows)
    }

    /// Those of inputs that the study gives no values of their own.
    pub fn ties<'r>(&self, repertoire: &'r Repertoire) -> impl Iterator<Item = &'r Tie> {
        repertoire.ties.iter().filter(|tie| self.loose.contains(&tie.variable))
    }

    /// Whether a branch has had what the study says of each part of the composition, or nearly.
    pub fn suits(&self, branch: &Branch) -> bool {
        self.dataset.schema.parts().iter().all(|&part| {
            let (low, high) = range(branch.values[part].iter().copied());
            let slack = 0.25 * (high - low);
            self.stated[part].as_ref().is_none_or(|axis| axis.within(low - slack, high + slack).is_some())
        })
    }

    /// The free variables that the study gives values to, and those that follow from them.
    pub fn opened(&self) -> Vec<usize> {
        let schema = &self.dataset.schema;
        let is_opened = |at: usize| schema.variables[at].role != Role::Condition && self.stated[at].is_some();
        let follows = |&at: &usize| match &schema.variables[at].role {
            Role::Derived(expr) => schema.sources_of(expr).into_iter().any(is_opened),
            _ if schema.parts().contains(&at) && (schema.balance() == Some(at) || self.is_base(at)) => {
                schema.parts().iter().any(|&part| is_opened(part))
            }
            _ => is_opened(at),
        };
        (0..schema.variables.len()).filter(follows).collect()
    }

    /// Whether a part makes up most of the usual row.
    fn is_base(&self, part: usize) -> bool {
        let total = self.dataset.schema.composition.as_ref().and_then(|composition| composition.total);
        2.0 * median(&self.dataset.rows.column(part).map(|amount| amount.max(0.0)).collect::<Vec<_>>())
            > total.unwrap_or(100.0)
    }

    /// Where a table's rows only roughly add up, as in the literature, a proposal still must: to 100 or, for an alloy
    /// with elements that have no column, to what its rows do. Gives that total, and the part that takes up the rest.
    fn meant_total(&self, rows: &Matrix, base: Option<usize>) -> Option<(f64, usize)> {
        let schema = &self.dataset.schema;
        schema.composition.as_ref().filter(|composition| composition.total.is_none())?;
        let usual = self.usual_sum(rows);
        let amount = |part: usize| rows.column(part).map(|amount| amount.max(0.0)).sum::<f64>();
        let largest = schema.parts().iter().copied().max_by(|&a, &b| amount(a).total_cmp(&amount(b)));
        let meant = match base {
            _ if (usual - 100.0).abs() <= NEAR_TOTAL => (100.0, base.or(largest)?),
            Some(base) if usual > 50.0 => (to_digits(usual, 3).min(100.0), base),
            _ => return None,
        };
        self.loose.contains(&meant.1).then_some(meant)
    }

    /// Of the rows that have a composition.
    fn usual_sum(&self, rows: &Matrix) -> f64 {
        let sums = rows.iter_rows().map(|row| sum_of_parts(self.dataset.schema.parts(), row));
        median(&sums.filter(|&sum| sum > 0.0).collect::<Vec<_>>())
    }

    /// What the rows lack of their total, and so what a balance gains when it is recomputed.
    fn unlisted(&self, rows: &Matrix, meant: Option<f64>) -> f64 {
        let total = meant.or(self.dataset.schema.composition.as_ref().and_then(|composition| composition.total));
        total.map(|total| tidy(total - self.usual_sum(rows))).filter(|lack| lack.abs() > 1e-6).unwrap_or(0.0)
    }

    fn dimensions(&self, scope: &Scope) -> Result<Vec<Dimension>, SpaceError> {
        (0..self.declared.len()).map(|at| self.dimension(scope, at)).collect()
    }

    fn dimension(&self, scope: &Scope, at: usize) -> Result<Dimension, SpaceError> {
        let variable = &self.dataset.schema.variables[at];
        let input = &self.declared[at];
        let is_balance = variable.role == Role::Balance || scope.base == Some(at);
        let axis = match (&variable.role, &self.stated[at]) {
            (Role::Derived(expr), _) => return Ok(Dimension::Derived(expr.clone())),
            (Role::Condition, held) => {
                return Ok(Dimension::Fixed(held.as_ref().map_or(f64::NAN, |held| held.value(0))));
            }
            _ if is_balance && input.values.is_none() && input.step.is_none() => {
                let [low, high] = input.range.unwrap_or_else(|| self.balance(scope, at));
                Axis::balance(low, high)
            }
            (_, Some(axis)) => Some(axis.clone()),
            (_, None) => observed::axis(variable, &scope.values[at], self.setting(scope, at)),
        };
        let axis = axis.ok_or_else(|| SpaceError::InputWithoutValues { name: variable.header.clone() })?;
        Ok(Dimension::Chosen(if input.or_zero { axis.or_zero() } else { axis }))
    }

    /// A balance keeps to what it has been, unless another part was given values of its own. The corners of a window
    /// push it past what any one row had.
    fn balance(&self, scope: &Scope, at: usize) -> [f64; 2] {
        let schema = &self.dataset.schema;
        let (low, high) = range(scope.values[at].iter().copied());
        let are_others_loose = schema.parts().iter().all(|part| *part == at || self.loose.contains(part));
        if high > low && are_others_loose && self.grain != Grain::Fine {
            // Rounded outward, or a row that lies on an end would carry its last digits.
            let ends = [low + scope.unlisted.min(0.0), high + scope.unlisted.max(0.0)];
            [(1e3 * ends[0]).floor().max(0.0) / 1e3, (1e3 * ends[1]).ceil() / 1e3]
        } else {
            [0.0, schema.composition.as_ref().and_then(|composition| composition.total).unwrap_or(100.0)]
        }
    }

    fn setting(&self, scope: &Scope, at: usize) -> Setting {
        let variable = &self.dataset.schema.variables[at];
        let values = &scope.values[at];
        let sum = self.sums.iter().find(|sum| sum.contains(&at) && scope.base.is_none_or(|base| !sum.contains(&base)));
        match (self.declared[at].step, sum) {
            (Some(step), _) => Setting::Step(step),
            (None, Some(sum)) => Setting::Step(self.step_in_sum(scope, sum, at)),
            _ if matches!(self.grain, Grain::Levels { .. }) && observed::has_levels(values) => Setting::Levels,
            _ if self.grain == Grain::Fine || self.equated.contains(&at) => {
                Setting::Step(observed::printed_step(variable, values))
            }
            _ => Setting::Round,
        }
    }

    /// The widest part of a sum takes up what the others leave, so it needs the finest of their steps.
    fn step_in_sum(&self, scope: &Scope, sum: &[usize], at: usize) -> f64 {
        let width = |part: usize| Some(range(scope.values[part].iter().copied())).map_or(0.0, |(low, high)| high - low);
        let own = |part: usize| {
            let variable = &self.dataset.schema.variables[part];
            match &self.stated[part] {
                Some(axis) => axis.last_digit(),
                None if self.grain == Grain::Fine => observed::printed_step(variable, &scope.values[part]),
                None if width(part) > 0.0 => {
                    self.declared[part].step.unwrap_or(observed::round_step(variable, &scope.values[part]))
                }
                None => Axis::levels(&scope.values[part]).map_or(1.0, |axis| axis.last_digit()),
            }
        };
        let widest =
            sum.iter().copied().filter(|part| self.loose.contains(part)).max_by(|&a, &b| width(a).total_cmp(&width(b)));
        if widest == Some(at) { sum.iter().map(|&part| own(part)).fold(f64::INFINITY, f64::min) } else { own(at) }
    }
}

/// A blank counts as nothing.
pub(super) fn sum_of_parts(parts: &[usize], row: &[f64]) -> f64 {
    parts.iter().map(|&part| row[part].max(0.0)).sum()
}

/// A branch's own tests are never named, as a branch that cannot meet them is simply left out.
fn test(expr: Expr) -> Constraint {
    Constraint::new("", expr)
}
