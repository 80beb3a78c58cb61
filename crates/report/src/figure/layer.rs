//! What can be drawn on a pair of axes. Layers are drawn in the order given.

use super::Numbers;

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub mark: Mark,
    /// Its entry in the legend, if not empty.
    pub label: String,
    /// By default the nth line, band or set of points takes the nth colour, and guides are grey.
    pub colour: Option<Colour>,
    pub dashed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// One of eight that colour-blind readers can tell apart. Points also change shape.
    Series(usize),
    Muted,
    Alert,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Points(Points),
    Line { x: Vec<f64>, y: Vec<f64> },
    Curves { x: Vec<f64>, curves: Vec<Vec<f64>> },
    Band { x: Vec<f64>, low: Vec<f64>, high: Vec<f64> },
    Columns { x: Vec<f64>, y: Vec<f64> },
    Rug(Vec<f64>),
    Horizontal(f64),
    Diagonal,
    Region { x: [f64; 2], y: [f64; 2] },
}

/// Everything but `x` and `y` may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    pub flag_label: String,
    pub flags: Vec<bool>,
    pub shade_label: String,
    pub shades: Vec<f64>,
}

impl Layer {
    fn new(mark: Mark) -> Self {
        Self { mark, label: String::new(), colour: None, dashed: false }
    }

    pub fn points(x: impl Numbers, y: impl Numbers) -> Self {
        Self::new(Mark::Points(Points { x: x.numbers(), y: y.numbers(), ..Points::default() }))
    }

    pub fn line(x: impl Numbers, y: impl Numbers) -> Self {
        Self::new(Mark::Line { x: x.numbers(), y: y.numbers() })
    }

    /// Many faint lines over the same `x`.
    pub fn curves(x: impl Numbers, curves: impl IntoIterator<Item = impl Numbers>) -> Self {
        Self::new(Mark::Curves { x: x.numbers(), curves: curves.into_iter().map(Numbers::numbers).collect() })
    }

    pub fn band(x: impl Numbers, low: impl Numbers, high: impl Numbers) -> Self {
        Self::new(Mark::Band { x: x.numbers(), low: low.numbers(), high: high.numbers() })
    }

    /// Upright bars from zero, centred on `x`, as in a histogram.
    pub fn columns(x: impl Numbers, y: impl Numbers) -> Self {
        Self::new(Mark::Columns { x: x.numbers(), y: y.numbers() })
    }

    /// Ticks along the bottom that show where there is data.
    pub fn rug(x: impl Numbers) -> Self {
        Self::new(Mark::Rug(x.numbers()))
    }

    pub fn horizontal(y: f64) -> Self {
        Self::new(Mark::Horizontal(y)).dashed()
    }

    /// The line y = x. It gives both axes the same range and length.
    pub fn diagonal() -> Self {
        Self::new(Mark::Diagonal).dashed()
    }

    /// A box. An infinite side runs to the edge of the chart.
    pub fn region(x: [f64; 2], y: [f64; 2]) -> Self {
        Self::new(Mark::Region { x, y })
    }

    pub fn x_range(low: f64, high: f64) -> Self {
        Self::region([low, high], [f64::NEG_INFINITY, f64::INFINITY])
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// For points: the ends of each one's upright bar.
    pub fn error_bars(mut self, low: impl Numbers, high: impl Numbers) -> Self {
        if let Mark::Points(points) = &mut self.mark {
            points.low = low.numbers();
            points.high = high.numbers();
        }
        self
    }

    /// For points: those to single out.
    pub fn flags(mut self, label: impl Into<String>, flags: impl IntoIterator<Item = bool>) -> Self {
        if let Mark::Points(points) = &mut self.mark {
            points.flag_label = label.into();
            points.flags = flags.into_iter().collect();
        }
        self
    }

    /// For points: a third value, shown by colour, with a colour bar.
    pub fn shades(mut self, label: impl Into<String>, values: impl Numbers) -> Self {
        if let Mark::Points(points) = &mut self.mark {
            points.shade_label = label.into();
            points.shades = values.numbers();
        }
        self
    }
}
