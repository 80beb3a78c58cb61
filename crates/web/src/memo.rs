//! Remembers the last thing made, for as long as what it was made from stays the same.

use std::sync::{Arc, Mutex, PoisonError};

pub struct Memo<T>(Mutex<Option<(String, Arc<T>)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Memo<T> {
    pub fn get<E>(&self, key: String, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = last().as_ref().filter(|(known, _)| *known == key) {
            return Ok(known.clone());
        }
        let made = Arc::new(make()?);
        *last() = Some((key, made.clone()));
        Ok(made)
    }
}
