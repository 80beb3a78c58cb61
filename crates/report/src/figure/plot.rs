//! Draws layers on a pair of axes.

use std::collections::HashSet;
use std::mem::discriminant;

use super::canvas::{Canvas, Path, Pen};
use super::colours::{ALERT, GREY, INK, SHADES, SOFT, WHITE, step_of};
use super::frame::{ColourBar, Frame, Height};
use super::legend::{Legend, Swatch};
use super::scale::{Scale, extent};
use super::{Axis, Colour, Layer, Mark, Points, Xy};

pub const SHADE_STEPS: usize = 16;
const MOST_CURVES: usize = 100;
const MOST_ERROR_BARS: usize = 1500;

impl Xy {
    pub(super) fn is_square(&self) -> bool {
        self.layers.iter().any(|layer| layer.mark == Mark::Diagonal)
    }

    pub(super) fn shaded(&self) -> Option<&Points> {
        self.layers.iter().find_map(|layer| match &layer.mark {
            Mark::Points(points) if points.shades.iter().any(|shade| shade.is_finite()) => Some(points),
            _ => None,
        })
    }

    /// The values that each axis must reach.
    pub(super) fn reach(&self) -> [Vec<f64>; 2] {
        let [mut xs, mut ys] = [Vec::new(), Vec::new()];
        for layer in &self.layers {
            let (x, y): (&[f64], Vec<&[f64]>) = match &layer.mark {
                Mark::Points(points) => (&points.x, vec![&points.y, &points.low, &points.high]),
                Mark::Line { x, y } => (x, vec![y]),
                Mark::Curves { x, curves } => (x, curves.iter().map(Vec::as_slice).collect()),
                Mark::Band { x, low, high } => (x, vec![low, high]),
                Mark::Columns { x, y } => {
                    let half = spacing(x) / 2.0;
                    xs.extend(x.iter().flat_map(|x| [x - half, x + half]));
                    (x, vec![y, &[0.0]])
                }
                Mark::Rug(x) => (x, vec![]),
                Mark::Horizontal(y) => (&[], vec![std::slice::from_ref(y)]),
                Mark::Diagonal => continue,
                Mark::Region { x, y } => (x, vec![y]),
            };
            xs.extend(x);
            ys.extend(y.into_iter().flatten());
        }
        if self.is_square() {
            xs.extend(ys.iter().chain(&self.x.including).chain(&self.y.including));
            ys.clone_from(&xs);
        }
        [xs, ys]
    }

    /// The y axis also reaches `shared`. Returns the height.
    pub(super) fn draw(&self, canvas: &mut Canvas, legend: &mut Legend, width: f64, shared: &[f64]) -> f64 {
        let [xs, mut ys] = self.reach();
        ys.extend(shared);
        let mut y = Scale::new(&self.y, &ys, 0.05);
        if self.layers.iter().any(|layer| matches!(layer.mark, Mark::Columns { .. })) {
            y = y.grounded(&ys);
        }
        let shaded = self.shaded().map(|points| (Axis::new(&points.shade_label), &points.shades));
        let scale = shaded.as_ref().map(|(axis, shades)| Scale::new(axis, shades, 0.0));
        let bar = scale.map(|scale| ColourBar { scale, ramp: SHADES, steps: SHADE_STEPS });
        let height = if self.is_square() { Height::Square } else { Height::Fixed((0.5 * width).clamp(150.0, 290.0)) };
        let x = Scale::new(&self.x, &xs, if self.is_square() { 0.05 } else { 0.03 });
        let frame = Frame::draw(canvas, [x, y], (width, height), bar.as_ref());
        Painter { canvas, legend, frame: &frame, shades: bar.as_ref().map(|bar| &bar.scale), on_map: false }
            .paint(self);
        frame.height
    }
}

/// The least gap between neighbours.
fn spacing(x: &[f64]) -> f64 {
    extent(x.windows(2).map(|pair| (pair[1] - pair[0]).abs())).map_or(1.0, |[least, _]| least)
}

/// The size and opacity of each of so many dots.
pub fn dot(colour: &str, count: usize) -> Pen<'_> {
    let (width, opacity) = match count {
        0..=40 => (8.0, 0.9),
        41..=150 => (6.5, 0.75),
        151..=600 => (5.0, 0.6),
        _ => (3.6, 0.5),
    };
    Pen::new(colour, width).faint(opacity)
}

