//! A small simulated study in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};

use jominy_base::Progress;
use jominy_campaign::ledger::{Ledger, NewRound};
use jominy_campaign::record::{self, Options, Typed};
use jominy_campaign::status;
use jominy_model::Pipeline;
use jominy_study::Study;
use jominy_table::{Format, ReadOptions, Table};
use serde_json::json;

pub const STUDY: &str = r#"
composition = { unit = "wt%", balance = "Al" }
model = { name = "ridge" }
inputs = { Si = { range = [0, 9] }, Mg = { range = [0, 9] }, quench = { values = ["water", "air"] } }
targets = { HV = { goal = "maximize" }, EL = {} }
"#;

pub struct Lab(tempfile::TempDir);

impl Lab {
    /// With one round of three experiments issued.
    pub fn new() -> Self {
        let lab = Self::empty();
        lab.ledger().issue(&lab.round(None), None).unwrap();
        lab
    }

    pub fn empty() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        fs::write(lab.path("study.toml"), STUDY).unwrap();
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::beside(&self.path("study.toml"))
    }

    pub fn study(&self) -> Study {
        Study::open(&self.path("study.toml")).unwrap()
    }

    /// Ten rows on the plane HV = 50 + 10 Si + 2 Mg, then `more`.
    pub fn set_table(&self, more: &str) {
        let row = |at: usize| {
            let (si, mg) = (at % 5, at * at % 7);
            format!(",{si},{mg},{},{},{at}\n", ["water", "air"][at % 2], 50 + 10 * si + 2 * mg)
        };
        let rows: String = (0..10).map(row).collect();
        fs::write(self.path("data.csv"), format!("id,Si,Mg,quench,HV,EL\n{rows}{more}")).unwrap();
        fs::write(self.path("study.toml"), format!("data = 'data.csv'\n{STUDY}")).unwrap();
    }

    pub fn round(&self, model: Option<&Pipeline>) -> NewRound {
        let (study, schema) = (self.study(), self.study().dataset().unwrap().clone().schema);
        let rows = schema.read(&table("Si,Mg,quench\n1.5,1,water\n2.5,2,air\n3.5,3,air")).unwrap().values;
        NewRound::new(study.history().unwrap(), "test", &schema, &rows, model)
    }

    pub fn record(&self, sheet: &str) -> record::Outcome {
        self.study().record(&table(sheet), &Options::default()).unwrap()
    }

    /// Records it, and agrees to whatever is asked.
    pub fn insist(&self, sheet: &str) -> record::Outcome {
        self.study().record(&table(sheet), &Options { yes: true, ..Options::default() }).unwrap()
    }

    /// Types into the boxes of one row.
    pub fn enter(&self, id: &str, cells: &[(&str, &str)]) -> Result<record::Outcome, jominy_study::Error> {
        let cells = cells.iter().map(|(header, text)| (header.to_string(), text.to_string())).collect();
        self.study().enter(&[Typed { id: id.into(), cells, ..Typed::default() }], "page", &Options::default())
    }

    /// The whole ledger as `status -o` writes it.
    pub fn written(&self) -> String {
        let study = self.study();
        let sheet = study.history().unwrap().sheet(study.dataset().unwrap());
        String::from_utf8(sheet.to_bytes(Format::of(Path::new("all.csv")).unwrap()).unwrap()).unwrap()
    }

    pub fn refusal(&self, sheet: &str) -> serde_json::Value {
        let before = self.ledger().history();
        let error = self.study().record(&table(sheet), &Options::default()).unwrap_err();
        assert_eq!(self.ledger().history(), before);
        json!(error)
    }

    pub fn status(&self) -> status::Outcome {
        self.study().status(&Progress::new()).unwrap()
    }

    pub fn counts(&self) -> [usize; 4] {
        let status = self.status();
        [status.measured, status.pending, status.failed, status.skipped]
    }

    pub fn values(&self, name: &str) -> Vec<f64> {
        let dataset = self.study().dataset().unwrap().clone();
        match dataset.targets.iter().find(|target| target.name == name) {
            Some(target) => target.numbers(),
            None => dataset.rows.column(dataset.schema.find(name).unwrap()).collect(),
        }
    }
}

pub fn table(text: &str) -> Table {
    record::read_sheet(&ReadOptions::default(), |options| Table::from_bytes("sheet.csv", text.as_bytes(), options))
        .unwrap()
}
