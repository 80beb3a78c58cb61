//! What to make next and what has come of it: the ledger, the allowed recipes, designs, batches and windows.

pub mod analyze;
pub mod backtest;
mod best;
mod campaign;
pub mod demands;
pub mod design;
pub mod error;
pub mod ledger;
mod modesty;
pub mod optimize;
pub mod precedent;
pub mod profile;
pub mod record;
mod restraint;
mod shares;
pub mod space;
pub mod status;
pub mod suggest;
pub mod surrogate;
pub mod window;
mod word_limits;

pub use campaign::Campaign;
pub use error::{Error, Notice};
pub use word_limits::learn_making;