/// Drops what is not finite and, in a crowd, what others would hide.
fn thinned<T>(dots: impl Iterator<Item = T>, centre: fn(&T) -> [f64; 2]) -> Vec<T> {
    let mut dots: Vec<T> = dots.filter(|dot| centre(dot).iter().all(|along| along.is_finite())).collect();
    if dots.len() > 1200 {
        let mut taken = HashSet::new();
        dots.retain(|dot| taken.insert(centre(dot).map(|along| (along / 2.0) as i32)));
    }
    dots
}

fn visible(centres: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
    thinned(centres, |centre| *centre)
}

/// Each dot in the colour of its share, from 0 to 1, or grey where that is NaN.
pub fn shaded_dots(canvas: &mut Canvas, dots: impl Iterator<Item = ([f64; 2], f64)>, pen: Pen) {
    let mut groups = vec![Vec::new(); SHADE_STEPS + 1];
    for (centre, share) in thinned(dots, |dot| dot.0) {
        groups[if share.is_nan() { 0 } else { 1 + step_of(share, SHADE_STEPS) }].push(centre);
    }
    for (index, group) in groups.iter().enumerate() {
        let colour = index.checked_sub(1).map_or(GREY.to_owned(), |step| SHADES.step(step, SHADE_STEPS));
        canvas.markers(group, 0, Pen::new(&colour, pen.width));
    }
}

pub struct Painter<'a> {
    pub canvas: &'a mut Canvas,
    pub legend: &'a mut Legend,
    pub frame: &'a Frame<'a>,
    pub shades: Option<&'a Scale<'a>>,
    /// Over a heat map, marks are dark and nothing is tinted.
    pub on_map: bool,
}

