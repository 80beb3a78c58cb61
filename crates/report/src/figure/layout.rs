//! Lays a figure's legend and panels out as one SVG.

use super::canvas::{Align, Canvas, FONTS, LABEL, SUBTITLE, escaped};
use super::legend::Legend;
use super::scale::extent;
use super::{Chart, Figure};
use crate::Words;

/// In CSS pixels. Printed across A4 or Letter, the smallest text is still 7 points.
const FULL_WIDTH: f64 = 800.0;
const MARGIN: f64 = 6.0;
const GUTTER: f64 = 20.0;

impl Figure {
    /// It has no title: a page gives that, and so does a journal's caption.
    pub fn svg(&self, words: &Words) -> String {
        let (columns, panel_width) = self.grid();
        let width = columns as f64 * (panel_width + GUTTER) - GUTTER;
        let mut panels = Canvas::default();
        let mut key = Canvas::default();
        let mut whole = Canvas::default();
        let mut legend = Legend::default();
        let panels_height = self.draw_panels(&mut panels, &mut legend, words);

        let key_height = legend.draw(&mut key, width);
        whole.place(&key, [MARGIN, MARGIN]);
        whole.place(&panels, [MARGIN, MARGIN + key_height]);
        let width = (width + 2.0 * MARGIN).ceil();
        let height = (key_height + panels_height + 2.0 * MARGIN).ceil();
        let language = words.language.tag();
        let label = escaped(&self.title);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{label}\" xml:lang=\"{language}\" \
             font-family=\"{FONTS}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>{}</svg>",
            whole.svg
        )
    }

    /// How many panels stand side by side, and how wide each is.
    fn grid(&self) -> (usize, f64) {
        let most = self.panels.iter().map(|(_, chart)| chart.most_abreast()).min().unwrap_or(1);
        let columns = if self.panels.len() == 4 { most.min(2) } else { most.min(self.panels.len().max(1)) };
        let width = match self.panels.first() {
            _ if columns > 1 => ((FULL_WIDTH + GUTTER) / columns as f64 - GUTTER).floor(),
            Some((_, Chart::Xy(chart))) if chart.is_square() => 404.0,
            Some((_, Chart::HeatMap(map))) if map.is_smooth() || map.xs.len() < 8 => 600.0,
            Some((_, Chart::HeatMap(_))) => FULL_WIDTH,
            _ => 700.0,
        };
        (columns, width)
    }

    fn draw_panels(&self, canvas: &mut Canvas, legend: &mut Legend, words: &Words) -> f64 {
        let (columns, width) = self.grid();
        let mut top = 0.0;
        for row in self.panels.chunks(columns) {
            let left = |column: usize| column as f64 * (width + GUTTER);
            let title = |(column, (title, _)): (usize, &(String, Chart))| {
                let lines = SUBTITLE.lines(title, width, 2);
                canvas.lines(&lines, [left(column) + width / 2.0, top + 2.0], SUBTITLE, Align::Middle)
            };
            top += row.iter().enumerate().map(title).fold(0.0, f64::max);
            let panel = |(column, (_, chart)): (usize, &(String, Chart))| {
                let mut panel = Canvas::default();
                let height = match chart {
                    Chart::Xy(xy) => xy.draw(&mut panel, legend, width, &self.shared_range(chart)),
                    Chart::Bars(bars) => bars.draw(&mut panel, legend, width),
                    Chart::Beeswarm(swarm) => swarm.draw(&mut panel, width, words),
                    Chart::Waterfall(waterfall) => waterfall.draw(&mut panel, width),
                    Chart::HeatMap(map) => map.draw(&mut panel, legend, width),
                };
                canvas.place(&panel, [left(column), top]);
                height
            };
            top += row.iter().enumerate().map(panel).fold(0.0, f64::max) + GUTTER;
        }
        (top - GUTTER).max(0.0)
    }

    /// The ends of the y axes that have the same label as this chart's.
    fn shared_range(&self, chart: &Chart) -> Vec<f64> {
        let alike = |(_, other): &(String, Chart)| match (chart, other) {
            (Chart::Xy(this), Chart::Xy(other)) if this.y == other.y && !this.is_square() => {
                let [_, ys] = other.reach();
                extent(ys.into_iter().filter(|&y| !this.y.log || y > 0.0))
            }
            _ => None,
        };
        self.panels.iter().filter_map(alike).flatten().collect()
    }
}

impl Chart {
    fn most_abreast(&self) -> usize {
        match self {
            Self::Xy(chart) if chart.shaded().is_none() && chart.x.categories.len() < 8 => 3,
            Self::Xy(_) => 2,
            Self::HeatMap(map) if map.is_smooth() => 2,
            Self::Bars(bars) if LABEL.widest(&bars.labels) < 220.0 => 2,
            _ => 1,
        }
    }
}
