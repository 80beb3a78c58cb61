//! Proposals keep to what can be made, and say what stands behind them. Every table is simulated.

use serde_json::{Value, json};

use crate::bench::{Bench, uniform};

pub fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

pub fn between(stream: usize, row: usize, low: f64, high: f64) -> f64 {
    low + (high - low) * uniform(stream, row)
}

/// What `suggest`, `optimize` or `design` proposes.
pub fn proposed(found: &Value) -> &[Value] {
    found["experiments"].as_array().or(found["recipes"].as_array()).unwrap()
}

pub fn numbers<const N: usize>(found: &Value, names: [&str; N]) -> Vec<[f64; N]> {
    proposed(found).iter().map(|each| names.map(|name| each["inputs"][name].as_f64().unwrap())).collect()
}

/// Parts are hardened, hardened and tempered, or left as they are. A step that was left out reads 30 °C for 0 minutes.
/// Half a step would look best: strength rises with the hardening temperature, and falls with its time.
fn heat_treatments() -> String {
    table("HT,Ht,TT,Tt,feed,strength", 45, |row| {
        let [ht, minutes] =
            if row % 3 > 0 { [between(0, row, 820.0, 900.0), between(1, row, 20.0, 60.0)] } else { [30.0, 0.0] };
        let [tt, held] = if row % 3 > 1 { [between(2, row, 450.0, 650.0), 60.0] } else { [30.0, 0.0] };
        let feed = 0.08 + 0.01 * (row * 5 % 9) as f64;
        let strength = 400.0 + 0.5 * ht - 2.0 * minutes - 0.2 * tt + 3.0 * held - 4e4 * (feed - 0.125).powi(2);
        format!("{ht:.3},{minutes:.0},{tt:.0},{held},{feed:.2},{:.1}", strength + 4.0 * uniform(3, row))
    })
}

#[test]
fn steps_are_taken_whole_by_routes_that_exist_and_at_round_values() {
    let bench = Bench::new();
    bench.write("t.csv", heat_treatments());
    let found = &bench.json("inspect t.csv --target strength")["repertoire"];
    assert_eq!(found["steps"][0], json!({ "name": "HT/Ht", "left_out": { "Ht": 0.0, "HT": 30.0 } }));
    assert_eq!(found["routes"].as_array().unwrap().len(), 3);
    for line in [
        "suggest t.csv --maximize strength",
        "optimize t.csv --maximize strength --model gp",
        "design t.csv --target strength",
    ] {
        for recipe @ [ht, minutes, tt, held, feed] in numbers(&bench.json(line), ["HT", "Ht", "TT", "Tt", "feed"]) {
            let is_hardened = ht >= 820.0 && minutes >= 20.0;
            assert!(is_hardened || [ht, minutes] == [30.0, 0.0], "{line}: {recipe:?}");
            assert!(is_hardened && tt >= 450.0 && held == 60.0 || [tt, held] == [30.0, 0.0], "{line}: {recipe:?}");
            assert!(ht == ht.round() && feed.to_string().len() <= 5, "{line}: {recipe:?}");
        }
    }
    let window = bench.json("window t.csv --require strength>=600 --model gp");
    assert!(
        window["ranges"]["HT"][0].as_f64() >= Some(820.0) && window["ranges"]["Ht"][0].as_f64() >= Some(20.0),
        "{window}"
    );
    bench.run("fit t.csv --target strength --model ridge -o m.jominy");
    assert!(bench.run("explain m.jominy").contains("Tt has one value in each route"));
}

#[test]
fn a_study_declares_its_steps_routes_and_gaps_before_it_has_data() {
    let bench = Bench::new();
    let study = "routes = [['solution', 'ageing'], ['solution']]
        [inputs]
        ST = { range = [480, 540] }
        St = { range = [1, 4] }
        AT = { range = [100, 220], gaps = [[130, 170]] }
        At = { range = [2, 24] }
        [steps]
        solution = { ST = 25, St = 0 }
        ageing = { AT = 25, At = 0 }
        [targets]
        hardness = {}";
    bench.write("s.toml", study);
    let runs = numbers(&bench.json("design s.toml -n 12"), ["ST", "St", "AT", "At"]);
    let is_aged =
        |&[_, _, at, hours]: &[f64; 4]| (100.0..=220.0).contains(&at) && !(131.0..170.0).contains(&at) && hours >= 2.0;
    assert!(runs.iter().all(|run| run[0] >= 480.0 && (is_aged(run) || run[2..] == [25.0, 0.0])), "{runs:?}");
    assert!(runs.iter().any(is_aged) && !runs.iter().all(is_aged), "{runs:?}");
    bench.write("s.toml", study.replace("['solution']]", "['annealing']]"));
    assert!(bench.refusal("design s.toml").contains("`annealing`, which is no step"));
}

