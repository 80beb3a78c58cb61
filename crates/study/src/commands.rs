//! A method for each command that starts from a study. Those that start from a model are the `model` crate's.

use std::borrow::Cow;
use std::path::Path;

use jominy_base::Progress;
use jominy_campaign::error::{LedgerError, SuggestNotice};
use jominy_campaign::ledger::{Ledger, NewRound, Renames, STAMP_HEADER, SheetFile};
use jominy_campaign::record::Typed;
use jominy_campaign::suggest::{Choice, Strategy};
use jominy_campaign::{analyze, backtest, design, optimize, profile, record, status, suggest, window};
use jominy_data::error::{DataError, DataNotice};
use jominy_data::{Dataset, Spec, init, inspect};
use jominy_learn::Kind;
use jominy_model::{compare, descriptors, fit, select, tune};
use jominy_table::{Table, write_atomically};

use crate::{Error, Notice, Study, choice};

/// How often a round is planned again because someone else changed the ledger meanwhile.
const MOST_TRIES: usize = 20;

/// A result that may hold a round to issue.
pub trait Planned {
    fn round(&self) -> Option<&NewRound>;
}

impl Planned for design::Outcome {
    fn round(&self) -> Option<&NewRound> {
        self.round.as_ref()
    }
}

impl Planned for suggest::Outcome {
    fn round(&self) -> Option<&NewRound> {
        self.round.as_ref()
    }
}

impl Study {
    pub fn inspect(&self) -> Result<inspect::Outcome, Error> {
        let mut outcome = inspect::Outcome::new(self.table()?.ok_or(DataError::NoData)?, self.spec())?;
        if !self.spec().also.is_empty() {
            let is_matching = |notice: &&_| matches!(notice, jominy_data::Notice::Data(DataNotice::OtherTable(_)));
            outcome.notices.extend(self.dataset()?.notices.iter().filter(is_matching).cloned());
        }
        Ok(outcome)
    }

    /// `path` is where the study file will be written.
    pub fn init(&self, path: &Path) -> Result<init::Outcome, Error> {
        let mut told = self.spec().clone();
        told.also.iter_mut().for_each(|other| other.data = self.path_of(&other.data));
        let mut outcome = init::init(&told, self.table()?, self.data_path().as_deref(), path)?;
        let ledger = Ledger::beside(path).path;
        if ledger.exists() {
            outcome.notices.push(DataNotice::LedgerExists { path: ledger.display().to_string() }.into());
        }
        Ok(outcome)
    }

    /// Of the table's rows or, without a table, of the ledger's experiments.
    pub fn descriptors(&self, options: &descriptors::Options) -> Result<descriptors::Outcome, Error> {
        if let Some(table) = self.table()? {
            return Ok(descriptors::descriptors(self.spec(), table, options)?);
        }
        let mut sheet = self.history()?.sheet(self.dataset()?);
        sheet.remove_column(STAMP_HEADER);
        if sheet.rows() == 0 {
            return Err(DataError::NoData.into());
        }
        Ok(descriptors::descriptors(self.spec(), &sheet.to_table(&self.name())?, options)?)
    }

    pub fn analyze(&self, options: &analyze::Options) -> Result<analyze::Outcome, Error> {
        let dataset = self.dataset()?;
        let dataset = if dataset.targets.is_empty() { self.of_numbers()? } else { dataset };
        Ok(analyze::analyze(self.spec(), dataset, options)?)
    }

    pub fn fit(&self, progress: &Progress) -> Result<fit::Outcome, Error> {
        let mut outcome = fit::Outcome::new(self.spec(), self.measured()?, self.pipeline(progress)?);
        if outcome.model == Kind::Equation {
            let default = compare::default_beside(self.spec(), self.measured()?, &outcome.pipeline, progress)?;
            outcome.targets.iter_mut().zip(default).for_each(|(accuracy, rmse)| accuracy.default_rmse = rmse);
        }
        Ok(outcome)
    }

