//! Metallurgy without files or models: elements, formulas, wt% and at%, and descriptors.

pub mod descriptors;
mod element;
mod formula;
mod property;
mod unit;

pub use descriptors::{DescriptorSet, Descriptors};
pub use element::Element;
pub use formula::{Formula, Notation};
pub use property::{Property, pair_enthalpy};
pub use unit::Unit;
