use jominy_table::Format;

use super::*;

const TRAINING: &str = "CT (°C),Ct (min),quench,hardness\n900,30,Oil,1\n930,60,water,2\n950,45,oil,3\n";

#[test]
fn columns_are_matched_whatever_their_order_case_or_spacing() {
    let schema = dataset(TRAINING, "targets.hardness = {}").schema;
    let rows = schema.read(&table("QUENCH ,extra,Ct,CT[℃]\nOIL,x,20,910\nbrine,y,40,920\n")).unwrap();
    assert_row(rows.values.values(), &[910.0, 20.0, 0.0, 920.0, 40.0, 2.0]);
    assert_eq!(rows.schema.variables[2].levels(), ["Oil", "water", "brine"]);
    assert!(has(&rows.notices, "unseen_levels"));
}

#[test]
fn a_changed_unit_a_missing_column_or_a_column_of_words_is_refused() {
    let schema = dataset(TRAINING, "targets.hardness = {}").schema;
    let cases = [
        ("CT (K),Ct,quench\n1200,20,oil\n", "unit_changed"),
        ("CT,Ct,quench\n900,2 h,oil\n", "unit_changed"),
        ("CT,quench\n900,oil\n", "missing_columns"),
        ("CT,Ct,quench\n900,long,oil\n", "needs_number"),
    ];
    for (text, wanted) in cases {
        assert_eq!(code(&schema.read(&table(text)).unwrap_err()), wanted, "{text}");
    }
}

#[test]
fn a_sheet_of_lab_rows_reads_back_unchanged() {
    let text = "Si/%,Al/%,时效 (h),quench,y\n0.45,Bal.,1.125,=oil,1\n0.7,Bal.,,水淬,2\n";
    let data = dataset(text, "targets.y = {}\nderived.'Si*h' = 'Si * 时效'");
    for format in [Format::Csv, Format::Tsv, Format::Xlsx] {
        let bytes = data.schema.sheet(&data.rows).to_bytes(format).unwrap();
        let rows = data.schema.read(&Table::from_bytes("sheet", &bytes, &ReadOptions::default()).unwrap()).unwrap();
        assert_eq!(rows.schema, data.schema);
        assert_row(rows.values.values(), data.rows.values());
    }
}

#[test]
fn blanks_that_mean_as_above_are_noticed_and_filled_only_when_asked() {
    let text = "T,t,y\n500,1,10\n,2,\n,4,12\n520,1,13\n,2,14\n,4,15\n";
    let data = dataset(text, "targets.y = {}");
    assert!(data.rows[(1, 0)].is_nan() && has(&data.notices, "blanks_look_as_above"));
    let data = dataset(text, "targets.y = {}\ntable.fill_down = true");
    assert!(data.rows.column(0).eq([500.0, 500.0, 500.0, 520.0, 520.0, 520.0]));
    assert!(data.targets[0].numbers()[1].is_nan(), "a result is never filled in");
}
