//! Draws the charts that have a row for each label: bars, beeswarms and waterfalls.

use std::collections::HashMap;

use super::canvas::{Align, Canvas, LABEL, Path, Pen, TICK};
use super::colours::{ALERT, GREY, GRID, INK, SHADES, SOFT, WHITE};
use super::frame::{ColourBar, bottom_axis, inset};
use super::legend::{Legend, Swatch};
use super::plot::{SHADE_STEPS, dot, shaded_dots};
use super::scale::{Scale, extent};
use super::{Axis, Bars, Beeswarm, Colour, Series, Swarm, Waterfall};
use crate::{Words, numbers};

const TOP: f64 = 6.0;

struct Rows<'a> {
    x: Scale<'a>,
    pitch: f64,
    bottom: f64,
    height: f64,
}

impl<'a> Rows<'a> {
    /// Draws the labels and the axis, leaving `spare` at the right.
    fn draw(canvas: &mut Canvas, mut x: Scale<'a>, labels: &[&str], pitch: f64, [width, spare]: [f64; 2]) -> Self {
        let labels: Vec<Vec<String>> = labels.iter().map(|label| LABEL.lines(label, 0.36 * width, 2)).collect();
        let pitch = if labels.iter().any(|lines| lines.len() > 1) { pitch.max(34.0) } else { pitch };
        x.pixels = inset(&x, [LABEL.widest(labels.iter().flatten()).max(10.0) + 12.0, width - spare]);
        let bottom = TOP + pitch * labels.len() as f64 + 2.0;
        let rows = Self { height: bottom_axis(canvas, &x, [TOP, bottom], width), x, pitch, bottom };
        for (row, lines) in labels.iter().enumerate() {
            let top = rows.middle(row) - lines.len() as f64 * LABEL.line_height() / 2.0;
            canvas.lines(lines, [rows.x.pixels[0] - 10.0, top], LABEL, Align::End);
        }
        rows
    }

    fn middle(&self, row: usize) -> f64 {
        TOP + (row as f64 + 0.5) * self.pitch
    }

    fn upright(&self, canvas: &mut Canvas, value: f64, pen: Pen) {
        let mut path = Path::default();
        path.through([TOP, self.bottom].map(|y| [self.x.at(value), y]));
        canvas.stroke(&path, pen);
    }

    fn guide(&self, canvas: &mut Canvas, row: usize) {
        let [from, to] = self.x.pixels.map(|x| [x, self.middle(row)]);
        canvas.stroke(&Path::line(from, to), Pen::new(GRID, 1.0));
    }
}

/// A number beside its bar, on white so that no line runs through it.
fn annotate(canvas: &mut Canvas, text: &str, [x, y]: [f64; 2]) {
    canvas.fill(&Path::boxed([x + 5.0, x + 7.0 + TICK.width(text)], [y - 6.0, y + 6.0]), WHITE, 1.0);
    canvas.text(text, [x + 7.0, y], TICK, Align::Start);
}

/// With the digits that suit the largest of its kind.
fn amount(axis: &Axis, value: f64, largest: f64) -> String {
    let text = match () {
        _ if axis.percent => numbers::percent(value),
        _ if axis.log => numbers::significant(value, 3),
        _ => numbers::rounded(value, largest / 10.0),
    };
    text.replace('-', "−")
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    extent(values.into_iter().map(f64::abs)).map_or(0.0, |[_, most]| most)
}