    /// The dataset, for a command that has no use for targets of words.
    fn of_numbers(&self) -> Result<&Dataset, Error> {
        let dataset = self.measured()?;
        if dataset.targets.is_empty() {
            return Err(DataError::needs_number_target(dataset.word_targets.iter().map(|it| &it.header)).into());
        }
        Ok(dataset)
    }

    pub fn compare(&self, options: &compare::Options, progress: &Progress) -> Result<compare::Outcome, Error> {
        Ok(compare::compare(self.spec(), self.of_numbers()?, options, progress)?)
    }

    pub fn tune(&self, options: &tune::Options, progress: &Progress) -> Result<tune::Outcome, Error> {
        Ok(tune::tune(self.spec(), self.of_numbers()?, options, progress)?)
    }

    pub fn select(&self, options: &select::Options, progress: &Progress) -> Result<select::Outcome, Error> {
        Ok(select::select(self.spec(), self.of_numbers()?, options, progress)?)
    }

    pub fn design(&self, options: &design::Options, progress: &Progress) -> Result<design::Outcome, Error> {
        Ok(design::design(self.campaign()?, options, progress)?)
    }

    pub fn suggest(&self, options: &suggest::Options, progress: &Progress) -> Result<suggest::Outcome, Error> {
        let mut study = self.for_strategy(options.strategy);
        let choice = match options.candidates.as_deref() {
            Some(pool) => {
                let mut dataset = study.assemble(Some(pool))?;
                dataset.to_learn_from()?;
                let choice = Choice::of_pool(pool, study.spec(), &mut dataset, options.count)?;
                study = Cow::Owned(study.over(dataset));
                choice
            }
            None => {
                study.measured()?.check_choice()?;
                Choice::of_space(study.campaign()?, options.count)?
            }
        };
        Ok(suggest::suggest(study.campaign()?, study.pipeline(progress)?, &choice, options, progress)?)
    }

