//! Level means, interaction plots, contours and residuals.

use jominy_campaign::analyze::{Analysis, Contour, FactorRange, Interaction, Ranges, Surface};

use crate::figure::{Axis, Colour, HeatMap, Layer, Xy};
use crate::numbers::label;
use crate::{Figure, Words};

const MOST_INTERACTIONS: usize = 6;

fn figure(kind: &str, topic: &str, analysis: &Analysis, words: &Words) -> Figure {
    Figure {
        name: format!("{kind}-{}", analysis.name),
        title: words.get(&format!("analyze.{topic}.figure")),
        caption: words.get(&format!("analyze.{topic}.caption")),
        panels: Vec::new(),
    }
}

fn result(analysis: &Analysis) -> String {
    label(&analysis.name, analysis.unit.as_deref())
}

/// Points joined by a line, one for each level.
fn profile(means: &[f64], series: usize, name: &str) -> [Layer; 2] {
    let places = || (0..means.len()).map(|level| level as f64);
    let colour = Colour::Series(series);
    [Layer::line(places(), means).colour(colour), Layer::points(places(), means).colour(colour).label(name)]
}

fn by_level(figure: Figure, ranges: &Ranges, axis: &str) -> Figure {
    let panel = |factor: &FactorRange| {
        let levels = || factor.levels.iter();
        let overall =
            levels().map(|level| level.sum).sum::<f64>() / levels().map(|level| level.count as f64).sum::<f64>();
        let means: Vec<f64> = levels().map(|level| level.mean).collect();
        let chart = Xy::new(Axis::new(&factor.factor).categories(levels().map(|level| &level.level)), axis);
        (String::new(), chart.layer(Layer::horizontal(overall)).layers(profile(&means, 0, "")).into())
    };
    Figure { panels: ranges.factors.iter().map(panel).collect(), ..figure }
}

pub(super) fn level_means(analysis: &Analysis, ranges: &Ranges, words: &Words) -> Figure {
    by_level(figure("level-means", "ranges", analysis, words), ranges, &result(analysis))
}

pub(super) fn ratio_means(analysis: &Analysis, ranges: &Ranges, words: &Words) -> Figure {
    by_level(figure("signal-to-noise", "ratio", analysis, words), ranges, &words.get("analyze.ratio.column"))
}

/// The panels share one legend, so the lines are named by the number of their level, and each title lists the levels.
pub(super) fn interactions(analysis: &Analysis, words: &Words) -> Figure {
    let panel = |interaction: &Interaction| {
        let [lined, along] = interaction.factors.map(|at| &analysis.factors[at]);
        let lines = interaction.means.iter().enumerate().flat_map(|(level, means)| {
            profile(means, level, &words.fill("analyze.level", serde_json::json!({ "number": level + 1 })))
        });
        let chart = Xy::new(Axis::new(&along.header).categories(&along.labels), result(analysis)).layers(lines);
        (format!("{}: {}", lined.name, lined.labels.join(" / ")), chart.into())
    };
    let mut strongest: Vec<&Interaction> = analysis.interactions.iter().collect();
    strongest.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let panels = strongest.into_iter().take(MOST_INTERACTIONS).map(panel).collect();
    Figure { panels, ..figure("interactions", "interactions", analysis, words) }
}

pub(super) fn contours(analysis: &Analysis, surface: &Surface, words: &Words) -> Figure {
    let panel = |contour: &Contour| {
        let [x, y] = [0, 1].map(|at| (&analysis.factors[contour.factors[at]].header, &contour.axes[at]));
        let map = HeatMap::new(x, y, result(analysis), &contour.values);
        (String::new(), map.layer(Layer::points(&contour.runs[0], &contour.runs[1])).into())
    };
    Figure { panels: surface.contours.iter().map(panel).collect(), ..figure("contours", "surface", analysis, words) }
}

pub(super) fn residuals(analysis: &Analysis, words: &Words) -> Figure {
    let word = |key: &str| words.get(&format!("analyze.residuals.{key}"));
    let rows = || analysis.residuals.iter();
    let panel = |key: &str, along: Vec<f64>| {
        let points = Layer::points(along, rows().map(|row| row.measured - row.fitted));
        let chart = Xy::new(word(key), label(&word("residual"), analysis.unit.as_deref()));
        (String::new(), chart.layer(Layer::horizontal(0.0)).layer(points).into())
    };
    let mut panels = vec![
        panel("normal", rows().map(|row| row.normal_score).collect()),
        panel("fitted", rows().map(|row| row.fitted).collect()),
        panel("row", rows().map(|row| crate::numbers::row_cell(row.sheet_row)).collect()),
    ];
    panels.retain(|_| analysis.tested().error.sum_of_squares > 0.0);
    Figure { panels, ..figure("residuals", "residuals", analysis, words) }
}
