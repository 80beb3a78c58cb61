//! `analyze`: the classical tables of a designed experiment, in the table's own units.

mod layout;
mod optimum;
mod ranges;
mod surface;
mod terms;
mod variance;

use jominy_data::dataset::Target;
use jominy_data::{Dataset, Spec};
use jominy_learn::least_squares::Regression;
use serde::{Deserialize, Serialize};

pub use layout::{Design, Factor};
pub use optimum::Optimum;
pub use ranges::{FactorRange, Interaction, Ranges, SignalToNoise};
pub use surface::{Coefficient, Contour, Surface};
pub use terms::{Alias, Aliasing};
pub use variance::{Line, Variance};

use crate::error::AnalysisError;
use crate::space::Allowed;
use crate::{Error, Notice};
use layout::Layout;
use terms::{Model, Term};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// By default, as many as the design allows.
    pub terms: Option<Terms>,
    /// Terms to put into the error, by name.
    pub pool: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Terms {
    /// Main effects alone.
    Main,
    /// A response surface, though the design has levels.
    Quadratic,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub targets: Vec<Analysis>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub design: Design,
    pub rows: usize,
    /// Rows with only a bound for a result, or with a blank input.
    pub left_out: usize,
    pub factors: Vec<Factor>,
    /// By levels where there are `ranges`, and otherwise the surface's.
    #[serde(flatten)]
    pub variance: Variance,
    /// With the negligible effects in the error too. None where there are none, or the user chose what to pool.
    pub after_pooling: Option<Variance>,
    pub aliasing: Aliasing,
    pub ranges: Option<Ranges>,
    pub signal_to_noise: Option<SignalToNoise>,
    pub interactions: Vec<Interaction>,
    pub surface: Option<Surface>,
    /// None without a goal, and for rows that are no designed experiment.
    pub best: Option<Optimum>,
    pub residuals: Vec<Residual>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Residual {
    pub sheet_row: u32,
    pub measured: f64,
    pub fitted: f64,
    /// Where it would lie, in standard deviations, among so many draws from a normal curve.
    pub normal_score: f64,
}

pub fn analyze(spec: &Spec, dataset: &Dataset, options: &Options) -> Result<Outcome, Error> {
    if dataset.targets.is_empty() {
        dataset.check()?;
    }
    let allowed = Allowed::new(dataset, spec)?;
    let analysis = |target| Analysis::new(dataset, target, &Layout::new(dataset, target)?, &allowed, options);
    let targets = dataset.targets.iter().map(analysis).collect::<Result<_, _>>()?;
    Ok(Outcome { targets, notices: dataset.notices_as() })
}

/// The analysis of each target whose rows make a designed experiment in two factors or more. None where none do.
pub fn if_designed(spec: &Spec, dataset: &Dataset) -> Result<Option<Outcome>, Error> {
    let allowed = Allowed::new(dataset, spec)?;
    let analysis = |target| {
        let layout = Layout::new(dataset, target).ok()?;
        let is_designed = layout.chosen().len() > 1 && layout.design() != Design::Unplanned;
        is_designed.then(|| Analysis::new(dataset, target, &layout, &allowed, &Options::default()).ok())?
    };
    let targets: Vec<Analysis> = dataset.targets.iter().filter_map(analysis).collect();
    Ok((!targets.is_empty()).then_some(Outcome { targets, notices: Vec::new() }))
}

/// A model with its fit and its table.
struct Fitted<'a> {
    model: Model<'a>,
    regression: Regression,
    variance: Variance,
}

impl<'a> Fitted<'a> {
    fn new(whole: &Model<'a>, pooled: &[Term]) -> Self {
        let model = whole.with(whole.terms.iter().filter(|term| !pooled.contains(term)).cloned().collect());
        let regression = model.regress();
        let variance = Variance::new(&model, &regression, pooled.iter().map(|term| whole.name(term)).collect());
        Self { model, regression, variance }
    }

    /// Without the interactions of levels that chance could explain: each would add its noise to the best cell.
    fn for_prediction(&self) -> Self {
        let lines = self.model.terms.iter().zip(&self.variance.anova);
        let idle = lines.filter(|(term, line)| !self.model.is_polynomial && term.0.len() > 1 && !line.is_significant());
        Self::new(&self.model, &idle.map(|(term, _)| term.clone()).collect::<Vec<_>>())
    }
}

/// The main effects with the further terms, provided that these leave something to estimate the error from.
fn widest<'a>(main: &Model<'a>, further: &[Term]) -> Model<'a> {
    let squares = further.iter().filter(|term| term.0[0] == term.0[1]).cloned().collect();
    let models = [further.to_vec(), squares].map(|further| main.with([main.terms.clone(), further].concat()));
    let leaves_error = |model: &Model| model.all_columns().len() < main.layout.results.len();
    models.into_iter().find(leaves_error).unwrap_or_else(|| main.clone())
}

