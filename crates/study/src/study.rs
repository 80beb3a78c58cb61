//! One opened study. Its table, history, dataset and pipeline are each made once, when they are first needed.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jominy_base::Progress;
use jominy_campaign::Campaign;
use jominy_campaign::ledger::{History, Ledger};
use jominy_data::also::Other;
use jominy_data::dataset::{Identities, Use, is_same_name};
use jominy_data::error::{DataError, DataNotice, Guesses};
use jominy_data::question::{self, Doubt, Stakes};
use jominy_data::spec::{Exclusion, OtherSpec, TargetSpec};
use jominy_data::{Dataset, Spec, study_file};
use jominy_model::Pipeline;
use jominy_table::{ReadOptions, Table};

use crate::{Error, FitCache, RequestError};

#[derive(Clone, Debug, Default)]
pub struct Study {
    spec: Spec,
    file: Option<PathBuf>,
    /// Beside the study file. A bare table has none.
    ledger: Option<Ledger>,
    /// Rows that came from memory, as from a data frame. They stand in for `spec.data`.
    given: Option<Arc<Table>>,
    /// The same for other tables, under the paths that `spec.also` gives them.
    given_others: HashMap<PathBuf, Arc<Table>>,
    /// The code of the user's language.
    language: &'static str,
    cache: Option<Arc<FitCache>>,
    table: OnceLock<Result<Option<Arc<Table>>, Error>>,
    other_tables: OnceLock<Result<Vec<Arc<Table>>, Error>>,
    history: OnceLock<Result<History, Error>>,
    dataset: OnceLock<Result<Arc<Dataset>, Error>>,
    pipeline: OnceLock<Arc<Pipeline>>,
}