/// Twelve papers on steels with up to 4% Mo, and four on nickel alloys with up to 16%. One more paper has steels with
/// 30%, and another is alone in adding copper. Both help.
fn literature() -> String {
    table("reference,Fe,Ni,Cr,Mo,Cu,class,Epit", 72, |row| {
        let paper = row / 4;
        let cr = between(0, row, 15.0, 24.0).round();
        let mo = match paper {
            0..4 => between(1, row, 8.0, 16.0),
            4 => 30.0,
            _ => between(1, row, 0.0, 4.0),
        };
        let mo = (mo * 10.0).round() / 10.0;
        let cu = if paper == 5 { 2.0 } else { 0.0 };
        let minor = between(2, row, 5.0, 12.0).round();
        let rest = 100.0 - cr - mo - cu - minor;
        let (fe, ni, class) = if paper < 4 { (minor, rest, "nickel alloy") } else { (rest, minor, "steel") };
        let epit = 20.0 * cr + 30.0 * mo + 100.0 * cu - 6.0 * ni + 10.0 * uniform(3, row);
        format!("paper {paper},{fe:.1},{ni:.1},{cr},{mo},{cu},{class},{epit:.0}")
    })
}

#[test]
fn a_proposal_keeps_to_one_family_until_the_user_opens_it() {
    let bench = Bench::new();
    bench.write("t.csv", literature());
    let line = "optimize t.csv --maximize Epit --input class --model ridge";
    let found = bench.json(line);
    for (each, recipe @ [fe, ni, cr, mo, cu]) in
        proposed(&found).iter().zip(numbers(&found, ["Fe", "Ni", "Cr", "Mo", "Cu"]))
    {
        assert_eq!(each["inputs"]["class"], if fe > ni { "steel" } else { "nickel alloy" }, "{recipe:?}");
        assert!(mo <= if fe > ni { 4.0 } else { 16.0 } && cu == 0.0 && each["outside"] == false, "{recipe:?}");
        assert!((fe + ni + cr + mo + cu - 100.0).abs() < 1e-9, "{recipe:?}");
    }
    let design = bench.json("design t.csv --target Epit --input class -n 12");
    for (each, [fe, ni]) in proposed(&design).iter().zip(numbers(&design, ["Fe", "Ni"])) {
        assert_eq!(each["inputs"]["class"], if fe > ni { "steel" } else { "nickel alloy" });
    }
    assert!(found["notices"].to_string().contains("Cu > 0"), "{}", found["notices"]);
    assert!(numbers(&bench.json(&format!("{line} --range Cu=0..3")), ["Cu"])[0][0] > 2.0);
    assert!(numbers(&bench.json(&format!("{line} --constraint Mo>=25")), ["Mo"]).iter().all(|[mo]| *mo >= 25.0));

    bench.write("s.toml", "data = 't.csv'\ninputs.class = {}\n[families]\nnickel = 'Ni > 50'");
    let declared = bench.json("optimize s.toml --maximize Epit --model ridge");
    assert!(numbers(&declared, ["Ni"]).iter().all(|[ni]| *ni > 50.0));
}

#[test]
fn a_proposal_shows_its_nearest_rows_and_the_one_source_that_it_rests_on() {
    let bench = Bench::new();
    bench.write("t.csv", literature());
    let line = "suggest t.csv --maximize Epit --range Cu=0..2 --constraint Fe>60 -n 2";
    let found = bench.json(line);
    let precedent = &proposed(&found)[0]["precedent"];
    let nearest = &precedent["nearest"][0];
    let row = literature().lines().nth(nearest["row"].as_u64().unwrap() as usize - 1).unwrap().to_owned();
    assert!(
        row.starts_with("paper 5,")
            && row.ends_with(&format!(",{}", nearest["results"]["Epit"]["value"].as_f64().unwrap())),
        "{row}"
    );
    assert!(precedent["lever"]["effect"].as_f64() > Some(0.0), "{precedent}");
    assert_eq!(precedent["rests_on"]["source"], "paper 5", "{precedent}");
    let broad = bench.json("optimize t.csv --maximize Epit --model ridge");
    assert_eq!(proposed(&broad)[0]["precedent"]["rests_on"], Value::Null);
}

