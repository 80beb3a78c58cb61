//! The files that one command reads and writes, so that it never writes over one that it needs.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jominy_table::Error;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub struct Claims(Mutex<Vec<(PathBuf, Access)>>);

impl Claims {
    /// Only reading may be shared, whichever claim comes first and however the path is spelt.
    pub fn claim(&self, path: &Path, access: Access) -> Result<(), Error> {
        let file = jominy_table::real_path(path);
        let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let path = path.display().to_string();
        match (claims.iter().find(|(known, _)| *known == file), access) {
            (None, _) => claims.push((file, access)),
            (Some((_, Access::Read)), Access::Read) => {}
            (Some((_, Access::Write)), Access::Write) => return Err(Error::WrittenTwice { path }),
            _ => return Err(Error::OutputIsInput { path }),
        }
        Ok(())
    }
}
