//! Numbers that describe an alloy, computed from its mole fractions and the element table.
//!
//! Each descriptor is an [`Expr`] over [`Term`]s, and a term is one of seven [`Statistic`]s of a list of numbers. That
//! is all that exported code has to reproduce.

mod catalogue;
mod compute;

use jominy_base::expr::Name;
use jominy_base::{Expr, Matrix};
use serde::{Deserialize, Serialize};

pub use catalogue::{Definition, DescriptorSet};

use crate::property::Edition;
use crate::{Element, Property, pair_enthalpy};

/// Over the elements that are present (mole fraction `c` above zero), with `x` the term's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    /// Σ c·x
    Mean,
    /// Σ c·(x − mean)²
    Variance,
    Min,
    Max,
    /// Σ t / (1 + |t|/2), where t = 2c·(x − mean) / (x + mean)
    Misfit,
    /// Σ cᵢ·cⱼ·xᵢⱼ over j < i
    Pairs,
    /// −Σ c·ln c
    Entropy,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub statistic: Statistic,
    /// One for each element; for `Pairs` a square of them, row by row; none for `Entropy`. NaN where missing.
    pub values: Vec<f64>,
    property: Option<&'static Property>,
}

/// Chosen descriptors, ready for compositions over a list of elements. Saved as the names, the elements and the
/// element table's edition.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Choice", into = "Choice")]
pub struct Descriptors {
    choice: Choice,
    terms: Vec<Term>,
    formulas: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Choice {
    names: Vec<String>,
    elements: Vec<Element>,
    #[serde(default)]
    edition: Edition,
}

/// What the element table lacks for one element, and the descriptors that are blank wherever it is present.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub element: Element,
    /// Property names, and `pair_enthalpy`.
    pub properties: Vec<&'static str>,
    pub descriptors: Vec<String>,
}

impl Descriptors {
    pub fn new(set: DescriptorSet, elements: &[Element]) -> Self {
        Self::of_known(set.definitions().into_iter().map(|definition| definition.name), elements, Edition::LATEST)
    }

    /// The same descriptors for another list of elements.
    pub fn over(&self, elements: &[Element]) -> Self {
        Self::of_known(self.names().iter().cloned(), elements, self.choice.edition)
    }

    /// Only the descriptors that no gap in the element table touches.
    pub fn without_gaps(&self) -> Self {
        let blank: Vec<String> = self.gaps().into_iter().flat_map(|gap| gap.descriptors).collect();
        Self::of_known(
            self.names().iter().filter(|name| !blank.contains(name)).cloned(),
            self.elements(),
            self.choice.edition,
        )
    }

    pub fn names(&self) -> &[String] {
        &self.choice.names
    }

