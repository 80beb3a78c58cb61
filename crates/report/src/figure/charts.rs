//! The kinds of chart.

use super::{Layer, Numbers};

#[derive(Clone, Debug, PartialEq)]
pub enum Chart {
    Xy(Xy),
    Bars(Bars),
    Beeswarm(Beeswarm),
    Waterfall(Waterfall),
    HeatMap(HeatMap),
}

/// A string converts to a plain axis with that label, which should name the unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub log: bool,
    /// Where above zero, a log axis turns straight below this, and so has a place for zero.
    pub knee: f64,
    /// Shares from 0 to 1, ticked as percentages.
    pub percent: bool,
    /// If any, the values along the axis are indices into these.
    pub categories: Vec<String>,
    /// Values that the axis reaches even if the data do not.
    pub including: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Xy {
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
}

/// A row for each label, from the top down, with a bar or a dot for each series.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bars {
    pub axis: Axis,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
    pub dots: bool,
    /// Upright lines, each with its entry in the legend.
    pub references: Vec<(String, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub label: String,
    pub values: Vec<f64>,
    /// The ends of each value's interval; may be empty.
    pub low: Vec<f64>,
    pub high: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beeswarm {
    pub axis: Axis,
    pub shade_label: String,
    pub rows: Vec<Swarm>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Swarm {
    pub label: String,
    pub values: Vec<f64>,
    /// Coloured from low to high within the row. Empty or NaN is grey.
    pub shades: Vec<f64>,
}

/// From a starting value, by signed steps, to their sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waterfall {
    pub axis: Axis,
    pub start: (String, f64),
    pub steps: Vec<(String, f64)>,
    pub end_label: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeatMap {
    /// The axes, and whatever is drawn over the map.
    pub over: Xy,
    /// The cells' centres, ascending.
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// `values[j][i]` is at `xs[i]`, `ys[j]`.
    pub values: Vec<Vec<f64>>,
    /// Of the colour bar.
    pub label: String,
    pub palette: Palette,
    /// A level to trace, and its entry in the legend.
    pub contour: Option<(String, f64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Palette {
    #[default]
    Sequential,
    /// Even about zero, as for correlations.
    Diverging,
    /// From 0 to 1, ticked as percentages.
    Probability,
}

impl Axis {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    pub fn log_with_zero(self, knee: f64) -> Self {
        Self { knee, ..self.log() }
    }

    /// Where a value lies along the axis: in decades, on a log axis.
    pub(super) fn position(&self, value: f64) -> f64 {
        if self.log { value.midpoint(value.hypot(self.knee)).log10() } else { value }
    }

    pub fn percent(self) -> Self {
        Self { percent: true, ..self }
    }

    pub fn categories(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { categories: names.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn including(mut self, value: f64) -> Self {
        self.including.push(value);
        self
    }
}

impl<T: AsRef<str>> From<T> for Axis {
    fn from(label: T) -> Self {
        Self::new(label.as_ref())
    }
}

impl Xy {
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self { x: x.into(), y: y.into(), layers: Vec::new() }
    }

    pub fn layer(self, layer: Layer) -> Self {
        self.layers([layer])
    }

    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }
}

impl Bars {
    pub fn new(axis: impl Into<Axis>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { axis: axis.into(), labels: labels.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The label is for the legend, and may be empty.
    pub fn series(mut self, label: impl Into<String>, values: impl Numbers) -> Self {
        self.series.push(Series { label: label.into(), values: values.numbers(), ..Series::default() });
        self
    }

    /// The ends of the intervals of the series added last.
    pub fn error_bars(mut self, low: impl Numbers, high: impl Numbers) -> Self {
        if let Some(series) = self.series.last_mut() {
            series.low = low.numbers();
            series.high = high.numbers();
        }
        self
    }

    /// Dots in place of bars, on an axis that need not reach zero.
    pub fn dots(self) -> Self {
        Self { dots: true, ..self }
    }

    pub fn reference(mut self, label: impl Into<String>, value: f64) -> Self {
        self.references.push((label.into(), value));
        self
    }
}

impl Beeswarm {
    pub fn new(axis: impl Into<Axis>, shade_label: impl Into<String>) -> Self {
        Self { axis: axis.into(), shade_label: shade_label.into(), rows: Vec::new() }
    }

    pub fn row(mut self, label: impl Into<String>, values: impl Numbers, shades: impl Numbers) -> Self {
        self.rows.push(Swarm { label: label.into(), values: values.numbers(), shades: shades.numbers() });
        self
    }
}

impl Waterfall {
    pub fn new(
        axis: impl Into<Axis>,
        start: (String, f64),
        steps: impl IntoIterator<Item = (String, f64)>,
        end_label: impl Into<String>,
    ) -> Self {
        Self { axis: axis.into(), start, steps: steps.into_iter().collect(), end_label: end_label.into() }
    }
}

impl HeatMap {
    /// `values` has a row for each of `ys`.
    pub fn new(
        (x, xs): (impl Into<Axis>, impl Numbers),
        (y, ys): (impl Into<Axis>, impl Numbers),
        label: impl Into<String>,
        values: impl IntoIterator<Item = impl Numbers>,
    ) -> Self {
        let values = values.into_iter().map(Numbers::numbers).collect();
        Self { over: Xy::new(x, y), xs: xs.numbers(), ys: ys.numbers(), values, label: label.into(), ..Self::default() }
    }

    /// A matrix between two axes of categories, its first row on top.
    pub fn matrix(x: Axis, y: Axis, label: impl Into<String>, values: impl IntoIterator<Item = impl Numbers>) -> Self {
        let indices = |axis: &Axis| (0..axis.categories.len()).map(|index| index as f64);
        let xs = indices(&x).numbers();
        let ys = indices(&y).numbers();
        Self::new((x, xs), (y, ys), label, values)
    }

    pub fn palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    pub fn contour(self, label: impl Into<String>, level: f64) -> Self {
        Self { contour: Some((label.into(), level)), ..self }
    }

    pub fn layer(self, layer: Layer) -> Self {
        Self { over: self.over.layer(layer), ..self }
    }
}

macro_rules! charts {
    ($($kind:ident),*) => {
        $(impl From<$kind> for Chart {
            fn from(chart: $kind) -> Self {
                Self::$kind(chart)
            }
        })*
    };
}

charts!(Xy, Bars, Beeswarm, Waterfall, HeatMap);
