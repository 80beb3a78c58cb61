//! What Windows asks of paths, and of files that another program has open.

use std::io;
use std::path::{Path, PathBuf};

/// The one spelling of a path, as a user would write it: whole, and with its links followed. It need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(whole.strip_prefix(above).ok()?);
        Some(real.to_str().and_then(without_prefix).map_or(real, PathBuf::from))
    };
    whole.ancestors().find_map(resolved).unwrap_or(whole)
}

/// The standard library puts `\\?\` back where a path is too long without it. The `dunce` crate would leave it on long
/// paths and on network folders, so that a folder and the files in it could be spelt differently.
fn without_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    let on_drive = || rest.get(1..2).filter(|mark| *mark == ":").map(|_| rest.to_owned());
    rest.strip_prefix(r"UNC\").map(|share| format!(r"\\{share}")).or_else(on_drive)
}

/// For a library that hands a path to Windows as it is, where it would be cut off at 260 characters.
pub fn long_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(folder.canonicalize()?.join(path.file_name().ok_or(error)?))
    })
}

/// Whether another program keeps a file from being replaced, as Excel does with each that it has open.
#[cfg(windows)]
pub fn is_in_use(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE: u32 = 0x1_0000;
    const SHARING_VIOLATION: i32 = 32;
    let opened = std::fs::OpenOptions::new().access_mode(DELETE).open(path);
    opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

#[cfg(not(windows))]
pub fn is_in_use(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_network_folders_are_spelt_as_explorer_spells_them() {
        assert_eq!(without_prefix(r"\\?\D:\实验 数据\a.xlsx").unwrap(), r"D:\实验 数据\a.xlsx");
        assert_eq!(without_prefix(r"\\?\UNC\lab\share\a.xlsx").unwrap(), r"\\lab\share\a.xlsx");
        assert_eq!(without_prefix(r"\\?\Volume{1}\a.xlsx"), None);
    }
}
