use serde_json::json;

use crate::bench::Bench;

const HEATS: &str = "表1 成分（质量分数，%）与硬度;;;;\n编号;硅;铝;测试温度;硬度/HV\n1#;0,45;余量;25;80 ± 2\n2#;<0,1;余量;25;>120\n\
                     3#;0,8;余量;300;90\n平均;0,43;;;85\n";

#[test]
fn inspect_gives_each_columns_role_and_values() {
    let bench = Bench::new();
    bench.write("heats.csv", HEATS);
    let found = bench.json("inspect heats.csv");
    let roles: Vec<_> = found["columns"].as_array().unwrap().iter().map(|column| column["role"].clone()).collect();
    assert_eq!(json!([found["rows"], roles]), json!([3, ["ignored", "input", "input", "condition", "property"]]));
    let hardness = ["letter", "header", "kind", "count", "mean"].map(|field| found["columns"][4][field].clone());
    assert_eq!(json!(hardness), json!(["E", "硬度/HV", "number", 2, 85.0]));
    assert!(bench.run("inspect heats.csv").contains("in wt%, with 铝 as the balance"));
    assert!(bench.run("inspect heats.csv --lang zh").contains("以分号分隔"));
}

#[test]
fn a_fault_is_told_with_its_cell_and_a_hint() {
    let bench = Bench::new();
    bench.write("t.csv", "x,Hardness (HV)\n1,see notes\n2,cracked\n");
    let refusal = bench.refusal("inspect t.csv --target hardness");
    assert!(
        refusal.contains("see notes") && refusal.contains("t.csv, cell B2") && refusal.contains("hint:"),
        "{refusal}"
    );
}
