//! A start from the desktop: a double click on the program, or a file dropped on it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jominy_report::{Language, Words};

/// Where studies are kept for someone who names no folder.
pub fn studies_folder() -> PathBuf {
    documents().unwrap_or_default().join("jominy")
}

/// Windows knows where Documents has been moved to, as it is by OneDrive.
#[cfg(windows)]
fn documents() -> Option<PathBuf> {
    known_folders::get_known_folder_path(known_folders::KnownFolder::Documents)
}

#[cfg(not(windows))]
fn documents() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join("Documents"))
}

/// Whether the console was opened for this program alone, and so closes with it.
#[cfg(windows)]
fn has_own_window() -> bool {
    let mut sharers = [0; 2];
    // SAFETY: the count is that of the buffer.
    let count = unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(sharers.as_mut_ptr(), 2) };
    count == 1 && io::IsTerminal::is_terminal(&io::stdout())
}

#[cfg(not(windows))]
fn has_own_window() -> bool {
    false
}

/// The `serve` command that such a start stands for. None for any other start.
pub fn command(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let (program, rest) = arguments.split_first()?;
    // No command's name has a dot, and Explorer gives whole paths.
    let is_dropped = |path: &Path| path.exists() && (path.is_absolute() || path.extension().is_some());
    let opened = match rest {
        [] => has_own_window().then(|| vec![studies_folder().into()])?,
        _ => rest.iter().map(Path::new).all(is_dropped).then(|| rest.to_vec())?,
    };
    Some([program.clone(), "serve".into()].into_iter().chain(opened).collect())
}

/// Keeps a message in view until it has been read.
pub fn keep_window_open() {
    if has_own_window() {
        _ = writeln!(io::stderr(), "\n{}", Words::new(Language::from_locale()).get("serve.close"));
        _ = io::stdin().read_line(&mut String::new());
    }
}
