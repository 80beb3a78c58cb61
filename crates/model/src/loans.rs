//! What a target may learn from besides its own measurements: other tables, and properties that more rows have.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jominy_base::caps::Cap;
use jominy_base::statistics::{mean, median};
use jominy_base::{Matrix, Progress};
use jominy_data::also::Aligned;
use jominy_data::dataset::{FEWEST_ROWS, Target};
use jominy_data::{Dataset, Observation, Schema};
use jominy_learn::{Data, Loan, Predictor, Ties, Validation, pick};
use serde::{Deserialize, Serialize};

use crate::measured::Measured;
use crate::{Error, Features, Pipeline};

/// With more rows than this, a target gains too little from other properties to be worth their models' time.
const SCARCE: usize = 250;

/// A smaller change in the error is within what a few rows' luck makes.
pub const LEAST_CHANGE: f64 = 0.03;

/// Model files store these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lent {
    /// Of the table's file, or of the property.
    pub name: String,
    pub of: Origin,
    rows: Matrix,
    groups: Option<Vec<usize>>,
    measured: Measured,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The schema is the user's, with what only that table has appended.
    Table { schema: Box<Schema>, is_in_our_unit: bool },
    /// The readings run along the target's rows.
    Property { readings: Vec<f64>, ties: Ties },
}

/// How one loan fared with no other beside it, since of two that teach the same, neither would be missed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub name: String,
    pub is_table: bool,
    pub rows: usize,
    /// With nothing borrowed: on the same folds as the target's own error, and in its unit.
    pub rmse_without: f64,
    /// The error with it over the error without, on the target's scale.
    pub ratio: f64,
    /// None where it is the only loan, so that the target's own error is the one with it.
    #[serde(default)]
    pub among_several: Option<AmongSeveral>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AmongSeveral {
    pub rmse_with: f64,
    /// The ratio with all the loans together.
    pub ratio_of_all: f64,
}

impl Lent {
    pub(crate) fn tables(dataset: &Dataset, target: &Target) -> Vec<Self> {
        let lend = |aligned: &Arc<Aligned>| {
            let lent = aligned.target(&target.header)?;
            let of = Origin::Table { schema: aligned.schema.clone().into(), is_in_our_unit: lent.is_in_our_unit };
            Some(Self::new(&aligned.other.name, of, &aligned.rows, aligned.groups.as_deref(), &lent.target))
        };
        dataset.others.iter().filter_map(lend).collect()
    }

    /// Those with the most rows to lend, and how many had enough. No result has a say in the choice, since it is made
    /// outside the folds.
    pub(crate) fn properties(dataset: &Dataset, target: &Target) -> (Vec<Self>, usize) {
        let own = target.measured_rows();
        if own.len() > SCARCE || own.len() == dataset.rows.rows() {
            return (Vec::new(), 0);
        }
        let recipes = Data::new(dataset.rows.clone(), vec![0.0; dataset.rows.rows()]).recipes();
        let measured: HashSet<usize> = own.iter().map(|&row| recipes[row]).collect();
        let elsewhere = |property: &Target| {
            let seen = property.observations.iter().zip(&recipes);
            let observations =
                seen.map(|(&seen, recipe)| if measured.contains(recipe) { Observation::Missing } else { seen });
            Target { observations: observations.collect(), scale: property.scale, ..Target::default() }
        };
        let others = dataset.targets.iter().chain(&dataset.properties);
        let others = others.filter(|other| other.header != target.header && dataset.sources(other).is_none());
        let mut offers: Vec<(&Target, Target)> = others.map(|property| (property, elsewhere(property))).collect();
        offers.retain(|(_, lent)| lent.measured_rows().len() >= FEWEST_ROWS.max(own.len() / 2) && lent.check().is_ok());
        offers.sort_by_cached_key(|(_, lent)| Reverse(lent.measured_rows().len()));
        let groups = dataset.groups.as_ref().map(|groups| &groups.ids[..]);
        let lend = |(property, lent): &(&Target, Target)| {
            let sets = groups.map_or_else(|| melts(dataset, property).unwrap_or_else(|| recipes.clone()), Vec::from);
            let ties = Ties { own: pick(&sets, &own), lent: pick(&sets, &lent.measured_rows()) };
            let of = Origin::Property { readings: readings(property, &recipes, &own), ties };
            Self::new(&property.header, of, &dataset.rows, groups, lent)
        };
        (offers.iter().take(Cap::LentProperties.most()).map(lend).collect(), offers.len())
    }