#[test]
fn a_promise_that_two_rows_make_is_said_to_rest_on_them() {
    let bench = Bench::new();
    let line = |row: usize| match row {
        0 => "0.9,0.9,118".to_owned(),
        1 => "0.93,0.88,120".to_owned(),
        _ => format!("{:.2},{:.2},{:.1}", uniform(0, row), uniform(1, row), between(2, row, 98.0, 102.0)),
    };
    bench.write("t.csv", table("a,b,y", 30, line));
    let found = bench.json("optimize t.csv --maximize y --model extra-trees -n 1");
    assert_eq!(proposed(&found)[0]["precedent"]["rests_on"]["rows"], json!([2, 3]), "{}", proposed(&found)[0]);
}

#[test]
fn the_experiment_to_make_first_is_likely_to_meet_the_limits() {
    let bench = Bench::new();
    let line = |row: usize| {
        let a = uniform(0, row);
        format!("{a:.2},{:.1},{:.1}", 100.0 * a + uniform(1, row), 20.0 - 20.0 * a + between(2, row, -3.0, 3.0))
    };
    bench.write("t.csv", table("a,strength,elongation", 30, line));
    bench.write("pool.csv", table("a", 8, |row| format!("{:.3}", 0.385 + 0.02 * row as f64)));
    let line = "suggest t.csv --maximize strength --require elongation>=10 --model ridge --candidates pool.csv";
    let found = bench.json(line);
    let likely = proposed(&found).iter().filter(|each| each["chance"].as_f64() >= Some(0.7));
    let best = likely.max_by_key(|each| each["predictions"]["strength"]["mean"].as_f64().unwrap() as i64).unwrap();
    assert!(bench.run(line).contains(&format!("make number {} first", best["id"].as_str().unwrap())), "{found}");
}

#[test]
fn prices_give_a_cost_and_kinds_of_element_have_names() {
    let bench = Bench::new();
    let line = |row: usize| {
        let [gd, y, zn] = [0, 1, 2].map(|stream| between(stream, row, 0.0, 6.0));
        format!("{gd:.1},{y:.1},{zn:.1},{:.0}", 150.0 + 20.0 * gd + 15.0 * y + 5.0 * zn + uniform(3, row))
    };
    bench.write("t.csv", table("Gd (wt%),Y (wt%),Zn (wt%),strength", 30, line));
    bench.write(
        "s.toml",
        "data = 't.csv'\ncomposition.balance = 'Mg'\n[prices]\nMg = 2\nGd = 50\nY = 30\nZn = 3\nRe = 4000",
    );
    let line = "optimize s.toml --maximize strength --model ridge";
    let names = ["Gd (wt%)", "Y (wt%)", "Zn (wt%)"];
    let found = bench.json(&format!("{line} --require cost<=4"));
    let [gd, y, zn] = numbers(&found, names)[0];
    let cost = (50.0 * gd + 30.0 * y + 3.0 * zn + 2.0 * (100.0 - gd - y - zn)) / 100.0;
    assert!(
        (3.9..=4.0 + 1e-9).contains(&cost)
            && (found["recipes"][0]["computed"]["cost"].as_f64().unwrap() - cost).abs() < 1e-9
    );
    let [gd, y, _] = numbers(&bench.json(&format!("{line} --constraint rare_earths<=5")), names)[0];
    assert!((4.5..=5.0 + 1e-9).contains(&(gd + y)), "{gd} {y}");
}

