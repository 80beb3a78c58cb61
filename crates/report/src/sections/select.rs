//! Which features are worth keeping, and how firm is that choice?

use jominy_learn::select::ALIKE;
use jominy_model::select::{Fate, Outcome, Path, Selected};
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::fit::scheme;
use super::tune::{nested_line, nested_method, scores};
use crate::figure::{Axis, Bars, HeatMap, Layer, Palette, Xy};
use crate::numbers::{label, percent, significant};
use crate::{Describe, Figure, Section, Table, Words, caps};

/// More features than this cannot be read on one axis. The sheet has them all.
const MOST_SHOWN: usize = 40;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.targets.iter().map(|selected| section(selected, words)).collect()
    }

    /// What became of every feature.
    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let fates = || self.targets.iter().flat_map(|selected| &selected.features);
        let targets =
            self.targets.iter().flat_map(|selected| selected.features.iter().map(|_| selected.target.clone()));
        let mut sheet = Sheet::new();
        sheet.push_column("target", targets);
        sheet.push_column("feature", fates().map(|fate| fate.name.clone()));
        sheet.push_column("selected", fates().map(|fate| f64::from(fate.dropped_by.is_none())));
        sheet.push_column("dropped_by", fates().map(|fate| fate.dropped_by.map_or("", |step| step.name()).to_owned()));
        sheet.push_column("like", fates().map(|fate| fate.like.clone().unwrap_or_default()));
        sheet.push_column("survival", fates().map(|fate| fate.survival.unwrap_or(f64::NAN)));
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

fn section(selected: &Selected, words: &Words) -> Section {
    let chosen: Vec<&String> = selected.selected.iter().filter(|name| !selected.kept.contains(name)).collect();
    let summary = json!({ "count": chosen.len(), "of": selected.candidates, "names": chosen, "kept": selected.kept });
    let method = selected.scoring.as_ref().map(|scoring| {
        let settings: Vec<String> =
            scoring.settings.0.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let scheme = scheme(scoring.scheme, words);
        let fields = json!({
            "model": scoring.model,
            "rows": selected.scored_rows,
            "scheme": scheme,
            "settings": settings,
            "evaluations": (scoring.evaluations > 0).then_some(scoring.evaluations),
        });
        words.fill("select.method", fields)
    });
    let own = selected.scoring.as_ref().map(|scoring| scoring.search_rmse);
    let nested = selected.nested.as_ref();
    let section = Section::new(words.fill("select.title", json!({ "target": selected.name })));
    let (steps, counts) = counts(selected, words);
    let rows = steps.iter().zip(&counts).map(|(step, count)| [step.clone(), count.to_string()]);
    let funnel =
        Bars::new(words.get("select.column.left"), &steps).series("", counts.iter().map(|&count| count as f64));
    let paths = selected.paths.iter().fold(Section::new(words.get("select.path.detail")), |detail, path| {
        detail.heading(words.get(&format!("select.step.{}", path.step.name()))).table(path_table(path, selected, words))
    });
    let section =
        scores(section.paragraph(words.fill("select.summary", summary)), own, nested, selected.unit.as_deref(), words)
            .table(Table::new(["step", "left"].map(|key| words.get(&format!("select.column.{key}")))).rows(rows))
            .figure(Figure::new(format!("funnel-{}", selected.name), words.get("select.funnel"), funnel));
    let figures = [correlation_map(selected, words), error_path(selected, words), profiles(selected, words)];
    let section = figures.into_iter().flatten().fold(section, Section::figure);
    survival(section, selected, words)
        .note(words.sentences(method.into_iter().chain([nested_method(nested, words)])))
        .note(caps::said(&selected.caps, words))
        .detail(paths)
}

fn counts(selected: &Selected, words: &Words) -> (Vec<String>, Vec<usize>) {
    let steps = selected.counts.iter().map(|count| (count.step.name(), count.left));
    let all = [("start", selected.candidates)].into_iter().chain(steps);
    all.map(|(step, left)| (words.get(&format!("select.step.{step}")), left)).unzip()
}

