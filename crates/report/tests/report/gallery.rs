//! A figure of every kind, from simulated numbers, with labels as long as users' get.

use jominy_report::figure::{Axis, Bars, Beeswarm, Colour, HeatMap, Layer, Palette, Waterfall, Xy};
use jominy_report::{Figure, Language};

/// Repeatable scatter between -1 and 1, thickest in the middle.
fn scatter(count: usize, stream: usize) -> Vec<f64> {
    let even = |index: usize, salt: f64| ((index * 31 + stream * 1009) as f64 * salt).sin().abs() * 43758.5453 % 1.0;
    (1..=count).map(|index| even(index, 12.9898) - even(index, 78.233)).collect()
}

fn steps(count: usize, low: f64, high: f64) -> Vec<f64> {
    (0..count).map(|index| low + (high - low) * index as f64 / (count - 1) as f64).collect()
}

pub fn gallery(language: Language, rows: usize) -> Vec<Figure> {
    let names = match language {
        Language::En => [
            "Si (wt%)",
            "ageing time (h)",
            "Temperature of the second solution treatment, as read from the furnace's own thermocouple (°C)",
            "Mg/Si",
            "quench",
            "Ultimate tensile strength, longitudinal (MPa)",
        ],
        Language::Zh => [
            "Si (wt%)",
            "时效时间 (h)",
            "第二次固溶处理温度（以炉内热电偶读数为准，未作修正）(℃)",
            "Mg/Si",
            "淬火方式",
            "纵向室温抗拉强度 (MPa)",
        ],
    };
    [plots(names, rows), row_charts(names, rows), maps(names, rows)].concat()
}

fn plots(names: [&str; 6], rows: usize) -> Vec<Figure> {
    let [short, time, long, ratio, quench, target] = names;
    let (x, noise) = (scatter(rows, 1), scatter(rows, 2));
    let y: Vec<f64> = x.iter().zip(&noise).map(|(x, noise)| 1400.0 + 600.0 * x + 200.0 * noise).collect();
    let parity = Xy::new(target, target).layer(Layer::diagonal()).layer(
        Layer::points(x.iter().map(|x| 1400.0 + 600.0 * x), &y)
            .error_bars(y.iter().map(|y| y - 140.0), y.iter().map(|y| y + 140.0))
            .flags(quench, noise.iter().map(|noise| noise.abs() > 0.6))
            .label(time),
    );
    let grid = steps(40, -1.0, 1.0);
    let curve = |lift: f64| grid.iter().map(move |x| 1400.0 + lift - 300.0 * x * x);
    let dependence = |name: &str| {
        let chart = Xy::new(name, target).layer(Layer::x_range(-0.3, 0.4).label(ratio));
        let chart = chart.layer(Layer::curves(&grid, noise.iter().take(30).map(|noise| curve(300.0 * noise))));
        let chart = chart.layers([Layer::band(&grid, curve(-60.0), curve(60.0)).label("90%"), Layer::rug(&x)]);
        (
            String::new(),
            chart.layers([Layer::line(&grid, curve(0.0)).label(long), Layer::horizontal(1300.0).label(time)]),
        )
    };
    let shaded = |name| (String::new(), Xy::new(name, target).layer(Layer::points(&x, &y).shades(name, &noise)));
    let trees = steps(rows, 1.0, 2000.0);
    let errors = |index: usize| trees.iter().map(move |count| 0.004 * index as f64 + 0.02 / count.sqrt());
    let lines = (0..6).map(|index| Layer::line(&trees, errors(index)).label(names[index]));
    let kinds = || (0..6).map(f64::from);
    let categories = Xy::new(Axis::new(quench).categories(names), Axis::new(short).percent())
        .layer(Layer::columns(kinds(), steps(6, 0.9, 0.2)).colour(Colour::Muted).label(time))
        .layers(
            (0..4).map(|index| Layer::points(kinds(), scatter(6, index).iter().map(|v| v.abs())).label(names[index])),
        );
    vec![
        Figure::new("parity", target, parity.clone()),
        Figure::panels("parities", target, [time, long, target].map(|name| (name.to_owned(), parity.clone()))),
        Figure::panels("dependence", long, [short, time, long, ratio, quench].map(dependence)),
        Figure::panels("shaded", target, [short, long].map(shaded)),
        Figure::new("lines", target, Xy::new(Axis::new(time).log(), long).layers(lines)),
        Figure::new("categories", quench, categories),
    ]
}

fn row_charts(names: [&str; 6], rows: usize) -> Vec<Figure> {
    let [short, time, _, _, quench, target] = names;
    let values = steps(6, 112.0, -6.0);
    let bars = Bars::new(target, names).series(short, &values);
    let bars = bars.error_bars(values.iter().map(|v| v - 9.0), values.iter().map(|v| v + 9.0)).reference(time, 50.0);
    let grouped = bars.clone().series(quench, steps(6, 20.0, 80.0));
    let swarm = (0..6).fold(Beeswarm::new(target, short), |swarm, row| {
        let values = scatter(rows, row);
        swarm.row(
            names[row],
            values.iter().map(|v| v * 200.0 / (row + 1) as f64),
            if row == 4 { &[] } else { &values[..] },
        )
    });
    let moves = names.iter().zip(scatter(6, 3)).map(|(name, step)| (name.to_string(), 150.0 * step));
    vec![
        Figure::new("bars", target, grouped.clone()),
        Figure::new("dots", target, grouped.dots()),
        Figure::new("beeswarm", target, swarm),
        Figure::new("waterfall", target, Waterfall::new(target, (time.to_owned(), 1421.3), moves, short)),
    ]
}

fn maps(names: [&str; 6], rows: usize) -> Vec<Figure> {
    let [short, time, long, ratio, quench, target] = names;
    let named = Axis::new("").categories(names);
    let correlation = HeatMap::matrix(named.clone(), named.clone(), "r", (0..6).map(|row| scatter(6, row)));
    let alloys = Axis::new(target).categories((1..=rows).map(|row| row.to_string()));
    let features = HeatMap::matrix(alloys, named, short, (0..6).map(|row| scatter(rows, row)));
    let (xs, ys) = (steps(40, 0.4, 0.8), steps(40, 450.0, 560.0));
    let hill = |x: f64, y: f64| (-((x - 0.55) / 0.2).powi(4) - ((y - 500.0 - 100.0 * (x - 0.6)) / 40.0).powi(4)).exp();
    let map = |label, top: f64| {
        HeatMap::new((short, &xs), (long, &ys), label, ys.iter().map(|&y| xs.iter().map(move |&x| top * hill(x, y))))
    };
    let data = Layer::points(
        scatter(rows, 1).iter().map(|v| 0.6 + 0.2 * v),
        scatter(rows, 2).iter().map(|v| 505.0 + 55.0 * v),
    );
    let chance = map(quench, 1.0).palette(Palette::Probability).contour("90%", 0.9);
    vec![
        Figure::new("correlation", ratio, correlation.palette(Palette::Diverging)),
        Figure::new("features", target, features),
        Figure::new("surface", target, map(target, 1730.0).layer(data.label(time))),
        Figure::new("chance", target, chance.layer(Layer::region([0.48, 0.62], [482.0, 508.0]).label(ratio))),
    ]
}