    /// The study with the model that a strategy uses.
    pub(crate) fn for_strategy(&self, strategy: Strategy) -> Cow<'_, Self> {
        match choice::for_batch(&self.spec().model, strategy) {
            model if model == self.spec().model => Cow::Borrowed(self),
            model => Cow::Owned(self.under(Spec { model, ..self.spec().clone() })),
        }
    }

    pub fn backtest(&self, options: &backtest::Options, progress: &Progress) -> Result<backtest::Outcome, Error> {
        let limited = self.measured()?.word_targets.iter().filter(|target| target.spec.limits_words());
        if limited.clone().next().is_some() {
            return Err(DataError::needs_number_target(limited.map(|target| &target.header)).into());
        }
        let told = &self.spec().model;
        self.dataset()?.check()?;
        let model = |strategy| choice::for_replay(told, strategy);
        let mut outcome = backtest::backtest(self.spec(), self.of_numbers()?, model, options, progress)?;
        let stand_in = options.strategies().into_iter().find(|&each| model(each) != choice::for_batch(told, each));
        let notice = stand_in.map(|strategy| SuggestNotice::ReplayedWith { model: model(strategy).kind().name() });
        outcome.notices.extend(notice.map(Notice::from));
        Ok(outcome)
    }

    pub fn optimize(&self, options: &optimize::Options, progress: &Progress) -> Result<optimize::Outcome, Error> {
        options.check(self.measured()?)?;
        self.dataset()?.check_choice()?;
        Ok(optimize::optimize(self.campaign()?, self.pipeline(progress)?, options, progress)?)
    }

    pub fn window(&self, options: &window::Options, progress: &Progress) -> Result<window::Outcome, Error> {
        options.check(self.measured()?)?;
        self.dataset()?.check_choice()?;
        Ok(window::window(self.campaign()?, self.pipeline(progress)?, options, progress)?)
    }

    pub fn profile(&self, options: &profile::Options, progress: &Progress) -> Result<profile::Outcome, Error> {
        self.measured()?;
        Ok(profile::profile(self.campaign()?, self.pipeline(progress)?, options)?)
    }

    pub fn status(&self, progress: &Progress) -> Result<status::Outcome, Error> {
        let model = status::wants_model(self.dataset()?).then(|| self.pipeline(progress)).transpose()?;
        Ok(status::status(self.name(), self.campaign()?, model.map(|model| &**model))?)
    }

    /// As [`Self::status`], with other campaigns to lay over this one. Each goes by the name that is given.
    pub fn status_beside(
        &self,
        name: String,
        others: &[(String, Self)],
        progress: &Progress,
    ) -> Result<status::Outcome, Error> {
        let other = |(name, study): &(String, Self)| Ok(status::status(name.clone(), study.campaign()?, None)?);
        let beside = others.iter().map(other).collect::<Result<_, Error>>()?;
        Ok(status::Outcome { study: name, beside, ..self.status(progress)? })
    }

    pub fn record(&self, sheet: &Table, options: &record::Options) -> Result<record::Outcome, Error> {
        Ok(record::record(self.own_ledger()?, &self.table_dataset(None)?, sheet, options)?)
    }

    /// `source` is what the ledger's history calls the place where they were typed.
    pub fn enter(&self, typed: &[Typed], source: &str, options: &record::Options) -> Result<record::Outcome, Error> {
        Ok(record::enter(self.own_ledger()?, &self.table_dataset(None)?, typed, source, options)?)
    }

    /// A mistake in the study file or the table does not stand in its way.
    pub fn undo(&self, options: &record::Options) -> Result<record::Outcome, Error> {
        Ok(record::undo(self.own_ledger()?, &self.table_dataset(None).unwrap_or_default(), options)?)
    }

    pub fn redo(&self, options: &record::Options) -> Result<record::Outcome, Error> {
        Ok(record::redo(self.own_ledger()?, &self.table_dataset(None).unwrap_or_default(), options)?)
    }

    pub fn relabel(&self, options: &record::Options) -> Result<record::Outcome, Error> {
        Ok(record::relabel(self.own_ledger()?, &self.table_dataset(None)?, options)?)
    }

    /// Gives the ledger's columns the headers that the table's now have.
    pub fn rename_columns(&self, renames: &Renames) -> Result<(), Error> {
        Ok(record::rename(self.own_ledger()?, renames)?)
    }

    fn own_ledger(&self) -> Result<&Ledger, LedgerError> {
        self.ledger().ok_or(LedgerError::NeedsStudyFile)
    }

    /// Refuses to lose a filled sheet that was never recorded, even by force.
    pub fn check_replaceable(&self, path: &Path) -> Result<(), Error> {
        Ok(record::check_replaceable(path, self.dataset()?, self.history()?)?)
    }

    /// Enters the round that `plan` gives and writes its sheet: both or neither. With no round, as for a bare table, only
    /// the sheet is written.
    pub fn issue<T: Planned>(
        &self,
        plan: impl Fn(&Self) -> Result<(T, Option<SheetFile>), Error>,
        progress: &Progress,
    ) -> Result<T, Error> {
        let mut study = Cow::Borrowed(self);
        for _ in 0..MOST_TRIES {
            let (outcome, sheet) = plan(&study)?;
            progress.check()?;
            sheet.iter().try_for_each(|sheet| study.check_replaceable(&sheet.path))?;
            let Some((ledger, round)) = self.ledger().zip(outcome.round()) else {
                sheet.map(|sheet| write_atomically(&sheet.path, &sheet.bytes, sheet.force)).transpose()?;
                return Ok(outcome);
            };
            match ledger.issue(round, sheet.as_ref()) {
                Err(jominy_campaign::Error::Ledger(LedgerError::LedgerChanged)) => study = Cow::Owned(self.reopened()),
                issued => return Ok(issued.map(|()| outcome)?),
            }
        }
        Err(LedgerError::LedgerChanged.into())
    }
}
