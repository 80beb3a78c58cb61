//! Studies on disk: each is a folder with a `study.toml`. Every path that the app touches is checked here.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use jominy_data::error::StudyFileError;
use jominy_data::{Spec, study_file};
use jominy_study::{Error, Study};
use jominy_table::{ReadOptions, Table, real_path, write_atomically};

use crate::fault::{Fault, Refusal};

const STUDY_FILE: &str = "study.toml";
/// The served folder's own study, if it has one.
const HERE: &str = ".";
const REMOVED: &str = ".removed";
const LONGEST_NAME: usize = 60;

/// The folder that is served.
pub struct Library {
    pub root: PathBuf,
    /// The code of the server's language. A page's would not do: switching it must not change how a table is read.
    pub language: &'static str,
}

#[derive(Clone)]
pub struct Folder {
    pub name: String,
    pub path: PathBuf,
    language: &'static str,
}

impl Library {
    pub fn new(root: &Path, language: &'static str) -> io::Result<Self> {
        fs::read_dir(root)?;
        Ok(Self { root: real_path(root), language })
    }

    /// The latest changed first.
    pub fn studies(&self) -> Vec<Folder> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).chain([HERE.to_owned()]);
        let mut studies: Vec<Folder> = names.filter_map(|name| self.find(&name).ok()).collect();
        studies.sort_by_cached_key(|study| std::cmp::Reverse(study.path.metadata().and_then(|m| m.modified()).ok()));
        studies
    }

    pub fn find(&self, name: &str) -> Result<Folder, Fault> {
        let parts: Vec<Component> = Path::new(name).components().collect();
        let is_one_step = name == HERE || matches!(parts[..], [Component::Normal(only)] if only == name);
        let path = is_one_step.then(|| real_path(&self.root.join(name)));
        match path.filter(|path| path.starts_with(&self.root) && path.join(STUDY_FILE).is_file()) {
            Some(path) => Ok(Folder { name: name.to_owned(), path, language: self.language }),
            None => Err(Refusal::NothingThere { name: name.to_owned() }.into()),
        }
    }

    /// A new study, with its table if it has one. Nothing that exists is touched.
    pub fn create(&self, name: &str, mut spec: Spec, table: Option<(&str, &[u8])>) -> Result<Folder, Error> {
        let name = unused(&self.root, &safe_name(name), "");
        let folder = Folder { path: self.root.join(&name), name, language: self.language };
        fs::create_dir(&folder.path).map_err(|error| cannot_write(&folder.path, &error))?;
        spec.data = table.map(|(name, bytes)| folder.add_table(name, bytes)).transpose()?;
        write_atomically(&folder.path.join(STUDY_FILE), study_file::to_toml(&spec).as_bytes(), false)?;
        Ok(folder)
    }

    /// The study of a spreadsheet: the one that already has this very table, or else a new one.
    pub fn adopt(&self, file: &Path) -> Result<Folder, Error> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        check_table(Table::read(file, &ReadOptions::default()))?;
        let bytes = fs::read(file).map_err(|error| jominy_table::Error::unreadable(file, &error))?;
        let table_of = |folder: &Folder| fs::read(folder.study().ok()?.data_path()?).ok();
        let known = self.studies().into_iter().find(|folder| table_of(folder).as_ref() == Some(&bytes));
        known.map_or_else(|| self.create(split_name(&name).0, Spec::default(), Some((&name, &bytes))), Ok)
    }

    /// Gives the name that it got.
    pub fn rename(&self, folder: &Folder, name: &str) -> Result<String, Fault> {
        let wanted = safe_name(name);
        if wanted == folder.name {
            return Ok(wanted);
        }
        self.relocate(folder, &self.root, &wanted)
    }

    /// Nothing is deleted: the folder goes where no study is looked for.
    pub fn remove(&self, folder: &Folder) -> Result<(), Fault> {
        let bin = Folder { name: HERE.into(), path: self.root.clone(), language: self.language }.file(REMOVED)?;
        fs::create_dir_all(&bin).map_err(|error| cannot_write(&bin, &error))?;
        self.relocate(folder, &bin, &folder.name).map(drop)
    }

    fn relocate(&self, folder: &Folder, into: &Path, name: &str) -> Result<String, Fault> {
        if !folder.is_movable() {
            return Err(Refusal::OutsideFolder { path: "..".into() }.into());
        }
        let name = unused(into, name, "");
        fs::rename(self.root.join(&folder.name), into.join(&name))
            .map_err(|error| cannot_write(&folder.path, &error))?;
        Ok(name)
    }
}

impl Folder {
    /// The served folder itself stays where it is.
    pub fn is_movable(&self) -> bool {
        self.name != HERE
    }

