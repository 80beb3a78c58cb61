//! Lab rows to the matrix that the learners see. Every step here looks at one row alone, so none can leak.

use jominy_alloy::{DescriptorSet, Descriptors, Element, Unit};
use jominy_base::{Matrix, Scale};
use jominy_data::schema::{Kind, Schema};
use jominy_data::{Dataset, Spec};
use jominy_learn::Feature;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{FeatureError, FeatureNotice};
use crate::foreign::Foreign;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// One for each of the matrix's first columns.
    pub sources: Vec<Source>,
    /// Its descriptors are the remaining columns.
    pub alloy: Option<Alloy>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign: Vec<Foreign>,
}

/// The way from a lab row's composition to its descriptors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alloy {
    pub unit: Unit,
    /// The variable that holds each of the descriptors' elements, but for a base that has no column.
    pub variables: Vec<usize>,
    /// Where there is such a base, it is the last element, and makes up this total.
    pub base_total: Option<f64>,
    pub descriptors: Descriptors,
}

/// Where a column of the matrix comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Number {
        variable: usize,
    },
    /// A blank, or a level that training never saw, is none of the levels.
    Level {
        variable: usize,
        level: usize,
    },
    /// A place among the features' `foreign`.
    Foreign(usize),
}

impl Source {
    /// None for a column that no variable of the user's fills.
    pub fn variable(self) -> Option<usize> {
        match self {
            Self::Number { variable } | Self::Level { variable, .. } => Some(variable),
            Self::Foreign(_) => None,
        }
    }
}

impl Features {
    pub fn new(schema: &Schema, spec: &Spec) -> Result<Self, Error> {
        let mut sources = Vec::new();
        for (variable, known) in schema.variables.iter().enumerate() {
            match &known.kind {
                Kind::Number { .. } => sources.push(Source::Number { variable }),
                Kind::Category { levels } => {
                    sources.extend((0..levels.len()).map(|level| Source::Level { variable, level }))
                }
            }
        }
        let set = descriptor_set(spec);
        let alloy = set.and_then(|set| Alloy::new(schema, |elements| Descriptors::new(set, elements).without_gaps()));
        if alloy.is_none() && spec.model.descriptors == Some(true) {
            return Err(FeatureError::DescriptorsNeedComposition.into());
        }
        Ok(Self { sources, alloy, foreign: Vec::new() })
    }

    /// With the columns that only the dataset's other tables fill.
    pub fn of(dataset: &Dataset, spec: &Spec) -> Result<Self, Error> {
        let mut features = Self::new(&dataset.schema, spec)?;
        for column in dataset.others.iter().flat_map(|other| Foreign::all(other, &dataset.schema)) {
            if !features.foreign.iter().any(|known| known.is_same(&column)) {
                features.sources.push(Source::Foreign(features.foreign.len()));
                features.foreign.push(column);
            }
        }
        Ok(features)
    }

    /// Names the elements whose missing properties kept descriptors from the model.
    pub fn left_out(&self, spec: &Spec) -> Option<FeatureNotice> {
        let (alloy, set) = self.alloy.as_ref().zip(descriptor_set(spec))?;
        let wanted = Descriptors::new(set, alloy.descriptors.elements());
        let elements: Vec<String> = wanted.gaps().iter().map(|gap| gap.element.to_string()).collect();
        let of = wanted.names().len();
        let kept = alloy.descriptors.names().len();
        (kept < of).then_some(FeatureNotice::DescriptorsLeftOut { elements, count: of - kept, of })
    }

    /// Names each element that `schema` has gained since training and that lacks a property which the model uses.
    pub fn filled_in(&self, schema: &Schema) -> Vec<FeatureNotice> {
        let gaps =
            self.alloy.iter().filter_map(|alloy| alloy.widened(schema)).flat_map(|alloy| alloy.descriptors.gaps());
        gaps.map(|gap| FeatureNotice::DescriptorsFilledIn {
            element: gap.element.to_string(),
            properties: gap.properties,
        })
        .collect()
    }

    pub fn descriptor_names(&self) -> &[String] {
        self.alloy.as_ref().map_or(&[], |alloy| alloy.descriptors.names())
    }

    pub fn names(&self, schema: &Schema) -> Vec<String> {
        let name = |source: &Source| match *source {
            Source::Number { variable } => schema.variables[variable].header.clone(),
            Source::Level { variable, level } => {
                let variable = &schema.variables[variable];
                format!("{} = {}", variable.header, variable.levels()[level])
            }
            Source::Foreign(at) => self.foreign[at].name(),
        };
        self.sources.iter().map(name).chain(self.descriptor_names().iter().cloned()).collect()
    }

