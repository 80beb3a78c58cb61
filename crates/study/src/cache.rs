//! The last pipeline fitted, for a front end that opens the same study again and again.

use std::sync::{Arc, Mutex, PoisonError};

use jominy_model::Pipeline;

/// It saves time and changes nothing else: a pipeline is reused only for the fingerprint that it was fitted under.
#[derive(Debug, Default)]
pub struct FitCache(Mutex<Option<(u64, Arc<Pipeline>)>>);

impl FitCache {
    pub(crate) fn get(&self, fingerprint: u64) -> Option<Arc<Pipeline>> {
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.as_ref().filter(|(known, _)| *known == fingerprint).map(|(_, pipeline)| pipeline.clone())
    }

    pub(crate) fn put(&self, fingerprint: u64, pipeline: &Arc<Pipeline>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((fingerprint, pipeline.clone()));
    }
}
