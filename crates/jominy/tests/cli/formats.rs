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

/// Its descriptors rest on values of the element table that have been mended since. Zr is new to it, and mended too.
#[test]
fn a_model_keeps_the_element_table_that_it_was_fitted_on() {
    let bench = Bench::new();
    bench.write("m.jominy", include_bytes!("../../../study/tests/formats/models-1/descriptors.jominy"));
    bench.write("rows.csv", "Fe,Mo,Si,Cu,Nd,Ge,Hf,Zr\nBal.,3,2,1,4,5,2,0\nBal.,1,4,3,2,1,5,3\n");
    let found = &bench.json("predict m.jominy rows.csv")["targets"][0]["predictions"];
    for (row, mean) in [255.662511669, 298.009865835].into_iter().enumerate() {
        assert!((found[row]["mean"].as_f64().unwrap() / mean - 1.0).abs() < 1e-9, "{}", found[row]);
    }
}