    pub fn elements(&self) -> &[Element] {
        &self.choice.elements
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// One for each name. Its variables are places in `terms`, and a result that is not finite counts as blank.
    pub fn formulas(&self) -> &[Expr] {
        &self.formulas
    }

    /// A row of descriptors for each row of mole fractions, which has a column for each element and adds up to one.
    ///
    /// A descriptor is NaN where an element that is present lacks a property, or where it is undefined, as omega is
    /// without a mixing enthalpy. A row with a blank or negative fraction is all NaN.
    pub fn compute(&self, fractions: &Matrix) -> Matrix {
        assert_eq!(fractions.cols(), self.elements().len(), "fractions need a column for each element");
        compute::all_rows(&self.terms, &self.formulas, fractions)
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let used: Vec<Vec<usize>> = self.formulas.iter().map(Expr::variables).collect();
        let gaps = self.elements().iter().map(|&element| {
            let lacks = |term: &usize| self.terms[*term].lacks(element, self.elements());
            let mut properties: Vec<_> = (0..self.terms.len()).filter(lacks).map(|at| self.terms[at].name()).collect();
            properties.sort_unstable();
            properties.dedup();
            let blank = self.names().iter().zip(&used).filter(|(_, terms)| terms.iter().any(lacks));
            Gap { element, properties, descriptors: blank.map(|(name, _)| name.clone()).collect() }
        });
        gaps.filter(|gap| !gap.properties.is_empty()).collect()
    }

    fn of_known(names: impl Iterator<Item = String>, elements: &[Element], edition: Edition) -> Self {
        let choice = Choice { names: Vec::new(), elements: elements.to_vec(), edition };
        let mut descriptors = Self { choice, terms: Vec::new(), formulas: Vec::new() };
        for name in names {
            if let Some(formula) = descriptors.formula(&name) {
                descriptors.formulas.push(formula);
                descriptors.choice.names.push(name);
            }
        }
        descriptors
    }

    /// The formula of a descriptor or a term, adding the terms that it needs.
    fn formula(&mut self, name: &str) -> Option<Expr> {
        let Some((.., text)) = catalogue::ALLOY.iter().find(|(known, ..)| *known == name) else {
            let (statistic, property) = catalogue::term(name)?;
            let same =
                |term: &Term| term.statistic == statistic && term.property.map(|p| p.name) == property.map(|p| p.name);
            return Some(Expr::Variable(self.terms.iter().position(same).unwrap_or_else(|| {
                self.terms.push(Term::new(statistic, property, &self.choice));
                self.terms.len() - 1
            })));
        };
        let mut words: Vec<&str> = text.split(|c: char| !c.is_ascii_lowercase() && c != '_').collect();
        words.sort_unstable();
        words.dedup();
        let (names, parts): (Vec<Name>, Vec<Expr>) =
            words.into_iter().filter_map(|word| Some((Name::from(word), self.formula(word)?))).unzip();
        Some(Expr::parse(text, &names).ok()?.substitute(&|at| parts[at].clone()))
    }
}

impl Term {
    fn new(statistic: Statistic, property: Option<&'static Property>, choice: &Choice) -> Self {
        let Choice { elements, edition, .. } = choice;
        let pairs = elements.iter().flat_map(|&a| elements.iter().map(move |&b| (a, b)));
        let values = match (statistic, property) {
            (Statistic::Pairs, Some(property)) => {
                pairs.map(|(a, b)| (edition.value(property, a) - edition.value(property, b)).abs()).collect()
            }
            (Statistic::Pairs, None) => pairs.map(|(a, b)| edition.pair_enthalpy(a, b)).collect(),
            (_, Some(property)) => elements.iter().map(|&element| edition.value(property, element)).collect(),
            (_, None) => Vec::new(),
        };
        Self { statistic, values, property }
    }

    fn name(&self) -> &'static str {
        self.property.map_or("pair_enthalpy", |property| property.name)
    }

    /// The pair table is whole for the elements that it covers, so a missing pair is the fault of one that it does not.
    fn lacks(&self, element: Element, elements: &[Element]) -> bool {
        match (self.statistic, self.property) {
            (_, Some(property)) => property.of(element).is_nan(),
            (Statistic::Pairs, None) => {
                elements.len() > 1
                    && Element::all().all(|other| other == element || pair_enthalpy(element, other).is_nan())
            }
            _ => false,
        }
    }
}

impl PartialEq for Descriptors {
    fn eq(&self, other: &Self) -> bool {
        self.choice == other.choice
    }
}

impl From<Descriptors> for Choice {
    fn from(descriptors: Descriptors) -> Self {
        descriptors.choice
    }
}

impl TryFrom<Choice> for Descriptors {
    type Error = &'static str;

    fn try_from(choice: Choice) -> Result<Self, Self::Error> {
        let descriptors = Self::of_known(choice.names.iter().cloned(), &choice.elements, choice.edition);
        if descriptors.choice == choice && choice.edition <= Edition::LATEST {
            Ok(descriptors)
        } else {
            Err("unknown descriptor")
        }
    }
}
