//! How each command's outcome is described, one module a command.

mod analyze;
mod borrowing;
mod campaigns;
pub mod caps;
mod compare;
mod equation;
mod explain;
mod export;
mod export_workbook;
mod first_page;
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
mod word_targets;

pub mod descriptors;
pub mod init;
mod record;
mod status;
