//! Other people's tables. Their rows inform the model, and are never taken for the user's own.

mod alignment;
mod amounts;
mod copies;
mod matching;
mod pooling;
mod units;

use std::sync::Arc;

pub use alignment::{Aligned, LentTarget};
use jominy_table::{Header, Table};

use crate::dataset::{Reason, Use, column, is_same_name};
use crate::error::{DataError, DataNotice};
use crate::spec::OtherSpec;
use crate::{Dataset, Error, Spec};

/// One such table, with its own columns and units.
#[derive(Clone, Debug, PartialEq)]
pub struct Other {
    /// Its file's name.
    pub name: String,
    wish: OtherSpec,
    dataset: Arc<Dataset>,
}

fn parsed<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<Header> {
    texts.into_iter().map(|text| Header::parse(text)).collect()
}

impl Other {
    /// A column that `own` has too takes the role that it has there, so nothing is left to ask.
    pub fn read(table: &Table, wish: &OtherSpec, own: &Dataset) -> Result<Self, Error> {
        let name = wish.data.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let inputs = own.schema.variables.iter().filter(|variable| variable.element.is_none());
        let results =
            own.columns.iter().filter(|column| column.role == Use::Property && column.reason != Reason::Target);
        let mut ours: Vec<(&String, Option<Use>)> = own.targets.iter().map(|target| (&target.header, None)).collect();
        ours.extend(inputs.map(|variable| (&variable.header, Some(Use::Input))));
        ours.extend(results.map(|column| (&column.header, Some(Use::Property))));

        let mut wish = wish.clone();
        for theirs in wish.columns.values_mut().filter(|theirs| !theirs.is_empty()) {
            *theirs = table.columns[column(table, theirs)?].header.text.clone();
        }
        let theirs: Vec<Header> = table.columns.iter().map(|column| column.header.clone()).collect();
        let found = matching::pair(&parsed(ours.iter().map(|(header, _)| *header)), &theirs, &wish.columns);
        let mut spec = Spec { table: wish.table.clone(), composition: wish.composition.clone(), ..Spec::default() };
        let stated = [&wish.table.ignore, &wish.table.result, &wish.table.condition];
        for ((_, role), at) in ours.iter().zip(found) {
            let Some(header) = at.map(|at| &theirs[at].text) else { continue };
            match role {
                None => _ = spec.target(header),
                Some(_) if stated.into_iter().flatten().any(|name| is_same_name(header, name)) => {}
                Some(role) => spec.assign(header, *role),
            }
        }
        if spec.targets.is_empty() && !own.targets.is_empty() {
            let targets = own.targets.iter().map(|target| target.header.clone()).collect();
            let known = theirs.into_iter().map(|header| header.text).collect();
            return Err(DataError::OtherLacksTarget { table: name, targets, known }.into());
        }
        let mut dataset = Dataset::new(table, &spec, None)?;
        if let Some(base) = amounts::base_to_assume(&own.schema, &dataset.schema) {
            spec.composition.balance = Some(base.symbol().into());
            dataset = Dataset::new(table, &spec, None)?;
        }
        Ok(Self { name, wish, dataset: dataset.into() })
    }
}

impl Dataset {
    /// The spec with the columns taken up that never vary here but do in another table, such as the age at which all
    /// our cubes were crushed. Its model needs to know their value. None where there is no such column.
    pub fn spec_with_constants_of(&self, others: &[Other], spec: &Spec) -> Option<Spec> {
        let constants: Vec<_> = self.columns.iter().filter(|column| column.reason == Reason::Constant).collect();
        let ours = parsed(constants.iter().map(|column| &column.header));
        let mut wider = spec.clone();
        for other in others {
            let variables = &other.dataset.schema.variables;
            let theirs = parsed(variables.iter().map(|variable| &variable.header));
            for (column, at) in constants.iter().zip(matching::pair(&ours, &theirs, &other.wish.columns)) {
                let role = at.map(|at| if variables[at].element.is_some() { Use::Input } else { Use::Condition });
                role.inspect(|&role| wider.assign(&column.header, role));
            }
        }
        (wider != *spec).then_some(wider)
    }

    /// Takes these tables on, and says how each was matched.
    pub fn learn_from(&mut self, others: Vec<Other>) -> Result<(), Error> {
        for other in others {
            let known = || {
                self.columns
                    .iter()
                    .map(|column| &column.header)
                    .chain(self.schema.variables.iter().map(|variable| &variable.header))
            };
            let known: Vec<String> = known().chain(self.all_targets().map(|target| &target.header)).cloned().collect();
            if let Some(name) = other.wish.columns.keys().find(|name| !known.iter().any(|own| is_same_name(own, name)))
            {
                let closest = jominy_base::closest(name, known.iter().map(String::as_str)).map(str::to_owned);
                return Err(DataError::UnknownColumn { name: name.clone(), closest, known }.into());
            }
            let aligned = other.aligned_to(self);
            if aligned.matching.inputs == 0 {
                return Err(DataError::OtherLacksInputs { table: other.name.clone() }.into());
            }
            self.notices.push(DataNotice::OtherTable(aligned.matching.clone()).into());
            self.others.push(aligned.into());
        }
        self.pool_scarce_targets()
    }
}
