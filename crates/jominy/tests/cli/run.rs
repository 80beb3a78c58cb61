use crate::bench::{Bench, treatments};

#[test]
fn the_main_job_writes_a_report_a_sheet_a_model_and_figures() {
    let bench = Bench::new();
    bench.write("heats.csv", treatments(30));
    let said = bench.run("run heats.csv --maximize hardness -n 4");
    assert!(said.contains("hardness can be predicted well") && said.contains("heats-run/report.html"), "{said}");

    let next = bench.json("inspect heats-run/next.xlsx");
    let column =
        |header: &str| next["columns"].as_array().unwrap().iter().find(|column| column["header"] == header).unwrap();
    assert_eq!((&next["rows"], &column("hardness (HV)")["filled"]), (&4.into(), &0.into()));
    assert!((165.0..195.0).contains(&column("temperature (°C)")["mean"].as_f64().unwrap()), "{next}");
    assert_eq!(bench.json("predict heats-run/model.jominy heats-run/next.xlsx")["rows"], 4);
    for form in ["svg", "png", "csv"] {
        assert!(bench.path(&format!("heats-run/figures/predicted-hardness.{form}")).is_file());
    }
    assert!(bench.refusal("run heats.csv --maximize hardness -o heats-run").contains("--force"));
    assert!(bench.run("run heats.csv --maximize hardness --model ridge").contains("heats-run-2"));

    bench.write("heats-run/figures/mine.png", "");
    bench.run("run heats.csv --maximize noise --model ridge -o heats-run --force");
    assert!(bench.path("heats-run/figures/mine.png").exists());
    assert!(!bench.path("heats-run/figures/predicted-hardness.png").exists());
}

#[test]
fn the_report_needs_no_network_and_shows_markup_as_text() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(20).replace("quench", "<script>alert(1)</script>").replace("water", "<img src=x>"));
    for (language, question) in [("en", "Can I trust"), ("zh", "预测可信吗")] {
        bench.run(&format!("run t.csv --maximize hardness --model gp --lang {language} -o {language}"));
        let page = bench.read(&format!("{language}/report.html"));
        assert!(page.contains(question) && page.contains("&lt;script&gt;"));
        let page = page.replace("http://www.w3.org/2000/svg", "").replace(r#"<link rel="icon" href="data:,">"#, "");
        assert!(!["<script", "<img", "<link", "http:", "https:", "@import"].iter().any(|part| page.contains(part)));
    }
}

#[test]
fn running_a_study_again_plans_nothing_more_until_the_batch_is_recorded() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(20)).run("init t.csv --maximize hardness");
    for folder in ["first", "again"] {
        bench.run(&format!("run study.toml --model gp -n 3 -o {folder}"));
        assert_eq!(bench.json("status study.toml")["pending"], 3);
        assert_eq!(bench.json(&format!("inspect {folder}/next.xlsx"))["rows"], 3);
    }
}