    fn new(name: &str, of: Origin, rows: &Matrix, groups: Option<&[usize]>, target: &Target) -> Self {
        let mut measured = Measured::alone(target);
        let kept = std::mem::replace(&mut measured.rows, (0..measured.values.len()).collect());
        Self {
            name: name.into(),
            of,
            rows: rows.select_rows(&kept),
            groups: groups.map(|groups| pick(groups, &kept)),
            measured,
        }
    }

    pub(crate) fn loan(&self, features: &Features, own: &Schema) -> Loan {
        let data = |schema: &Schema| self.measured.data(features, schema, &self.rows, self.groups.as_deref());
        match &self.of {
            Origin::Table { schema, is_in_our_unit } => Loan::of_table(data(schema), *is_in_our_unit),
            Origin::Property { readings, ties } => Loan::of_property(data(own), readings.clone(), ties.clone()),
        }
    }
}

/// Sets of near-duplicates among all rows. One that gave the target on one specimen must not lend the others to its own test.
fn melts(dataset: &Dataset, property: &Target) -> Option<Vec<usize>> {
    let values = property.numbers();
    let usual = median(&pick(&values, &property.measured_rows()));
    let values = values.into_iter().map(|value| if value.is_nan() { usual } else { value }).collect();
    Data::new(dataset.rows.clone(), values).near_duplicates()
}

/// Each of `rows`' own reading, or else the mean of its recipe's.
fn readings(property: &Target, recipes: &[usize], rows: &[usize]) -> Vec<f64> {
    let mut by_recipe = HashMap::<usize, Vec<f64>>::new();
    for (seen, recipe) in property.observations.iter().zip(recipes) {
        seen.value().inspect(|&value| by_recipe.entry(*recipe).or_default().push(value));
    }
    let of_recipe = |row: usize| by_recipe.get(&recipes[row]).map_or(f64::NAN, |values| mean(values));
    rows.iter().map(|&row| property.observations[row].value().unwrap_or_else(|| of_recipe(row))).collect()
}

impl Pipeline {
    /// Validates again with no loan, and with each alone. `data` is what `predictor` was fitted to.
    pub(crate) fn lessons(
        &self,
        measured: &Measured,
        data: &Data,
        predictor: &Predictor,
        progress: &Progress,
    ) -> Result<Vec<Lesson>, Error> {
        let serving: Vec<_> =
            measured.loans.iter().zip(&data.loans).filter(|(_, loan)| loan.serves(&self.procedure)).collect();
        if serving.is_empty() {
            return Ok(Vec::new());
        }
        let all = &predictor.validation;
        let validated = |loans: Vec<Loan>, scale| {
            let data = Data { loans, scale, ..data.clone() };
            let validation = Validation::run(&self.procedure, &data, all.scheme, self.seed, progress)?;
            Ok::<_, Error>(Validation { scale: all.scale, ..validation })
        };
        let without = validated(Vec::new(), measured.scale)?;
        let ratio = |with: &Validation| with.on_scale().metrics().rmse / without.on_scale().metrics().rmse;
        let lesson = |&(lent, loan): &(&Lent, &Loan)| {
            let alone = (serving.len() > 1).then(|| validated(vec![loan.clone()], data.scale)).transpose()?;
            Ok(Lesson {
                name: lent.name.clone(),
                is_table: matches!(lent.of, Origin::Table { .. }),
                rows: lent.rows.rows(),
                rmse_without: without.metrics().rmse,
                ratio: ratio(alone.as_ref().unwrap_or(all)),
                among_several: alone.map(|it| AmongSeveral { rmse_with: it.metrics().rmse, ratio_of_all: ratio(all) }),
            })
        };
        serving.iter().map(lesson).collect()
    }
}
