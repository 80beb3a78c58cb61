//! Spaces, designs and batches, through the crate's public interface.

mod batches;
mod designs;
mod fixtures;
mod properties;
mod spaces;
mod windows;
