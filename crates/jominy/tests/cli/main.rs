//! The program as a user meets it: each test runs the real binary in a folder of its own.

mod bench;

mod compare;
mod experiments;
mod export;
mod fit;

mod inspect;
mod select;
mod tune;
