//! Each kind of clue, on simulated tables.

use super::*;
use crate::dataset::{Reason, Use};
use crate::schema::Role;

/// How a simulated column varies.
#[derive(Clone, Copy)]
enum Cells {
    /// Three levels, as the first, second or third factor of a full design.
    Factor(u32),
    /// Four levels, in no design.
    Levels,
    Varied,
    Amount,
    By(fn(usize) -> String),
}
use Cells::*;

const ROWS: usize = 54;

fn simulated(columns: &[(&str, Cells)]) -> String {
    let cell = |stream: usize, cells: Cells, row: usize| match cells {
        Factor(place) => (200 + 50 * (row / 3_usize.pow(place) % 3)).to_string(),
        Levels => (300 + 100 * (spread(stream, row) % 4)).to_string(),
        Varied => format!("{}.{}", 200 + spread(stream, row), spread(stream + 50, row) % 10),
        Amount => (spread(stream, row) as f64 / 10.0).to_string(),
        By(write) => write(row),
    };
    let header: Vec<&str> = columns.iter().map(|(header, _)| *header).collect();
    lines(&header.join(","), ROWS, |row| {
        columns.iter().enumerate().map(|(stream, (_, cells))| cell(stream, *cells, row)).collect::<Vec<_>>().join(",")
    })
}

/// A letter for each column's role, in lower case where it is in doubt. The target is the column marked `*`.
fn roles(columns: &[(&str, Cells)]) -> String {
    let target = columns.iter().find_map(|(header, _)| header.strip_prefix('*')).unwrap();
    let data = dataset(&simulated(columns).replace('*', ""), &format!("targets.'{target}' = {{}}"));
    let letter = |column: &crate::dataset::ColumnRole| {
        let letter = match column.role {
            Use::Input => 'I',
            Use::Condition => 'C',
            Use::Property => 'P',
            Use::Group => 'G',
            Use::Ignored => 'X',
        };
        if column.rival.is_some() { letter.to_ascii_lowercase() } else { letter }
    };
    data.columns.iter().map(letter).collect()
}

#[test]
fn plain_tables_raise_no_question() {
    let settings = [("temperature (°C)", Varied), ("time (h)", Varied), ("pressure (MPa)", Levels), ("speed", Varied)];
    assert_eq!(roles(&[&settings[..], &[("*strength (MPa)", Varied)]].concat()), "IIIIP");
    assert_eq!(roles(&[("x1", Varied), ("x2", Levels), ("x3", Levels), ("x4", Varied), ("*y", Varied)]), "IIIIP");
    assert_eq!(roles(&[("Si", Amount), ("Mg", Amount), ("temperature", Levels), ("*hardness", Varied)]), "IIIP");
    assert_eq!(roles(&[("A", Factor(0)), ("B", Factor(1)), ("D", Factor(2)), ("*Q", Varied)]), "IIIP");
    assert_eq!(
        roles(&[("激光功率", Levels), ("扫描速度", Levels), ("*熔池深度", Varied), ("熔覆层宽度", Varied)]),
        "IIPP"
    );
}

#[test]
fn the_kind_of_test_tells_its_conditions() {
    let beside = |held: &[(&str, Cells)]| roles(&[&[("Cr", Amount), ("W", Amount)], held].concat());
    assert_eq!(beside(&[("temperature", Levels), ("stress (MPa)", Varied), ("*creep life", Varied)]), "IICCP");
    assert_eq!(beside(&[("ageing T", Levels), ("test_T", Levels), ("*YS", Varied)]), "IIICP");
    assert_eq!(beside(&[("温度", Levels), ("时间", Levels), ("*氧化增重", Varied)]), "IICCP");
    assert_eq!(beside(&[("load", Levels), ("distance", Levels), ("*wearrate", Varied)]), "IICCP");
    assert_eq!(beside(&[("R", Levels), ("σa", Varied), ("*Nf", Varied)]), "IICCP");
    assert_eq!(beside(&[("temperature", Levels), ("*UTS", Varied)]), "IIiP");
    let at_room = By(|row| ["25", "300", "600"][row % 3].into());
    assert_eq!(beside(&[("temperature", at_room), ("*UTS", Varied)]), "IIcP");
    assert_eq!(roles(&[("cutting speed", Levels), ("time", Levels), ("*tool wear", Varied)]), "IIP");
    assert_eq!(roles(&[("load", Levels), ("speed", Levels), ("*wear rate", Varied)]), "iiP");
}

#[test]
fn an_unknown_name_is_told_by_its_place_and_values_or_else_asked_about() {
    let beside = |others: &[(&str, Cells)]| roles(&[&[("power", Factor(0)), ("feed", Factor(1))], others].concat());
    assert_eq!(beside(&[("zork", Factor(2)), ("*UTS", Varied)]), "IIIP");
    assert_eq!(beside(&[("zork", Varied), ("*UTS", Varied)]), "IIPP");
    assert_eq!(beside(&[("*UTS", Varied), ("zork", Levels)]), "IIPi");
    assert_eq!(beside(&[("zork", By(|row| ["pass", "fail"][row % 5 / 4].into())), ("*UTS", Varied)]), "IIPP");
    assert_eq!(beside(&[("cracking", By(|row| (row % 5 / 4).to_string())), ("*UTS", Varied)]), "IIPP");
    assert_eq!(roles(&[("power", Varied), ("zork", Varied), ("feed", Varied), ("*UTS", Varied)]), "IIIP");
    assert_eq!(roles(&[("power", Varied), ("feed", Varied), ("zork", Varied), ("*UTS", Varied)]), "IIiP");
    // A property that a design varies on purpose.
    assert_eq!(beside(&[("hardness", Factor(2)), ("*Ra", Varied)]), "IIpP");
}

