//! How far a job has come, and the switch that stops it. Work writes here; a front end polls.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

/// A stage that has run for less is not worth a forecast.
const LONG: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

#[derive(Clone, Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    current: Arc<Mutex<Option<Arc<Count>>>>,
}

#[derive(Debug)]
struct Count {
    name: &'static str,
    done: AtomicUsize,
    total: usize,
    started: Instant,
}

/// A stage under way. Steps may finish on any thread.
pub struct Stage {
    count: Arc<Count>,
    inner: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Snapshot {
    /// Looked up in the translation table under `stage`.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    /// Of this stage, at its pace so far. None until that is known.
    pub seconds_left: Option<u64>,
}

impl Count {
    fn after(&self, elapsed: Duration) -> Snapshot {
        let done = self.done.load(Relaxed);
        let is_known = elapsed >= LONG && (1..self.total).contains(&done);
        let left = || (elapsed.as_secs_f64() * (self.total - done) as f64 / done as f64).ceil() as u64;
        Snapshot { stage: self.name, done, total: self.total, seconds_left: is_known.then(left) }
    }
}

impl Progress {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn stage(&self, name: &'static str, total: usize) -> Stage {
        let count = Arc::new(Count { name, done: AtomicUsize::new(0), total, started: Instant::now() });
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = Some(count.clone());
        Stage { count, inner: Self { cancelled: self.cancelled.clone(), current: Arc::default() } }
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        let current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        current.as_ref().map(|count| count.after(count.started.elapsed()))
    }
}

impl Stage {
    /// For the work inside one step: it can be cancelled, but its own stages are not shown.
    pub fn inner(&self) -> &Progress {
        &self.inner
    }

    /// Counts one finished step.
    pub fn step(&self) -> Result<(), Cancelled> {
        self.count.done.fetch_add(1, Relaxed);
        self.inner.check()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_pace_once_the_work_is_long() {
        let stage = Progress::new().stage("validating", 5);
        let left = |seconds| stage.count.after(Duration::from_secs(seconds)).seconds_left;
        assert_eq!(left(10), None);
        stage.step().unwrap();
        assert_eq!([left(1), left(10)], [None, Some(40)]);
    }

    #[test]
    fn inner_stages_are_hidden_but_cancelled() {
        let progress = Progress::new();
        let outer = progress.stage("validating", 5);
        outer.step().unwrap();
        let inner = outer.inner().stage("tuning", 9);
        assert!(matches!(progress.snapshot(), Some(Snapshot { stage: "validating", done: 1, total: 5, .. })));
        progress.cancel();
        assert_eq!(inner.step(), Err(Cancelled));
    }
}
