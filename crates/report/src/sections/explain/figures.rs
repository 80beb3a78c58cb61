//! The figures of an explanation.

use jominy_base::Scale;
use jominy_model::explain::{Curve, Driver, Explanation, Input, Map, Shares};
use serde_json::json;

use super::{MOST_LISTED, in_unit};
use crate::figure::{Axis, Bars, Beeswarm, Chart, Colour, HeatMap, Layer, Waterfall, Xy};
use crate::numbers::{label, number};
use crate::{Figure, Words};

const MOST_PANELS: usize = 4;
const MOST_STEPS: usize = 9;
/// More dots than this would hide a map.
const MOST_DOTS: usize = 150;

fn figure(key: &str, found: &Explanation, words: &Words, panels: Vec<impl Into<Chart>>) -> Figure {
    let phrase = |part: &str| words.fill(&format!("explain.{key}.{part}"), json!({ "target": found.name }));
    let panels = panels.into_iter().map(|chart| (String::new(), chart));
    Figure::panels(format!("{key}-{}", found.name), phrase("title"), panels).caption(phrase("caption"))
}

fn axis(input: &Input) -> Axis {
    let axis = Axis::new(label(&input.name, input.unit.as_deref())).categories(&input.levels);
    match input.scale {
        Scale::Linear => axis,
        Scale::LogWithZero { knee } if input.values.contains(&0.0) => axis.log_with_zero(knee),
        _ => axis.log(),
    }
}

fn target_axis(key: &str, found: &Explanation, words: &Words) -> String {
    words.fill(key, json!({ "target": label(&found.name, found.unit.as_deref()) }))
}

fn listed(shares: &Shares) -> &[Driver] {
    &shares.drivers[..shares.drivers.len().min(MOST_LISTED)]
}

pub(super) fn ranking(found: &Explanation, shares: &Shares, words: &Words) -> Figure {
    let bars =
        Bars::new(in_unit("explain.effect", found, words), listed(shares).iter().map(|driver| &driver.input.name));
    figure("ranking", found, words, vec![bars.series("", listed(shares).iter().map(|driver| driver.importance))])
}

pub(super) fn beeswarm(found: &Explanation, shares: &Shares, words: &Words) -> Figure {
    let empty = Beeswarm::new(target_axis("explain.effect_on", found, words), words.get("explain.beeswarm.shade"));
    let swarm = listed(shares).iter().fold(empty, |swarm, Driver { input, shap, .. }| {
        swarm.row(&input.name, shap, if input.levels.is_empty() { &input.values[..] } else { &[] })
    });
    figure("beeswarm", found, words, vec![swarm])
}

/// The leader's values against its own, coloured by the input that it acts with most; and so on down the ranking.
pub(super) fn dependence(found: &Explanation, shares: &Shares, words: &Words) -> Figure {
    let panel = |(rank, driver): (usize, &Driver)| {
        let with = found.pairs.iter().filter(|pair| pair.drivers.contains(&rank)).flat_map(|pair| pair.drivers);
        let others = with.chain(0..shares.drivers.len()).filter(|&other| other != rank);
        let partner = others.map(|other| &shares.drivers[other].input).find(|input| input.levels.is_empty());
        let mut points = Layer::points(&driver.input.values, &driver.shap);
        if let Some(partner) = partner {
            points = points.shades(axis(partner).label, &partner.values);
        }
        Xy::new(axis(&driver.input), in_unit("explain.dependence.axis", found, words))
            .layer(Layer::horizontal(0.0))
            .layer(points)
    };
    let leading = shares.drivers.iter().enumerate().take(MOST_PANELS).filter(|(_, driver)| driver.share > 1e-9);
    figure("dependence", found, words, leading.map(panel).collect())
}

