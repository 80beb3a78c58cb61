//! The numbers behind a figure, a row for each point, for those who would redraw it in their own style.

use jominy_table::{Sheet, Value};

use super::{Axis, Chart, Figure, Layer, Mark, Xy};
use crate::Words;

/// Rows that gain columns as they need them.
struct Records<'a> {
    words: &'a Words,
    panel: &'a str,
    headers: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Figure {
    pub fn sheet(&self, words: &Words) -> Sheet {
        let headers = ["figure.panel", "figure.series", "figure.name"].map(|key| words.get(key)).into();
        let mut records = Records { words, panel: "", headers, rows: Vec::new() };
        for (title, chart) in &self.panels {
            records.panel = title;
            records.chart(chart);
        }
        let filled =
            |column: &usize| records.rows.iter().any(|row| row.get(*column).is_some_and(|v| *v != Value::Blank));
        let kept: Vec<usize> = (0..records.headers.len()).filter(filled).collect();
        let row =
            |row: &Vec<Value>| kept.iter().map(|&column| row.get(column).cloned().unwrap_or(Value::Blank)).collect();
        Sheet::from_rows(
            kept.iter().map(|&column| records.headers[column].clone()).collect(),
            records.rows.iter().map(row),
        )
    }
}

fn text(text: &str) -> Value {
    if text.is_empty() { Value::Blank } else { Value::Text(text.to_owned()) }
}

fn number(values: &[f64], index: usize) -> Value {
    values.get(index).filter(|value| value.is_finite()).map_or(Value::Blank, |&value| Value::Number(value))
}

/// The header and the cell for one of `values`, which is a name on an axis of categories.
fn along<'a>(axis: &'a Axis, values: &[f64], index: usize) -> (&'a str, Value) {
    let name =
        values.get(index).filter(|value| value.is_finite()).and_then(|v| axis.categories.get(v.round() as usize));
    (&axis.label, name.map_or_else(|| number(values, index), |name| text(name)))
}

impl Records<'_> {
    fn add<const N: usize>(&mut self, series: &str, name: &str, cells: [(&str, Value); N]) {
        let mut row = vec![text(self.panel), text(series), text(name)];
        for (header, value) in cells.into_iter().filter(|(_, value)| *value != Value::Blank) {
            row.resize(self.headers.len(), Value::Blank);
            match (3..row.len()).find(|&column| self.headers[column] == header && row[column] == Value::Blank) {
                Some(column) => row[column] = value,
                None => {
                    self.headers.push(header.to_owned());
                    row.push(value);
                }
            }
        }
        self.rows.push(row);
    }

    fn ends(&self) -> [String; 2] {
        [self.words.get("figure.lower"), self.words.get("figure.upper")]
    }

    fn chart(&mut self, chart: &Chart) {
        match chart {
            Chart::Xy(xy) => xy.layers.iter().for_each(|layer| self.layer(xy, layer)),
            Chart::Bars(bars) => {
                let [lower, upper] = self.ends();
                for series in &bars.series {
                    for (row, label) in bars.labels.iter().enumerate() {
                        let low = (&*lower, number(&series.low, row));
                        let high = (&*upper, number(&series.high, row));
                        self.add(&series.label, label, [along(&bars.axis, &series.values, row), low, high]);
                    }
                }
                bars.references.iter().for_each(|(label, at)| self.add(label, "", [along(&bars.axis, &[*at], 0)]));
            }
            Chart::Beeswarm(swarm) => {
                for (row, index) in swarm.rows.iter().flat_map(|row| (0..row.values.len()).map(move |i| (row, i))) {
                    let shade = (&*swarm.shade_label, number(&row.shades, index));
                    self.add("", &row.label, [along(&swarm.axis, &row.values, index), shade]);
                }
            }
            Chart::Waterfall(fall) => {
                let end = (fall.end_label.clone(), fall.totals().pop().unwrap_or(f64::NAN));
                for (label, value) in [&fall.start].into_iter().chain(&fall.steps).chain([&end]) {
                    self.add("", label, [along(&fall.axis, &[*value], 0)]);
                }
            }
            Chart::HeatMap(map) => {
                for (j, row) in map.values.iter().enumerate() {
                    for i in 0..row.len() {
                        let x = along(&map.over.x, &map.xs, i);
                        let y = along(&map.over.y, &map.ys, j);
                        self.add("", "", [x, y, (&map.label, number(row, i))]);
                    }
                }
                map.over.layers.iter().for_each(|layer| self.layer(&map.over, layer));
            }
        }
    }

    fn layer(&mut self, Xy { x: across, y: up, .. }: &Xy, Layer { mark, label, .. }: &Layer) {
        let [lower, upper] = self.ends();
        let mut pairs = |name: &str, x: &[f64], y: &[f64]| {
            (0..x.len().max(y.len())).for_each(|i| self.add(label, name, [along(across, x, i), along(up, y, i)]));
        };
        match mark {
            Mark::Line { x, y } | Mark::Columns { x, y } => pairs("", x, y),
            Mark::Curves { x, curves } => {
                curves.iter().zip(1..).for_each(|(y, n): (_, u32)| pairs(&n.to_string(), x, y))
            }
            Mark::Region { x, y } => pairs("", x, y),
            Mark::Horizontal(y) => pairs("", &[], &[*y]),
            Mark::Rug(_) | Mark::Diagonal => {}
            Mark::Band { x, low, high } => {
                for i in 0..x.len() {
                    self.add(label, "", [along(across, x, i), (&lower, number(low, i)), (&upper, number(high, i))]);
                }
            }
            Mark::Points(points) => {
                for i in 0..points.x.len() {
                    let name = if points.flags.get(i) == Some(&true) { &points.flag_label } else { "" };
                    let low = (&*lower, number(&points.low, i));
                    let high = (&*upper, number(&points.high, i));
                    let shade = (&*points.shade_label, number(&points.shades, i));
                    self.add(label, name, [along(across, &points.x, i), along(up, &points.y, i), low, high, shade]);
                }
            }
        }
    }
}
