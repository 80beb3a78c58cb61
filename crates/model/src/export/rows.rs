//! From the caller's inputs to the columns that the models see, and the flag for rows beyond the data.

use std::collections::BTreeSet;

use jominy_alloy::descriptors::Statistic;
use jominy_data::schema::amounts::SLACK;
use jominy_data::schema::{Role, Schema};
use jominy_learn::reach::{Extent, Reach, TOLERANCE};

use super::interface::Interface;
use super::models::array;
use super::source::Source;
use crate::Pipeline;
use crate::features::{self, Alloy};

impl Source {
    /// The lines that fill the lab row `row` from `in`.
    pub fn lab_row(&mut self, schema: &Schema, interface: &Interface) -> Vec<String> {
        let mut lines: Vec<String> =
            interface.inputs.iter().map(|(at, name)| format!("row[{at}] = in[{name}];")).collect();
        if let (Some(composition), Some(balance)) = (&schema.composition, schema.balance()) {
            let others = composition.parts.iter().copied().filter(|&part| part != balance);
            let total = composition.total.unwrap_or(100.0);
            let count = others.clone().count();
            let parts = self.counts("parts", others);
            lines.push(format!(
                "row[{balance}] = rest_of(row, {parts}, {count}, {});",
                self.numbers(&[total, total * SLACK])
            ));
        }
        for (at, variable) in schema.variables.iter().enumerate() {
            if let Role::Derived(expr) = &variable.role {
                lines.push(format!("row[{at}] = finite_or_blank({});", self.expression(expr, "row")));
            }
        }
        lines
    }

    /// The lines that fill the columns `x` from `row`. Descriptors that no model reads are left out.
    pub fn columns(&mut self, Pipeline { schema, features, targets, word_targets, .. }: &Pipeline) -> Vec<String> {
        let line = |(column, source): (usize, &features::Source)| match source {
            features::Source::Number { variable } => {
                format!(
                    "x[{column}] = {};",
                    self.on_scale(schema.variables[*variable].scale, &format!("row[{variable}]"))
                )
            }
            features::Source::Level { variable, level } => format!("x[{column}] = row[{variable}] == {level};"),
            features::Source::Foreign(at) => {
                format!("x[{column}] = {};", self.number(features.foreign[*at].otherwise.unwrap_or(f64::NAN)))
            }
        };
        let (mut lines, first): (Vec<String>, _) =
            (features.sources.iter().enumerate().map(line).collect(), features.sources.len());
        let models = targets.iter().chain(word_targets.iter().flat_map(|model| &model.chances.targets));
        let read = models.flat_map(|target| target.predictor.fitted.columns());
        let wanted: BTreeSet<usize> = read.filter_map(|column| column.checked_sub(first)).collect();
        if let Some(alloy) = features.alloy.as_ref().filter(|_| !wanted.is_empty()) {
            lines.push(format!("{}(row, x + {first});", self.descriptors(alloy, &wanted)));
        }
        lines
    }

    fn descriptors(&mut self, alloy: &Alloy, wanted: &BTreeSet<usize>) -> String {
        let descriptors = &alloy.descriptors;
        let elements = alloy.descriptors.elements();
        let mut amounts: Vec<String> = alloy.variables.iter().map(|variable| format!("row[{variable}]")).collect();
        amounts.extend(alloy.base_total.map(|total| format!("{} - ({})", self.number(total), amounts.join(" + "))));
        let moles = self.reals("moles", &elements.iter().map(|&element| alloy.unit.moles(element)).collect::<Vec<_>>());
        let mut body = vec![
            format!("real c[{}] = {{{}}}, t[{}];", elements.len(), amounts.join(", "), descriptors.terms().len()),
            format!("for (int i = 0; i < {}; i++) x[i] = NAN;", descriptors.names().len()),
            format!("if (!to_mole_fractions(c, {moles}, {})) return;", elements.len()),
        ];
        for at in wanted.iter().flat_map(|&at| descriptors.formulas()[at].variables()).collect::<BTreeSet<_>>() {
            let term = &descriptors.terms()[at];
            let values = if term.values.is_empty() {
                String::new()
            } else {
                format!("{}, ", self.reals("property", &term.values))
            };
            body.push(format!("t[{at}] = {}(c, {values}{});", evaluator(term.statistic), elements.len()));
        }
        for &at in wanted {
            let formula = self.expression(&descriptors.formulas()[at], "t");
            body.push(format!("x[{at}] = finite_or_blank({formula}); /* {} */", descriptors.names()[at]));
        }
        let symbols: Vec<&str> = elements.iter().map(|element| element.symbol()).collect();
        let comment = format!("Alloy descriptors, from the amounts of {} in {}.", symbols.join(", "), alloy.unit);
        self.function(&comment, ["void", "describe", "const real *row, real *x"], &body)
    }

    /// The lines that define `shares`: each input's place in its training range.
    pub fn shares(&self, extents: &[Extent]) -> Vec<String> {
        let share = |&Extent { column, low, high, fill }: &Extent| {
            format!("scaled_from(x[{column}], {})", self.numbers(&[fill, low, high - low]))
        };
        array("shares", "x", extents.iter().map(share).collect())
    }

    /// Adds a function that tells whether the columns `x` lie beyond one target's training rows, and gives its name.
    pub fn reach(&mut self, Reach { extents, constants, points, limit }: &Reach, output: &str) -> String {
        let mut body = self.shares(extents);
        let changed =
            |constant: &Extent| format!("has_changed(x[{}], {})", constant.column, self.number(constant.fill));
        let mut tests: Vec<String> = constants.iter().map(changed).collect();
        tests.push(format!("is_beyond_range(shares, {}, {})", extents.len(), self.number(TOLERANCE)));
        let table = self.points("training_rows", points.transposed().values());
        tests.push(format!(
            "is_lonely(shares, {}, {table}, {}, {})",
            extents.len(),
            points.cols(),
            self.number(*limit)
        ));
        body.push(format!("return {};", tests.join("\n        || ")));
        self.function(
            &format!("{output}: whether a row lies outside the training rows."),
            ["int", "outside", "const real *x"],
            &body,
        )
    }
}

fn evaluator(statistic: Statistic) -> &'static str {
    match statistic {
        Statistic::Mean => "property_mean",
        Statistic::Variance => "property_variance",
        Statistic::Min => "property_min",
        Statistic::Max => "property_max",
        Statistic::Misfit => "property_misfit",
        Statistic::Pairs => "sum_over_pairs",
        Statistic::Entropy => "mixing_entropy",
    }
}

/// Whether training rows may be kept to a byte a value: that must move no distance by more than 5% of the limit.
pub(super) fn allows_coarse_points(reach: &Reach) -> bool {
    (reach.extents.len() as f64).sqrt() / 510.0 <= 0.05 * reach.limit
}