fn path_table(path: &Path, selected: &Selected, words: &Words) -> Table {
    let score = label(&words.get("tune.fact.own"), selected.unit.as_deref());
    let rows = path.stops.iter().map(|stop| {
        [stop.features.to_string(), stop.moved.clone().unwrap_or_default(), significant(stop.search_rmse, 3)]
    });
    Table::new([words.get("select.path.features"), words.get(&format!("select.path.{}", path.step.name())), score])
        .rows(rows)
}

fn correlation_map(selected: &Selected, words: &Words) -> Option<Figure> {
    let (names, correlations) = selected.correlations.as_ref().filter(|(names, _)| names.len() > 1)?;
    let shown = names.len().min(MOST_SHOWN);
    let axis = || Axis::default().categories(&names[..shown]);
    let rows = correlations.iter_rows().take(shown).map(|row| &row[..shown]);
    let map = HeatMap::matrix(axis(), axis(), "r", rows).palette(Palette::Diverging);
    let fields = json!({ "limit": ALIKE, "shown": (shown < names.len()).then_some(shown) });
    let figure = Figure::new(format!("correlation-{}", selected.name), words.get("select.correlation.title"), map);
    Some(figure.caption(words.fill("select.correlation.caption", fields)))
}

fn error_path(selected: &Selected, words: &Words) -> Option<Figure> {
    let line = |path: &Path| {
        Layer::line(path.stops.iter().map(|stop| stop.features as f64), path.stops.iter().map(|stop| stop.search_rmse))
            .label(words.get(&format!("select.step.{}", path.step.name())))
    };
    let chosen = Layer::points([selected.selected.len() as f64], [selected.scoring.as_ref()?.search_rmse]);
    let chart = Xy::new(words.get("select.path.features"), label("RMSE", selected.unit.as_deref()))
        .layers(selected.paths.iter().map(line))
        .layer(chosen.label(words.get("select.column.selected")).colour(crate::figure::Colour::Series(2)))
        .layers(nested_line(selected.nested.as_ref(), words));
    let figure = Figure::new(format!("error-path-{}", selected.name), words.get("select.path.title"), chart);
    Some(figure.caption(words.get("select.path.caption")))
}

fn profiles(selected: &Selected, words: &Words) -> Option<Figure> {
    let shown = Some(selected.selected.len().min(MOST_SHOWN)).filter(|&shown| shown > 0)?;
    let target = label(&selected.name, selected.unit.as_deref());
    let x = Axis::new(target).categories(selected.sorted.iter().map(|&value| significant(value, 3)));
    let y = Axis::default().categories(&selected.selected[..shown]);
    // One extreme value would otherwise leave all the rest pale.
    let rows = selected.profiles.iter_rows().take(shown).map(|row| row.iter().map(|value| value.clamp(-3.0, 3.0)));
    let map = HeatMap::matrix(x, y, words.get("select.profiles.scale"), rows).palette(Palette::Diverging);
    let title = words.fill("select.profiles.title", json!({ "target": selected.name }));
    Some(Figure::new(format!("features-{}", selected.name), title, map).caption(words.get("select.profiles.caption")))
}

fn survival(section: Section, selected: &Selected, words: &Words) -> Section {
    const WORTH_SHOWING: f64 = 0.3;
    let share = |fate: &Fate| fate.survival.unwrap_or(0.0);
    let matters = |fate: &&Fate| {
        !selected.kept.contains(&fate.name) && (fate.dropped_by.is_none() || share(fate) >= WORTH_SHOWING)
    };
    let mut fates: Vec<&Fate> = selected.features.iter().filter(matters).collect();
    if selected.nested.is_none() || fates.is_empty() {
        return section;
    }
    fates.sort_by(|a, b| share(b).total_cmp(&share(a)));
    fates.truncate(MOST_SHOWN);
    let row = |fate: &&Fate| {
        let chosen = if fate.dropped_by.is_none() { words.get("answer.yes") } else { String::new() };
        [fate.name.clone(), percent(share(fate)), chosen]
    };
    let headers = ["feature", "survival", "selected"].map(|key| words.get(&format!("select.column.{key}")));
    section
        .heading(words.get("select.survival.title"))
        .paragraph(words.get("select.survival.caption"))
        .table(Table::new(headers).rows(fates.iter().map(row)))
}
