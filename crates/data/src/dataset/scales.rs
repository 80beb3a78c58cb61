//! Which inputs vary in equal ratios, as ageing times and strain rates do.
//!
//! The levels that somebody chose tell how they thought of the input: those of a logarithmic one span a decade or more,
//! and lie more evenly after taking logarithms. No result is looked at.

use jominy_base::Scale;
use jominy_base::statistics::mean;

use super::{Dataset, Target, is_same_name};
use crate::error::{DataError, DataNotice};
use crate::schema::Variable;
use crate::spec::{InputSpec, Level, ScaleName};
use crate::{Error, Spec};

const LEAST_SPAN: f64 = 10.0;
const FEWEST_LEVELS: usize = 3;
const LEVELS_A_STRAY: usize = 12;
/// The logarithms may stray from even spacing by this share of what the values themselves do.
const MORE_EVEN: f64 = 0.6;
/// A declared range with no levels to judge by must span this factor.
const WIDE_RANGE: f64 = 100.0;
/// Units whose zero is a convention, or that are shares of a whole.
const NEVER_IN_RATIOS: [&str; 9] = ["°C", "℃", "C", "°F", "K", "°", "%", "wt%", "at%"];

impl Dataset {
    /// Gives each input its scale, and each target the one that the user named.
    pub(super) fn choose_scales(&mut self, spec: &Spec) -> Result<Option<DataNotice>, Error> {
        let mut told = vec![None; self.schema.variables.len()];
        for (name, &wish) in &spec.scales {
            if self.all_targets().any(|target| is_same_name(&target.header, name)) {
                continue;
            }
            match self.schema.find(name) {
                Ok(variable) => told[variable] = Some(wish),
                // One study file serves every choice of columns.
                Err(_) if self.columns.iter().any(|column| is_same_name(&column.header, name)) => {}
                Err(unknown) => return Err(unknown),
            }
        }
        for target in &mut self.targets {
            target.scale = target.scale_under(spec)?;
        }
        let mut columns = Vec::new();
        for (at, told) in told.into_iter().enumerate() {
            let declared = spec.inputs.iter().find(|(name, _)| self.schema.find(name).is_ok_and(|found| found == at));
            let levels = Levels::new(self.rows.column(at), declared.map(|(_, input)| input));
            let is_part = self.schema.composition.as_ref().is_some_and(|whole| whole.parts.contains(&at));
            let variable = &mut self.schema.variables[at];
            let logarithmic = levels.logarithmic().filter(|_| variable.levels().is_empty());
            variable.scale = match told {
                Some(ScaleName::Log) => logarithmic.ok_or(DataError::NoLogScale { column: variable.header.clone() })?,
                None if !is_part && may_go_in_ratios(variable) && levels.go_in_ratios() => {
                    logarithmic.unwrap_or_default()
                }
                _ => Scale::Linear,
            };
            columns.extend(variable.scale.is_log().then(|| variable.header.clone()));
        }
        Ok((!columns.is_empty()).then_some(DataNotice::LogInputs { columns }))
    }
}

impl Target {
    /// The scale that the spec names for it, if any.
    pub fn scale_under(&self, spec: &Spec) -> Result<Option<Scale>, Error> {
        let Some((_, wish)) = spec.scales.iter().rfind(|(name, _)| is_same_name(&self.header, name)) else {
            return Ok(None);
        };
        let levels = Levels::new(self.numbers().into_iter(), None);
        Ok(Some(match wish {
            ScaleName::Linear => Scale::Linear,
            ScaleName::Log if levels.values.iter().all(|&value| value > 0.0) => Scale::Log,
            ScaleName::Log => levels.logarithmic().ok_or(DataError::NoLogScale { column: self.header.clone() })?,
        }))
    }
}

fn may_go_in_ratios(variable: &Variable) -> bool {
    variable.element.is_none() && variable.unit.as_deref().is_none_or(|unit| !NEVER_IN_RATIOS.contains(&unit))
}

/// The values that an input has taken, or is listed to take.
struct Levels {
    /// Distinct and rising.
    values: Vec<f64>,
    range: Option<[f64; 2]>,
}

impl Levels {
    fn new(column: impl Iterator<Item = f64>, declared: Option<&InputSpec>) -> Self {
        let listed = declared.and_then(|input| input.values.as_ref()).into_iter().flatten();
        let listed = listed.filter_map(|level| if let Level::Number(number) = level { Some(*number) } else { None });
        let mut values: Vec<f64> = column.chain(listed).filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        Self { values, range: declared.and_then(|input| input.range) }
    }

    fn go_in_ratios(&self) -> bool {
        let positive = &self.values[self.values.partition_point(|&value| value <= 0.0)..];
        if positive.len() < FEWEST_LEVELS {
            return self.range.is_some_and(|[low, high]| low > 0.0 && high >= WIDE_RANGE * low);
        }
        // A stray value at either end is no evidence.
        let stray = positive.len() / LEVELS_A_STRAY;
        let positive = &positive[stray..positive.len() - stray];
        let logarithms: Vec<f64> = positive.iter().map(|value| value.ln()).collect();
        positive[positive.len() - 1] >= LEAST_SPAN * positive[0]
            && unevenness(&logarithms) < MORE_EVEN * unevenness(positive)
    }

    /// None unless some value is above zero and none below. Zero always has a place, since a later row may skip the
    /// step; where no row does, it lies so far down that the scale is a plain logarithm to within a thousandth.
    fn logarithmic(&self) -> Option<Scale> {
        let all = || self.values.iter().copied().chain(self.range.into_iter().flatten());
        let least = all().filter(|&value| value > 0.0).reduce(f64::min)?;
        // A range from zero with no levels yet opens two decades.
        let least = if all().all(|value| value == least || value == 0.0) { least / WIDE_RANGE } else { least };
        let knee = if all().any(|value| value == 0.0) { least / 2.0 } else { least / 20.0 };
        all().all(|value| value >= 0.0).then_some(Scale::LogWithZero { knee })
    }
}

/// How far rising values stray from even steps, as a mean share of their span.
fn unevenness(values: &[f64]) -> f64 {
    let last = values.len() - 1;
    let stray = |at: usize| ((values[at] - values[0]) / (values[last] - values[0]) - at as f64 / last as f64).abs();
    mean(&(0..=last).map(stray).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_that_double_go_in_ratios_and_even_ones_or_a_typo_do_not() {
        let goes = |values: &[f64]| Levels::new(values.iter().copied(), None).go_in_ratios();
        assert!(goes(&[0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0]) && goes(&[0.0, 1e-4, 1e-3, 1e-2]));
        assert!(goes(&[1.0, 3.0, 7.0, 14.0, 28.0, 56.0, 90.0, 180.0, 365.0]));
        assert!(!goes(&[0.1, 2.0, 4.0, 6.0, 8.0, 10.0]) && !goes(&[1.0, 2.0, 4.0]) && !goes(&[0.5, 24.0]));
        assert!(!goes(&[400.0, 450.0, 500.0, 550.0, 600.0, 5500.0]) && !goes(&[30.0, 825.0, 845.0, 865.0]));
    }
}
