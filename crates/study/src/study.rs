//! A spec together with where its rows come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jominy_base::Seed;
use jominy_table::Table;

use crate::{Dataset, Error, Spec, study_file};

#[derive(Clone, Debug, Default)]
pub struct Study {
    pub spec: Spec,
    /// The study file. A study without one has no ledger.
    pub file: Option<PathBuf>,
    /// Rows that came from memory, as from a data frame. They stand in for `spec.data`.
    pub table: Option<Arc<Table>>,
}

impl Study {
    /// From a table or a study file. The table itself is read afresh by each job.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if study_file::is_named_as_one(path) {
            return Ok(Self { spec: study_file::read(path)?, file: Some(path.into()), table: None });
        }
        Ok(Self { spec: Spec { data: Some(path.into()), ..Spec::default() }, ..Self::default() })
    }

    pub fn of_table(table: Arc<Table>) -> Self {
        Self { table: Some(table), ..Self::default() }
    }

    pub fn seed(&self) -> Seed {
        Seed::new(self.spec.seed)
    }

    pub fn data_path(&self) -> Option<PathBuf> {
        let folder = self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        self.spec.data.as_ref().map(|data| folder.join(data))
    }

    /// What titles and new folders are named after.
    pub fn name(&self) -> String {
        let stem = self.spec.data.as_ref().or(self.file.as_ref()).and_then(|path| path.file_stem());
        stem.map_or_else(|| "jominy".into(), |stem| stem.to_string_lossy().into())
    }

    /// None where the study has no data yet.
    pub fn read_table(&self) -> Result<Option<Arc<Table>>, Error> {
        if self.table.is_some() {
            return Ok(self.table.clone());
        }
        let table = self.data_path().map(|path| Table::read(&path, &self.spec.table.read_options())).transpose()?;
        Ok(table.map(Arc::new))
    }

    pub fn dataset(&self) -> Result<Dataset, Error> {
        self.dataset_for(None)
    }

    /// `candidates`, where given, decides which columns are inputs.
    pub fn dataset_for(&self, candidates: Option<&Table>) -> Result<Dataset, Error> {
        let mut dataset = self.table_dataset(candidates)?;
        self.add_ledger(&mut dataset, &self.history()?)?;
        Ok(dataset)
    }

    /// Without the ledger's measurements.
    pub fn table_dataset(&self, candidates: Option<&Table>) -> Result<Dataset, Error> {
        match self.read_table()? {
            Some(table) => Dataset::new(&table, &self.spec, candidates),
            None => Dataset::empty(&self.spec),
        }
    }
}
