use std::path::PathBuf;

use clap::Args;
use jominy_campaign::suggest;
use jominy_plan::Strategy;
use jominy_report::{Describe, RunFiles, Section, Words, files};
use jominy_study::run::{Next, Options, Outcome};
use jominy_study::{Error, Notice, Study, choice};
use serde::Serialize;

use crate::context::Context;
use crate::flags::{Data, Model};

const REPORT: &str = "report.html";
const NEXT: &str = "next.xlsx";

#[derive(Args)]
pub struct Run {
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[arg(short = 'n', long, value_name = "N", default_value_t = suggest::Options::default().count, hide_default_value = true)]
    count: usize,
    #[arg(long, value_name = "NAME")]
    strategy: Option<Strategy>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    not_replaced: Option<Notice>,
}

impl Run {
    pub fn run(self, context: &Context) -> Result<Saved, Error> {
        let Context { words, progress, force, .. } = context;
        let study = context.study(&self.data, &self.model)?;
        let strategy = self.strategy.unwrap_or_default();
        context.check_models([choice::for_batch(&study.spec().model, strategy)])?;
        let options = Options { next: suggest::Options { count: self.count, strategy, candidates: None } };
        let folder = self.output.unwrap_or_else(|| unused_folder(&study.name()));
        [REPORT, NEXT, RunFiles::TABLES, RunFiles::MODEL]
            .into_iter()
            .try_for_each(|name| context.check_free(&folder.join(name)))?;

        let plan = |study: &Study| {
            let outcome = study.run(&options, progress)?;
            progress.stage("writing", 1).inner().check()?;
            let made = RunFiles::new(outcome, &[(REPORT.into(), *words)], words);
            made.check_free(&folder, *force)?;
            let sheet = files::sheet(&made.outcome, folder.join(NEXT), *force, words)?;
            Ok((made, sheet))
        };
        let made = study.issue(plan, progress)?;
        let not_replaced = made.write(&folder, *force)?;

        let next = (!matches!(made.outcome.next, Next::Exhausted | Next::NoChoice)).then_some(NEXT);
        let names = [Some(REPORT), next, Some(RunFiles::TABLES), Some(RunFiles::MODEL), Some(RunFiles::FIGURES)];
        let files = names.into_iter().flatten().map(|name| folder.join(name).display().to_string()).collect();
        Ok(Saved { outcome: made.outcome, files, not_replaced })
    }
}

fn unused_folder(name: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{name}-run-{number}"));
    let names = [format!("{name}-run")].into_iter().chain(numbered);
    names.map(PathBuf::from).find(|folder| !folder.exists()).unwrap_or_default()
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

    fn notices(&self) -> Vec<Notice> {
        self.outcome.notices().into_iter().chain(self.not_replaced.clone()).collect()
    }

    fn heading(&self, words: &Words) -> Option<(String, String)> {
        self.outcome.heading(words)
    }
}
