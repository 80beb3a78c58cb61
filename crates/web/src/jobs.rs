//! Long work in the background, one job a study, which the page polls and may cancel.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use jominy_base::Progress;
use jominy_report::Words;
use rayon::ThreadPool;
use serde_json::{Value, json};

use crate::fault::{Fault, Refusal};

pub struct Jobs {
    pool: Arc<ThreadPool>,
    /// Each study's latest, running or not.
    latest: Mutex<HashMap<String, Arc<Job>>>,
    errands: Mutex<HashMap<(String, &'static str), Progress>>,
}

pub struct Job {
    /// Counts the study's jobs, so that a tab cannot take another tab's for its own.
    id: u64,
    kind: &'static str,
    progress: Progress,
    ended: OnceLock<Result<Value, Fault>>,
}

impl Jobs {
    pub fn new(pool: ThreadPool) -> Self {
        Self { pool: Arc::new(pool), latest: Mutex::default(), errands: Mutex::default() }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Arc<Job>>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn start(
        &self,
        study: &str,
        kind: &'static str,
        work: impl FnOnce(&Progress) -> Result<Value, Fault> + Send + 'static,
    ) -> Result<Arc<Job>, Fault> {
        let mut all = self.all();
        let id = match all.get(study) {
            Some(last) if last.is_running() => return Err(Refusal::JobUnderWay.into()),
            last => last.map_or(1, |last| last.id + 1),
        };
        let job = Arc::new(Job { id, kind, progress: Progress::new(), ended: OnceLock::new() });
        all.insert(study.to_owned(), job.clone());
        let running = job.clone();
        let pool = self.pool.clone();
        std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| pool.install(|| work(&running.progress))));
            running.ended.get_or_init(|| outcome.unwrap_or(Err(Refusal::JobCrashed.into())));
        });
        Ok(job)
    }

    /// Work that writes nothing, and that the caller waits for. The study's next errand of that kind cancels it.
    pub fn errand<T: Send>(&self, study: &str, kind: &'static str, work: impl FnOnce(&Progress) -> T + Send) -> T {
        let progress = Progress::new();
        let key = (study.to_owned(), kind);
        let earlier = self.errands.lock().unwrap_or_else(PoisonError::into_inner).insert(key, progress.clone());
        earlier.iter().for_each(Progress::cancel);
        self.pool.install(|| work(&progress))
    }

    pub fn running(&self, study: &str) -> Option<Arc<Job>> {
        self.all().get(study).filter(|job| job.is_running()).cloned()
    }

    pub fn find(&self, study: &str, id: u64) -> Option<Arc<Job>> {
        self.all().get(study).filter(|job| job.id == id).cloned()
    }

    /// Cancels every job and waits for it, so that none is cut off while it writes.
    pub fn stop(&self) {
        self.errands.lock().unwrap_or_else(PoisonError::into_inner).values().for_each(Progress::cancel);
        let all = self.all();
        all.values().for_each(|job| job.cancel());
        for job in all.values() {
            job.ended.wait();
        }
    }
}

impl Job {
    fn is_running(&self) -> bool {
        self.ended.get().is_none()
    }

    pub fn cancel(&self) {
        self.progress.cancel();
    }

    pub fn view(&self, words: &Words) -> Value {
        let mut view = json!({ "id": self.id, "kind": self.kind, "running": false });
        match (self.ended.get(), self.progress.snapshot()) {
            (Some(Ok(result)), _) => view["result"] = result.clone(),
            (Some(Err(fault)), _) => view["problem"] = json!(fault.message(words)),
            (None, snapshot) => {
                view["running"] = true.into();
                view["stage"] = json!(snapshot.map(|now| words.stage(now)));
                view["share"] = json!(snapshot.map(|now| now.done as f64 / now.total.max(1) as f64));
            }
        }
        view
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs() -> Jobs {
        Jobs::new(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap())
    }

    fn until_cancelled(progress: &Progress) -> Result<Value, Fault> {
        loop {
            progress.check()?;
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_study_runs_one_job_at_a_time_and_cancelling_frees_it() {
        let jobs = jobs();
        let first = jobs.start("a", "run", until_cancelled).unwrap();
        assert_eq!(jobs.start("a", "run", until_cancelled).err(), Some(Refusal::JobUnderWay.into()));
        jobs.stop();
        assert_eq!(first.view(&Words::default())["problem"]["code"], "cancelled");
        assert_eq!(jobs.start("a", "run", |_| Ok(json!(7))).unwrap().ended.wait(), &Ok(json!(7)));
        assert!(jobs.find("a", 1).is_none());
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let job = jobs().start("a", "run", |_| panic!("on purpose")).unwrap();
        assert_eq!(job.ended.wait(), &Err(Refusal::JobCrashed.into()));
    }
}
