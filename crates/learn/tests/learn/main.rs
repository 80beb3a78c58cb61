//! Tests of the learners through the crate's public interface, a module for each topic.

mod simulated;

mod blend;
mod borrowing;
mod comparison;
mod contract;
mod gp;
mod intervals;
mod peers;
mod search;
mod selection;
mod shapley;
mod svr;
