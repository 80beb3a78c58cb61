//! Models saved in earlier formats, from ten simulated rows, keep their predictions. These fixtures are never made again.

use std::path::Path;

use crate::bench::Bench;

#[test]
fn every_kind_of_model_in_format_1_predicts_as_it_did() {
    let (bench, folder) = (Bench::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../study/tests/formats/models-1"));
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let expected: serde_json::Map<_, _> = serde_json::from_slice(&read("predictions.json")).unwrap();
    assert_eq!(expected.len(), 12);
    for (name, numbers) in expected {
        bench.write("m.jominy", read(&format!("{name}.jominy"))).write("rows.csv", read("rows.csv"));
        let found = &bench.json("predict m.jominy rows.csv")["targets"][0]["predictions"];
        for (row, numbers) in numbers.as_array().unwrap().iter().enumerate() {
            for (part, number) in ["mean", "low", "high"].into_iter().zip(numbers.as_array().unwrap()) {
                let ratio = found[row][part].as_f64().unwrap() / number.as_f64().unwrap();
                assert!((ratio - 1.0).abs() < 1e-9, "{name}, row {row}, {part}: {ratio}");
            }
        }
    }
}
