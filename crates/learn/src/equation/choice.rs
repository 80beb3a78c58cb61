//! Picks an equation's terms by stepwise least squares, in each of four families: y or ln y, in x or in ln x.
//!
//!   minimise   n ln(RSS / n) + 2kn / (n − k − 1) + Σ ln(rivals of each further term) + 2 Σ ln y, for ln y
//!
//! That is the corrected Akaike criterion (Hurvich and Tsai, 1989), with a charge for having picked a term among many
//! of its kind, and the Jacobian that puts y and ln y on one footing. Rows with equal inputs count as one of the n.
//! A product comes with its factors, so that the choice does not depend on where a unit has its zero.

use std::collections::BTreeSet;

use jominy_base::statistics::{mean, range};
use jominy_base::{Cancelled, Matrix, Progress};

use super::{Equation, Factor, Form, Formula, Input, Term};
use crate::data::renumber;
use crate::least_squares::Basis;
use crate::vector::dot;
use crate::{Feature, Prepared, Sample};

/// The floor of an input is its least training value over this, and the ceiling of a target its greatest times this.
const FAR: f64 = 1e3;
/// Scaling and back leaves a zero as rounding, which is no larger than this share of the greatest value.
const ROUNDING: f64 = 1e-12;
/// So many plain inputs compete for a place free of charge.
const FEW_INPUTS: f64 = 8.0;
const MOST_STEPS: usize = 100;

/// The distinct rows, in the user's units.
struct Recipes<'a> {
    features: &'a [Feature],
    inputs: Vec<Input>,
    /// A row for each input.
    values: Matrix,
    /// The roots of weights that average 1.
    roots: Vec<f64>,
}

struct Family<'a> {
    recipes: &'a Recipes<'a>,
    /// Weighted, as every column is.
    response: Vec<f64>,
    /// The form in which each input comes first.
    mains: Vec<Factor>,
    most_terms: usize,
}

#[derive(Clone)]
struct Draft {
    terms: Vec<Term>,
    basis: Basis,
    residuals: Vec<f64>,
    score: f64,
}

impl Equation {
    pub fn fit(&self, prepared: &Prepared, sample: &Sample, progress: &Progress) -> Result<Formula, Cancelled> {
        let bits = |&row: &usize| prepared.x.row(row).iter().map(|value| value.to_bits()).collect::<Vec<_>>();
        let owners = renumber(sample.rows.iter().map(bits));
        let weights = sample.weights(&prepared.weights);
        let count = owners.iter().max().map_or(0, |last| last + 1);
        let summed = |value: &dyn Fn(usize) -> f64| {
            let mut sums = vec![0.0; count];
            (0..sample.len()).for_each(|at| sums[owners[at]] += weights[at] * value(sample.rows[at]));
            sums
        };
        let totals = summed(&|_| 1.0);
        let averaged = |value: &dyn Fn(usize) -> f64| -> Vec<f64> {
            summed(value).iter().zip(&totals).map(|(sum, total)| sum / total).collect()
        };
        let recipes = Recipes::new(prepared, &totals, |column| averaged(&|row| prepared.x[(row, column)]));
        let target = |row: usize| prepared.target.undo(prepared.y[row]);
        let (least, most) = range(sample.rows.iter().map(|&row| target(row)));
        let may_be_log = least > ROUNDING * most && !prepared.target_scale.is_log();

        let mut best: Option<(f64, Formula)> = None;
        for is_log in [true, false].into_iter().filter(|&is_log| may_be_log || !is_log) {
            let plain = averaged(&|row| if is_log { target(row).ln() } else { target(row) });
            let response: Vec<f64> = plain.iter().zip(&recipes.roots).map(|(value, root)| value * root).collect();
            let jacobian = if is_log { 2.0 * dot(&response, &recipes.roots) } else { 0.0 };
            for form in [Form::Log, Form::Plain] {
                let main = |input| Factor { form: if recipes.is_positive(input) { form } else { Form::Plain }, input };
                let mains = (0..recipes.inputs.len()).map(main).collect();
                let family =
                    Family { recipes: &recipes, response: response.clone(), mains, most_terms: self.most_terms };
                let draft = family.search(progress)?;
                let score = draft.score + jacobian;
                if best.as_ref().is_none_or(|(known, _)| score < known - 1e-6) {
                    let sizes = draft.basis.coefficients(&response);
                    let formula = Formula {
                        inputs: recipes.inputs.clone(),
                        constant: sizes[0],
                        terms: sizes[1..].iter().copied().zip(draft.terms).collect(),
                        log_ceiling: is_log.then(|| (FAR * most).ln()),
                        target: prepared.target,
                    };
                    best = Some((score, formula));
                }
            }
        }
        Ok(best.expect("y itself is always tried").1)
    }
}

