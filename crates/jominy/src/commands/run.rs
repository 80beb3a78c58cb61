use std::path::{Path, PathBuf};

use clap::Args;
use jominy_report::{Describe, Section, Words, figure, files};
use jominy_study::ledger::{self, SheetFile};
use jominy_study::run::{Next, Options, Outcome, run};
use jominy_study::{Error, Notice, Study, suggest};
use jominy_table::{Format, write_atomically};
use serde::Serialize;

use crate::context::Context;
use crate::flags::{Data, Model};

const REPORT: &str = "report.html";
const NEXT: &str = "next.xlsx";
const MODEL: &str = "model.jominy";
const FIGURES: &str = "figures";

#[derive(Args)]
pub struct Run {
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[arg(short = 'n', long, value_name = "N", default_value_t = suggest::Options::default().count, hide_default_value = true)]
    count: usize,
    #[arg(long, value_name = "NAME")]
    strategy: Option<String>,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

/// A run, and where it was written.
#[derive(Serialize)]
pub struct Saved {
    #[serde(flatten)]
    pub outcome: Outcome,
    files: Vec<String>,
}

impl Run {
    pub fn run(self, context: &Context) -> Result<Saved, Error> {
        let study = context.study(&self.data, &self.model)?;
        let strategy = self.strategy.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let options = Options { next: suggest::Options { count: self.count, strategy, candidates: None } };
        let folder = self.output.unwrap_or_else(|| unused_folder(&study.name()));
        [REPORT, NEXT, MODEL].into_iter().try_for_each(|name| context.check_free(&folder.join(name)))?;
        ledger::retrying(|| save(run(&study, &options, &context.progress)?, &study, &folder, context))
    }
}

fn unused_folder(name: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{name}-run-{number}"));
    let names = [format!("{name}-run")].into_iter().chain(numbered);
    names.map(PathBuf::from).find(|folder| !folder.exists()).unwrap_or_default()
}

/// Everything is made, and found to have room, before anything is written.
fn save(outcome: Outcome, study: &Study, folder: &Path, context: &Context) -> Result<Saved, Error> {
    let words = &context.words;
    let force = context.force;
    let stage = context.progress.stage("writing", 1);
    let (page, figures) =
        rayon::join(|| files::page(&outcome, words), || figure::files(&outcome.sections(words), words));
    let mut made: Vec<_> = figures.into_iter().map(|(name, bytes)| (format!("{FIGURES}/{name}"), bytes)).collect();
    made.extend([(MODEL.into(), outcome.fit.pipeline.to_bytes()), (REPORT.into(), page.into_bytes())]);
    let next = outcome.sheet(words).map(|sheet| sheet.to_bytes(Format::Xlsx)).transpose()?;
    made.iter().try_for_each(|(name, _)| files::check_free(&folder.join(name), force))?;
    stage.step()?;

    if let Some(bytes) = &next {
        let path = &folder.join(NEXT);
        match &outcome.next {
            Next::Suggested(batch) if let Some(round) = &batch.round => {
                ledger::issue(study, round, Some(SheetFile { path, bytes, force }))?
            }
            _ => write_atomically(path, bytes, force)?,
        }
    }
    if force {
        files::remove_figures(&folder.join(FIGURES));
    }
    files::write_all(folder, &made, force)?;
    let names = [Some(REPORT), next.map(|_| NEXT), Some(MODEL), Some(FIGURES)];
    Ok(Saved {
        outcome,
        files: names.into_iter().flatten().map(|name| folder.join(name).display().to_string()).collect(),
    })
}

impl Describe for Saved {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.outcome.sections(words)
    }

    fn brief(&self, words: &Words) -> Vec<Section> {
        [self.outcome.brief(words), vec![Section::new(words.get("run.saved")).list(self.files.clone())]].concat()
    }

    fn sheet(&self, words: &Words) -> Option<jominy_table::Sheet> {
        self.outcome.sheet(words)
    }

    fn notices(&self) -> &[Notice] {
        self.outcome.notices()
    }

    fn heading(&self, words: &Words) -> Option<(String, String)> {
        self.outcome.heading(words)
    }
}
