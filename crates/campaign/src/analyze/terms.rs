//! The terms of a linear model over a layout, and which of them the design can tell apart.
//!
//! Levels are coded to sum to zero and numbers from −1 to +1, so adjusted sums of squares are those of type III.

use jominy_learn::least_squares::{Basis, Regression};
use jominy_learn::vector::dot;
use serde::Serialize;

use super::layout::{Factor, Layout};

/// Interactions are not looked at where they would need more columns than this.
const MOST_COLUMNS: usize = 2_000;
/// Less of an effect than this lying within an interaction is not worth naming.
const NOTABLE_SHARE: f64 = 0.2;

/// One factor for a main effect, two for an interaction, and one twice for a square.
#[derive(Clone, Debug, PartialEq)]
pub struct Term(pub Vec<usize>);

/// A product of factors' contrasts, each given as its factor and its number.
pub type Column = Vec<(usize, usize)>;

#[derive(Clone)]
pub struct Model<'a> {
    pub layout: &'a Layout,
    /// Whether a number enters as itself, and not by its levels.
    pub is_polynomial: bool,
    pub terms: Vec<Term>,
}

/// What the design cannot separate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Aliasing {
    /// Factors that only repeat earlier ones, and so are left out, each with those.
    pub repeated: Vec<Alias>,
    /// Main effects that hold part of an interaction.
    pub mixed: Vec<Alias>,
    /// Interactions and squares that cannot be estimated.
    pub inseparable: Vec<String>,
    #[serde(skip)]
    pub inseparable_pairs: Vec<[String; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Alias {
    pub term: String,
    pub with: Vec<String>,
    /// Whether the whole of the term could be one of the others.
    pub is_complete: bool,
}

impl<'a> Model<'a> {
    /// The main effects, and the further terms that the design can tell from all others. Also gives those terms.
    pub fn estimable(layout: &'a Layout, is_polynomial: bool) -> (Self, Vec<Term>, Aliasing) {
        let mut model = Self { layout, is_polynomial, terms: Vec::new() };
        let mut aliasing = Aliasing::default();
        let mut basis = model.basis();
        for factor in 0..layout.factors.len() {
            let term = Term(vec![factor]);
            let mut wider = basis.clone();
            if model.values(&term).iter().all(|column| wider.admit(column)) {
                basis = wider;
                model.terms.push(term);
            } else {
                aliasing.repeated.extend(model.overlap(&term, &model.terms, 1e-6));
            }
        }
        let further = model.second_order();
        let (clear, tangled) = model.sorted_out(further);
        let own = |main: &Term| {
            let others: Vec<Term> = tangled.iter().filter(|term| !term.0.contains(&main.0[0])).cloned().collect();
            model.overlap(main, &others, NOTABLE_SHARE)
        };
        aliasing.mixed = model.terms.iter().filter_map(own).collect();
        aliasing.inseparable = tangled.iter().map(|term| model.name(term)).collect();
        aliasing.inseparable_pairs =
            tangled.iter().map(|term| [0, 1].map(|at| layout.factors[term.0[at]].name.clone())).collect();
        (model, clear, aliasing)
    }

    fn second_order(&self) -> Vec<Term> {
        let has = |factor: &usize| self.terms.contains(&Term(vec![*factor]));
        let bends = |&factor: &usize| self.is_straight(factor) && self.layout.factors[factor].levels.len() > 2;
        let squares = self.layout.chosen().filter(has).filter(bends).map(|factor| Term(vec![factor; 2]));
        let pairs = self.layout.pairs().filter(|pair| pair.iter().all(has)).map(|pair| Term(pair.into()));
        let mut terms: Vec<Term> = squares.chain(pairs).collect();
        if terms.iter().map(|term| self.columns(term).len()).sum::<usize>() > MOST_COLUMNS {
            terms.retain(|term| term.0[0] == term.0[1]);
        }
        terms
    }

    /// A term is tangled if any of its columns takes part in a linear relation among all the columns.
    fn sorted_out(&self, further: Vec<Term>) -> (Vec<Term>, Vec<Term>) {
        let mut basis = self.basis();
        let mut owners = vec![None; basis.rank()];
        let mut is_tangled = vec![false; further.len()];
        for (at, term) in further.iter().enumerate() {
            for column in self.values(term) {
                if basis.admit(&column) {
                    owners.push(Some(at));
                    continue;
                }
                is_tangled[at] = true;
                let parts = basis.coefficients(&column).into_iter().zip(&owners).filter(|(part, _)| part.abs() > 1e-6);
                parts.filter_map(|(_, owner)| *owner).for_each(|owner| is_tangled[owner] = true);
            }
        }
        let those = |wanted: bool| {
            further
                .iter()
                .zip(&is_tangled)
                .filter(|(_, tangled)| **tangled == wanted)
                .map(|(term, _)| term.clone())
                .collect()
        };
        (those(false), those(true))
    }

    /// The terms within which more than `least` of this one lies.
    fn overlap(&self, term: &Term, others: &[Term], least: f64) -> Option<Alias> {
        let own = self.directions(term);
        let share = |other: &Term| {
            let theirs = self.directions(other);
            own.iter().flat_map(|a| theirs.iter().map(|b| dot(a, b).powi(2))).sum::<f64>() / own.len() as f64
        };
        let shares = others.iter().map(|other| (other, share(other)));
        let shares: Vec<(&Term, f64)> = shares.filter(|(_, share)| *share > least).collect();
        let is_complete = shares.iter().any(|(_, share)| *share > 0.999);
        let named = shares.iter().filter(|(_, share)| !is_complete || *share > 0.999);
        let with: Vec<String> = named.map(|(other, _)| self.name(other)).collect();
        (!with.is_empty()).then(|| Alias { term: self.name(term), with, is_complete })
    }

    /// What a term adds to the mean and to its own factors' main effects, as orthonormal columns.
    fn directions(&self, term: &Term) -> Vec<Vec<f64>> {
        let parents = term.0.iter().filter(|_| term.0.len() > 1).map(|&factor| Term(vec![factor]));
        let mut basis = self.with(parents.collect()).basis();
        let before = basis.rank();
        self.values(term).iter().for_each(|column| _ = basis.admit(column));
        basis.directions()[before..].to_vec()
    }

    pub fn with(&self, terms: Vec<Term>) -> Self {
        Self { terms, ..*self }
    }

    /// A main effect has its input's header.
    pub fn name(&self, term: &Term) -> String {
        let factor = |at: usize| &self.layout.factors[at];
        match term.0[..] {
            [first, second] if first == second => format!("{}²", factor(first).name),
            [first, second] => format!("{} × {}", factor(first).name, factor(second).name),
            _ => factor(term.0[0]).header.clone(),
        }
    }

    pub fn is_straight(&self, factor: usize) -> bool {
        self.is_polynomial && self.layout.factors[factor].coding.is_some()
    }

    pub fn columns(&self, term: &Term) -> Vec<Column> {
        term.0.iter().fold(vec![Vec::new()], |columns: Vec<Column>, &factor| {
            let contrasts = if self.is_straight(factor) { 1 } else { self.layout.factors[factor].levels.len() - 1 };
            let times = |column: &Column, contrast| [&column[..], &[(factor, contrast)]].concat();
            columns.iter().flat_map(|column| (0..contrasts).map(move |contrast| times(column, contrast))).collect()
        })
    }

    /// The constant's, then every term's.
    pub fn all_columns(&self) -> Vec<Column> {
        [Vec::new()].into_iter().chain(self.terms.iter().flat_map(|term| self.columns(term))).collect()
    }

    /// A blank setting stands for the average over a factor's levels.
    pub fn value(&self, column: &Column, settings: &[f64]) -> f64 {
        let contrast = |&(at, contrast): &(usize, usize)| {
            let factor: &Factor = &self.layout.factors[at];
            match factor.coding {
                _ if settings[at].is_nan() => 0.0,
                Some(coding) if self.is_polynomial => coding.apply(settings[at]),
                _ => {
                    let level = factor.level_of(settings[at]);
                    f64::from(level == contrast) - f64::from(level + 1 == factor.levels.len())
                }
            }
        };
        column.iter().map(contrast).product()
    }

    fn down_the_rows(&self, column: &Column) -> Vec<f64> {
        self.layout.settings.iter_rows().map(|settings| self.value(column, settings)).collect()
    }

    fn values(&self, term: &Term) -> Vec<Vec<f64>> {
        self.columns(term).iter().map(|column| self.down_the_rows(column)).collect()
    }

    fn basis(&self) -> Basis {
        Basis::of(self.all_columns().iter().map(|column| self.down_the_rows(column)))
    }

    pub fn regress(&self) -> Regression {
        self.basis().regress(&self.layout.results)
    }

    /// The fitted value at any settings.
    pub fn predictor(&self, regression: &Regression) -> impl Fn(&[f64]) -> f64 {
        let parts: Vec<(Column, f64)> = self.all_columns().into_iter().zip(regression.coefficients.clone()).collect();
        move |settings| parts.iter().map(|(column, coefficient)| coefficient * self.value(column, settings)).sum()
    }
}
