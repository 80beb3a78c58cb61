//! One run in a terminal: results on standard output; progress, notices and errors on standard error.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jominy_base::Progress;
use jominy_campaign::error::{Error as CampaignError, LedgerError};
use jominy_data::question::{self, Doubt};
use jominy_report::{Language, Words, text};
use jominy_study::{Error, RequestError};
use serde::Serialize;
use serde_json::json;

use crate::{Given, Invocation, Outcome, Refusal, asking, desktop};

const FAILED: u8 = 1;
const MISUSED: u8 = 2;
const INTERRUPTED: u8 = 130;

/// While a question waits, there is no work for Ctrl-C to stop.
static IS_ASKING: AtomicBool = AtomicBool::new(false);

/// Runs the command line, whose first item is the program's name, and gives the exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let Some(serving) = desktop::command(&arguments) else { return run_command(&arguments) };
    let status = run_command(&serving);
    if status != 0 {
        desktop::keep_window_open();
    }
    status
}

fn run_command(arguments: &[OsString]) -> u8 {
    let invocation = match Invocation::parse(arguments) {
        Ok(invocation) => invocation,
        Err(Refusal::Answer(text)) => return print(&text, &Words::new(Language::from_locale())),
        Err(Refusal::Usage(error, words)) => return complain(&error, &words, MISUSED),
    };
    let words = invocation.words;
    let json = invocation.wants_json();
    let progress = Progress::new();
    cancel_on_interrupt(progress.clone());
    let mut result = execute(invocation, Given::default(), &progress);
    if let Err(Error::Request(RequestError::RolesInDoubt { doubts, file, .. })) = &result
        && let Some(answers) = ask(doubts.clone(), file.as_deref(), &words)
        && let Ok(again) = Invocation::parse(arguments)
    {
        result = execute(again, Given { answers, ..Given::default() }, &progress);
    }
    if let Err(error @ Error::Campaign(CampaignError::Ledger(LedgerError::RecordNeedsConsent { .. }))) = &result
        && let Some(agrees) = consent(error, &words)
        && let Ok(again) = Invocation::parse(arguments)
    {
        if !agrees {
            return FAILED;
        }
        result = execute(again, Given { agrees, ..Given::default() }, &progress);
    }
    match result {
        Ok(outcome) => {
            for notice in &outcome.notices() {
                _ = writeln!(io::stderr(), "{}", words.notice(notice).lines(&words));
            }
            print(&if json { outcome.json() + "\n" } else { text::render(&outcome.brief(&words), &words) }, &words)
        }
        Err(error) => complain(&error, &words, if progress.check().is_ok() { FAILED } else { INTERRUPTED }),
    }
}

fn execute(invocation: Invocation, given: Given, progress: &Progress) -> Result<Box<dyn Outcome>, Error> {
    let words = invocation.words;
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        if io::stderr().is_terminal() {
            scope.spawn(|| show_progress(progress, waiting, &words));
        }
        let result = invocation.execute(given, progress);
        drop(finished);
        result
    })
}

/// None where nobody is there to answer.
fn at_terminal<T>(question: impl FnOnce() -> io::Result<T>) -> Option<T> {
    (io::stdin().is_terminal() && io::stderr().is_terminal()).then_some(())?;
    IS_ASKING.store(true, Ordering::Relaxed);
    let answer = question();
    IS_ASKING.store(false, Ordering::Relaxed);
    answer.ok()
}

fn consent(question: &Error, words: &Words) -> Option<bool> {
    at_terminal(|| asking::confirm(&words.error(question).text, words, io::stdin().lock(), io::stderr()))
}

/// `file` is the study file that will keep the answers.
fn ask(doubts: Vec<Doubt>, file: Option<&str>, words: &Words) -> Option<Vec<Doubt>> {
    let answers = at_terminal(|| asking::ask(doubts, words, io::stdin().lock(), io::stderr()))??;
    let note = match file {
        Some(file) => words.fill("roles.kept", json!({ "file": file })),
        None => words.fill("roles.next_time", json!({ "flags": question::flags(&answers) })),
    };
    _ = writeln!(io::stderr(), "{}\n", text::harmless(&note));
    Some(answers)
}

fn print(text: &str, words: &Words) -> u8 {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        // A reader such as `head` may leave early; that is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let cause = error.to_string();
            complain(&jominy_table::Error::CannotWrite { path: "stdout".into(), cause }, words, FAILED)
        }
        _ => 0,
    }
}

fn complain(error: &impl Serialize, words: &Words, status: u8) -> u8 {
    _ = writeln!(io::stderr(), "{}", words.error(error).lines(words));
    status
}

/// The first Ctrl-C lets the work stop cleanly; a second does not wait.
fn cancel_on_interrupt(progress: Progress) {
    // Without a handler Ctrl-C still ends the process, and writes are atomic.
    _ = ctrlc::set_handler(move || match progress.check() {
        Ok(()) if !IS_ASKING.load(Ordering::Relaxed) => progress.cancel(),
        _ => std::process::exit(INTERRUPTED.into()),
    });
}

fn show_progress(progress: &Progress, finished: Receiver<()>, words: &Words) {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len} {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid").progress_chars("=> "));
    while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
        if let Some(now) = progress.snapshot() {
            bar.set_length(now.total as u64);
            bar.set_position(now.done as u64);
            bar.set_message(words.stage(now));
        }
    }
    bar.finish_and_clear();
}
