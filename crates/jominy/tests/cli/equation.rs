//! Models that are written out as formulas.

use jominy_base::Expr;
use jominy_base::expr::Name;
use serde_json::Value;

use crate::bench::{Bench, uniform};

/// Simulated cuts. `tool` takes two values, and `idle` does nothing.
fn cuts(law: impl Fn([f64; 3]) -> f64) -> String {
    let row = |row: usize| {
        let [speed, feed, idle] = [(0, 100.0, 200.0), (1, 0.05, 0.15), (2, 1.0, 2.0)]
            .map(|(stream, low, span)| low + span * uniform(stream, row));
        let roughness = law([speed, feed, (row % 2) as f64]) * (1.0 + 0.004 * (uniform(3, row) - 0.5));
        format!("{speed},{feed},{idle},{},{roughness}\n", ["new", "worn"][row % 2])
    };
    format!("speed (m/min),feed (mm),depth (mm),tool,Ra (µm)\n{}", (0..30).map(row).collect::<String>())
}

fn coefficient(fit: &Value, term: &str) -> f64 {
    let terms = fit["equation"]["terms"].as_array().unwrap();
    terms.iter().find(|own| own["term"] == term).unwrap_or_else(|| panic!("{term} in {terms:?}"))["coefficient"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_planted_power_law_or_ratio_is_found_and_scored_beside_the_default_model() {
    let bench = Bench::new();
    bench.write("t.csv", cuts(|[speed, feed, _]| 300.0 * speed.powf(-0.7) * feed.powf(1.2)));
    let fit = &bench.json("fit t.csv --target Ra --model equation")["targets"][0];
    assert_eq!(fit["equation"]["response"], "ln(Ra)");
    assert!((coefficient(fit, "ln(speed)") + 0.7).abs() < 0.01 && (coefficient(fit, "ln(feed)") - 1.2).abs() < 0.01);
    assert_eq!(fit["default_rmse"], bench.json("fit t.csv --target Ra")["targets"][0]["rmse"]);

    bench.write("t.csv", cuts(|[speed, feed, _]| 2.0 + 2000.0 * feed / speed));
    let fit = &bench.json("fit t.csv --target Ra --model equation --cv 2")["targets"][0];
    assert!((coefficient(fit, "feed / speed") / 2000.0 - 1.0).abs() < 0.02, "{}", fit["equation"]);
    let short = bench.json("fit t.csv --target Ra --model equation --set terms=2 --cv 2");
    assert_eq!(short["targets"][0]["equation"]["terms"].as_array().unwrap().len(), 2);
}

#[test]
fn the_printed_text_gives_what_predict_gives() {
    let bench = Bench::new();
    let adding = cuts(|[speed, feed, worn]| 9.0 - 4.0 * worn + (speed - 200.0).powi(2) / 3e3 - speed * feed / 20.0);
    let multiplying = cuts(|[speed, feed, worn]| speed.powf(-0.7) * (9.0 * feed + worn).exp());
    for (table, model) in
        [(&adding, "equation"), (&multiplying, "equation"), (&adding, "ridge"), (&multiplying, "pls --scale Ra=log")]
    {
        let fit = bench
            .write("t.csv", table)
            .json(&format!("fit t.csv --target Ra --model {model} --cv 2 -o m.jominy --force"));
        let text = fit["targets"][0]["equation"]["text"].as_str().unwrap();
        let typed = [
            ("×", "*"),
            ("−", "-"),
            ("²", "^2"),
            ("ln(", "log("),
            ("[tool = new]", "(1 - worn)"),
            ("[tool = worn]", "worn"),
        ];
        let typed = typed.iter().fold(text.replace("Ra = ", ""), |text, (shown, typed)| text.replace(shown, typed));
        let names =
            ["speed", "feed", "depth", "worn"].map(|name| Name { spellings: vec![name.into()], ..Name::default() });
        let formula = Expr::parse(&typed, &names).unwrap_or_else(|error| panic!("{text}: {error:?}"));
        let predictions = &bench.json("predict m.jominy t.csv")["targets"][0]["predictions"];
        for (row, line) in table.lines().skip(1).enumerate() {
            let inputs: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap_or((row % 2) as f64)).collect();
            let predicted = predictions[row]["mean"].as_f64().unwrap();
            assert!((formula.eval(&inputs) / predicted - 1.0).abs() < 0.005, "{text}, row {row}: {predicted}");
        }
    }
}