impl Bars {
    pub(super) fn draw(&self, canvas: &mut Canvas, legend: &mut Legend, width: f64) -> f64 {
        let values = || self.series.iter().flat_map(|series| series.values.iter().copied());
        let ends = self.series.iter().flat_map(|series| series.low.iter().chain(&series.high).copied());
        let mut reach: Vec<f64> = values().chain(ends).chain(self.references.iter().map(|line| line.1)).collect();
        reach.extend((!self.dots).then_some(0.0));
        let x = Scale::new(&self.axis, &reach, if self.dots { 0.05 } else { 0.02 });
        let x = if self.dots { x } else { x.grounded(&reach) };

        let counts = values().all(|value| value.fract() == 0.0) && !self.axis.percent;
        let most = largest(values()).max(if counts { 100.0 } else { 0.0 });
        let spare = TICK.widest(values().map(|value| amount(&self.axis, value, most))) + 4.0;
        let lane = if self.series.len() > 1 { 14.0 } else { 17.0 };
        let labels: Vec<&str> = self.labels.iter().map(String::as_str).collect();
        let rows = Rows::draw(canvas, x, &labels, lane * self.series.len() as f64 + 9.0, [width, spare]);

        if !self.dots {
            rows.upright(canvas, 0.0, Pen::new(GREY, 1.0));
        }
        for (index, (label, value)) in self.references.iter().enumerate() {
            let pen = Pen::new([SOFT, ALERT, Colour::Series(2).hex()][index % 3], 1.2).dashed(true);
            rows.upright(canvas, *value, pen);
            legend.add(label, Swatch::Line(pen));
        }
        for (index, series) in self.series.iter().enumerate() {
            let colour = Colour::Series(index).hex();
            let shift = (index as f64 - (self.series.len() - 1) as f64 / 2.0) * lane;
            for (row, &value) in series.values.iter().enumerate().take(labels.len()).filter(|(_, v)| v.is_finite()) {
                let y = rows.middle(row) + shift;
                let end = self.entry(canvas, &rows.x, (index, series, row), [y, lane]);
                annotate(canvas, &amount(&self.axis, value, most), [end, y]);
            }
            legend.add(
                &series.label,
                if self.dots { Swatch::Marker(index, colour) } else { Swatch::Patch(colour, 0.85) },
            );
        }
        rows.height
    }

    /// One bar or dot with its interval. Returns where its number goes.
    fn entry(&self, canvas: &mut Canvas, x: &Scale, at: (usize, &Series, usize), [y, lane]: [f64; 2]) -> f64 {
        let (index, series, row) = at;
        let colour = Colour::Series(index).hex();
        let value = x.clamped(series.values[row]);
        let ends = [&series.low, &series.high].map(|ends| ends.get(row).map_or(f64::NAN, |&end| x.clamped(end)));
        let mut whisker = Path::default();
        whisker.through(ends.map(|end| [end, y]));
        if self.dots {
            canvas.stroke(&Path::line([x.pixels[0], y], [x.pixels[1], y]), Pen::new(GRID, 1.0));
            canvas.stroke(&whisker, Pen::new(colour, 2.5).faint(0.5));
            canvas.markers(&[[value, y]], index, Pen::new(colour, 9.0));
            // At the interval's end, the number would be read as that end's.
            return x.pixels[1];
        }
        let half = lane / 2.0 - 1.0;
        canvas.fill(&Path::boxed([x.clamped(0.0), value], [y - half, y + half]), colour, 0.85);
        ends.into_iter().for_each(|end| whisker.through([[end, y - 3.0], [end, y + 3.0], [f64::NAN; 2]]));
        canvas.stroke(&whisker, Pen::new(INK, 1.1));
        ends[1].max(value).max(x.clamped(0.0))
    }
}

impl Beeswarm {
    pub(super) fn draw(&self, canvas: &mut Canvas, width: f64, words: &Words) -> f64 {
        let reach: Vec<f64> = self.rows.iter().flat_map(|row| row.values.iter().copied()).chain([0.0]).collect();
        let key = Axis::new(&self.shade_label).categories([words.get("figure.low"), words.get("figure.high")]);
        let bar = ColourBar { scale: Scale::new(&key, &[], 0.0), ramp: SHADES, steps: SHADE_STEPS };
        let labels: Vec<&str> = self.rows.iter().map(|row| row.label.as_str()).collect();
        let pitch = (140.0 / labels.len().max(1) as f64).max(32.0);
        let length = (pitch * labels.len() as f64).clamp(140.0, 220.0);
        let rows = Rows::draw(canvas, Scale::new(&self.axis, &reach, 0.03), &labels, pitch, [width, bar.width(length)]);
        bar.draw(canvas, rows.x.pixels[1], [TOP, TOP + length]);
        rows.upright(canvas, 0.0, Pen::new(GREY, 1.0));
        for (row, swarm) in self.rows.iter().enumerate() {
            rows.guide(canvas, row);
            let pen = dot(GREY, 3 * swarm.values.len());
            let xs: Vec<f64> = swarm.values.iter().map(|&value| rows.x.at(value)).collect();
            let offsets = spread(&xs, pen.width, (rows.pitch.min(44.0) - pen.width) / 2.0 - 1.5);
            let centres = xs.iter().zip(offsets).map(|(&x, offset)| [x, rows.middle(row) + offset]);
            shaded_dots(canvas, centres.zip(swarm.ranks()), pen);
        }
        rows.height
    }
}

