//! Studies through the library, with their files in a scratch folder.

mod ledger;
