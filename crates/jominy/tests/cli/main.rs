//! The program as a user meets it: each test runs the real binary in a folder of its own.

mod bench;

mod analyze;
mod as_made;
mod awkward;
mod borrowing;
mod compare;
mod descriptors;
mod equation;
mod experiments;
mod explain;
mod export;
mod first_page;
mod fit;
mod flags;
mod formats;
mod init;
mod left_out;
mod mishaps;
mod one_answer;
mod roles;
mod run;

mod inspect;
mod ledger;
mod scoring;
mod select;
mod serve;
mod tune;
mod window;
mod words;
mod workbooks;

mod makeable;
mod optimize;
mod proposals;
