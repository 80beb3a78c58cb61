//! Figures as plain data, which sections fill in. Colours, ticks, legends and layout are settled when one is drawn.
//!
//! ```text
//! let chart = Xy::new("Measured (HV)", "Predicted (HV)")
//!     .layer(Layer::diagonal())
//!     .layer(Layer::points(measured, predicted).error_bars(low, high).flags("Surprising", surprising));
//! Figure::new("predicted-hardness", title, chart).caption(caption)
//! ```
//!
//! Values that are not finite are skipped.

mod canvas;
mod charts;
mod colours;
mod contour;
mod files;
mod frame;
mod layer;
mod layout;
mod legend;
mod map;
mod pdf;
mod plot;
mod png;
mod rows;
mod scale;
mod sheet;

pub use charts::{Axis, Bars, Beeswarm, Chart, HeatMap, Palette, Series, Swarm, Waterfall, Xy};
pub use files::files;
pub(crate) use files::named;
pub use layer::{Colour, Layer, Mark, Points};
pub use scale::ticks;

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The stem of its files. It may hold users' text: it is made safe and unique when files are written.
    pub name: String,
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// Each chart under its own small title, which may be empty.
    pub panels: Vec<(String, Chart)>,
}

impl Figure {
    pub fn new(name: impl Into<String>, title: impl Into<String>, chart: impl Into<Chart>) -> Self {
        Self::panels(name, title, [(String::new(), chart)])
    }

    /// Small multiples, under one legend. X-y charts whose y axes have the same label share one scale.
    pub fn panels(
        name: impl Into<String>,
        title: impl Into<String>,
        panels: impl IntoIterator<Item = (String, impl Into<Chart>)>,
    ) -> Self {
        let panels = panels.into_iter().map(|(title, chart)| (title, chart.into())).collect();
        Self { name: name.into(), title: title.into(), caption: String::new(), panels }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }
}

/// Numbers, owned or borrowed: a `Vec`, a slice or an iterator.
pub trait Numbers {
    fn numbers(self) -> Vec<f64>;
}

impl<I: IntoIterator<Item: std::borrow::Borrow<f64>>> Numbers for I {
    fn numbers(self) -> Vec<f64> {
        self.into_iter().map(|value| *std::borrow::Borrow::borrow(&value)).collect()
    }
}
