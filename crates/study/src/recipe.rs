//! From the names and texts of a [`ModelSpec`] to the learning crate's checked types.

use jominy_learn::{Kind, Recipe, Scheme};

use crate::Error;
use crate::spec::ModelSpec;

impl ModelSpec {
    pub fn kind(&self) -> Result<Kind, Error> {
        Ok(self.name.as_deref().map(str::parse).transpose()?.unwrap_or_default())
    }

    pub fn scheme(&self) -> Result<Option<Scheme>, Error> {
        Ok(self.cv.as_deref().map(str::parse).transpose()?)
    }

    pub fn recipe(&self) -> Result<Recipe, Error> {
        let recipe = Recipe { scaling: self.scaling, bootstrap: self.bootstrap, ..Recipe::new(self.kind()?) };
        Ok(self.set.iter().try_fold(recipe, |recipe, (name, value)| recipe.set(name, &value.to_string()))?)
    }
}
