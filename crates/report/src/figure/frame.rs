//! The axes around a chart. Margins come from the measured labels, so none is cut off or overlaps.

use super::canvas::{Align, Canvas, LABEL, Path, Pen, TICK};
use super::colours::{GREY, GRID, Ramp};
use super::scale::{Scale, Tick};

const TOP: f64 = 8.0;
const SLANTED_ROOM: f64 = 130.0;

pub struct Frame<'a> {
    pub x: Scale<'a>,
    pub y: Scale<'a>,
    /// Of the chart with all its labels.
    pub height: f64,
}

#[derive(Clone, Copy)]
pub enum Height {
    Fixed(f64),
    Square,
}

impl<'a> Frame<'a> {
    /// Draws the grid and both axes within `width`, and a colour bar beside them if there is one.
    pub fn draw(
        canvas: &mut Canvas,
        [mut x, mut y]: [Scale<'a>; 2],
        (width, height): (f64, Height),
        bar: Option<&ColourBar>,
    ) -> Self {
        let rough = if let Height::Fixed(height) = height { height } else { 0.7 * width };
        let named = !y.axis.categories.is_empty();
        let mut ticks = y.ticks(rough, |_| if named { 13.0 } else { 32.0 });
        for tick in &mut ticks {
            tick.label = TICK.shortened(&tick.label, 0.3 * width);
        }
        let title = LABEL.lines(&y.axis.label, rough + TOP, 2);
        let left = title.len() as f64 * LABEL.line_height() + 12.0 + widest(&ticks).max(26.0);
        x.pixels = inset(&x, [left, width - bar.map_or(0.0, |bar| bar.width(rough))]);
        let length = if let Height::Fixed(height) = height { height } else { (x.pixels[1] - x.pixels[0]).max(rough) };
        y.pixels = if named { [TOP, TOP + length] } else { [TOP + length, TOP] };

        let mut grid = Path::default();
        for tick in &ticks {
            let at = y.clamped(tick.value);
            canvas.text(&tick.label, [x.pixels[0] - 6.0, at], TICK, Align::End);
            grid.segment([x.pixels[0], at], [x.pixels[1], at]);
        }
        canvas.stroke(&grid, Pen::new(GRID, 1.0));
        canvas.upright(&title, [x.pixels[0] - left, TOP + length / 2.0], LABEL);
        if let Some(bar) = bar {
            bar.draw(canvas, x.pixels[1], [TOP, TOP + length]);
        }
        let height = bottom_axis(canvas, &x, [TOP, TOP + length], width);
        Self { x, y, height }
    }

    pub fn at(&self, x: f64, y: f64) -> [f64; 2] {
        [self.x.at(x), self.y.at(y)]
    }
}

fn widest(ticks: &[Tick]) -> f64 {
    TICK.widest(ticks.iter().map(|tick| &tick.label))
}

/// Whether each category's name fits upright under its place, in two lines at most.
fn fits_level(names: &[String], length: f64) -> bool {
    let room = length / names.len().max(1) as f64 - 6.0;
    names.iter().all(|name| !TICK.lines(name, room, 2).iter().any(|line| line.contains('…')))
}

/// The ends of a bottom axis, drawn in so that labels which overhang them stay in the picture.
pub fn inset(x: &Scale, [left, right]: [f64; 2]) -> [f64; 2] {
    match x.axis.categories.as_slice() {
        [] => [left, right - (widest(&x.ticks(right - left, |_| 60.0)) / 2.0).max(8.0)],
        names if fits_level(names, right - 8.0 - left) => [left, right - 8.0],
        names => [left.max(0.72 * TICK.widest(names).min(SLANTED_ROOM)), right - 8.0],
    }
}

/// Draws upright grid lines from `top` to `bottom` and the axis under them. Returns where its label ends.
pub fn bottom_axis(canvas: &mut Canvas, x: &Scale, [top, bottom]: [f64; 2], width: f64) -> f64 {
    let length = x.pixels[1] - x.pixels[0];
    let names = &x.axis.categories;
    let mut depth = 0f64;
    if fits_level(names, length) {
        let room = if names.is_empty() { width } else { length / names.len() as f64 - 6.0 };
        let mut grid = Path::default();
        for tick in x.ticks(length, |ticks| if names.is_empty() { widest(ticks).max(20.0) + 16.0 } else { 0.0 }) {
            let at = x.clamped(tick.value);
            depth = depth.max(canvas.lines(&TICK.lines(&tick.label, room, 2), [at, bottom + 5.0], TICK, Align::Middle));
            grid.segment([at, top], [at, bottom]);
        }
        canvas.stroke(&grid, Pen::new(GRID, 1.0));
    } else {
        for tick in x.ticks(length, |_| 17.0) {
            let label = TICK.shortened(&tick.label, SLANTED_ROOM);
            canvas.turned(&label, [x.clamped(tick.value) + 2.0, bottom + 8.0], TICK, Align::End, 45);
            depth = depth.max(0.71 * TICK.width(&label) + 10.0);
        }
    }
    canvas.stroke(&Path::line([x.pixels[0], bottom], [x.pixels[1], bottom]), Pen::new(GREY, 1.0));
    let middle = (x.pixels[0] + x.pixels[1]) / 2.0;
    let top = bottom + depth + 10.0;
    let title = LABEL.lines(&x.axis.label, 2.0 * middle.min(width - middle), 2);
    top + canvas.lines(&title, [middle, top], LABEL, Align::Middle)
}

/// The key to a ramp of colours.
pub struct ColourBar<'a> {
    /// Its axis gives the label; categories there name the two ends.
    pub scale: Scale<'a>,
    pub ramp: Ramp,
    pub steps: usize,
}

impl ColourBar<'_> {
    const LABELS_AT: f64 = 27.0;

    fn labels(&self, length: f64) -> (Vec<(f64, String)>, Vec<String>) {
        let ticks = match self.scale.axis.categories.as_slice() {
            [low, high] => vec![(6.0 / length, low.clone()), (1.0 - 6.0 / length, high.clone())],
            _ => self.scale.ticks(length, |_| 30.0).into_iter().map(|t| (self.scale.share(t.value), t.label)).collect(),
        };
        (ticks, LABEL.lines(&self.scale.axis.label, length + TOP, 2))
    }

    pub fn width(&self, length: f64) -> f64 {
        let (ticks, title) = self.labels(length);
        Self::LABELS_AT + TICK.widest(ticks.iter().map(|tick| &tick.1)) + 6.0 + title.len() as f64 * LABEL.line_height()
    }

    pub fn draw(&self, canvas: &mut Canvas, left: f64, [top, bottom]: [f64; 2]) {
        let at = |share: f64| bottom + share * (top - bottom);
        for step in 0..self.steps {
            let ends = [step, step + 1].map(|edge| at(edge as f64 / self.steps as f64));
            canvas.tile(&Path::boxed([left + 12.0, left + 22.0], ends), &self.ramp.step(step, self.steps));
        }
        let (ticks, title) = self.labels(bottom - top);
        for (share, label) in &ticks {
            canvas.text(label, [left + Self::LABELS_AT, at(*share)], TICK, Align::Start);
        }
        let beyond = left + Self::LABELS_AT + TICK.widest(ticks.iter().map(|tick| &tick.1)) + 4.0;
        canvas.upright(&title, [beyond, at(0.5)], LABEL);
    }
}
