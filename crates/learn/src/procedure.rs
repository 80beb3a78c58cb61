//! Every step from rows to a model. Validation repeats all of them inside each fold.

use jominy_base::caps::{Cap, Capped};
use std::borrow::Cow;
use std::collections::BTreeSet;

use jominy_base::{Matrix, Progress, Scale, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::amend::Amended;
use crate::chain::{self, Chain};
use crate::chance::Chance;
use crate::group_offsets::group_offsets;
use crate::search::{Space, Tuning};
use crate::select::Funnel;
use crate::{
    Borrowed, Data, Error, Estimate, Kind, Model, Prepared, Preprocessing, Request, Requests, Resampling, Sample,
    Scaling, Scheme, Search, Selection, Settings, Step,
};

/// Rows predicted at a time. It is fixed, so that results do not depend on the thread count.
const BLOCK: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Procedure {
    pub kind: Kind,
    /// With none, the learner's default search is run.
    pub requests: Requests,
    pub scaling: Scaling,
    /// How many bootstrap samples are bagged; 0 for a single fit.
    pub bootstrap: usize,
    pub search: Search,
    pub selection: Selection,
    /// Whether the model is also given each row's predicted measurement error.
    pub error_input: bool,
    /// Whether the results are 0 and 1, and the model is to give the chance of a 1.
    #[serde(default)]
    pub chances: bool,
}

pub struct Choices {
    /// Narrowed to the selected columns, as is `prepared`.
    pub preprocessing: Preprocessing,
    pub prepared: Prepared,
    pub settings: Settings,
    /// The search and its folds, if there was anything to search.
    pub tuning: Option<(Tuning, Scheme)>,
}

/// Takes and gives values in the caller's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    pub preprocessing: Preprocessing,
    /// What was fixed, and what the search chose.
    pub settings: Settings,
    pub model: Model,
    /// By group number, on the target's scale: what a new row of a known group adds to the prediction.
    #[serde(default)]
    pub offsets: Vec<f64>,
    /// What other tables and properties add to `model`.
    #[serde(default)]
    pub borrowed: Option<Borrowed>,
    /// For a term of those: the least and the most that it predicts, on its scale.
    #[serde(default)]
    pub limits: Option<[f64; 2]>,
}

impl Procedure {
    pub fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Adds what a user wrote for one setting.
    pub fn set(mut self, name: &str, text: &str) -> Result<Self, Error> {
        self.requests.extend([self.kind.request(name, text)?]);
        Ok(self)
    }

    pub fn fit(&self, data: &Data, seed: Seed, progress: &Progress) -> Result<Fitted, Error> {
        let data = self.with_lenders(data, seed, progress)?;
        self.fit_amended(&self.amend(&data, seed, progress)?, seed, progress)
    }