impl<'a> Recipes<'a> {
    fn new(prepared: &'a Prepared, weights: &[f64], scaled: impl Fn(usize) -> Vec<f64>) -> Self {
        let mut inputs = Vec::new();
        let mut values = Matrix::zeros(0, weights.len());
        for (column, (&affine, &scale)) in prepared.scales.iter().zip(&prepared.input_scales).enumerate() {
            let input = Input { affine, scale, floor: 0.0 };
            let own: Vec<f64> = scaled(column).into_iter().map(|value| input.value(value)).collect();
            let (least, most) = range(own.iter().copied());
            let own: Vec<f64> =
                own.iter().map(|&value| if value.abs() > ROUNDING * most.max(-least) { value } else { 0.0 }).collect();
            inputs.push(Input { floor: if least > ROUNDING * most { least / FAR } else { 0.0 }, ..input });
            values.push_row(&own);
        }
        let typical = mean(weights);
        let roots = weights.iter().map(|weight| (weight / typical).sqrt()).collect();
        Self { features: &prepared.features, inputs, values, roots }
    }

    fn is_positive(&self, input: usize) -> bool {
        self.inputs[input].floor > 0.0 && matches!(self.features[input], Feature::Number | Feature::Element)
    }
}

impl Family<'_> {
    /// From every input if there is room for all, and otherwise from none.
    fn search(&self, progress: &Progress) -> Result<Draft, Cancelled> {
        let all = self.draft(self.mains.iter().map(|&main| vec![main]).collect());
        let mut draft = if all.score < f64::INFINITY { all } else { self.draft(Vec::new()) };
        for _ in 0..MOST_STEPS {
            progress.check()?;
            let fewer: Vec<Draft> = self.removals(&draft).collect();
            let is_better = |other: &Draft| other.score < draft.score - 1e-6;
            let best =
                |drafts: Vec<Draft>| drafts.into_iter().filter(is_better).min_by(|a, b| a.score.total_cmp(&b.score));
            let is_full = draft.terms.len() + 1 == self.most_terms;
            let swaps = || fewer.iter().filter(|_| is_full).filter_map(|draft| self.best_addition(draft)).collect();
            let steps = fewer.iter().cloned().chain(self.best_addition(&draft)).collect();
            match best(steps).or_else(|| best(swaps())) {
                Some(better) => draft = better,
                None => break,
            }
        }
        Ok(draft)
    }

    fn column(&self, term: &[Factor]) -> Vec<f64> {
        let mut column = self.recipes.roots.clone();
        for &Factor { form, input } in term {
            let values = self.recipes.values.row(input);
            column
                .iter_mut()
                .zip(values)
                .for_each(|(cell, &value)| *cell *= self.recipes.inputs[input].in_form(value, form));
        }
        column
    }

    /// Without the terms that repeat earlier ones.
    fn draft(&self, mut terms: Vec<Term>) -> Draft {
        terms.sort_by(|a, b| (a.len(), a[0].input, a).cmp(&(b.len(), b[0].input, b)));
        terms.truncate(2 * self.most_terms);
        let mut basis = Basis::of([&self.recipes.roots]);
        terms.retain(|term| basis.admit(&self.column(term)));
        let residuals = basis.residuals(&self.response);
        Draft { score: self.score(terms.iter(), dot(&residuals, &residuals)), terms, basis, residuals }
    }

    /// Infinite for more terms than are allowed, or than the rows can bear.
    fn score<'t>(&self, terms: impl Iterator<Item = &'t Term> + Clone, squares: f64) -> f64 {
        let rows = self.response.len() as f64;
        let count = terms.clone().count() + 1;
        let parameters = count as f64 + 1.0;
        if count > 1 && (count > self.most_terms || rows - parameters < 2.0) {
            return f64::INFINITY;
        }
        let inputs = self.mains.len() as f64;
        let charge = |term: &Term| match term[..] {
            [only] if self.mains.contains(&only) => (inputs / FEW_INPUTS).ln().max(0.0),
            [first, second] if second.form == Form::Inverse && first.input != second.input => 2.0 * (inputs + 1.0).ln(),
            _ => (inputs * (inputs + 1.0) / 2.0).ln().max(1.0),
        };
        // Below this a fit is exact, and what is left is rounding.
        let squares = squares.max(1e-20 * dot(&self.response, &self.response)).max(f64::MIN_POSITIVE);
        rows * (squares / rows).ln()
            + 2.0 * parameters * rows / (rows - parameters - 1.0).max(1.0)
            + terms.map(charge).sum::<f64>()
    }

    /// The factors that a term needs beside it.
    fn parents(term: &[Factor]) -> &[Factor] {
        if term.len() > 1 && term.iter().all(|factor| factor.form != Form::Inverse) { term } else { &[] }
    }

    fn removals(&self, draft: &Draft) -> impl Iterator<Item = Draft> {
        let is_free =
            |term: &&Term| term.len() > 1 || draft.terms.iter().all(|other| !Self::parents(other).contains(&term[0]));
        let without = |term: &Term| self.draft(draft.terms.iter().filter(|other| *other != term).cloned().collect());
        draft.terms.iter().filter(is_free).map(without)
    }

    /// Every input in each form, and the products and ratios of any input with one that the draft has.
    fn candidates(&self, draft: &Draft) -> BTreeSet<Term> {
        let recipes = self.recipes;
        let is_plain_input = |input: &usize| recipes.features[*input] != Feature::Descriptor;
        let inputs = 0..self.mains.len();
        let mut terms: BTreeSet<Term> = self.mains.iter().map(|&main| vec![main]).collect();
        for input in inputs.clone().filter(|&input| recipes.is_positive(input)) {
            terms.extend([Form::Plain, Form::Log, Form::Inverse].map(|form| vec![Factor { form, input }]));
        }
        let used: BTreeSet<usize> =
            draft.terms.iter().flatten().map(|factor| factor.input).filter(is_plain_input).collect();
        for (own, other) in
            used.iter().flat_map(|&own| inputs.clone().filter(is_plain_input).map(move |other| (own, other)))
        {
            terms.insert(vec![self.mains[own.min(other)], self.mains[own.max(other)]]);
            for [above, below] in [[own, other], [other, own]] {
                if above != below
                    && recipes.is_positive(below)
                    && !matches!(recipes.features[above], Feature::Level { .. })
                {
                    terms.insert(vec![
                        Factor { form: Form::Plain, input: above },
                        Factor { form: Form::Inverse, input: below },
                    ]);
                }
            }
        }
        terms.retain(|term| !draft.terms.contains(term));
        terms
    }

    fn best_addition(&self, draft: &Draft) -> Option<Draft> {
        let tried = |term: Term| {
            let mut added: Vec<Term> = Self::parents(&term).iter().map(|&factor| vec![factor]).collect();
            added.dedup();
            added.retain(|parent| !draft.terms.contains(parent));
            added.push(term);
            (draft.terms.len() + added.len() < self.most_terms).then_some(())?;
            let mut further = Basis::default();
            for column in added.iter().map(|term| self.column(term)) {
                let rest = draft.basis.residuals(&column);
                (dot(&rest, &rest) > 1e-12 * dot(&column, &column) && further.admit(&rest)).then_some(())?;
            }
            let residuals = further.residuals(&draft.residuals);
            Some((self.score(draft.terms.iter().chain(&added), dot(&residuals, &residuals)), added))
        };
        // Rounding must not decide between terms that fit alike, as all forms of an input with two values do.
        let better =
            |best: (f64, Vec<Term>), other: (f64, Vec<Term>)| if other.0 < best.0 - 1e-6 { other } else { best };
        let (_, added) = self.candidates(draft).into_iter().filter_map(tried).reduce(better)?;
        Some(self.draft([draft.terms.clone(), added].concat()))
    }
}
