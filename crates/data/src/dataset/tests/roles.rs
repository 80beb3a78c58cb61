use super::*;
use crate::dataset::{Held, Source, Use};
use crate::schema::Role;

/// The role of a column of a few repeated whole numbers beside two plain ones.
fn role(header: &str) -> Use {
    let text =
        lines(&format!("x,\"{header}\",y"), 24, |row| format!("{},{},{}", spread(0, row), 1 + row % 4, spread(1, row)));
    dataset(&text, "").columns[1].role
}

#[test]
fn a_header_tells_its_role_by_its_head_noun() {
    let cases = [
        (
            Use::Property,
            "UTS (MPa)|tensile_strength|Grain Size|Hardness after ageing|抗拉强度|断后伸长率/%|Zugfestigkeit|Ra",
        ),
        (Use::Property, "σ0.2|time to failure (h)|tool life|core (HV)|A (%)|YieldStrength|相对密度|Rp0.2|Avg Ra|Ra2"),
        (
            Use::Condition,
            "Test temperature (°C)|tensile test temp|[Cl-] M|exposure time|测试周期|strain rate|age (day)",
        ),
        (Use::Group, "Reference|heat no.|炉号|Source|Charge"),
        (Use::Ignored, "No.|Run order|序号|Comments|备注|Unnamed: 0|outside|reason"),
        (
            Use::Input,
            "tool wear|position|n|t|NT|x1|heat treatment|heat input|hardening temperature|StrainHardeningMethod",
        ),
        (
            Use::Input,
            "initial grain size|powder size|energy density|pH|number of passes|ID (mm)|时效温度|Härtetemperatur",
        ),
        (Use::Input, "ageing time|scan speed|TS (mm/min)|infill_density|Material class|pressure (MPa)|NO2 flow (sccm)"),
    ];
    let wrong = cases.iter().flat_map(|(wanted, headers)| headers.split('|').filter(|header| role(header) != *wanted));
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn heats() -> String {
    lines("No.,ageing (h),alloy,test temperature,pH,source,UTS,elongation", 24, |row| {
        let (alloy, temperature) = ([6061, 7075][row % 2], [25, 25, 300][row % 3]);
        format!(
            "{row},{},{alloy},{temperature},7,lab {},{},{}",
            spread(0, row),
            row / 6,
            spread(1, row),
            spread(2, row)
        )
    })
}

#[test]
fn other_results_are_no_inputs_and_conditions_are_held() {
    let data = dataset(&heats(), "targets.UTS = {}");
    assert_eq!(names(&data), ["ageing", "alloy", "test temperature", "pH"]);
    assert_eq!(data.schema.variables[1].levels(), ["6061", "7075"]);
    assert_eq!(data.conditions, [(2, Held::At(25.0)), (3, Held::At(7.0))]);
    assert_eq!(data.groups.unwrap().ids[5..7], [0, 1]);
}

#[test]
fn flags_overrule_every_role() {
    let study = "targets.UTS = {}\ninputs = { elongation = {}, pH = {} }\nconditions = { ageing = [2, 8] }\n\
                 table = { ignore = ['source', 'D'], group = 'alloy' }";
    let data = dataset(&heats(), study);
    assert_eq!(names(&data), ["ageing", "pH", "elongation"]);
    assert_eq!((&data.conditions[..], &*data.groups.unwrap().header), (&[(0, Held::Over(2.0, 8.0))][..], "alloy"));
}

#[test]
fn a_mistaken_flag_is_named() {
    let cases = [
        ("targets.hardness = {}", "unknown_column"),
        ("inputs.quench = {}", "unknown_column"),
        ("targets.source = { goal = 'maximize' }", "number_wish_of_words"),
        ("targets.UTS = {}\ntable.ignore = ['UTS']", "two_roles"),
        ("conditions.alloy = '2024'", "unknown_condition_level"),
        ("conditions.pH = 'sour'", "bad_condition_value"),
        ("derived.ratio = 'UTS / ageing'", "derived_from_non_input"),
        ("table.where = ['UTS + 1']", "filter_is_no_condition"),
        ("table.where = ['UTS > 1000']", "no_rows_left"),
        ("table.exclude = [99]", "no_such_row"),
    ];
    for (study, wanted) in cases {
        assert_eq!(code(&try_dataset(&heats(), study).unwrap_err()), wanted, "{study}");
    }
    assert_eq!(code(&try_dataset("No.,UTS,YS\n1,2,3\n2,5,7\n", "").unwrap_err()), "no_inputs");
    assert_eq!(code(&try_dataset("name,a,b\nSi,1,2\nHV,80,90\n", "targets.HV = {}").unwrap_err()), "table_sideways");
}

#[test]
fn rows_are_chosen_by_any_column_and_by_sheet_row() {
    let data = dataset(
        &heats(),
        "targets.UTS = {}\ntable = { where = [\"source == 'LAB 1'\", 'alloy == \"7075\"'], exclude = [11] }",
    );
    assert_eq!(data.origins.iter().map(|origin| origin.source).collect::<Vec<_>>(), [9, 13].map(Source::Table));
    assert_eq!(data.targets[0].place(1).unwrap().cell.unwrap(), "G13");
}

#[test]
fn a_simple_function_of_other_inputs_is_recomputed() {
    let text = lines("power,speed,hatch,line,energy density,other,y", 20, |row| {
        let [power, speed, hatch] =
            [100 + spread(0, row), 500 + 7 * spread(1, row), 50 + spread(2, row)].map(|value| value as f64);
        let line = 1000.0 * power / speed;
        format!("{power},{speed},{hatch},{line:.1},{:.4},{},1", line / hatch, spread(3, row))
    });
    let schema = dataset(&text, "targets.y = {}").schema;
    let derived: Vec<bool> =
        schema.variables.iter().map(|variable| matches!(variable.role, Role::Derived(_))).collect();
    assert_eq!(derived, [false, false, false, true, true, false]);
    let mut row = [200.0, 1000.0, 50.0, 0.0, 0.0, 7.0];
    schema.complete(&mut row);
    assert_row(&row, &[200.0, 1000.0, 50.0, 200.0, 4.0, 7.0]);
}

#[test]
fn the_factors_of_a_design_are_never_taken_for_derived() {
    let text =
        lines("a,b,c,y", 216, |row| format!("{},{},{},{}", 1 + row % 6, 1 + row / 6 % 6, 1 + row / 36, spread(0, row)));
    assert!(dataset(&text, "targets.y = {}").schema.variables.iter().all(|variable| variable.role == Role::Free));
}

#[test]
fn a_derived_column_is_an_input_a_computed_target_or_a_measured_one() {
    let study = "derived = { t2 = 'ageing^2', cost = '3 * t2', product = 'UTS * elongation' }\ntargets = { cost = {}, product = {} }";
    let data = dataset(&heats(), study);
    let ageing = spread(0, 0) as f64;
    assert_eq!((names(&data)[4], data.rows[(0, 4)]), ("t2", ageing * ageing));
    assert_eq!(data.computed[0].expr.eval(data.rows.row(0)), 3.0 * ageing * ageing);
    assert_eq!(data.targets[0].numbers()[0], (spread(1, 0) * spread(2, 0)) as f64);
}

#[test]
fn with_candidates_the_inputs_are_the_pools_columns() {
    let pool = table("id,Elongation,AGEING (h),UTS\na,1,2,\nb,3,4,\n");
    let data = Dataset::new(&table(&heats()), &spec("targets.UTS = {}"), Some(&pool)).unwrap();
    assert_eq!(names(&data), ["ageing", "test temperature", "pH", "elongation"]);
    assert_row(data.schema.read(&pool).unwrap().values.row(1), &[4.0, 25.0, 7.0, 3.0]);
}

#[test]
fn pasted_suggestions_add_no_inputs() {
    let text = "id,x,y_pred,y_sd,y_low,y_high,outside,reason,y\n,1,,,,,,,5\nR1-1,2,6,1,4,8,no,best guess,7\n";
    let data = dataset(text, "targets.y = {}");
    assert_eq!((names(&data), [0, 1].map(|row| data.origins[row].id.as_deref())), (vec!["x"], [None, Some("R1-1")]));
    assert!(!has(&data.notices, "deviation_column"));
}

#[test]
fn a_sample_name_is_an_input_only_where_nothing_else_tells_materials_apart() {
    let recurring = lines("sample,T,y", 32, |row| format!("S{},{},{}", row % 8, row / 8, spread(0, row)));
    assert_eq!(names(&dataset(&recurring, "targets.y = {}")), ["sample", "T"]);
    let unique = lines("sample,T,y", 32, |row| format!("S{row},{},{}", row / 8, spread(0, row)));
    assert_eq!(names(&dataset(&unique, "targets.y = {}")), ["T"]);
}

#[test]
fn neighbours_mark_results_and_a_composition_makes_its_own_name_needless() {
    let text = "grade,C,Cr,Ceq,T,Rm,Z,UTS,oddness,EL,power\nA,0.1,1,0.3,1,2,3,4,5,6,7\nB,0.2,2,0.6,2,3,4,5,6,7,8\n";
    assert_eq!(names(&dataset(text, "")), ["C", "Cr", "T", "power"]);
    assert_eq!(names(&dataset(&text.replace("0.2,2,0.6", "0.1,1,0.3"), ""))[0], "grade");
}

#[test]
fn the_targets_quantity_at_other_places_is_no_input() {
    let text = "feed,Position A5,Position B4,Position C6\n1,1.12,1.17,1.07\n2,1.11,1.08,1.09\n";
    assert_eq!(names(&dataset(text, "targets.B = {}")), ["feed"]);
}

#[test]
fn a_study_without_data_takes_its_variables_from_its_file() {
    let study = "composition = { unit = 'wt%', balance = 'Al' }\nconditions = { 'test temperature' = 25 }\n\
                 derived = { 'Mg/Si' = 'Mg / Si', cost = '2 * Mg' }\ntargets = { hardness = {}, cost = {} }\n\
                 [inputs]\nSi = { range = [0.4, 0.8], step = 0.01 }\nMg = { range = [0.8, 1.2] }\nquench = { values = ['water', 'air'] }";
    let data = Dataset::empty(&spec(study)).unwrap();
    assert_eq!(names(&data), ["Si", "Mg", "quench", "Al", "test temperature", "Mg/Si"]);
    let mut row = [0.5, 1.0, 1.0, 0.0, 25.0, 0.0];
    data.schema.complete(&mut row);
    assert_row(&row, &[0.5, 1.0, 1.0, 98.5, 25.0, 2.0]);
    assert_eq!((data.targets.len(), data.computed.len(), code(&data.check().unwrap_err())), (1, 1, "no_data".into()));
}