    /// The 0s and 1s of a chance have no scale, slips or drift.
    pub(crate) fn amend<'a>(&self, data: &'a Data, seed: Seed, progress: &Progress) -> Result<Amended<'a>, Error> {
        if self.chances {
            return Ok(Amended { data: Cow::Borrowed(data), scale: Scale::Linear, drift: None });
        }
        Amended::new(data, seed, progress)
    }

    pub(crate) fn fit_amended(&self, amended: &Amended, seed: Seed, progress: &Progress) -> Result<Fitted, Error> {
        let data = &*amended.data;
        let mut fitted = self.fit_alone(amended, seed, progress)?;
        fitted.borrowed = Borrowed::fit(self, amended, &fitted, seed, progress)?;
        if let Some(groups) = data.telling_groups().filter(|_| data.are_groups_named && !self.chances) {
            let predicted = fitted.predict_on_scale(&data.x);
            let residuals: Vec<f64> = data.y.iter().zip(predicted).map(|(y, predicted)| y - predicted).collect();
            fitted.offsets = group_offsets(groups, &residuals);
        }
        Ok(fitted)
    }

    /// Without loans, and without the groups' offsets.
    pub(crate) fn fit_alone(&self, amended: &Amended, seed: Seed, progress: &Progress) -> Result<Fitted, Error> {
        let Choices { preprocessing, mut prepared, mut settings, .. } = self.choose_amended(amended, seed, progress)?;
        if self.chances && self.kind == Kind::Auto && self.bootstrap == 0 {
            let model = Model::Chance(Chance::blend(&prepared, seed.label("fit"), progress)?);
            return Ok(Fitted { settings, ..Fitted::new(preprocessing, model) });
        }
        let errors =
            self.error_input.then(|| chain::learn_errors(&prepared, seed.label("errors"), progress)).transpose()?;
        if let Some(errors) = &errors {
            prepared = prepared.widened(chain::with_errors(errors, &prepared.x));
            settings = self.tune(&prepared, seed, progress)?.0;
        }
        let learner = self.kind.learner(&settings);
        let mut model = match self.bootstrap {
            0 => learner.fit(&prepared, &Sample::all(prepared.rows()), seed.label("fit"), progress)?,
            members => learner.fit_bag(&prepared, members, seed.label("bag"), progress)?,
        };
        if self.chances {
            model = Model::Chance(Chance::of_scores(model, &learner, &prepared, seed.label("curve"), progress)?);
        }
        if let Some(errors) = errors {
            model = Model::Chain(Box::new(Chain { errors, model }));
        }
        Ok(Fitted { settings, ..Fitted::new(preprocessing, model) })
    }

    /// Everything that comes before the last fit: amending, preprocessing, selection, and then the search.
    pub fn choose(&self, data: &Data, seed: Seed, progress: &Progress) -> Result<Choices, Error> {
        self.choose_amended(&self.amend(data, seed, progress)?, seed, progress)
    }

    fn choose_amended(&self, amended: &Amended, seed: Seed, progress: &Progress) -> Result<Choices, Error> {
        let data = &*amended.data;
        let mut preprocessing =
            Preprocessing { target_scale: amended.scale, ..Preprocessing::learn(data, self.scaling) };
        if self.chances {
            preprocessing.target = crate::Affine { centre: 0.0, width: 1.0 };
        }
        let mut prepared = preprocessing.prepare(data);
        if !self.selection.steps.is_empty() {
            let selected = Funnel::run(self, &prepared, seed, progress)?.selected;
            preprocessing = preprocessing.keep(&selected);
            prepared = prepared.narrowed(&selected);
        }
        let (settings, tuning) = self.tune(&prepared, seed, progress)?;
        Ok(Choices { preprocessing, prepared, settings, tuning })
    }

    /// Whether any of the learner's settings is searched. It may find its own, or all that are set may be fixed.
    pub fn searches_settings(&self) -> bool {
        if !self.requests.is_empty() {
            return self.requests.values().any(|request| !matches!(request, Request::Fixed(_)));
        }
        match self.kind {
            Kind::Auto | Kind::Gp | Kind::Equation => false,
            Kind::Forest | Kind::ExtraTrees => !self.search.is_quick(),
            Kind::Svr | Kind::Boost | Kind::Mlp | Kind::Pls | Kind::PlsMlp | Kind::Ridge => true,
        }
    }

    /// What a selection's walks score each subset with. The blend is too slow to fit for every one.
    pub fn judge(&self) -> Option<Self> {
        let kind = if self.kind == Kind::Auto { Kind::Svr } else { self.kind };
        let walks = self.selection.steps.iter().any(|step| *step >= Step::Forward);
        walks.then(|| Self { kind, search: Search { scheme: None, ..self.search }, ..self.clone() })
    }

    /// Whether an optimiser and its budget have anything to act on.
    pub fn searches(&self) -> bool {
        self.searches_settings() || self.judge().is_some_and(|judge| judge.searches_settings())
    }

    /// The caps that bite when features are selected from so many rows.
    pub fn selection_caps(&self, rows: usize) -> Vec<Capped> {
        let filters =
            self.selection.steps.iter().any(|step| matches!(step, Step::Mi | Step::Mic)).then_some(Cap::FilterRows);
        let walks = self.judge().and(self.search.row_cap());
        let judge = self.judge().filter(Self::searches_settings).and_then(|judge| judge.search.row_cap());
        [filters, walks.or(judge)].into_iter().flatten().filter_map(|cap| cap.on(rows)).collect()
    }

    /// The caps that bite when this is fitted to these rows and validated.
    pub fn caps(&self, data: &Data) -> Vec<Capped> {
        let recipes = data.recipes().into_iter().max().map_or(0, |last| last + 1);
        let mut caps = self.selection_caps(data.rows());
        caps.extend(self.search.row_cap().filter(|_| self.searches_settings()).and_then(|cap| cap.on(data.rows())));
        if matches!(self.kind, Kind::Auto | Kind::Gp) {
            caps.extend(Cap::ProcessTuningRecipes.on(recipes));
            caps.extend(Cap::ProcessExactRecipes.on(recipes).and(Cap::ProcessPoints.on(recipes)));
            caps.extend(Cap::ProcessFittedRecipes.on(recipes));
        }
        caps.extend(Cap::ReachRecipes.on(recipes));
        caps.extend(Cap::FoldMembers.on(self.bootstrap));
        caps.extend(data.loans.iter().filter_map(|loan| loan.cap(self)));
        caps.dedup();
        caps
    }

    /// What the user set, or else the learner's own ranges.
    pub fn space(&self, prepared: &Prepared) -> Space {
        let requests = match (self.requests.is_empty(), self.search.is_quick()) {
            (false, _) => self.requests.clone(),
            (true, true) => self.kind.default_search(prepared),
            (true, false) => self.kind.wide_search(prepared),
        };
        Space::new(&requests, self.kind.parameters())
    }

    /// Rows that no fold can part get the learner's defaults for whatever was to be searched.
    pub(crate) fn tune(
        &self,
        prepared: &Prepared,
        seed: Seed,
        progress: &Progress,
    ) -> Result<(Settings, Option<(Tuning, Scheme)>), Error> {
        let space = self.space(prepared);
        let seed = seed.label("search");
        if space.axes.is_empty() {
            return Ok((space.fixed, None));
        }
        let fewer = prepared.thinned(self.search.most_rows(), seed);
        let prepared = fewer.as_ref().unwrap_or(prepared);
        if !prepared.can_be_split() {
            return Ok((space.fixed, None));
        }
        let resampling = Resampling::new(prepared, self.search.folds(prepared.rows()), seed)?;
        let score = |settings: &Settings, progress: &Progress| {
            resampling.score(&self.kind.learner(settings), prepared, progress)
        };
        let tuning = self.search.run(&space, seed, progress, score)?;
        Ok((tuning.best.clone(), Some((tuning, resampling.scheme))))
    }
}