impl Painter<'_> {
    pub fn paint(&mut self, chart: &Xy) {
        for (index, layer) in chart.layers.iter().enumerate() {
            let alike =
                |other: &&Layer| other.colour.is_none() && discriminant(&other.mark) == discriminant(&layer.mark);
            let colour = layer.colour.unwrap_or(Colour::Series(chart.layers[..index].iter().filter(alike).count()));
            let hex = match (&layer.mark, layer.colour) {
                (_, Some(Colour::Muted)) if self.on_map => INK,
                (_, Some(colour)) => colour.hex(),
                (Mark::Region { .. }, _) if self.on_map => ALERT,
                _ if self.on_map => INK,
                (Mark::Horizontal(_) | Mark::Diagonal | Mark::Rug(_), _) => SOFT,
                (Mark::Curves { .. }, _) => GREY,
                (Mark::Region { .. }, _) => Colour::Series(2).hex(),
                _ => colour.hex(),
            };
            match &layer.mark {
                Mark::Points(points) => self.points(points, &layer.label, hex, colour.shape()),
                mark => {
                    let swatch = self.mark(mark, Pen::new(hex, 2.0).dashed(layer.dashed));
                    self.legend.add(&layer.label, swatch);
                }
            }
        }
    }

    fn mark(&mut self, mark: &Mark, mut pen: Pen<'static>) -> Swatch {
        let Frame { x: across, y: up, .. } = self.frame;
        let curve = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(&x, &y)| self.frame.at(x, y)).collect::<Vec<_>>();
        let mut path = Path::default();
        match mark {
            Mark::Points(_) => {}
            Mark::Line { x, y } => path.through(curve(x, y)),
            Mark::Curves { x, curves } => {
                curves
                    .iter()
                    .step_by(curves.len().div_ceil(MOST_CURVES).max(1))
                    .for_each(|y| path.through(curve(x, y)));
                pen = Pen::new(pen.colour, 0.8).faint(0.4);
            }
            Mark::Band { x, low, high } => {
                let edge =
                    |y: &[f64]| x.iter().zip(y).map(|(&x, &y)| [across.at(x), up.clamped(y)]).collect::<Vec<_>>();
                let outline = edge(low).into_iter().chain(edge(high).into_iter().rev());
                path.through(outline.filter(|[x, y]| (x + y).is_finite()));
                return self.patch(&path, pen.colour, 0.16);
            }
            Mark::Columns { x, y } => {
                let half = spacing(x) * if across.axis.categories.is_empty() { 0.47 } else { 0.35 };
                // A lone column would otherwise fill the chart.
                let half = half * (x.len() as f64 / 5.0).min(1.0);
                for (x, &y) in x.iter().zip(y).filter(|(x, y)| (*x + *y).is_finite()) {
                    path.rectangle([x - half, x + half].map(|x| across.clamped(x)), [0.0, y].map(|y| up.clamped(y)));
                }
                return self.patch(&path, pen.colour, 0.85);
            }
            Mark::Region { x, y } => return self.region(*x, *y, pen),
            Mark::Rug(x) => {
                let floor = up.pixels[0].max(up.pixels[1]);
                let ticks = visible(x.iter().map(|&x| [across.at(x), floor]));
                ticks.into_iter().for_each(|[x, y]| path.segment([x, y], [x, y - 6.0]));
                pen = Pen::new(pen.colour, 1.0).faint(0.55);
            }
            Mark::Horizontal(y) => path.through(across.pixels.map(|x| [x, up.at(*y)])),
            Mark::Diagonal => path.through([0, 1].map(|end| [across.pixels[end], up.pixels[end]])),
        }
        if matches!(mark, Mark::Horizontal(_) | Mark::Diagonal) {
            pen.width = 1.2;
        }
        self.canvas.stroke(&path, pen);
        Swatch::Line(pen.faint((1.5 * pen.opacity).min(1.0)))
    }

    fn patch(&mut self, path: &Path, colour: &'static str, opacity: f64) -> Swatch {
        self.canvas.fill(path, colour, opacity);
        Swatch::Patch(colour, opacity)
    }

    fn region(&mut self, x: [f64; 2], y: [f64; 2], pen: Pen<'static>) -> Swatch {
        let closed = self.on_map || x.iter().chain(&y).all(|side| side.is_finite());
        let x = x.map(|x| self.frame.x.clamped(x));
        let y = y.map(|y| self.frame.y.clamped(y));
        let path = if x.iter().chain(&y).any(|side| side.is_nan()) { Path::default() } else { Path::boxed(x, y) };
        let opacity = if self.on_map { 0.0 } else { 0.12 };
        let patch = self.patch(&path, pen.colour, opacity);
        if !closed {
            return patch;
        }
        self.canvas.stroke(&path, Pen::new(WHITE, 4.0).faint(0.8));
        self.canvas.stroke(&path, pen);
        Swatch::Outline(pen, opacity)
    }

    fn points(&mut self, points: &Points, label: &str, colour: &'static str, shape: usize) {
        let frame = self.frame;
        let count = points.x.len().min(points.y.len());
        let centre = |index: usize| frame.at(points.x[index], points.y[index]);
        let flagged = |index: &usize| points.flags.get(*index) == Some(&true);
        let pen = dot(colour, if self.on_map && count > 8 { 4 * count } else { count });

        let mut bars = Path::default();
        let ends = points.x.iter().zip(points.low.iter().zip(&points.high));
        for (&x, (&low, &high)) in ends.step_by(count.div_ceil(MOST_ERROR_BARS).max(1)) {
            bars.through([low, high].map(|y| [frame.x.at(x), frame.y.clamped(y)]));
        }
        self.canvas.stroke(&bars, Pen::new(colour, pen.width / 6.0).faint(0.5 * pen.opacity.powi(2)));

        let plain = (0..count).filter(|index| !flagged(index));
        if let Some(scale) = self.shades.filter(|_| !points.shades.is_empty()) {
            let share = |index: usize| points.shades.get(index).map_or(f64::NAN, |&shade| scale.share(shade));
            shaded_dots(self.canvas, plain.map(|index| (centre(index), share(index))), pen);
        } else {
            self.canvas.markers(&visible(plain.map(centre)), shape, pen);
        }
        self.legend.add(label, Swatch::Marker(shape, colour));

        let singled = visible((0..count).filter(flagged).map(centre));
        if !singled.is_empty() {
            self.canvas.markers(&singled, 3, Pen::new(ALERT, pen.width + 1.5));
            self.legend.add(&points.flag_label, Swatch::Marker(3, ALERT));
        }
    }
}
