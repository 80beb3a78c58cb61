use jominy_table::{Error, Notice, ReadOptions, Table};

use crate::{headers, numbers, read, try_read};

const HEADER: &str = "alloy,Si,Mg,HV\n";
const BODY: &str = "a,0.4,0.8,80\nb,0.5,0.9,85\nc,0.6,1.1,92\nd,0.7,1.2,97\ne,0.8,1,91\n";
const HARDNESS: [f64; 5] = [80.0, 85.0, 92.0, 97.0, 91.0];

#[test]
fn a_lone_mean_after_a_gap_is_no_experiment_even_under_a_few_rows() {
    assert_eq!(read("cut,x,y\na,1,2\nb,2,4\nc,4,9\n\n,,5\n").rows(), 3);
}

#[test]
fn what_stands_above_or_below_a_table_is_skipped_and_reported() {
    let above = [
        "Table 1 Hardness\n",
        "Hardness of 6061,,,\n\n",
        "Operator:,Li,,\nLoad,5,,\n,,,\n",
        "# exported, by hand\n",
        "sep=,\n",
    ];
    let below = [
        "Note: aged for 8 h\n",
        "Mean,0.6,1,89\nSD,0.1,0.1,6\n",
        "合计,,,445\n",
        ",3,5,445\n",
        "K1,1,2,\nK2,3,4,\nR,2,2,\n",
        "Spec,0.4-0.8,<1.2,≥80\n",
        "\n,,,89\n",
        "\nReferences\n1,Smith 2019\n2,Li 2020\n",
        "\nsample,load,time,depth\nx,1,2,3\ny,4,5,6\n",
    ];
    let texts = above.map(|above| format!("{above}{HEADER}{BODY}"));
    for text in texts.into_iter().chain(below.map(|below| format!("{HEADER}{BODY}{below}"))) {
        let table = read(&text);
        assert_eq!((headers(&table), table.rows()), (vec!["alloy", "Si", "Mg", "HV"], 5), "{text}");
        assert_eq!(numbers(&table, 3), HARDNESS, "{text}");
        assert!(!table.notices.is_empty(), "{text}");
    }
}

#[test]
fn gaps_labels_and_repeated_headers_do_not_end_a_table() {
    for between in ["\n", ",,,\n\n", "\nSecond batch\n", HEADER, "\nSecond batch\nalloy,Si,Mg,HV\n"] {
        let table = read(format!("{HEADER}{BODY}{between}{BODY}"));
        assert_eq!(numbers(&table, 3), [HARDNESS, HARDNESS].concat(), "{between}");
    }
}

#[test]
fn odd_rows_of_data_are_kept() {
    for last in
        ["f,0.6,1,\n", "f,0.6,1,89\n", "f,0.5,1,cracked\n", "f,lost,lost,lost\n", "\nf,0.5,1,90\n", "f,NA,NA,NA\n"]
    {
        assert_eq!(read(format!("{HEADER}{BODY}{last}")).rows(), 6, "{last}");
    }
    assert_eq!(read("level,y\nmin,1\nmax,2\nmin,3\nmax,4\n").rows(), 4);
}

#[test]
fn cells_keep_their_addresses_wherever_the_table_starts() {
    let table = read("\r\n,,\r\n,,x,y\r\n,,1,\"2\"\r\n\r\n,,3,4\r\n");
    assert_eq!((table.address(0, 0), table.address(1, 1)), ("C4".into(), "D6".into()));
}

#[test]
fn a_header_may_take_titles_names_and_units() {
    let table = read(",As built,,Aged,\nrun,UTS,EL,UTS,EL\n,MPa,%,MPa,%\n1,400,5,300,9\n2,410,6,320,8\n");
    assert_eq!(headers(&table), ["run", "As built: UTS (MPa)", "As built: EL (%)", "Aged: UTS (MPa)", "Aged: EL (%)"]);
    assert_eq!((&*table.columns[2].header.full, &*table.columns[2].header.name), ("As built EL %", "EL"));

    let table = read(
        "No,Composition (wt%),,,T,Hardness,,\n,C,V,W,K,1,2,3\n1,0.1,0.2,1,900,80,81,82\n2,0.2,0.1,2,950,90,91,93\n",
    );
    assert_eq!(headers(&table), ["No", "C", "V", "W", "T (K)", "Hardness 1", "Hardness 2", "Hardness 3"]);
    assert_eq!(table.columns[2].header.unit.as_deref(), Some("wt%"));

    assert_eq!(headers(&read("time,T,y\n[h],[°C],-\n1,2,3\n4,5,6\n")), ["time (h)", "T (°C)", "y"]);
}