#[test]
fn an_answer_holds_at_each_level_of_a_condition() {
    let bench = Bench::new();
    let line = |row: usize| {
        let [feed, idle] = [0, 1].map(|stream| uniform(stream, row));
        let roughness = [1.0 + feed, 2.0 - feed, 9.0][row % 3] + 0.02 * uniform(2, row);
        format!("{feed:.2},{idle:.2},{},{roughness:.3}", ["New", "Worn", "Broken"][row % 3])
    };
    bench.write("t.csv", table("feed,speed,tool,Ra", 60, line));
    let found = bench.json("optimize t.csv --minimize Ra --at tool=New,Worn --model gp");
    assert!((numbers(&found, ["feed"])[0][0] - 0.5).abs() < 0.06, "{}", found["recipes"][0]);
    let window = bench.json("window t.csv --require Ra<=1.8 --at tool=New,Worn --model gp");
    let [low, high]: [f64; 2] = serde_json::from_value(window["ranges"]["feed"].clone()).unwrap();
    assert!((0.2..0.35).contains(&low) && (0.65..0.8).contains(&high), "{low} {high}");
    assert_eq!(window["window"]["critical"], json!(["feed"]));
    assert!(bench.refusal("optimize t.csv --minimize Ra --at tool=New,Blunt").contains("Blunt"));
}

#[test]
fn no_corner_of_a_window_is_marked_as_outside() {
    let bench = Bench::new();
    let line = |row: usize| {
        let a = uniform(0, row);
        let b = a + 0.2 * uniform(1, row);
        format!("{a:.3},{b:.3},{:.3}", a + 0.05 * uniform(2, row))
    };
    bench.write("t.csv", table("a,b,y", 80, line));
    let ranges = &bench.json("window t.csv --require y>=0.2 --model gp")["ranges"];
    bench.write(
        "corners.csv",
        table("a,b", 4, |corner| format!("{},{}", ranges["a"][corner % 2], ranges["b"][corner / 2])),
    );
    bench.run("fit t.csv --target y --model gp -o m.jominy");
    bench.run("predict m.jominy corners.csv -o out.csv");
    let written = bench.read("out.csv");
    let column = written.lines().next().unwrap().split(',').position(|header| header.ends_with("outside")).unwrap();
    assert!(written.lines().skip(1).all(|line| line.split(',').nth(column) == Some("0")), "{written}");
}

#[test]
fn inputs_that_gain_nothing_stay_as_in_the_nearest_row() {
    let bench = Bench::new();
    let line = |row: usize| {
        let settings: Vec<f64> = (0..12).map(|input| (20.0 * uniform(input, row)).round()).collect();
        let y = settings[0] + settings[1] + 0.1 * uniform(12, row);
        settings.iter().chain([&y]).map(f64::to_string).collect::<Vec<_>>().join(",")
    };
    bench.write("t.csv", table("a,b,c,d,e,f,g,h,i,j,k,l,y", 60, line));
    let found = bench.json("optimize t.csv --maximize y --model ridge");
    assert!(numbers(&found, ["a", "b"]).iter().all(|[a, b]| a + b >= 39.0), "{found}");
    let changes = |each: &Value| each["precedent"]["differences"].as_array().unwrap().len();
    let changes: Vec<usize> = proposed(&found).iter().map(changes).collect();
    assert!(changes.iter().min() <= Some(&3) && changes.iter().max() <= Some(&6), "{changes:?}");
}

#[test]
fn a_designed_experiment_has_no_odd_rows() {
    let bench = Bench::new();
    // The corners of a cube, its six star points, and its centre.
    let coded = |row: usize, input: usize| match row {
        0..8 => [-1.0, 1.0][row >> input & 1],
        8..14 if (row - 8) / 2 == input => [-2.0, 2.0][row % 2],
        _ => 0.0,
    };
    let line = |row: usize| {
        let [a, b, c] = [0, 1, 2].map(|input| coded(row, input));
        format!("{},{},{},{:.2}", 10.0 + a, 10.0 + b, 10.0 + c, 3.0 * a + 0.1 * uniform(0, row))
    };
    bench.write("t.csv", table("a,b,c,y", 17, line));
    let found = bench.json("optimize t.csv --maximize y --model ridge");
    assert_eq!(numbers(&found, ["a"])[0], [12.0]);
    assert!(!found["notices"].to_string().contains("left_closed"), "{}", found["notices"]);
}

const CUBE: &str = "data = 't.csv'
    inputs = { a.range = [0, 1], b.range = [0, 1], c.range = [0, 1], d.range = [0, 1] }
    targets.y.goal = 'maximize'";

/// 10 at the top, and under 1 over most of the cube.
fn hill(x: [f64; 4]) -> f64 {
    let squared: f64 = x.iter().zip([0.3, 0.7, 0.25, 0.6]).map(|(x, top)| (x - top).powi(2)).sum();
    0.5 + 9.5 * (-12.0 * squared).exp()
}

