//! The report page stands alone, and shows users' text as text.

use jominy_report::figure::Bars;
use jominy_report::{Fact, Figure, Language, Section, Table, Tone, Words, html};

#[test]
fn markup_in_users_text_stays_text_everywhere() {
    let bad = || "\"><script>`<b>`\u{1}".to_owned();
    let figure = Figure::new(bad(), bad(), Bars::new(bad(), [bad()]).series(bad(), [1.0])).caption(bad());
    let section = Section::new(bad()).verdict(Tone::Bad, bad()).heading(bad()).paragraph(bad()).note(bad());
    let section = section.list([bad()]).facts([Fact::new(bad(), bad()).note(bad())]).figure(figure.clone());
    let section = section.clone().table(Table::new([bad()]).row([bad()])).detail(section);
    let page = html::page(&bad(), &bad(), &vec![section; 3], &Words::default());
    assert!(!page.contains("<script") && !page.contains("<b>") && page.contains("&lt;script&gt;"));
    assert!(
        resvg::usvg::Tree::from_str(&figure.svg(&Words::default()), &Default::default(), &Default::default()).is_ok()
    );
}

#[test]
fn the_page_names_no_other_file_and_forbids_fetching_one() {
    let page = html::page("a", "b", &[Section::new("c").paragraph("d")], &Words::default());
    assert!(page.contains("default-src 'none'"));
    assert!(["src=", "url(", "@import", "//"].iter().all(|fetch| !page.contains(fetch)));
}

#[test]
fn sentences_are_spaced_in_english_and_not_in_chinese() {
    let joined = |language| Words::new(language).sentences(["A.", "", "B."].map(str::to_owned));
    assert_eq!([Language::En, Language::Zh].map(joined), ["A. B.", "A.B."]);
}