    pub fn title(&self) -> String {
        self.path.file_name().map_or_else(|| self.name.clone(), |name| name.to_string_lossy().into())
    }

    /// A path inside the folder, which need not exist yet. Neither `..` nor a link may lead out.
    pub fn file(&self, relative: impl AsRef<Path>) -> Result<PathBuf, Fault> {
        let path = self.path.join(&relative);
        let existing = path.ancestors().find(|path| path.symlink_metadata().is_ok());
        let is_inside = existing.is_some_and(|path| path.exists() && real_path(path).starts_with(&self.path));
        if is_inside && !path.components().any(|part| part == Component::ParentDir) {
            return Ok(path);
        }
        Err(Refusal::OutsideFolder { path: relative.as_ref().display().to_string() }.into())
    }

    pub fn read(&self, relative: &str) -> Result<Vec<u8>, Fault> {
        fs::read(self.file(relative)?).map_err(|_| Refusal::NothingThere { name: relative.to_owned() }.into())
    }

    /// Tells one text of the study file from another.
    pub fn revision(&self) -> Result<String, Fault> {
        Ok(digest(self.read(STUDY_FILE)?))
    }

    /// The study, provided that its file is still the one that the page has seen.
    pub fn study_at(&self, revision: &str) -> Result<Study, Fault> {
        let study = self.study()?;
        if self.revision()? == revision { Ok(study) } else { Err(Refusal::EditedElsewhere.into()) }
    }

    pub fn study(&self) -> Result<Study, Fault> {
        let study = Study::open(&self.file(STUDY_FILE)?)?.read_in(self.language);
        let others = study.spec().also.iter().map(|other| &other.data);
        for path in study.spec().data.iter().chain(others).chain(study.ledger().map(|ledger| &ledger.path)) {
            self.file(path)?;
        }
        Ok(study)
    }

    /// Replaces the study file. One that was written by hand is kept beside it, for the sake of its comments.
    pub fn save(&self, before: &Spec, spec: &Spec) -> Result<(), Fault> {
        if before == spec {
            return Ok(());
        }
        let earlier = self.read(STUDY_FILE)?;
        let text = study_file::to_toml(spec);
        if text.len() as u64 > study_file::MAX_BYTES {
            return Err(StudyFileError::StudyTooLarge { at: Default::default() }.into());
        }
        study_file::parse(&text, STUDY_FILE)?;
        if earlier != study_file::to_toml(before).as_bytes() {
            write_atomically(&self.file(unused(&self.path, "study.toml", ".bak"))?, &earlier, false)?;
        }
        Ok(write_atomically(&self.file(STUDY_FILE)?, text.as_bytes(), true)?)
    }

    /// Keeps a copy under a name that is free, even of links, and gives that name.
    pub fn add_table(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        let (stem, extension) = split_name(name);
        let name = unused(&self.path, &safe_name(stem), &format!(".{extension}"));
        write_atomically(&self.path.join(&name), bytes, false)?;
        Ok(name.into())
    }
}

pub fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    jominy_table::Error::CannotWrite { path: path.display().to_string(), cause: error.to_string() }.into()
}

/// Refuses what is no table. One that only needs other settings is let in, for the data page to mend.
pub fn check_table(read: Result<Table, jominy_table::Error>) -> Result<(), Error> {
    use jominy_table::Error::{NoRows, RowTooLong, WrongEncoding};
    match read {
        Ok(_) | Err(NoRows { .. } | RowTooLong { .. } | WrongEncoding { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// An upload's stem and extension. Tables are read by their content, so any other extension becomes `txt`.
pub fn split_name(name: &str) -> (&str, &'static str) {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let known =
        ["xlsx", "xlsm", "xls", "ods", "csv", "tsv"].into_iter().find(|known| extension.eq_ignore_ascii_case(known));
    (stem, known.unwrap_or("txt"))
}

/// A name for one file or folder, on any system.
fn safe_name(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || " -_+()（）".contains(c) { c } else { '-' };
    let name: String = name.chars().map(plain).take(LONGEST_NAME).collect();
    let name = name.trim_matches([' ', '-']);
    let device = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    let is_reserved = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&&*device);
    if name.is_empty() || is_reserved { format!("study {name}").trim().to_owned() } else { name.to_owned() }
}

fn unused(folder: &Path, stem: &str, ending: &str) -> String {
    let mut names =
        (1..).map(|copy| if copy == 1 { format!("{stem}{ending}") } else { format!("{stem}-{copy}{ending}") });
    names.find(|name| folder.join(name).symlink_metadata().is_err()).unwrap_or_default()
}