fn measure(bench: &Bench, recipes: &[[f64; 4]]) {
    let line = |row: usize| {
        let [a, b, c, d] = recipes[row];
        format!("{a:.2},{b:.2},{c:.2},{d:.2},{:.3}", hill(recipes[row]) + 0.05 * uniform(9, row))
    };
    bench.write("s.toml", CUBE).write("t.csv", table("a,b,c,d,y", recipes.len(), line));
}

#[test]
fn a_young_campaign_follows_up_a_result_that_looks_too_good_and_climbs_it() {
    let bench = Bench::new();
    let random = (0..).map(|row| [0, 1, 2, 3].map(|input| uniform(input, row)));
    let mut recipes: Vec<[f64; 4]> = random.filter(|&recipe| hill(recipe) < 0.6).take(11).collect();
    recipes.push([0.45, 0.55, 0.35, 0.55]);
    for _ in 0..4 {
        measure(&bench, &recipes);
        recipes.extend(numbers(&bench.json("suggest s.toml -n 4"), ["a", "b", "c", "d"]));
    }
    let best = |recipes: &[[f64; 4]]| recipes.iter().map(|&recipe| hill(recipe)).fold(0.0, f64::max);
    assert!(best(&recipes[12..16]) > 2.0 && best(&recipes) > 8.5, "{recipes:?}");
}

#[test]
fn a_young_campaign_looks_where_it_has_not_been() {
    let bench = Bench::new();
    let line = |row: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|input| 0.3 * uniform(input, row));
        let y = 10.0 - 100.0 * [a, b, c, d].iter().map(|x| (x - 0.15).powi(2)).sum::<f64>();
        format!("{a:.2},{b:.2},{c:.2},{d:.2},{y:.2}")
    };
    bench.write("s.toml", CUBE).write("t.csv", table("a,b,c,d,y", 14, line));
    let batch = numbers(&bench.json("suggest s.toml -n 4"), ["a", "b", "c", "d"]);
    assert!(batch.iter().flatten().any(|&x| x > 0.45), "{batch:?}");
}

#[test]
fn a_young_campaign_follows_up_a_result_that_the_model_takes_for_a_slip() {
    let bench = Bench::new();
    let line = |row: usize| {
        let [a, b, c, d] = if row == 0 { [0.9, 0.1, 0.9, 0.1] } else { [0, 1, 2, 3].map(|input| uniform(input, row)) };
        let y = if row == 0 { 10.0 } else { 1.0 } * (5.0 - a + b + 0.1 * uniform(4, row));
        format!("{a:.2},{b:.2},{c:.2},{d:.2},{y:.2}")
    };
    bench.write("s.toml", CUBE).write("t.csv", table("a,b,c,d,y", 24, line));
    let found = bench.json("suggest s.toml -n 4");
    let batch = numbers(&found, ["a", "b", "c", "d"]);
    assert!(found["notices"].to_string().contains("slips_left_out"), "{}", found["notices"]);
    assert!(batch.iter().any(|&[a, b, ..]| a > 0.6 && b < 0.4), "{batch:?}");
}

#[test]
fn rows_at_other_values_of_an_input_held_by_its_range_do_not_crowd_out_the_best_recipes() {
    let line = |row: usize| {
        let zinc = (row % 21) as f64 / 10.0 + 1.0;
        let temperature = if row % 21 < 3 { 150 } else { 130 + 40 * (row / 21) };
        format!("{zinc:.1},{temperature},{:.1}\n", 80.0 + 20.0 * zinc + crate::bench::uniform(0, row))
    };
    let bench = Bench::new();
    bench.write("t.csv", format!("Zn,temperature,hardness\n{}", (0..42).map(line).collect::<String>()));
    let batch = bench
        .json("suggest t.csv --maximize hardness --range Zn=0..3 --range temperature=150..150 -n 2 --model gp --yes");
    let zinc = |pick: usize| batch["experiments"][pick]["inputs"]["Zn"].as_f64().unwrap();
    assert!(zinc(0).max(zinc(1)) == 3.0 && zinc(0).min(zinc(1)) > 2.0, "{} {}", zinc(0), zinc(1));
}
