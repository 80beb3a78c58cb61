//! The one way in which a file is written: whole, or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, is_in_use, long_path};

/// Writes beside `path` and renames. Without `force`, it refuses a path that is taken.
pub fn write_atomically(path: &Path, bytes: &[u8], force: bool) -> Result<(), Error> {
    stream(path, force, |file| file.write_all(bytes))
}

/// Larger files are tables of predictions, which can be made again faster than a disk can confirm them.
const LARGEST_SYNCED: u64 = 4_000_000;

pub(crate) fn stream(
    path: &Path,
    force: bool,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> Result<(), Error> {
    write(path, force, fill).map_err(|error| {
        let name = path.display().to_string();
        match error.kind() {
            io::ErrorKind::AlreadyExists if !force => Error::FileExists { path: name },
            _ if is_in_use(path) => Error::FileInUse { path: name },
            _ => Error::CannotWrite { path: name, cause: error.to_string() },
        }
    })
}

fn write(path: &Path, force: bool, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(io::Error::other)?;
    // This also follows a link, which is written through rather than over.
    let path = long_path(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `make_in` leaves the permissions to the umask, where `tempfile_in` would make the file private.
    let mut draft = tempfile::Builder::new().prefix(".jominy").make_in(folder, |draft| fs::File::create_new(draft))?;
    fill(draft.as_file_mut())?;
    if let Some(existing) = existing.filter(|_| force) {
        draft.as_file().set_permissions(existing.permissions())?;
        // A power cut must not trade the old content for an empty file.
        if draft.as_file().metadata()?.len() <= LARGEST_SYNCED {
            draft.as_file().sync_data()?;
        }
    }
    let saved = if force { draft.persist(&path) } else { draft.persist_noclobber(&path) };
    saved.map(drop).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_by_force_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out/next.csv");
        write_atomically(&path, b"one", false).unwrap();
        assert!(matches!(write_atomically(&path, b"two", false), Err(Error::FileExists { .. })));
        assert_eq!(fs::read(&path).unwrap(), b"one");
        write_atomically(&path, b"two", true).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }
}
