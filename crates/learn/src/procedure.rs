//! Every step from rows to a model. Validation repeats all of them inside each fold.

use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::chain::{self, Chain};
use crate::search::{Space, Tuning};
use crate::select::Funnel;
use crate::{
    Data, Error, Estimate, Kind, Model, Prepared, Preprocessing, Request, Requests, Resampling, Sample, Scaling,
    Scheme, Search, Selection, Settings,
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
        let Choices { preprocessing, mut prepared, mut settings, .. } = self.choose(data, seed, progress)?;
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
        if let Some(errors) = errors {
            model = Model::Chain(Box::new(Chain { errors, model }));
        }
        Ok(Fitted { preprocessing, settings, model })
    }

    /// Everything that comes before the last fit: preprocessing, selection, and then the search.
    pub fn choose(&self, data: &Data, seed: Seed, progress: &Progress) -> Result<Choices, Error> {
        let mut preprocessing = Preprocessing::learn(data, self.scaling);
        let mut prepared = preprocessing.prepare(data);
        if !self.selection.steps.is_empty() {
            let selected = Funnel::run(self, &prepared, seed, progress)?.selected;
            preprocessing = preprocessing.keep(&selected);
            prepared = prepared.narrowed(&selected);
        }
        let (settings, tuning) = self.tune(&prepared, seed, progress)?;
        Ok(Choices { preprocessing, prepared, settings, tuning })
    }

    /// Whether a search was described, though the learner finds its own settings or all that are set are fixed.
    pub fn has_idle_search(&self) -> bool {
        let is_settled = match self.requests.is_empty() {
            true => matches!(self.kind, Kind::Auto | Kind::Gp),
            false => self.requests.values().all(|request| matches!(request, Request::Fixed(_))),
        };
        is_settled && !self.search.is_quick()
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
        let resampling = Resampling::new(prepared, self.search.scheme, seed)?;
        let score = |settings: &Settings, progress: &Progress| {
            resampling.score(&self.kind.learner(settings), prepared, progress)
        };
        let tuning = self.search.run(&space, seed, progress, score)?;
        Ok((tuning.best.clone(), Some((tuning, resampling.scheme))))
    }
}

impl Fitted {
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let target = self.preprocessing.target;
        self.by_blocks(x, |block| self.model.predict(block)).into_iter().flatten().map(|y| target.undo(y)).collect()
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let target = self.preprocessing.target;
        let mut whole = Estimate::default();
        for part in self.by_blocks(x, |block| self.model.estimate(block)) {
            whole.mean.extend(part.mean.iter().map(|&mean| target.undo(mean)));
            whole.spread.extend(part.spread.iter().map(|spread| spread * target.width));
        }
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
