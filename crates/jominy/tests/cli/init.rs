use crate::bench::{Bench, example, treatments};

#[test]
fn a_new_study_file_means_what_its_table_meant() {
    let bench = Bench::new();
    bench.write("steels.csv", example("steels.csv")).write("alloys.csv", example("alloys.csv"));
    for (name, language) in [("steels", "en"), ("alloys", "zh")] {
        bench.run(&format!("init {name}.csv --maximize \"yield strength\" -o studies/{name}.toml --lang {language}"));
        assert!(bench.read(&format!("studies/{name}.toml")).contains(&format!("data = \"../{name}.csv\"")));
        let model = |data: &str| {
            bench.run(&format!("fit {data} --model ridge -o model.jominy --force"));
            std::fs::read(bench.path("model.jominy")).unwrap()
        };
        assert!(
            model(&format!("studies/{name}.toml")) == model(&format!("{name}.csv --maximize \"yield strength\"")),
            "{name}"
        );
    }
}

#[test]
fn an_unedited_study_file_suggests_what_its_table_does() {
    let bench = Bench::new();
    bench.write("steels.csv", example("steels.csv")).run("init steels.csv --maximize \"yield strength\"");
    let inputs = |data: &str| {
        bench.run(&format!("suggest {data} --model ridge -n 2 -o next.csv --force"));
        bench.read("next.csv").replace("R1-0", "")
    };
    let stamped = inputs("study.toml");
    let unstamped = stamped.lines().map(|line| line.rsplit_once(',').unwrap().0);
    assert!(unstamped.eq(inputs("steels.csv --maximize \"yield strength\"").lines()), "{stamped}");
}

#[test]
fn observed_ranges_and_levels_are_spelt_out_and_nothing_is_overwritten() {
    let bench = Bench::new();
    bench.write("heats.csv", treatments(200)).run("init heats.csv");
    let text = bench.read("study.toml");
    for line in ["\"time (h)\" = {}  # { range = [1, 8], step = 0.1 }", "\"water\"", "\"hardness (HV)\" = {}"] {
        assert!(text.contains(line), "{line} in\n{text}");
    }
    assert!(bench.refusal("init").contains("--force"));
}

#[test]
fn the_template_opens_and_a_typo_in_it_is_pointed_at() {
    let bench = Bench::new();
    bench.run("init");
    assert_eq!(bench.json("status study.toml")["measured"], 0);
    let text = bench.read("study.toml").replace("Mg = { range", "Mg = { rnage");
    let line = text.lines().position(|line| line.contains("rnage")).unwrap() + 1;
    let message = bench.write("study.toml", text).refusal("status study.toml");
    assert!(message.contains(&format!("line {line}")) && message.contains("did you mean `range`"), "{message}");
}
