//! How to learn. Each field is a key of the study file's `[model]` and a flag at once.

use std::fmt::Display;
use std::str::FromStr;

use clap::Args;
use indexmap::IndexMap;
use jominy_learn::{Kind, Optimizer, Procedure, Scaling, Scheme, Search, Selection, Step};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::Level;
use crate::Error;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Args)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// auto, gp, svr, forest, extra-trees, boost, mlp, pls, pls-mlp, ridge or equation.
    #[serde(deserialize_with = "parsed")]
    #[arg(skip)]
    pub name: Option<Kind>,
    /// A value fixes a setting; "LOW..HIGH" or "a,b" searches it. With nothing set, the model is tuned.
    #[arg(skip)]
    pub set: IndexMap<String, Level>,
    /// How many bootstrap samples to bag.
    #[arg(long, value_name = "N")]
    pub bootstrap: Option<usize>,
    /// How inputs and target are scaled.
    #[serde(deserialize_with = "parsed")]
    #[arg(long, value_name = "standard|min-max")]
    pub scaling: Option<Scaling>,
    /// The validation scheme: "5", "10x100", "loo" or "holdout:0.2".
    #[serde(deserialize_with = "parsed")]
    #[schemars(with = "Option<String>")]
    #[arg(long, value_name = "SCHEME")]
    pub cv: Option<Scheme>,
    /// How settings are searched.
    #[serde(deserialize_with = "parsed")]
    #[arg(long, alias = "optimiser", value_name = "NAME")]
    pub optimizer: Option<Optimizer>,
    /// Settings tried in each iteration.
    #[arg(long, value_name = "N")]
    pub population: Option<usize>,
    /// The first population counts as one.
    #[arg(long, value_name = "N")]
    pub iterations: Option<usize>,
    /// The folds that score settings and features inside each validation fold. By default they suit the rows.
    #[serde(deserialize_with = "parsed")]
    #[schemars(with = "Option<String>")]
    #[arg(long, value_name = "SCHEME")]
    pub inner_cv: Option<Scheme>,
    /// Feature selection steps, run inside every fold.
    #[serde(deserialize_with = "each_parsed")]
    #[arg(id = "steps", long = "steps", value_name = "STEPS", value_delimiter = ',')]
    pub select: Vec<Step>,
    /// Whether the elements skip feature selection and are always kept.
    #[arg(long)]
    pub keep_composition: bool,
    /// Whether the model is given alloy descriptors. By default `auto` is, and uses them where they help.
    #[arg(skip)]
    pub descriptors: Option<bool>,
    /// Adds each row's predicted measurement error as an input.
    #[arg(long)]
    pub error_input: bool,
}

impl ModelSpec {
    pub fn kind(&self) -> Kind {
        self.name.unwrap_or_default()
    }

    /// Whether the user has left the choice of a model to us.
    pub fn is_open(&self) -> bool {
        self.kind() == Kind::Auto && self.select.is_empty() && self.bootstrap.unwrap_or(0) == 0
    }

    /// Settings belong to the model that the spec names, so they go unless that is among the models now asked for.
    pub fn keep_settings_for(&mut self, models: &[Kind]) {
        if !models.is_empty() && !models.contains(&self.kind()) {
            self.set.clear();
        }
    }

    /// Takes over each field that `flags` does not leave at its default.
    pub fn overrule(&mut self, flags: &Self) {
        let unset = json!(Self::default());
        let mut fields = json!(self);
        if let Value::Object(given) = json!(flags) {
            given.into_iter().filter(|(key, value)| *value != unset[key]).for_each(|(key, value)| fields[key] = value);
        }
        *self = Self::deserialize(fields).expect("a spec reads back as it is written");
    }

    pub fn procedure(&self) -> Result<Procedure, Error> {
        let search = Search {
            optimizer: self.optimizer,
            population: self.population,
            iterations: self.iterations,
            scheme: self.inner_cv,
            thorough: false,
        };
        let procedure = Procedure {
            scaling: self.scaling.unwrap_or_default(),
            bootstrap: self.bootstrap.unwrap_or(0),
            search,
            selection: Selection { steps: self.select.clone(), keep_composition: self.keep_composition },
            error_input: self.error_input,
            ..Procedure::new(self.kind())
        };
        Ok(self.set.iter().try_fold(procedure, |procedure, (name, value)| procedure.set(name, &value.to_string()))?)
    }

    /// For `tune` and `select`, where `cv` names the search's own folds.
    pub fn searching_procedure(&self) -> Result<Procedure, Error> {
        Self { inner_cv: self.inner_cv.or(self.cv), ..self.clone() }.procedure()
    }
}

/// A file spells a word as freely as a flag does.
fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(deserializer: D) -> Result<Option<T>, D::Error> {
    Option::<String>::deserialize(deserializer)?.map(|word| word.parse().map_err(D::Error::custom)).transpose()
}

fn each_parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Vec::<String>::deserialize(deserializer)?.iter().map(|word| word.parse().map_err(D::Error::custom)).collect()
}