/// The terms of these names. A factor takes its squares and interactions with it.
fn named(model: &Model, dataset: &Dataset, names: &[String]) -> Result<Vec<Term>, AnalysisError> {
    let plain = |name: &str| name.to_lowercase().replace(' ', "").replace('*', "×").replace("^2", "²");
    let mut pooled = Vec::new();
    for name in names {
        let variable = dataset.schema.find(name).ok();
        let is_meant = |term: &&Term| {
            let has_factor =
                term.0.iter().any(|&at| variable.is_some() && model.layout.factors[at].variable == variable);
            let reversed = Term(term.0.iter().rev().copied().collect());
            has_factor || [term, &reversed].iter().any(|term| plain(&model.name(term)) == plain(name))
        };
        let meant: Vec<&Term> = model.terms.iter().filter(is_meant).collect();
        if meant.is_empty() {
            let known = model.terms.iter().map(|term| model.name(term)).collect();
            return Err(AnalysisError::UnknownTerm { name: name.clone(), known });
        }
        pooled.extend(meant);
    }
    let pooled: Vec<Term> = model.terms.iter().filter(|term| pooled.contains(term)).cloned().collect();
    if pooled.len() == model.terms.len() { Err(AnalysisError::EveryTermPooled) } else { Ok(pooled) }
}

impl Analysis {
    fn new(
        dataset: &Dataset,
        target: &Target,
        layout: &Layout,
        allowed: &Allowed,
        options: &Options,
    ) -> Result<Self, AnalysisError> {
        let design = layout.design();
        let has_numbers = layout.factors.iter().any(|factor| factor.coding.is_some());
        let is_polynomial = has_numbers
            && (matches!(design, Design::Surface | Design::Unplanned) || options.terms == Some(Terms::Quadratic));
        let (main, clear, aliasing) = Model::estimable(layout, is_polynomial);
        let whole = if options.terms == Some(Terms::Main) { main.clone() } else { widest(&main, &clear) };
        let fitted = Fitted::new(&whole, &named(&whole, dataset, &options.pool)?);
        let negligible = Some(fitted.variance.negligible(&fitted.model)).filter(|terms| !terms.is_empty());
        let pooled = negligible.filter(|_| options.pool.is_empty()).map(|terms| Fitted::new(&whole, &terms));
        let tested = pooled.as_ref().filter(|_| fitted.variance.error.df == 0).unwrap_or(&fitted);

        let sense = target.spec.sense();
        // Where inputs vary together, most of their combinations lie where no row does.
        let best = sense.filter(|_| design != Design::Unplanned).and_then(|sense| {
            let Fitted { model, regression, .. } = tested.for_prediction();
            optimum::Search { dataset, allowed, sense }.best(&model, &regression, &main)
        });
        let surface = if is_polynomial {
            Some(Surface::new(&fitted.model, &fitted.regression, fitted.variance.clone()))
        } else {
            full_quadratic(layout).filter(|_| options.terms.is_none())
        };
        let rows: Vec<usize> = (0..layout.results.len()).collect();
        let by_levels = !is_polynomial;
        let pairs = clear.iter().filter(|_| by_levels);
        Ok(Self {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            design,
            rows: rows.len(),
            left_out: target.measured_rows().len() - rows.len(),
            factors: layout.factors.clone(),
            aliasing,
            ranges: by_levels.then(|| Ranges::new(layout, &rows, &layout.results, sense)),
            signal_to_noise: sense.filter(|_| by_levels).and_then(|sense| SignalToNoise::new(layout, sense)),
            interactions: pairs.map(|term| Interaction::new(layout, [term.0[0], term.0[1]])).collect(),
            surface,
            best,
            residuals: residuals(dataset, layout, &tested.regression),
            after_pooling: pooled.map(|pooled| pooled.variance),
            variance: fitted.variance,
        })
    }

    /// The table whose F tests stand: the pooled one where the design leaves no error.
    pub fn tested(&self) -> &Variance {
        self.after_pooling.as_ref().filter(|_| self.variance.error.df == 0).unwrap_or(&self.variance)
    }

    /// Whether the design cannot tell the interaction of these two inputs from other effects.
    pub fn confounds(&self, names: &[String; 2]) -> bool {
        self.aliasing.inseparable_pairs.iter().any(|pair| names.iter().all(|name| pair.contains(name)))
    }
}

/// The response surface of a design on levels, where two numbers or more bend and every term can be estimated.
fn full_quadratic(layout: &Layout) -> Option<Surface> {
    let (main, clear, aliasing) = Model::estimable(layout, true);
    let whole = main.with([main.terms.clone(), clear.clone()].concat());
    let squares = clear.iter().filter(|term| term.0[0] == term.0[1]).count();
    let is_sound = squares > 1 && aliasing.inseparable.is_empty() && whole.all_columns().len() < layout.results.len();
    is_sound.then(|| {
        let Fitted { model, regression, variance } = Fitted::new(&whole, &[]);
        Surface::new(&model, &regression, variance)
    })
}

/// Normal scores are Blom's.
fn residuals(dataset: &Dataset, layout: &Layout, regression: &Regression) -> Vec<Residual> {
    let residuals = &regression.residuals;
    let residual = |(at, &row): (usize, &usize)| Residual {
        sheet_row: dataset.sheet_row(row),
        measured: layout.results[at],
        fitted: layout.results[at] - residuals[at],
        normal_score: f64::NAN,
    };
    let mut found: Vec<Residual> = layout.rows.iter().enumerate().map(residual).collect();
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by(|&a, &b| residuals[a].total_cmp(&residuals[b]));
    for (rank, at) in order.into_iter().enumerate() {
        found[at].normal_score = jominy_plan::normal::quantile((rank as f64 + 0.625) / (residuals.len() as f64 + 0.25));
    }
    found
}