impl Fitted {
    pub(crate) fn new(preprocessing: Preprocessing, model: Model) -> Self {
        Self { preprocessing, settings: Settings::default(), model, offsets: Vec::new(), borrowed: None, limits: None }
    }

    /// The prediction on the scale is the sum of these parts' own models, each times its factor. This one is the first.
    pub fn parts(&self) -> impl Iterator<Item = (f64, &Self)> {
        let own = self.borrowed.as_ref().map_or(1.0, |borrowed| borrowed.own);
        let terms = self.borrowed.iter().flat_map(|borrowed| &borrowed.terms);
        [(own, self)].into_iter().chain(terms.map(|(factor, term)| (*factor, &**term)))
    }

    /// Those of the caller's that any part reads.
    pub fn columns(&self) -> BTreeSet<usize> {
        self.parts().flat_map(|(_, part)| part.preprocessing.columns.iter().copied()).collect()
    }

    /// The scale on which the target was learnt.
    pub fn scale(&self) -> Scale {
        self.preprocessing.target_scale
    }

    /// On a log scale these are medians: as many results fall above as below.
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.predict_on_scale(x).into_iter().map(|value| self.scale().undo(value)).collect()
    }

    pub fn predict_on_scale(&self, x: &Matrix) -> Vec<f64> {
        let mut predictions = self.predict_alone(x, Model::predict);
        self.lend_to(&mut predictions, x);
        predictions
    }

    /// What [`Self::predict_on_scale`] gives but for rounding, and sooner where each row is much like the one before.
    pub fn predict_variations(&self, x: &Matrix) -> Vec<f64> {
        let mut predictions = self.predict_alone(x, Model::predict_variations);
        self.lend_to(&mut predictions, x);
        predictions
    }

    /// Mixes what was borrowed into the predictions, on the scale, of another model of the user's rows alone.
    pub fn lend_to(&self, predictions: &mut [f64], x: &Matrix) {
        self.borrowed.iter().for_each(|borrowed| borrowed.mix_into(predictions, x));
    }

    fn predict_alone(&self, x: &Matrix, predict: fn(&Model, &Matrix) -> Vec<f64>) -> Vec<f64> {
        let target = self.preprocessing.target;
        let within = |y: f64| self.limits.map_or(y, |[low, high]| y.max(low).min(high));
        self.by_blocks(x, |block| predict(&self.model, block))
            .into_iter()
            .flatten()
            .map(|y| within(target.undo(y)))
            .collect()
    }

    /// On the scale of the target. The doubt is that of the user's own rows, whatever was borrowed.
    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let target = self.preprocessing.target;
        let mut whole = Estimate::default();
        for part in self.by_blocks(x, |block| self.model.estimate(block)) {
            whole.mean.extend(part.mean.iter().map(|&mean| target.undo(mean)));
            whole.spread.extend(part.spread.iter().map(|spread| spread * target.width));
        }
        self.lend_to(&mut whole.mean, x);
        whole
    }

    /// Hands preprocessed blocks of rows to `work`, in parallel, and keeps their order.
    pub(crate) fn by_blocks<T: Send>(&self, x: &Matrix, work: impl Fn(&Matrix) -> T + Sync) -> Vec<T> {
        if x.rows() <= BLOCK {
            return vec![work(&self.preprocessing.apply(x))];
        }
        let block = |start: usize| work(&self.preprocessing.apply_to(x, start..x.rows().min(start + BLOCK)));
        (0..x.rows()).into_par_iter().step_by(BLOCK).map(block).collect()
    }
}
