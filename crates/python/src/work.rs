//! Runs Rust work for Python: without the GIL, open to Ctrl-C, and with errors as exceptions.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jominy_base::Progress;
use jominy_report::{Language, Words};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

pyo3::import_exception!(jominy._errors, JominyError);

/// The same text as the command line prints, with the error's code beside it.
pub fn exception_in(words: &Words, error: &impl Serialize) -> PyErr {
    let message = words.error(error);
    let lines = message.lines(words);
    let label = words.fill("message.error", serde_json::json!({ "text": "" }));
    JominyError::new_err((lines.strip_prefix(&label).unwrap_or(&lines).to_owned(), message.code))
}

pub fn exception(error: impl Serialize) -> PyErr {
    exception_in(&Words::new(Language::from_locale()), &error)
}

/// Python runs signal handlers only on its main thread, so the work goes to the pool while this thread listens.
/// With `threads` at 0, every core is used.
pub fn interruptible<T: Send>(py: Python, threads: usize, work: impl FnOnce(&Progress) -> T + Send) -> PyResult<T> {
    let pool = pool(threads)?;
    let progress = Progress::new();
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            let progress = &progress;
            scope.spawn(move |_| _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(progress)))));
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(result) => return Ok(result.unwrap_or_else(|panic| resume_unwind(panic))),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| progress.cancel())?;
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the work always answers"),
                }
            }
        })
    })
}

/// A forked child has none of its parent's threads, so pools are kept by process.
fn pool(threads: usize) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<BTreeMap<(u32, usize), &ThreadPool>> = Mutex::new(BTreeMap::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool);
    }
    let pool =
        ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(pools.entry(key).or_insert(Box::leak(Box::new(pool))))
}
