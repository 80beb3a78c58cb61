//! From the names and texts of a [`ModelSpec`] to the learning crate's checked types.

use jominy_learn::{Kind, Procedure, Scheme, Search, Selection};

use crate::Error;
use crate::spec::ModelSpec;

impl ModelSpec {
    pub fn kind(&self) -> Result<Kind, Error> {
        Ok(self.name.as_deref().map(str::parse).transpose()?.unwrap_or_default())
    }

    /// Settings belong to the model that the spec names, so they go unless that is among the models now asked for.
    pub fn keep_settings_for(&mut self, models: &[String]) {
        let own = self.kind().ok();
        if !models.is_empty() && !models.iter().any(|name| name.parse().ok() == own) {
            self.set.clear();
        }
    }

    pub fn scheme(&self) -> Result<Option<Scheme>, Error> {
        Ok(self.cv.as_deref().map(str::parse).transpose()?)
    }

    /// For `tune` and `select`, where `cv` names the search's own folds.
    pub(crate) fn searching_procedure(&self) -> Result<Procedure, Error> {
        let mut procedure = self.procedure()?;
        procedure.search.scheme = procedure.search.scheme.or(self.scheme()?);
        Ok(procedure)
    }

    pub fn procedure(&self) -> Result<Procedure, Error> {
        let search = Search {
            optimizer: self.optimizer.as_deref().map(str::parse).transpose()?,
            population: self.population,
            iterations: self.iterations,
            scheme: self.inner_cv.as_deref().map(str::parse).transpose()?,
            thorough: false,
        };
        let steps = self.select.iter().map(|step| step.parse()).collect::<Result<_, _>>()?;
        let selection = Selection { steps, keep_composition: self.keep_composition };
        let procedure = Procedure {
            scaling: self.scaling,
            bootstrap: self.bootstrap,
            search,
            selection,
            error_input: self.error_input,
            ..Procedure::new(self.kind()?)
        };
        Ok(self.set.iter().try_fold(procedure, |procedure, (name, value)| procedure.set(name, &value.to_string()))?)
    }
}
