//! Draws heat maps: filled contours over two numbers, and cells where an axis has categories.

use super::canvas::{Align, Canvas, Font, Path, Pen, TICK};
use super::colours::{INK, WHITE, step_of};
use super::contour::outlines;
use super::frame::{ColourBar, Frame, Height};
use super::legend::{Legend, Swatch};
use super::plot::Painter;
use super::scale::{Scale, extent, round_step};
use super::{Axis, HeatMap, Palette};
use crate::numbers;

/// More columns than this are averaged, since each would be under two pixels wide.
const MOST_COLUMNS: usize = 300;

impl HeatMap {
    pub(super) fn is_smooth(&self) -> bool {
        let numbers = self.over.x.categories.is_empty() && self.over.y.categories.is_empty();
        numbers && self.xs.len() > 1 && self.ys.len() > 1
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, legend: &mut Legend, width: f64) -> f64 {
        let smooth = self.is_smooth();
        let key = Axis { percent: self.palette == Palette::Probability, ..Axis::new(&self.label) };
        let (ends, steps) = self.levels();
        let bar = ColourBar { scale: Scale::new(&key, &ends, 0.0), ramp: self.palette.ramp(), steps };
        let scale =
            |axis, centres: &[f64]| Scale::new(axis, &if smooth { centres.to_vec() } else { edges(centres) }, 0.0);
        let rows = self.ys.len() as f64;
        let height = if smooth { 0.62 * width } else { (rows * (420.0 / rows).clamp(16.0, 36.0)).clamp(110.0, 960.0) };
        let scales = [scale(&self.over.x, &self.xs), scale(&self.over.y, &self.ys)];
        let frame = Frame::draw(canvas, scales, (width, Height::Fixed(height)), Some(&bar));
        if smooth {
            for step in 0..steps {
                let level =
                    if step == 0 { f64::MIN } else { ends[0] + (ends[1] - ends[0]) * step as f64 / steps as f64 };
                canvas.fill(&self.traced(&frame, level, true), &bar.ramp.step(step, steps), 1.0);
            }
        } else {
            self.cells(canvas, &frame, &bar);
        }
        if let Some((label, level)) = &self.contour {
            let pen = Pen::new(INK, 1.6);
            canvas.stroke(&self.traced(&frame, *level, false), pen);
            legend.add(label, Swatch::Line(pen));
        }
        Painter { canvas, legend, frame: &frame, shades: None, on_map: true }.paint(&self.over);
        frame.height
    }

    /// The ends of the colour bar, and how many colours it has. Contours fall on round values.
    fn levels(&self) -> ([f64; 2], usize) {
        let [low, high] = extent(self.values.iter().flatten().copied()).unwrap_or([0.0, 1.0]);
        let [low, high] = match self.palette {
            Palette::Probability => return ([0.0, 1.0], 10),
            Palette::Diverging => [low.min(-high), high.max(-low)],
            Palette::Sequential => [low, high],
        };
        let step =
            round_step((high - low).max(1e-9 * high.abs()).max(1e-200) / if self.is_smooth() { 18.0 } else { 40.0 });
        let first = (low / step + 1e-6).floor();
        let last = (high / step - 1e-6).ceil();
        let last = last.max(first + 1.0);
        ([first * step, last * step], ((last - first) as usize).clamp(1, 64))
    }

    fn traced(&self, frame: &Frame, level: f64, closed: bool) -> Path {
        let xs: Vec<f64> = self.xs.iter().map(|&x| frame.x.clamped(x)).collect();
        let ys: Vec<f64> = self.ys.iter().map(|&y| frame.y.clamped(y)).collect();
        let mut path = Path::default();
        for outline in outlines(&xs, &ys, &self.values, level) {
            path.through(
                outline.iter().map(|vertex| if vertex.on_edge && !closed { [f64::NAN; 2] } else { vertex.at }),
            );
        }
        path
    }

    fn cells(&self, canvas: &mut Canvas, frame: &Frame, bar: &ColourBar) {
        let xs: Vec<f64> = edges(&self.xs).into_iter().map(|x| frame.x.clamped(x)).collect();
        let ys: Vec<f64> = edges(&self.ys).into_iter().map(|y| frame.y.clamped(y)).collect();
        let merged = self.xs.len().div_ceil(MOST_COLUMNS).max(1);
        let most = extent(self.values.iter().flatten().map(|value| value.abs())).map_or(1.0, |[_, most]| most);
        let shown =
            |value| if bar.scale.axis.percent { numbers::percent(value) } else { numbers::rounded(value, 0.99 * most) };
        let cell = (frame.x.pixels[1] - frame.x.pixels[0]) / self.xs.len().max(1) as f64;
        let roomy = cell >= TICK.width(&shown(-0.99 * most)) + 4.0 && self.ys.len() <= 40;
        let mut paths = vec![Path::default(); bar.steps];
        let mut texts = Canvas::default();
        for (row, y) in self.values.iter().zip(ys.windows(2)) {
            for (index, values) in row[..row.len().min(self.xs.len())].chunks(merged).enumerate() {
                let known = values.iter().filter(|value| value.is_finite());
                let value = known.clone().sum::<f64>() / known.count() as f64;
                let share = bar.scale.share(value);
                let x = [xs[index * merged], xs[index * merged + values.len()]];
                if share.is_nan() {
                    continue;
                }
                paths[step_of(share, bar.steps)].rectangle(x, [y[0], y[1]]);
                if roomy {
                    let dark = share > 0.85 || (self.palette == Palette::Diverging && share < 0.15);
                    let font = Font { colour: if dark { WHITE } else { INK }, ..TICK };
                    let middle = [(x[0] + x[1]) / 2.0, (y[0] + y[1]) / 2.0];
                    texts.text(&shown(value).replace('-', "−"), middle, font, Align::Middle);
                }
            }
        }
        for (step, path) in paths.iter().enumerate() {
            canvas.tile(path, &bar.ramp.step(step, bar.steps));
        }
        canvas.place(&texts, [0.0, 0.0]);
    }
}

/// The borders of the cells around these centres.
fn edges(centres: &[f64]) -> Vec<f64> {
    let between: Vec<f64> = centres.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let outer = |centre: Option<&f64>, inner: Option<&f64>, alone: f64| {
        centre.map(|centre| inner.map_or(centre + alone, |inner| 2.0 * centre - inner))
    };
    let first = outer(centres.first(), between.first(), -0.5);
    let last = outer(centres.last(), between.last(), 0.5);
    first.into_iter().chain(between).chain(last).collect()
}
