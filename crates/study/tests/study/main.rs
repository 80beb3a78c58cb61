//! Studies through the library, with their files in a scratch folder.

mod copies;
mod entries;
mod lab;
mod ledger;
mod others;
