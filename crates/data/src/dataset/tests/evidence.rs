//! Each kind of clue, on simulated tables.

use super::*;
use crate::dataset::{Reason, Use};
use crate::schema::Role;

/// How a simulated column varies.
#[derive(Clone, Copy)]
pub(super) enum Cells {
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

pub(super) fn simulated(columns: &[(&str, Cells)]) -> String {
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
pub(super) fn roles(columns: &[(&str, Cells)]) -> String {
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
    assert_eq!(beside(&[("temperature", at_room), ("*UTS", Varied)]), "IICP");
    assert_eq!(beside(&[("temperature", Levels), ("*capacity", Varied)]), "IIiP");
    assert_eq!(beside(&[("T", Levels), ("σ", Varied), ("*tr", Varied)]), "IICCP");
    assert_eq!(beside(&[("pH", Levels), ("time", Levels), ("*zork (mm·a-1)", Varied)]), "IICCP");
    assert_eq!(roles(&[("cutting speed", Levels), ("time", Levels), ("*tool wear", Varied)]), "IIP");
    let coolant = By(|row| ["dry", "wet", "MQL"][row % 3].into());
    assert_eq!(roles(&[("feed", Levels), ("environment", coolant), ("*Ra", Varied)]), "IIP");
    assert_eq!(roles(&[("strain", Varied), ("变形温度", Levels), ("*stress", Varied)]), "CCP");
}

#[test]
fn only_a_design_is_asked_whether_its_conditions_were_meant_to_be_chosen() {
    assert_eq!(roles(&[("load", Factor(0)), ("speed", Factor(1)), ("*wear rate", Varied)]), "iiP");
    assert_eq!(roles(&[("load", Levels), ("speed", Levels), ("*wear rate", Varied)]), "CCP");
}

#[test]
fn a_bare_abbreviation_that_may_be_a_condition_does_not_pass_as_an_input() {
    let beside = |held: &[(&str, Cells)]| roles(&[&[("Cr", Amount), ("W", Amount)], held].concat());
    let at_room = By(|row| ["25", "300", "600"][row % 3].into());
    let rates = By(|row| ["0.001", "0.1", "1"][row % 3].into());
    assert_eq!(beside(&[("TT", at_room), ("*UTS", Varied)]), "IIcP");
    assert_eq!(beside(&[("XR", rates), ("*UTS", Varied)]), "IIcP");
    assert_eq!(beside(&[("QT", at_room), ("ageing time", Levels), ("*UTS", Varied)]), "IIIIP");
    assert_eq!(beside(&[("zork", Levels), ("blip", Levels), ("strain rate", Levels), ("*UTS", Varied)]), "IIiiCP");
    assert_eq!(beside(&[("load", Levels), ("zork", Levels), ("distance", Levels), ("*wear rate", Varied)]), "IICcCP");
    let named = [("strain rate", Levels), ("zork", Levels), ("test temperature", Levels), ("*UTS", Varied)];
    assert_eq!(beside(&named), "IICCCP");
    assert_eq!(beside(&[("load", Levels), ("SiC", Amount), ("*wear rate", Varied)]), "IICIP");
}

#[test]
fn a_treatment_is_told_by_its_pair_of_symbols_or_by_a_plainer_temperature() {
    let beside = |others: &[(&str, Cells)]| roles(&[&[("Cr", Amount), ("W", Amount)], others].concat());
    assert_eq!(beside(&[("QT", Levels), ("Qt", Levels), ("*creep life", Varied)]), "IIIIP");
    assert_eq!(beside(&[("Tage", Levels), ("Ttest", Levels), ("*creep life", Varied)]), "IIICP");
    assert_eq!(beside(&[("zork temperature", Levels), ("temperature", Levels), ("*creep life", Varied)]), "IIICP");
}

#[test]
fn a_reading_logged_beside_settings_that_recur_is_no_setting() {
    let logged = By(|row| format!("{}.{:02}1", 3 + spread(5, row) % 5, spread(6, row)));
    let set = [("pressure", Levels), ("weld time", Levels), ("angle", Levels)];
    assert_eq!(roles(&[&set[..], &[("force", logged), ("*pull test", Varied)]].concat()), "IIIPP");
    assert_eq!(roles(&[&set[..], &[("*UTS", Varied), ("power", Varied)]].concat()), "IIIPP");
    let all_varied = [("power", Varied), ("feed", Varied), ("*UTS", Varied), ("hatch", Varied), ("voltage", Varied)];
    assert_eq!(roles(&all_varied), "IIPii");
}

#[test]
fn a_run_of_columns_is_weighed_together() {
    // Recurring values are too weak a clue to add up to a second stretch of settings.
    let handbook = [("zork", Levels), ("blip", Levels), ("quux", Levels)];
    let results = [("alloy", By(|row| ["p", "q"][row % 2].into())), ("*UTS", Varied), ("YS", Varied)];
    assert_eq!(roles(&[&results[..], &handbook, &[("hardness", Varied)]].concat()), "IPPPPPP");
    assert_eq!(roles(&[("*UTS", Varied), ("zork", Varied), ("blip", Varied), ("quux", Varied)]), "PIII");
    let computed = By(|row| format!("{:.5}", (2.0 + spread(4, row) as f64).ln()));
    assert_eq!(roles(&[("Cr", Amount), ("W", Amount), ("zork", computed), ("*UTS", Varied)]), "IIPP");
    let alloys = [("Cr", Amount), ("W", Amount), ("zork", Varied), ("*UTS", Varied), ("YS", Varied)];
    assert_eq!([roles(&alloys), roles(&alloys[..4])], ["IIpPP", "IIiP"]);
}

#[test]
fn the_amounts_and_properties_of_ingredients_are_not_taken_for_results() {
    let set = [("cement", Levels), ("water", Levels), ("fly ash", Levels)];
    assert_eq!(roles(&[&set[..], &[("zork (kg/m3)", Varied), ("*strength", Varied)]].concat()), "IIIIP");
    assert_eq!(roles(&[("power", Varied), ("zork modulus", Levels), ("feed", Varied), ("*UTS", Varied)]), "IpIP");
    let two_crossed = [("slag", Factor(0)), ("binder", Factor(1)), ("sand", Varied), ("water", Varied)];
    assert_eq!(roles(&[&two_crossed[..], &[("*strength", Varied)]].concat()), "IIIIP");
    let split = By(|row| ["train", "validation"][row % 5 / 4].into());
    assert_eq!(roles(&[("data type", split), ("x1", Varied), ("v1", Varied), ("*y", Varied)]), "XIIP");
}

#[test]
fn what_a_paper_had_to_hand_is_no_choice() {
    let paper = ("reference", By(|row| format!("P{}", row / 6)));
    let machine = ("machine", By(|row| ["EOS", "Renishaw"][row / 6 % 2].into()));
    assert_eq!(roles(&[paper, machine, ("power", Varied), ("*UTS", Varied)]), "GxIP");
    assert_eq!(roles(&[machine, ("power", Varied), ("*UTS", Varied)]), "IIP");
}

#[test]
fn the_state_of_a_tool_before_the_results_may_be_what_was_tried() {
    assert_eq!(roles(&[("current", Varied), ("electrode wear", Levels), ("*shear force", Varied)]), "IiP");
    assert_eq!(roles(&[("feed", Factor(0)), ("rake", Factor(1)), ("tool wear", Varied), ("*Ra", Varied)]), "IIpP");
    assert_eq!(roles(&[("feed", Factor(0)), ("rake", Factor(1)), ("*Ra", Varied), ("tool wear", Varied)]), "IIPP");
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
    // A property that a design varies on purpose, and a distance that is no deviation.
    assert_eq!(beside(&[("hardness", Factor(2)), ("*Ra", Varied)]), "IIiP");
    assert_eq!(beside(&[("SD", Factor(2)), ("*porosity", Varied)]), "IIIP");
    assert_eq!(beside(&[("zork", By(|row| (row % 5 / 4).to_string())), ("*UTS", Varied)]), "IIiP");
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
    assert_eq!(roles(&[("Cr", cr), ("Ni", ni), ("initial hardness", computed), ("*UTS", Varied)]), "IIXP");
    assert_eq!(roles(&[("Cr", cr), ("Ni", ni), ("Nb+Ta", cr), ("*UTS", Varied)]), "IIIP");
}

#[test]
fn a_column_that_names_the_material_follows_the_composition() {
    // Each name covers several alloys, which are no nearer to each other than to the rest.
    let labels = |header: &str| {
        let cr = By(|row| (spread(0, row / 3) as f64 / 10.0).to_string());
        let ni = By(|row| (spread(1, row / 3) as f64 / 10.0).to_string());
        let name = By(|row| ["p", "q", "r"][row / 3 % 3].into());
        let data = dataset(&simulated(&[(header, name), ("Cr", cr), ("Ni", ni), ("UTS", Varied)]), "targets.UTS = {}");
        crate::repertoire::Repertoire::new(&data, &Spec::default()).unwrap().labels
    };
    assert_eq!([labels("Material"), labels("coolant")], [vec![0], vec![]]);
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
