//! Figures stay whole, legible and small, whatever their labels and numbers.

use jominy_report::figure::{self, Axis, Bars, Beeswarm, Chart, HeatMap, Layer, Waterfall, Xy};
use jominy_report::{Figure, Language, Section, Words};
use resvg::usvg::{self, Node};

use crate::gallery::gallery;

/// Each text with its left, top, right and bottom in the page's pixels, as the fonts really set it.
fn texts(group: &usvg::Group) -> Vec<(String, [f32; 4], bool)> {
    let within = |node: &Node| match node {
        Node::Group(group) => texts(group),
        Node::Text(text) => {
            let (ink, turn) = (text.flattened().bounding_box(), text.abs_transform());
            let ink = ink.unwrap().transform(turn).unwrap();
            let slanted = turn.sx.abs() > 0.1 && turn.kx.abs() > 0.1;
            vec![(text.chunks()[0].text().to_owned(), [ink.left(), ink.top(), ink.right(), ink.bottom()], slanted)]
        }
        _ => Vec::new(),
    };
    group.children().iter().flat_map(within).collect()
}

#[test]
fn no_text_is_cut_off_or_runs_into_another() {
    let fonts = usvg::FontdbResolver::system();
    let resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    for (language, rows) in [(Language::En, 12), (Language::Zh, 1000)] {
        for figure in gallery(language, rows) {
            let tree =
                usvg::Tree::from_str(&figure.svg(&Words::new(language)), &Default::default(), &resolvers).unwrap();
            let (size, texts) = (tree.size(), texts(tree.root()));
            assert!(texts.len() > 5, "this test needs a font such as Arial, Liberation Sans or DejaVu Sans");
            for (index, (text, a, slanted)) in texts.iter().enumerate() {
                assert!(a[0] >= 0.0 && a[1] >= 0.0 && a[2] <= size.width() && a[3] <= size.height(), "{text} is cut");
                for (other, b, _) in texts[..index].iter().filter(|other| !slanted && !other.2) {
                    let apart = a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];
                    assert!(apart, "{}: `{text}` runs into `{other}`", figure.name);
                }
            }
        }
    }
}

#[test]
fn thousands_of_rows_make_small_figures() {
    for figure in gallery(Language::En, 5000) {
        let bytes = figure.svg(&Words::default()).len() / figure.panels.len();
        assert!(bytes < 250_000, "{} takes {bytes} bytes a panel", figure.name);
    }
}

#[test]
fn odd_numbers_and_uneven_lengths_still_draw() {
    let odd: [&[f64]; 7] =
        [&[], &[f64::NAN], &[0.0, 0.0], &[3.0], &[f64::INFINITY, -1.0, 1e-300], &[1e300, -1e300], &[1e9, 1e9 + 1e-6]];
    for (a, b, log) in odd.iter().flat_map(|a| odd.iter().flat_map(move |b| [(*a, *b, false), (*a, *b, true)])) {
        let (axis, first) = (Axis { log, ..Axis::new("a") }, a.first().copied().unwrap_or(f64::NAN));
        let layers = [
            Layer::points(a, b).error_bars(b, a).shades("s", a).flags("f", [true]),
            Layer::band(a, b, a),
            Layer::columns(a, b),
            Layer::curves(a, [a, b]),
            Layer::x_range(first, 1.0),
            Layer::horizontal(first),
        ];
        let charts: [Chart; 5] = [
            Xy::new(axis.clone(), axis.clone()).layers(layers).into(),
            Bars::new(axis.clone(), ["p", "q"]).series("", a).error_bars(a, b).into(),
            Beeswarm::new(axis.clone(), "").row("p", a, b).into(),
            Waterfall::new(axis.clone(), (String::new(), first), b.iter().map(|&v| (String::new(), v)), "").into(),
            HeatMap::new((axis.clone(), a), (axis, b), "", [a, b]).contour("", first).into(),
        ];
        let figure = Figure::panels("odd", "", charts.map(|chart| (String::new(), chart)));
        let svg = figure.svg(&Words::default());
        assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 50_000, "{a:?} {b:?}");
        figure.sheet(&Words::default());
    }
}

#[test]
fn each_figure_gives_four_untitled_files_under_a_safe_name_of_its_own() {
    let chart = Xy::new(Axis::new("quench").categories(["water", "air"]), "HV");
    let chart = chart.layer(Layer::points([0.0, 1.0], [95.5, 80.0]).error_bars([90.0, 75.0], [101.0, 85.0]));
    let section = Section::new("").figure(Figure::new("../硬度 (HV)", "Title", chart.clone()));
    let section = section.detail(Section::new("").figure(Figure::new("硬度/hv", "", chart)));
    let files = figure::files(&[section], &Words::default());
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    let forms = ["硬度-HV", "硬度-hv-2"].map(|stem| ["svg", "png", "csv", "pdf"].map(|form| format!("{stem}.{form}")));
    assert_eq!(names, forms.concat());
    assert!(!String::from_utf8_lossy(&files[0].1).contains(">Title<"));
    assert!(files[3].1.starts_with(b"%PDF-") && files[3].1 == files[7].1);

    let png = png::Decoder::new(std::io::Cursor::new(&files[1].1)).read_info().unwrap();
    assert_eq!(png.info().pixel_dims.map(|dots| (f64::from(dots.xppu) * 0.0254).round()), Some(300.0));
    let csv = String::from_utf8(files[2].1.clone()).unwrap();
    let lines: Vec<&str> = csv.trim_start_matches('\u{feff}').lines().collect();
    assert_eq!(lines, ["quench,HV,lower end,upper end", "water,95.5,90,101", "air,80,75,85"]);
}

/// For looking at: `cargo test -p jominy-report gallery -- --ignored` writes them to `target/tmp/gallery`.
#[test]
#[ignore = "writes files to look at"]
fn the_gallery_is_written_out() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("gallery");
    std::fs::create_dir_all(&folder).unwrap();
    for (language, rows) in [(Language::En, 12), (Language::Zh, 1000)] {
        let sections = [gallery(language, rows).into_iter().fold(Section::new(""), Section::figure)];
        let files = figure::files(&sections, &Words::new(language));
        assert_eq!(files.len(), 4 * sections[0].blocks.len());
        for (name, bytes) in files {
            std::fs::write(folder.join(format!("{}-{name}", language.code())), bytes).unwrap();
        }
    }
}
