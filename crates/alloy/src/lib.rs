//! Metallurgy without files or models: elements, formulas, wt% and at%, and descriptors.

mod element;
mod formula;
mod unit;

pub use element::Element;
pub use formula::{Formula, Notation};
pub use unit::Unit;
