//! Results, notices and errors as words, terminal text, HTML and figures. Nothing here computes a statistic.
//!
//! A result implements [`Describe`] once, in `sections/`, and every front end shows that one description.

mod document;
pub mod figure;
pub mod files;
pub mod html;
mod message;
pub mod numbers;
mod run_files;
mod sections;
pub mod text;
mod words;
pub mod workbook;

pub use document::{Block, Describe, Fact, Section, Table, Tone};
pub use figure::Figure;
pub use message::Message;
pub use run_files::RunFiles;
pub use sections::caps;
pub use sections::descriptors::dictionary;
pub use sections::init::study_text;
pub use words::{Language, Words};