impl Swarm {
    /// Each shade's place among the row's distinct ones, from 0 to 1, so that one outlier does not wash out the rest.
    fn ranks(&self) -> impl Iterator<Item = f64> {
        let mut sorted: Vec<f64> = self.shades.iter().copied().filter(|shade| shade.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        sorted.dedup();
        let rank = move |shade: &f64| match shade.is_finite() {
            true => sorted.partition_point(|other| other < shade) as f64 / (sorted.len() - 1) as f64,
            false => f64::NAN,
        };
        self.shades.iter().map(rank).chain(std::iter::repeat(f64::NAN))
    }
}

/// Offsets that pile neighbours to either side of the line, squeezed to stay within `most`.
fn spread(xs: &[f64], size: f64, most: f64) -> Vec<f64> {
    let mut piles = HashMap::new();
    let next = |x: &f64| {
        let pile: &mut u32 = piles.entry((x / size).round() as i64).or_default();
        *pile += 1;
        f64::from(*pile / 2) * if pile.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    let places: Vec<f64> = xs.iter().map(next).collect();
    let step = (most / largest(places.iter().copied())).min(0.8 * size);
    places.into_iter().map(|place| place * step).collect()
}

impl Waterfall {
    /// The value before the first step and after each.
    pub(super) fn totals(&self) -> Vec<f64> {
        let add = |total: &mut f64, step: f64| {
            *total += if step.is_finite() { step } else { 0.0 };
            Some(*total)
        };
        [self.start.1].into_iter().chain(self.steps.iter().map(|step| step.1)).scan(0.0, add).collect()
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, width: f64) -> f64 {
        let totals = self.totals();
        let last = self.steps.len() + 1;
        let most = largest(self.steps.iter().map(|step| step.1));
        let shown = |value: f64| amount(&self.axis, value, most);
        let steps = self.steps.iter().map(|step| step.0.as_str());
        let labels: Vec<&str> = [self.start.0.as_str()].into_iter().chain(steps).chain([&*self.end_label]).collect();
        let spare = TICK.widest(totals.iter().chain([&-most]).map(|&value| shown(value))) + 6.0;
        let rows = Rows::draw(canvas, Scale::new(&self.axis, &totals, 0.04), &labels, 26.0, [width, spare]);
        let at: Vec<f64> = totals.iter().map(|&total| rows.x.clamped(total)).collect();
        for (row, &x) in at.iter().enumerate() {
            canvas.stroke(&Path::line([x, rows.middle(row)], [x, rows.middle(row + 1)]), Pen::new(GREY, 1.0));
        }
        for (index, (_, step)) in self.steps.iter().enumerate() {
            let y = rows.middle(index + 1);
            let left = at[index].min(at[index + 1]);
            let right = at[index].max(at[index + 1]);
            let (colour, sign) = if *step < 0.0 { (ALERT, "") } else { (Colour::Series(0).hex(), "+") };
            canvas.fill(&Path::boxed([left - 0.5, right + 0.5], [y - 8.0, y + 8.0]), colour, 1.0);
            annotate(canvas, &format!("{sign}{}", shown(*step)), [right, y]);
        }
        for (row, total) in [(0, 0), (last, last - 1)] {
            canvas.markers(&[[at[total], rows.middle(row)]], 0, Pen::new(INK, 9.0));
            annotate(canvas, &shown(totals[total]), [at[total] + 2.0, rows.middle(row)]);
        }
        rows.height
    }
}
