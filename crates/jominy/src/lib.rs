//! The command line. It is a library, so that the Python package can ship the same commands.

mod arguments;
mod asking;
mod claims;
mod commands;
mod context;
mod desktop;
mod flags;
mod idle;
mod terminal;

pub use arguments::{Invocation, Refusal, UsageError, flags};
pub use commands::Saved;
pub use context::{Given, Outcome};
pub use terminal::run;
