//! One opened [`Study`], and a method for each command. The command line, Python and the web app all call these.

mod cache;
pub mod choice;
mod commands;
mod error;
pub mod run;
mod study;

pub use cache::FitCache;
pub use commands::Planned;
pub use error::{Error, Need, RequestError};
pub use jominy_campaign::Notice;
pub use study::Study;
