//! `export`: the C is compiled, run, and compared with the pipeline that it came from.

use std::fmt::Write;
use std::process::Command;

use jominy_base::Matrix;
use jominy_data::schema::Role;
use jominy_learn::Model;
use jominy_model::Pipeline;

use crate::bench::{Bench, example, treatments, uniform};

const STRICT: &str = "-std=c99 -pedantic -Wall -Wextra -Wshadow -Wdouble-promotion -Werror";

const DRIVER: &str = r#"
#include <stdio.h>
#include "m.h"
int main(void) {
    m_real in[M_INPUTS], out[M_OUTPUTS], low[M_OUTPUTS], high[M_OUTPUTS];
    double value;
    for (int at = 0; scanf("%lf", &value) == 1; at = (at + 1) % M_INPUTS) {
        in[at] = (m_real)value;
        if (at + 1 < M_INPUTS) continue;
        printf("%d", m_predict(in, out));
        for (int i = 0; i < M_OUTPUTS; i++) printf(" %.17g", (double)out[i]);
        m_interval(in, low, high);
        for (int i = 0; i < M_OUTPUTS; i++) printf(" %.17g %.17g", (double)low[i], (double)high[i]);
        puts("");
    }
    return 0;
}
"#;

fn tool(bench: &Bench, line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(bench.path(""));
    if let Ok(rows) = std::fs::File::open(bench.path("rows.txt")) {
        command.stdin(rows);
    }
    let output = command.output().unwrap_or_else(|error| panic!("{} is needed: {error}", words[0]));
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

struct Exported {
    bench: Bench,
    pipeline: Pipeline,
}

impl Exported {
    fn new(table: impl AsRef<[u8]>, flags: &str) -> Self {
        let bench = Bench::new();
        bench.write("t.csv", table).write("main.c", DRIVER).run(&format!("fit t.csv {flags} --cv 2 -o m.jominy"));
        Self { pipeline: Pipeline::load(&bench.path("m.jominy")).unwrap(), bench }
    }

    /// Training rows; then some with one input taken from another row, pushed out of range, or blank.
    fn trying_rows(&self) -> Matrix {
        let (known, variables) = (&self.pipeline.rows, &self.pipeline.schema.variables);
        Matrix::from_fn(200, known.cols(), |row, col| {
            let (value, other) = (known[(row % known.rows(), col)], known[((row * 7 + 1) % known.rows(), col)]);
            match row / 50 {
                _ if col != row % known.cols() => value,
                1 => other,
                2 if variables[col].levels().is_empty() => value * (0.5 + 0.6 * uniform(0, row)),
                3 => f64::NAN,
                _ => value,
            }
        })
    }

    /// For each row, the flag, the outputs, and then the ends of their intervals.
    fn run(&self, precision: &str, rows: &Matrix) -> Vec<Vec<f64>> {
        let mut text = String::new();
        for row in rows.iter_rows() {
            let pairs = row.iter().zip(&self.pipeline.schema.variables);
            let given = pairs.filter(|(_, variable)| matches!(variable.role, Role::Free | Role::Condition));
            given.for_each(|(value, _)| writeln!(text, "{value:?}").unwrap());
        }
        self.bench
            .write("rows.txt", text)
            .run(&format!("export m.jominy --to c -o m.c --precision {precision} --intervals --force"));
        tool(&self.bench, &format!("cc {STRICT} -O2 m.c main.c -o m -lm"));
        let printed = tool(&self.bench, self.bench.path("m").to_str().unwrap());
        printed.lines().map(|line| line.split(' ').map(|number| number.parse().unwrap()).collect()).collect()
    }

    /// Over the rows: each one's largest relative gap, and whether its flags differ.
    fn gaps(&self, precision: &str, mut rows: Matrix) -> Vec<(f64, bool)> {
        let found = self.run(precision, &rows);
        assert_eq!(found.len(), rows.rows());
        (0..rows.rows()).for_each(|row| self.pipeline.schema.complete(rows.row_mut(row)));
        let predictions = self.pipeline.predict(&rows);
        let gap = |(row, found): (usize, &Vec<f64>)| {
            let computed = self.pipeline.computed.iter().map(|computed| computed.expr.eval(rows.row(row)));
            let expected = predictions.iter().map(|target| target[row].mean).chain(computed);
            // `predict` widens the interval of a row with a blank, and the C does not.
            let is_whole = precision == "double" && rows.row(row).iter().all(|value| !value.is_nan());
            let ends = predictions.iter().filter(|_| is_whole).flat_map(|target| [target[row].low, target[row].high]);
            let (outputs, intervals) = found[1..].split_at(found.len() / 3);
            for (expected, found) in ends.zip(intervals) {
                assert!((expected - found).abs() < 1e-5 * expected.abs().max(1.0), "row {row}: {expected}, {found}");
            }
            let gaps = expected.zip(outputs).filter(|(a, b)| !(a.is_nan() && b.is_nan()));
            let gaps = gaps.map(|(expected, found)| ((expected - found).abs() / expected.abs().max(1.0)).min(f64::MAX));
            (gaps.fold(0.0, f64::max), predictions.iter().any(|target| target[row].outside) != (found[0] == 1.0))
        };
        found.iter().enumerate().map(gap).collect()
    }

    fn assert_agrees(&self, rows: Matrix, what: &str) {
        for (row, (gap, flags_differ)) in self.gaps("double", rows).into_iter().enumerate() {
            assert!(gap < 1e-9 && !flags_differ, "{what}, row {row}: {gap:e}, flags differ: {flags_differ}");
        }
    }
}

fn first_rows(name: &str, rows: usize) -> String {
    String::from_utf8(example(name)).unwrap().lines().take(rows + 1).map(|line| format!("{line}\n")).collect()
}

#[test]
fn every_model_agrees_in_double_and_nearly_in_float() {
    for model in [
        "auto",
        "gp --set kernel=rbf",
        "svr --bootstrap 5",
        "svr --set kernel=poly",
        "svr --set kernel=linear",
        "forest --set trees=20",
        "boost --set trees=20 --bootstrap 3",
        "mlp --set layers=6-3 --set activation=relu",
        "mlp --set activation=logistic",
        "pls-mlp",
        "equation",
        "equation --scale hardness=log --scale time=log",
    ] {
        let exported = Exported::new(treatments(40), &format!("--target hardness --model {model}"));
        exported.assert_agrees(exported.trying_rows(), model);
        let gaps = exported.gaps("float", exported.trying_rows());
        assert!(
            gaps.iter().all(|(gap, _)| *gap < 1e-3) && gaps.iter().filter(|(_, flag)| *flag).count() < 3,
            "{model}"
        );
    }
}

#[test]
fn the_predicted_error_input_agrees() {
    let row = |row: i32| format!("{row},{},{} ± {}\n", row * row % 7, 90 + row * 5 % 13, 1 + row / 8);
    let table = format!("time,load,hardness\n{}", (0..24).map(row).collect::<String>());
    let exported = Exported::new(table, "--target hardness --error-input");
    exported.assert_agrees(exported.trying_rows(), "error input");
    assert!(exported.bench.read("m.c").contains("z = wider;"));
}

#[test]
fn balance_units_descriptors_formulas_and_several_targets_agree() {
    let steels = Exported::new(first_rows("steels.csv", 60), r#"--target "yield strength" --model gp --descriptors"#);
    steels.assert_agrees(steels.trying_rows(), "steels");
    assert!(steels.bench.read("m.c").contains("sum_over_pairs(c") && !steels.bench.read("m.h").contains("M_IN_FE"));
    let alloys = Exported::new(first_rows("alloys.csv", 150), r#"--target hardness --target "yield strength""#);
    alloys.assert_agrees(alloys.trying_rows(), "alloys");
    let described = Exported::new(first_rows("alloys.csv", 150), "--target hardness --model ridge --descriptors");
    described.assert_agrees(described.trying_rows(), "all descriptors");
    assert!(
        described.bench.read("m.c").contains("property_misfit(c") && described.bench.read("m.h").contains("Al (at%)")
    );
}

#[test]
fn every_kind_of_expression_agrees() {
    let flags = r#"--target hardness --model ridge --minimize cost
        --derive "cost=max(time, 3, -(-2)) * log10(temperature) - min(time, 4) / exp(time / 9)"
        --derive "soak=sqrt(time - 2) + abs(temperature - 180)^1.5 * log(time)"
        --derive "peak=(170 < temperature <= 190 and not time == 2) + nonzero(time - 3, 0) + (quench != 'air' or time >= 5)""#;
    let exported = Exported::new(treatments(40), flags);
    assert_eq!(exported.pipeline.computed.len(), 1);
    exported.assert_agrees(exported.trying_rows(), "expressions");
    assert_eq!(exported.run("double", &Matrix::new(1, 5, vec![180.0, 4.0, 2.0, 0.0, 0.0]))[0][0], 1.0);
}

#[test]
fn rows_on_and_beside_split_thresholds_take_the_same_branch() {
    for model in ["boost", "extra-trees"] {
        let exported = Exported::new(treatments(40), &format!("--target hardness --model {model} --set trees=10"));
        let (known, fitted) = (&exported.pipeline.rows, &exported.pipeline.targets[0].predictor.fitted);
        let Model::Trees(ensemble) = &fitted.model else { panic!() };
        let mut rows = Matrix::zeros(0, known.cols());
        for node in
            ensemble.trees.iter().flat_map(|tree| tree.nodes()).filter(|node| !node.is_leaf() && node.feature < 2)
        {
            let (column, on) = (node.feature as usize, f64::from(node.threshold));
            let [on, edge] =
                [on, on.midpoint(node.threshold.next_up().into())].map(|z| fitted.preprocessing.scales[column].undo(z));
            for value in [on, edge.next_down(), edge, edge.next_up()] {
                rows.push_row(known.row(rows.rows() / 4 % known.rows()));
                let last = rows.rows() - 1;
                rows[(last, column)] = value;
            }
        }
        assert!(rows.rows() > 200);
        exported.assert_agrees(rows, model);
    }
}

#[test]
fn float_is_remarked_on_where_large_terms_cancel() {
    let notices = |settings: &str| {
        let Exported { bench, .. } = Exported::new(treatments(40), &format!("--target hardness --model gp {settings}"));
        bench.json("export m.jominy --precision float")["notices"].as_array().unwrap().len()
    };
    assert_eq!([notices(""), notices("--set kernel=rbf --set length=20 --set signal=1e4 --set noise=1e-6")], [0, 1]);
}

#[test]
fn odd_names_stay_text() {
    let mut table = "*/ #error /*,温度,时间,a-b,a b,int\\,\"why??/\u{202e}\nnot\",kind,硬度 */\n".to_owned();
    for row in 0..30 {
        (0..7).for_each(|column| write!(table, "{:.3},", uniform(column, row)).unwrap());
        writeln!(table, "{},{:.2}", ["*/", "水", "油", "truth_of("][row % 4], 9.0 * uniform(1, row)).unwrap();
    }
    let exported = Exported::new(table, "--target I --input A --model ridge");
    assert_eq!(exported.pipeline.schema.variables.len(), 8);
    exported.assert_agrees(exported.trying_rows(), "odd names");
    assert!(exported.bench.read("m.h").contains("温度"));
    ["硬度.c", "强度.c"].iter().for_each(|file| _ = exported.bench.run(&format!("export m.jominy -o {file}")));
    exported.bench.write("both.c", "#include \"硬度.h\"\n#include \"强度.h\"\nint main(void) { return 0; }\n");
    tool(&exported.bench, &format!("cc {STRICT} 硬度.c 强度.c both.c -o both -lm"));
}

#[test]
fn a_bad_file_name_or_a_header_that_exists_is_refused() {
    let Exported { bench, .. } = Exported::new(treatments(20), "--target hardness --model ridge");
    bench.write("taken.h", "mine");
    for file in ["m.h", "it's.c", "taken.c"] {
        bench.refusal(&format!("export m.jominy --to c -o {file}"));
    }
    bench.refusal("export m.jominy --to rust -o m.c");
    assert_eq!(bench.read("taken.h"), "mine");
}

#[test]
fn two_hundred_trees_of_depth_five_link_for_a_cortex_m4_in_under_128_kb() {
    let flags = r#"--target "compressive strength" --model boost --set trees=200 --set max_depth=5 --set l2=0"#;
    let Exported { bench, .. } = Exported::new(example("concrete.csv"), flags);
    let tables = bench.json("export m.jominy --to c -o m.c --precision float")["table_bytes"].as_u64().unwrap();
    bench.write(
        "main.c",
        "#include \"m.h\"\nm_real in[M_INPUTS], out[M_OUTPUTS];\nint main(void) { return m_predict(in, out); }\n",
    );
    let chip = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os --specs=nano.specs --specs=nosys.specs";
    tool(&bench, &format!("arm-none-eabi-gcc {STRICT} {chip} m.c main.c -o m.elf -lm"));
    let sizes = tool(&bench, "arm-none-eabi-size m.elf");
    let flash: u64 = sizes.split_whitespace().filter_map(|word| word.parse::<u64>().ok()).take(2).sum();
    assert!(50_000 < tables && tables < flash && flash < (tables + 15_000).min(128_000), "{tables}\n{sizes}");
}

#[test]
fn log_scales_of_inputs_and_target_are_exported() {
    let exported =
        Exported::new(treatments(30), "--target hardness --ignore noise --scale time=log --scale hardness=log");
    assert!(exported.pipeline.targets[0].scale().is_log());
    exported.assert_agrees(exported.trying_rows(), "log scales");
}

#[test]
fn the_chances_of_words_are_the_pipeline_s() {
    for model in ["auto", "svr"] {
        let flags = format!("{} --target crack --target phase --model {model}", crate::words::INPUTS);
        let exported = Exported::new(crate::words::welds(40, 0), &flags);
        let rows = exported.trying_rows();
        let x = exported.pipeline.encode(&rows);
        let chances: Vec<_> = exported.pipeline.word_targets.iter().map(|target| target.chances_at(&x)).collect();
        for (row, found) in exported.run("double", &rows).iter().enumerate() {
            let expected: Vec<f64> = chances.iter().flat_map(|target| target[row].clone()).collect();
            assert_eq!(expected.len(), 5);
            assert!(found[1..].iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?} {expected:?}");
        }
    }
}

#[test]
fn what_another_table_lends_is_exported_too() {
    let other = Bench::new();
    other.write("lit.csv", crate::borrowing::theirs(100..140, 0));
    let flags = format!("--target \"yield strength\" --also \"{}\"", other.path("lit.csv").display());
    let exported = Exported::new(crate::borrowing::ours(0..16), &flags);
    assert!(exported.pipeline.targets[0].predictor.fitted.borrowed.is_some());
    exported.assert_agrees(exported.trying_rows(), "a borrowing model");
}
