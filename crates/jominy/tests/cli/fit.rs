use crate::bench::{Bench, example, treatments};

#[test]
fn a_saved_model_predicts_new_rows_and_flags_the_strange_ones() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(40));
    bench.write("new.csv", "Quench,Time (h),temperature\nwater,5,180\nwater,5,400\noil,5,180\n");
    bench.run("fit t.csv --target hardness --ignore noise -o m.jominy");
    let found = bench.json("predict m.jominy new.csv -o p.csv");
    assert_eq!(found["outside"], serde_json::json!([false, true, true]));
    let part = |row: usize, part: &str| found["targets"][0]["predictions"][row][part].as_f64().unwrap();
    assert!(part(0, "low") < 107.0 && 107.0 < part(0, "high") && part(0, "sd") < 2.0, "{found}");
    assert!(part(1, "sd") > 3.0 * part(0, "sd"));
    let header =
        "Quench,Time (h),temperature,hardness (HV)_pred,hardness (HV)_sd,hardness (HV)_low,hardness (HV)_high,outside";
    assert_eq!(bench.read("p.csv").lines().next(), Some(header));
}

#[test]
fn pure_noise_is_reported_as_unpredictable() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(40));
    assert!(bench.run("fit t.csv --target noise").contains("noise cannot be predicted"));
    assert!(bench.run("fit t.csv --target noise --lang zh").contains("无法预测"));
}

#[test]
fn the_thread_count_does_not_change_one_byte_of_the_model() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(30));
    let fit = |threads: usize| {
        bench.run(&format!("fit t.csv --target hardness --threads {threads} -o m.jominy --force"));
        std::fs::read(bench.path("m.jominy")).unwrap()
    };
    assert!(fit(1) == fit(8));
}

#[test]
fn a_model_holds_nothing_from_unused_columns() {
    let bench = Bench::new();
    let table = treatments(20);
    let noted = table
        .lines()
        .enumerate()
        .map(|(row, line)| format!("{line},{}\n", if row == 0 { "notes" } else { "confidential" }));
    bench.write("t.csv", noted.collect::<String>());
    bench.run("fit t.csv --target hardness --ignore noise --model ridge -o m.jominy");
    let model = String::from_utf8_lossy(&std::fs::read(bench.path("m.jominy")).unwrap()).into_owned();
    assert!(
        model.contains("quench")
            && !["confidential", "notes", "(MPa)", "t.csv"].iter().any(|text| model.contains(text))
    );
}

#[test]
fn a_formula_with_an_element_that_training_lacks_is_predicted_as_outside() {
    let bench = Bench::new();
    bench.write("alloys.csv", example("alloys.csv"));
    bench.write("new.csv", "formula,processing,test type,test temperature\nAlCoCrFeNi,cast,compression,25\nAlCoCrFeIr,cast,compression,25\n");
    bench.run("fit alloys.csv --target hardness --model ridge --set alpha=100 --descriptors -o m.jominy");
    let found = bench.json("predict m.jominy new.csv");
    assert_eq!(found["outside"], serde_json::json!([false, true]));
    assert!(found["targets"][0]["predictions"][1]["mean"].as_f64().is_some_and(|hardness| hardness > 0.0));
}

#[test]
fn a_missing_element_property_is_named_in_training_and_in_prediction() {
    let bench = Bench::new();
    let table = |last: &str| {
        let row = |row: usize| format!("Al{}CoCr{}Ni{last},{}\n", 1 + row % 5, 1 + row / 5, 200 + row * row % 37);
        "formula,hardness\n".to_owned() + &(0..20).map(row).collect::<String>()
    };
    bench.write("metals.csv", table("")).write("nitrided.csv", table("N0.1"));
    let fit =
        |name: &str| bench.json(&format!("fit {name}.csv --target hardness --model ridge --descriptors -o {name}"));
    let has = |found: &serde_json::Value, code: &str| found["notices"].to_string().contains(code);
    assert!(has(&fit("nitrided"), "descriptors_left_out"));
    fit("metals");
    assert!(has(&bench.json("predict metals nitrided.csv"), "descriptors_filled_in"));
    assert!(!has(&bench.json("predict metals metals.csv"), "descriptors_filled_in"));
}

#[test]
fn bad_input_gets_one_message_and_leaves_no_file() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(20)).write("empty.csv", "").write("three.csv", treatments(3));
    bench.write("flat.csv", (0..20).fold("x,y\n".to_owned(), |text, x| text + &format!("{},5\n", x * x)));
    bench.run("fit t.csv --target hardness --model ridge -o m.jominy");
    let model = std::fs::read(bench.path("m.jominy")).unwrap();
    bench.write("cut.jominy", &model[..model.len() / 2]);
    for (line, cause) in [
        ("fit empty.csv --target y -o out", "empty.csv"),
        ("fit flat.csv --target y -o out", "`y`"),
        ("fit three.csv --target hardness -o out", "3"),
        ("fit t.csv --target hardnes -o out", "hardness (HV)"),
        ("fit t.csv -o out", "--target"),
        ("fit nowhere.csv --target y -o out", "nowhere.csv"),
        ("fit t.csv --target hardness -o m.jominy", "--force"),
        ("fit t.csv --target hardness --model svr --set C=-1 -o out", "`C`"),
        ("fit t.csv --require hardness -o out", "elongation >= 10"),
        ("fit t.csv --taget hardness", "--target"),
        ("fit t.csv --target hardness --threads none", "none"),
        ("fit", "DATA"),
        ("predict cut.jominy t.csv -o p.csv", "damaged"),
        ("predict t.csv t.csv -o p.csv", "not a jominy model"),
        ("predict m.jominy flat.csv -o p.csv", "temperature"),
    ] {
        let message = bench.refusal(line);
        assert!(message.contains(cause), "jominy {line}\n{message}");
    }
    assert!(std::fs::read(bench.path("m.jominy")).unwrap() == model);
}