#[test]
fn what_looks_set_in_every_way_is_still_asked_about_where_labels_look_the_same() {
    let beside = |others: &[(&str, Cells)]| roles(&[&[("power", Factor(0))], others].concat());
    let numbered = By(|row| (1 + row / 3 % 3).to_string());
    assert_eq!(beside(&[("zork", numbered), ("feed", Factor(2)), ("*UTS", Varied)]), "IiIP");
    assert_eq!(beside(&[("passes", numbered), ("tool id", numbered), ("*UTS", Varied)]), "IIiP");
    assert_eq!(beside(&[("*UTS", Varied), ("type", By(|row| ["p", "q", "r"][row / 3 % 3].into()))]), "IPi");
}

#[test]
fn a_letter_under_a_title_of_properties_is_no_element() {
    let rows = lines("Properties,,Composition,\nUTS,n,Si,Mg", 12, |row| {
        format!("{},0.{},{},{}", 300 + spread(0, row), 10 + row, spread(1, row) % 9, spread(2, row) % 5)
    });
    assert_eq!(names(&dataset(&rows, "targets.UTS = {}")), ["Si", "Mg"]);
}

#[test]
fn a_target_under_another_name_is_no_input() {
    let life = By(|row| (10_f64.powf(3.0 + spread(9, row) as f64 / 30.0)).round().to_string());
    let logarithm = By(|row| format!("{:.4}", 3.0 + spread(9, row) as f64 / 30.0));
    assert_eq!(roles(&[("feed", Varied), ("zork", logarithm), ("power", Varied), ("*N", life)]), "IPIP");
    assert_eq!(roles(&[("zork", logarithm), ("*N", life)]), "IP", "the only column is the input");
}

#[test]
fn numbers_that_count_rows_or_blocks_are_no_inputs() {
    let first = |header: &str, cells: fn(usize) -> String| {
        let text = simulated(&[(header, By(cells)), ("power", Varied), ("feed", Varied), ("UTS", Varied)]);
        let column = dataset(&text, "targets.UTS = {}").columns.remove(0);
        (column.role, column.reason, column.rival.is_some())
    };
    assert_eq!(first("SL. Number", |row| (1 + row * 7 % ROWS).to_string()), (Use::Ignored, Reason::RunOrder, false));
    assert_eq!(first("zork", |row| (1 + row).to_string()), (Use::Ignored, Reason::RunOrder, false));
    assert_eq!(first("passes", |row| (1 + row).to_string()), (Use::Input, Reason::Name, false));
    assert_eq!(first("build job", |row| (101 + row / 6).to_string()), (Use::Group, Reason::Name, false));
    assert!(first("zork", |row| (101 + row / 6).to_string()).2);
}

#[test]
fn what_the_composition_determines_is_no_choice() {
    let cr = By(|row| (spread(0, row / 3) as f64 / 10.0).to_string());
    let ni = By(|row| (spread(1, row / 3) as f64 / 10.0).to_string());
    let computed = By(|row| format!("{:.1}", (spread(0, row / 3) as f64).sqrt() + spread(1, row / 3) as f64));
    assert_eq!(roles(&[("Cr", cr), ("Ni", ni), ("zork", computed), ("*hardness", Varied)]), "IIXP");
}

#[test]
fn values_that_span_decades_are_not_a_formula_of_whatever_is_there() {
    let tiny = By(|row| format!("{:.4e}", if row == 3 { 1e-3 } else { 1e-21 * (1 + spread(7, row)) as f64 }));
    let text =
        simulated(&[("power", Varied), ("feed", Varied), ("time", Amount), ("density ratio", tiny), ("y", Varied)]);
    let data = dataset(&text, "targets.y = {}");
    assert!(data.schema.variables.len() == 4 && data.schema.variables.iter().all(|input| input.role == Role::Free));
}

#[test]
fn stated_roles_settle_their_own_columns_and_no_others() {
    let text = simulated(&[("power", Varied), ("zork", Varied), ("blip", Varied), ("quux", Varied), ("UTS", Varied)]);
    let doubtful = |study: &str| {
        let columns = dataset(&text, &format!("targets.UTS = {{}}\n{study}")).columns;
        columns.into_iter().filter(|column| column.rival.is_some()).map(|column| column.header).collect::<Vec<_>>()
    };
    assert_eq!(doubtful(""), ["zork", "blip", "quux"]);
    assert_eq!(doubtful("table = { result = ['zork'], condition = ['quux'] }"), ["blip"]);
    assert_eq!(doubtful("table.only_input = ['blip']"), [""; 0]);
    let data =
        dataset(&text, "targets.UTS = {}\ntable = { only_input = ['blip'], condition = ['quux'], result = ['UTS'] }");
    assert_eq!((names(&data), data.conditions.len(), data.targets.len()), (vec!["blip", "quux"], 1, 1));
    assert_eq!(code(&try_dataset(&text, "table.only_input = ['nothing']").unwrap_err()), "unknown_column");
}