#[test]
fn missing_repeated_and_numeric_headers_get_names() {
    let table = read("1,2,7\n4,5,6\n");
    assert_eq!(
        (headers(&table), table.rows(), &table.notices[..]),
        (vec!["column A", "column B", "column C"], 2, &[Notice::NoHeader][..])
    );
    assert_eq!(headers(&read("t,t,\n1,2,3\n4,5,6\n")), ["A: t", "B: t", "column C"]);
    assert_eq!(headers(&read("alloy,25 °C,300 °C\nA,400,310\nB,420,300\n")), ["alloy", "25 °C", "300 °C"]);
    assert_eq!(headers(&read("Ra,1,2,3\nfirst,1.5,1.4,1.6\nsecond,1.2,1.3,1.1\n")), ["Ra", "1", "2", "3"]);
    assert_eq!(headers(&read("alloy,quench\nA,oil\nB,air\n")), ["alloy", "quench"]);
}

#[test]
fn the_user_can_say_how_many_rows_the_header_takes() {
    let options = |rows| ReadOptions { header_rows: Some(rows), ..ReadOptions::default() };
    let table = Table::from_bytes("test", b"400,500\n1,2\n3,4\n", &options(1)).unwrap();
    assert_eq!((headers(&table), table.rows()), (vec!["400", "500"], 2));
    assert!(matches!(Table::from_bytes("test", b"x,y\n1,2\n", &options(usize::MAX)), Err(Error::NoRows { .. })));
}

#[test]
fn a_file_without_data_says_so() {
    assert!(matches!(try_read(""), Err(Error::EmptyFile { .. })));
    assert!(matches!(try_read(",,\n \n"), Err(Error::EmptyFile { .. })));
    assert!(matches!(try_read(HEADER), Err(Error::NoRows { .. })));
}

#[test]
fn a_long_formula_alone_in_its_row_is_data_and_no_note() {
    let steel = |nickel: u32| format!("Fe0.620C0.000953Mn0.000521Si0.00102Cr0.000110Ni0.{nickel}Mo0.0176\n");
    let table = read(format!("composition\n{}{}", steel(192), steel(185)));
    assert_eq!(table.columns[0].numbers().count(), 2);
}

#[test]
fn a_second_row_is_header_only_where_it_translates_the_first_or_numbers_its_readings() {
    assert_eq!(read("power,speed\n功率,速度\n1,2\n3,4\n").rows(), 2);

    assert_eq!(read("HV,,,\n1,7,4,9\n2,5,6,8\n3,1,2,2\n").rows(), 3);
    let readings = read("alloy,HV,,\n,1,2,3\na,80,81,82\nb,90,91,93\n");
    assert_eq!((headers(&readings), readings.rows()), (vec!["alloy", "HV 1", "HV 2", "HV 3"], 2));
}

#[test]
fn a_statistic_takes_the_name_above_it() {
    let table = read("alloy,HV,\n,mean,SD\na,80,2\nb,90,3\n");
    assert_eq!([1, 2].map(|at| &*table.columns[at].header.name), ["HV mean", "HV SD"]);
}

#[test]
fn a_first_row_of_words_alone_is_data() {
    for text in
        ["alloy,quench,HV\nA,oil,cracked\nB,air,300\nC,oil,290\n", "alloy,Si,HV\nB7,,cracked\nB8,0.5,85\nC1,0.6,92\n"]
    {
        assert_eq!(read(text).rows(), 3, "{text}");
    }
}

#[test]
fn a_column_may_be_named_after_one_of_its_entries() {
    let table = read("Process,,Results,\nPower,Speed,Hardness,Crack\n184,1182,332,Crack\n180,1107,360,No crack\n");
    assert_eq!((headers(&table), table.rows()), (vec!["Power", "Speed", "Hardness", "Crack"], 2));
}
