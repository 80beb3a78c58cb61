//! Every error and notice of this crate and of those below it.

mod dataset;
mod oddity;
mod study_file;

pub use dataset::{Cases, DataError, DataNotice, Guesses, Matching};
use jominy_base::{Cancelled, gather};
pub use oddity::Oddity;
pub use study_file::{Line, NotationError, StudyFileError};

gather! {
    /// Why a job stopped.
    Error {
        Table(jominy_table::Error),
        Expr(jominy_base::ExprError),
        Learn(jominy_learn::Error),
        Plan(jominy_plan::Error),
        Data(DataError),
        Notation(NotationError),
        StudyFile(StudyFileError),
    }
}

gather! {
    /// What the user should know about how a table was read.
    Notice {
        Table(jominy_table::Notice),
        Data(DataNotice),
        Oddity(Oddity),
    }
}

jominy_base::errors!(Error, DataError, NotationError, StudyFileError);

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Learn(cancelled.into())
    }
}