impl Study {
    /// From a table or a study file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !study_file::is_named_as_one(path) {
            return Ok(Self { spec: Spec { data: Some(path.into()), ..Spec::default() }, ..Self::default() });
        }
        let spec = study_file::read(path)?;
        Ok(Self { spec, file: Some(path.into()), ledger: Some(Ledger::beside(path)), ..Self::default() })
    }

    pub fn of_table(table: Arc<Table>) -> Self {
        Self { given: Some(table), ..Self::default() }
    }

    /// The same study under another spec. What that can change is made afresh.
    pub fn under(&self, spec: Spec) -> Self {
        let reads_alike = spec.data == self.spec.data && spec.table.read_options() == self.spec.table.read_options();
        let table = if reads_alike { self.table.clone() } else { OnceLock::new() };
        let files = |spec: &Spec| Vec::from_iter(spec.also.iter().map(|it| (it.data.clone(), it.table.read_options())));
        let other_tables = if files(&spec) == files(&self.spec) { self.other_tables.clone() } else { OnceLock::new() };
        Self { spec, table, other_tables, dataset: OnceLock::new(), pipeline: OnceLock::new(), ..self.clone() }
    }

    /// For a user of this language, in whose encoding a text file is then likelier to be.
    pub fn read_in(self, language: &'static str) -> Self {
        Self { language, ..self }
    }

    /// With tables in memory, any of which the spec may name as another table.
    pub fn beside(self, tables: HashMap<PathBuf, Arc<Table>>) -> Self {
        Self { given_others: tables, ..self }
    }

    pub fn cached_in(self, cache: Arc<FitCache>) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// The same study, answering by a model that was saved earlier in place of today's.
    pub fn answering_by(&self, saved: Arc<Pipeline>) -> Self {
        Self { pipeline: saved.into(), ..self.clone() }
    }

    /// The same study as its ledger now stands.
    pub(crate) fn reopened(&self) -> Self {
        Self { history: OnceLock::new(), ..self.under(self.spec.clone()) }
    }

    pub(crate) fn over(&self, dataset: Dataset) -> Self {
        Self { dataset: Ok(Arc::new(dataset)).into(), pipeline: OnceLock::new(), ..self.clone() }
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn ledger(&self) -> Option<&Ledger> {
        self.ledger.as_ref()
    }

    pub fn data_path(&self) -> Option<PathBuf> {
        self.spec.data.as_ref().map(|data| self.path_of(data))
    }

    /// Where a file that the spec names is.
    pub fn path_of(&self, named: &Path) -> PathBuf {
        self.file().and_then(Path::parent).unwrap_or(Path::new("")).join(named)
    }

    /// What titles and new folders are named after.
    pub fn name(&self) -> String {
        let stem = self.spec.data.as_ref().or(self.file.as_ref()).and_then(|path| path.file_stem());
        stem.map_or_else(|| "jominy".into(), |stem| stem.to_string_lossy().into())
    }

    /// None where the study has no data yet.
    pub fn table(&self) -> Result<Option<&Table>, Error> {
        let options = ReadOptions { language: self.language, ..self.spec.table.read_options() };
        let read = || match self.data_path().filter(|_| self.given.is_none()) {
            Some(path) => Ok(Some(Arc::new(Table::read(&path, &options)?))),
            None => Ok(self.given.clone()),
        };
        kept(&self.table, read).map(Option::as_deref)
    }

    pub fn history(&self) -> Result<&History, Error> {
        kept(&self.history, || Ok(self.ledger().map(Ledger::history).transpose()?.unwrap_or_default()))
    }

    /// The table's measurements and the ledger's.
    pub fn dataset(&self) -> Result<&Dataset, Error> {
        kept(&self.dataset, || self.assemble(None).map(Arc::new)).map(|dataset| &**dataset)
    }

    /// Without the ledger's measurements. `candidates`, where given, decides which columns are inputs.
    pub fn table_dataset(&self, candidates: Option<&Table>) -> Result<Dataset, Error> {
        let Some(table) = self.table()? else { return Ok(Dataset::empty(&self.spec)?) };
        let mut dataset = Dataset::new(table, &self.spec, candidates)?;
        let number = |exclusion: &Exclusion| if let Exclusion::Row(row) = *exclusion { Some(row) } else { None };
        let rows: Vec<u32> = self.spec.table.exclude.iter().filter_map(number).collect();
        if self.file.is_some() && !rows.is_empty() {
            dataset.notices.push(DataNotice::ExcludedByNumber { rows }.into());
        }
        Ok(dataset)
    }

    pub(crate) fn assemble(&self, candidates: Option<&Table>) -> Result<Dataset, Error> {
        let mut dataset = self.table_dataset(candidates)?;
        let others = self.others(&dataset)?;
        if let Some(spec) = dataset.spec_with_constants_of(&others, &self.spec).filter(|_| candidates.is_none()) {
            dataset = self.under(spec).table_dataset(None)?;
        }
        self.history()?.add_to(&mut dataset, self.table()?, &self.spec.table)?;
        dataset.learn_from(others)?;
        Ok(dataset)
    }

    fn others(&self, own: &Dataset) -> Result<Vec<Other>, Error> {
        let read = |wish: &OtherSpec| {
            let options = ReadOptions { language: self.language, ..wish.table.read_options() };
            let read = || Table::read(&self.path_of(&wish.data), &options).map(Arc::new);
            self.given_others.get(&wish.data).cloned().map_or_else(read, Ok)
        };
        let tables = kept(&self.other_tables, || Ok(self.spec.also.iter().map(read).collect::<Result<_, _>>()?))?;
        tables.iter().zip(&self.spec.also).map(|(table, wish)| Ok(Other::read(table, wish, own)?)).collect()
    }

    /// The rows that a model is fitted to, provided that one can be fitted to every target.
    pub fn measured(&self) -> Result<&Dataset, Error> {
        Ok(self.dataset()?.to_learn_from()?)
    }

    /// Refuses while a column's role is in doubt, where that would change the outcome.
    pub fn check_roles(&self, stakes: Stakes) -> Result<(), Error> {
        let doubts = match (self.dataset(), self.table()) {
            (Ok(dataset), _) => question::doubts(&dataset.columns, stakes),
            // A wrong guess may be why there are no inputs. Any other fault is the command's to report.
            (Err(_), Ok(Some(table))) => Dataset::survey(table, &self.spec)
                .map_or_else(|_| Vec::new(), |(dataset, _)| question::doubts(&dataset.columns, stakes)),
            (Err(_), _) => Vec::new(),
        };
        if doubts.is_empty() {
            return Ok(());
        }
        let file = self.file().map(|file| file.display().to_string());
        Err(RequestError::RolesInDoubt { guesses: Guesses::new(&doubts).into(), doubts, yes: "--yes", file }.into())
    }

    /// Refuses `material == 'pla'` as a limit where the column is plainly chosen, and not measured.
    pub fn check_word_limits(&self) -> Result<(), Error> {
        let Ok(Some(table)) = self.table() else { return Ok(()) };
        let is_unvouched = |(name, wish): &(&String, &TargetSpec)| {
            wish.limits_words()
                && wish.words.is_empty()
                && !self.spec.table.result.iter().any(|told| is_same_name(told, name))
        };
        for (name, _) in self.spec.targets.iter().filter(is_unvouched) {
            let mut without = self.spec.clone();
            without.targets.shift_remove(name);
            let Ok((dataset, _)) = Dataset::survey(table, &without) else { continue };
            let column = dataset.columns.iter().find(|column| is_same_name(&column.header, name));
            if column.is_some_and(|column| column.role == Use::Input && column.rival.is_none()) {
                return Err(DataError::WordLimitOnInput { column: name.clone() }.into());
            }
        }
        Ok(())
    }

    /// The same study with these roles stated. Its file, if it has one, keeps them.
    pub fn answered(&self, answers: &[Doubt]) -> Result<Self, Error> {
        self.file().map(|file| study_file::keep_answers(file, answers)).transpose()?;
        let mut spec = self.spec.clone();
        answers.iter().for_each(|answer| spec.assign(&answer.column, answer.role));
        Ok(self.under(spec))
    }

    pub fn campaign(&self) -> Result<Campaign<'_>, Error> {
        Ok(Campaign { spec: &self.spec, dataset: self.dataset()?, history: self.history()?, ledger: self.ledger() })
    }

    /// The model behind every answer that this study gives.
    pub fn pipeline(&self, progress: &Progress) -> Result<&Arc<Pipeline>, Error> {
        if let Some(pipeline) = self.pipeline.get() {
            return Ok(pipeline);
        }
        let dataset = self.measured()?;
        let cache = self.cache.as_ref().map(|cache| self.fingerprint().map(|print| (cache, print))).transpose()?;
        let pipeline = match cache.and_then(|(cache, print)| cache.get(print)) {
            Some(known) => known,
            None => {
                let making = jominy_campaign::learn_making(self.campaign()?, progress)?.map(Box::new);
                Arc::new(Pipeline { making, ..Pipeline::fit(dataset, &self.spec, progress)? })
            }
        };
        cache.inspect(|(cache, print)| cache.put(*print, &pipeline));
        Ok(self.pipeline.get_or_init(|| pipeline))
    }

    /// Changes whenever a fit would.
    pub fn fingerprint(&self) -> Result<u64, Error> {
        let dataset = self.dataset()?;
        let mut hasher = DefaultHasher::new();
        study_file::to_toml(&self.spec).hash(&mut hasher);
        dataset.hash_into(&mut hasher);
        self.history()?.failed(dataset)?.values().iter().for_each(|value| value.to_bits().hash(&mut hasher));
        Ok(hasher.finish())
    }

    /// The spec, with each row that it leaves out by number remembered by its contents. A table that cannot be read
    /// leaves them as they are.
    pub fn spec_remembering_rows(&self) -> Spec {
        let mut spec = self.spec.clone();
        let has_numbers = spec.table.exclude.iter().any(|exclusion| matches!(exclusion, Exclusion::Row(_)));
        if has_numbers && let Ok(Some(table)) = self.table() {
            Identities::new(table, &self.spec).remember(&mut spec.table.exclude);
        }
        spec
    }
}

fn kept<T>(place: &OnceLock<Result<T, Error>>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    place.get_or_init(make).as_ref().map_err(Clone::clone)
}
