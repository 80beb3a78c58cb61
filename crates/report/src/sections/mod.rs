//! How each command's outcome is described, one module a command.

mod analyze;
pub mod caps;
mod compare;
mod explain;
mod export;
mod fit;

mod inspect;

mod backtest;
mod design;
mod experiments;
mod suggest;

mod optimize;
mod precedent;
mod predict;
mod recipes;
mod repertoire;
mod run;
mod scoring;
mod select;
mod tune;
mod window;

pub mod descriptors;
pub mod init;
mod record;
mod status;
