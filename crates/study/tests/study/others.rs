//! Other people's tables, as a study holds them.

use jominy_data::Spec;
use jominy_study::Study;

#[test]
fn another_table_is_read_once_and_its_results_are_in_the_fingerprint() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let table =
        |from: usize| (from..from + 9).fold("time,HV\n".to_owned(), |text, at| format!("{text}{at},{}\n", 70 + at));
    write("s.toml", "data = 'ours.csv'\nalso = [{ data = 'lit.csv' }]\ntargets.HV = {}");
    write("ours.csv", &table(1));
    write("lit.csv", &table(20));
    let open = || Study::open(&folder.path().join("s.toml")).unwrap();
    let first = open();
    let print = first.fingerprint().unwrap();
    assert_eq!(open().fingerprint().unwrap(), print);

    write("lit.csv", &table(20).replace(",95", ",59"));
    assert_ne!(open().fingerprint().unwrap(), print);
    let reseeded = first.under(Spec { seed: 5, ..first.spec().clone() });
    assert_eq!(reseeded.under(first.spec().clone()).fingerprint().unwrap(), print);
}
