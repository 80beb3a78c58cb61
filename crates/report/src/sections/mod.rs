//! How each command's outcome is described, one module a command.

mod compare;
mod explain;
mod export;
mod fit;

mod inspect;

mod backtest;
mod design;
mod experiments;
mod suggest;

mod predict;
mod select;
mod tune;

pub mod descriptors;
pub mod init;
mod record;
mod status;
