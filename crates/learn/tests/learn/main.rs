//! Tests of the learners through the crate's public interface, a module for each topic.

mod simulated;

mod peers;
mod svr;