pub(super) fn waterfall(found: &Explanation, shares: &Shares, words: &Words) -> Figure {
    let step = |Driver { input, shap, .. }: &Driver| {
        let value = input.values[shares.shown];
        let level = input.levels.get(value as usize).filter(|_| !value.is_nan());
        (format!("{} = {}", input.name, level.cloned().unwrap_or_else(|| number(value))), shap[shares.shown])
    };
    let mut steps: Vec<(String, f64)> = shares.drivers.iter().map(step).collect();
    steps.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    if steps.len() > MOST_STEPS + 1 {
        let rest = steps.split_off(MOST_STEPS);
        let name = words.fill("explain.waterfall.others", json!({ "count": rest.len() }));
        steps.push((name, rest.iter().map(|(_, value)| value).sum()));
    }
    let start = (words.get("explain.average"), shares.baseline);
    let chart =
        Waterfall::new(label(&found.name, found.unit.as_deref()), start, steps, words.get("explain.waterfall.end"));
    let title = match shares.sheet_rows[shares.shown] {
        0 => words.get("explain.waterfall.title_of_no_row"),
        row => words.fill("explain.waterfall.title", json!({ "row": row.to_string() })),
    };
    Figure::new(format!("waterfall-{}", found.name), title, chart).caption(words.get("explain.waterfall.caption"))
}

pub(super) fn pairs(found: &Explanation, words: &Words) -> Figure {
    let bars =
        Bars::new(in_unit("explain.pairs.axis", found, words), found.pairs.iter().map(|pair| pair.inputs.join(" × ")));
    let bars = bars.series("", found.pairs.iter().map(|pair| pair.strength));
    figure("pairs", found, words, (!found.pairs.is_empty()).then_some(bars).into_iter().collect())
}

pub(super) fn curves(found: &Explanation, words: &Words) -> Figure {
    let panel = |Curve { input, at, mean, low, high, individual, .. }: &Curve| {
        let baseline = found.shapley.as_ref().map(|shares| Layer::horizontal(shares.baseline));
        let heights = Axis::new(label(&found.name, found.unit.as_deref()));
        let chart = Xy::new(axis(input), if found.scale == Scale::Log { heights.log() } else { heights });
        let chart = chart.layers(baseline.map(|line| line.label(words.get("explain.average"))));
        if !input.levels.is_empty() {
            return chart.layer(Layer::points(at, mean).error_bars(low, high).colour(Colour::Series(0)));
        }
        let seen = input.values.iter().filter(|value| (at[0]..=at[at.len() - 1]).contains(value));
        chart
            .layer(Layer::curves(at, individual).label(words.get("explain.curves.rows")).colour(Colour::Muted))
            .layer(Layer::band(at, low, high).label(words.get("explain.curves.band")).colour(Colour::Series(0)))
            .layer(Layer::line(at, mean).label(words.get("explain.curves.mean")).colour(Colour::Series(0)))
            .layer(Layer::rug(seen))
    };
    figure("curves", found, words, found.curves.iter().map(panel).collect())
}

pub(super) fn map(found: &Explanation, Map { inputs, at, mean }: &Map, words: &Words) -> Figure {
    let is_inside = |row: &usize| {
        (0..2).all(|side| (at[side][0]..=at[side][at[side].len() - 1]).contains(&inputs[side].values[*row]))
    };
    let rows = (0..inputs[0].values.len()).step_by(inputs[0].values.len().div_ceil(MOST_DOTS)).filter(is_inside);
    let [x, y] = inputs.each_ref().map(|input| rows.clone().map(|row| input.values[row]));
    let scale = target_axis("fit.figure.predicted", found, words);
    let chart = HeatMap::new((axis(&inputs[0]), &at[0]), (axis(&inputs[1]), &at[1]), scale, mean);
    figure("map", found, words, vec![chart.layer(Layer::points(x, y).colour(Colour::Series(1)))])
}

pub(super) fn permutation(found: &Explanation, words: &Words) -> Figure {
    let losses = &found.permutation[..found.permutation.len().min(MOST_LISTED)];
    let end = |side: f64| losses.iter().map(move |loss| loss.rise + side * loss.error);
    let bars = Bars::new(in_unit("explain.permutation.axis", found, words), losses.iter().map(|loss| &loss.input.name));
    figure("permutation", found, words, vec![bars.series("", end(0.0)).error_bars(end(-1.0), end(1.0))])
}