    pub fn kinds(&self, schema: &Schema) -> Vec<Feature> {
        let kind = |source: &Source| match *source {
            Source::Number { variable } if schema.variables[variable].element.is_some() => Feature::Element,
            Source::Number { .. } => Feature::Number,
            Source::Level { variable, .. } => Feature::Level { category: variable },
            Source::Foreign(at) => match &self.foreign[at] {
                Foreign { level: Some(_), header, .. } => {
                    let first = self.foreign.iter().position(|other| other.header == *header).unwrap_or(at);
                    Feature::Level { category: schema.variables.len() + first }
                }
                Foreign { element: Some(_), .. } => Feature::Element,
                _ => Feature::Number,
            },
        };
        self.sources.iter().map(kind).chain(self.descriptor_names().iter().map(|_| Feature::Descriptor)).collect()
    }

    /// What [`Self::encode`] takes each column onto.
    pub fn scales(&self, schema: &Schema) -> Vec<Scale> {
        let scale = |source: &Source| match *source {
            Source::Number { variable } => schema.variables[variable].scale,
            Source::Level { .. } => Scale::Linear,
            Source::Foreign(at) => self.foreign[at].scale,
        };
        self.sources.iter().map(scale).chain(self.descriptor_names().iter().map(|_| Scale::Linear)).collect()
    }

    /// `rows` are complete lab rows of `schema`, which may have gained levels and elements since training.
    pub fn encode(&self, schema: &Schema, rows: &Matrix) -> Matrix {
        let descriptors =
            self.alloy.as_ref().map_or_else(|| Matrix::zeros(rows.rows(), 0), |alloy| alloy.describe(schema, rows));
        let width = self.sources.len() + descriptors.cols();
        let foreign: Vec<_> = self.foreign.iter().map(|column| column.reader(schema)).collect();
        let mut values = Vec::with_capacity(rows.rows() * width);
        for (row, descriptors) in rows.iter_rows().zip(descriptors.iter_rows()) {
            values.extend(self.sources.iter().map(|source| match *source {
                Source::Number { variable } => schema.variables[variable].scale.apply(row[variable]),
                Source::Level { variable, level } => f64::from(row[variable] == level as f64),
                Source::Foreign(at) => foreign[at](row),
            }));
            values.extend_from_slice(descriptors);
        }
        Matrix::new(rows.rows(), width, values)
    }
}

fn descriptor_set(spec: &Spec) -> Option<DescriptorSet> {
    match spec.model.descriptors {
        Some(wanted) => wanted.then_some(DescriptorSet::All),
        None if !spec.model.select.is_empty() => Some(DescriptorSet::All),
        None => matches!(spec.model.kind(), jominy_learn::Kind::Auto | jominy_learn::Kind::Equation)
            .then_some(DescriptorSet::Compact),
    }
}

impl Alloy {
    /// None where the schema has no composition, or its unit or base cannot be told.
    pub fn new(schema: &Schema, descriptors: impl FnOnce(&[Element]) -> Descriptors) -> Option<Self> {
        let composition = schema.composition.as_ref()?;
        let held = schema.variables.iter().enumerate().filter_map(|(at, variable)| Some((at, variable.element?)));
        let (variables, mut elements): (Vec<usize>, Vec<Element>) = held.unzip();
        elements.extend(composition.base);
        let base_total = composition.base.map(|_| composition.total.unwrap_or(100.0));
        Some(Self { unit: composition.unit?, variables, base_total, descriptors: descriptors(&elements) })
    }

    pub fn mole_fractions(&self, rows: &Matrix) -> Matrix {
        let elements = self.descriptors.elements();
        let mut fractions = Matrix::zeros(rows.rows(), elements.len());
        for (at, row) in rows.iter_rows().enumerate() {
            let amounts = fractions.row_mut(at);
            amounts.iter_mut().zip(&self.variables).for_each(|(amount, &variable)| *amount = row[variable]);
            if let Some(total) = self.base_total {
                amounts[self.variables.len()] = total - amounts.iter().sum::<f64>();
            }
            self.unit.convert(Unit::Atomic, elements, amounts);
        }
        fractions
    }

    /// The same descriptors over the elements that `schema` has gained, if it has gained any.
    fn widened(&self, schema: &Schema) -> Option<Self> {
        let elements = schema.variables.iter().filter(|variable| variable.element.is_some()).count();
        (elements > self.variables.len()).then(|| Self::new(schema, |elements| self.descriptors.over(elements)))?
    }

    pub(crate) fn describe(&self, schema: &Schema, rows: &Matrix) -> Matrix {
        let widened = self.widened(schema);
        let alloy = widened.as_ref().unwrap_or(self);
        alloy.descriptors.compute(&alloy.mole_fractions(rows))
    }
}
