//! Which model predicts best, and is the difference real?

mod diagnostics;

use jominy_learn::Skill;
use jominy_model::compare::{Comparison, MEAN, Outcome, Score};
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::fit::{metric_cells, scheme, suspect};
use crate::figure::{Axis, Bars, Colour, Layer, Xy};
use crate::numbers::{self, fixed, label, percent, significant};
use crate::{Describe, Figure, Section, Table, Tone, Words, caps};

/// More models or rows than these would crowd the row-by-row figure.
const MOST_MODELS_BY_ROW: usize = 3;
const MOST_ROWS_BY_ROW: usize = 60;

/// One target's part of the outcome.
struct View<'a> {
    target: &'a Comparison,
    scores: Vec<&'a Score>,
    words: &'a Words,
}

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.targets.iter().map(|target| View::new(self, target, words).section(&self.sheet_rows)).collect()
    }

    fn sheet(&self, words: &Words) -> Option<Sheet> {
        let mut sheet = self.inputs.clone();
        sheet.insert_column(0, "sheet_row", self.sheet_rows.iter().map(|&row| numbers::row_cell(row)));
        for target in &self.targets {
            sheet.push_column(&target.target, target.measured.iter().copied());
            for score in View::new(self, target, words).models() {
                let header = |suffix| format!("{}_{}_{suffix}", target.target, score.model);
                sheet.push_column(header("pred"), score.predicted.iter().copied());
                sheet.push_column(header("error"), score.errors(target));
                sheet.push_column(header("relative_error"), score.relative_errors(target));
            }
            let flags = target.surprising.iter().map(|&surprising| f64::from(surprising));
            sheet.push_column(format!("{}_surprising", target.target), flags);
        }
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

impl<'a> View<'a> {
    fn new(outcome: &'a Outcome, target: &'a Comparison, words: &'a Words) -> Self {
        Self { target, scores: outcome.results.iter().filter(|score| score.target == target.target).collect(), words }
    }

    /// Best first, without the mean.
    fn models(&self) -> Vec<&'a Score> {
        self.scores.iter().copied().filter(|score| score.model != MEAN).collect()
    }

    fn word(&self, key: &str) -> String {
        self.words.get(&format!("compare.{key}"))
    }

    fn name(&self, score: &Score) -> String {
        if score.model == MEAN { self.word("mean") } else { score.model.clone() }
    }

    fn amount(&self, value: f64) -> String {
        numbers::amount(value, self.target.unit.as_deref())
    }

    fn miss(&self, score: &Score) -> String {
        score.factor.map_or_else(|| self.amount(score.metrics.rmse), |factor| super::fit::factor(factor, self.words))
    }

    fn rmse_label(&self) -> String {
        label(&self.words.get("metric.rmse"), self.target.unit.as_deref())
    }

    /// A figure with the title and caption under `compare.<key>`.
    fn figure(&self, key: &str, panels: impl IntoIterator<Item = (String, impl Into<crate::figure::Chart>)>) -> Figure {
        let name = format!("{}-{}", key.replace('_', "-"), self.target.name);
        Figure::panels(name, self.word(&format!("{key}.title")), panels).caption(self.word(&format!("{key}.caption")))
    }

    fn section(&self, sheet_rows: &[u32]) -> Section {
        let target = self.target;
        let words = self.words;
        let (tone, verdict) = self.verdict();
        let failures = target.failures.iter().map(|failure| {
            let left_out = words.fill("compare.failed", json!({ "model": failure.model }));
            words.sentences([left_out, words.error(&failure.error).sentence(words)])
        });
        let error = self.models()[0].metrics.rmse;
        let suspects = target.suspects.iter().map(|found| suspect(found, error, target.unit.as_deref(), words));
        let method = match &target.test_rows[..] {
            [] => {
                let fields = json!({ "rows": target.rows, "stand_in_rows": target.stand_in_rows, "scheme": scheme(target.cv, words), "settings": [] });
                words.fill(if target.stand_in_rows.is_some() { "borrowing.stand_in" } else { "compare.method" }, fields)
            }
            rows => words.fill("compare.on_named_rows", json!({ "rows": rows })),
        };
        let luck = (self.models().len() > 1).then(|| self.word("luck"));
        let section = Section::new(words.fill("compare.title", json!({ "target": target.name })))
            .verdict(tone, verdict)
            .table(self.ranking())
            .figure(self.errors())
            .list(failures.chain(suspects))
            .note(words.sentences([method].into_iter().chain(luck)))
            .note(caps::said(&target.caps, words))
            .figure(self.row_by_row(sheet_rows))
            .detail(Section::new(self.word("each_row")).table(self.each_row(sheet_rows)));
        let metrics = Section::new(self.word("every_metric")).table(self.every_metric()).figure(self.parity());
        diagnostics::add(self.bootstrap(self.learning_curves(section)).detail(metrics), self)
    }

    fn verdict(&self) -> (Tone, String) {
        let target = self.target;
        let models = self.models();
        let (level, worse): (Vec<&Score>, Vec<&Score>) = models[1..].iter().partition(|score| score.within_noise);
        let fields = json!({
            "target": target.name,
            "model": models[0].model,
            "group": target.group,
            "error": self.miss(models[0]),
            "within": models[0].within_groups.map(|within| self.amount(within.rmse)),
            "baseline": self.scores.iter().find(|score| score.model == MEAN).map(|mean| self.miss(mean)),
            "level": level.iter().map(|score| &score.model).collect::<Vec<_>>(),
            "floor": target.floor.map(|floor| self.amount(floor)),
        });
        let skilled = target.skill != Skill::None;
        let sentences = [
            ("none", !skilled),
            ("only", skilled && models.len() == 1),
            ("best", skilled && models.len() > 1),
            ("level", skilled && !level.is_empty()),
            ("clear", skilled && level.is_empty() && !worse.is_empty()),
            ("within", target.group.is_some()),
            ("floor", target.floor.is_some()),
        ];
        let said = sentences.iter().filter(|(_, applies)| *applies);
        let text = said.map(|(key, _)| self.words.fill(&format!("compare.verdict.{key}"), fields.clone()));
        (if skilled { Tone::Neutral } else { Tone::Bad }, self.words.sentences(text))
    }

    fn ranking(&self) -> Table {
        let mut headers = vec![self.word("model"), self.rmse_label(), self.word("mae"), self.words.get("metric.r2")];
        headers
            .extend(self.target.group.iter().map(|group| self.words.fill("compare.within", json!({ "group": group }))));
        headers.extend(self.models()[0].factor.map(|_| self.words.get("fit.column.factor")));
        headers.push(self.word("standing"));
        let is_best = |score: &Score| score.model == self.target.best;
        let row = |score: &&Score| {
            let metrics = score.metrics;
            let mut cells =
                vec![self.name(score), significant(metrics.rmse, 3), significant(metrics.mae, 3), fixed(metrics.r2, 3)];
            cells.extend(score.within_groups.map(|within| significant(within.rmse, 3)));
            cells.extend(score.factor.map(|factor| significant(factor, 3)));
            cells.push(self.word(if is_best(score) {
                "lowest"
            } else if score.within_noise {
                "level"
            } else {
                "worse"
            }));
            cells
        };
        let best = self.scores.iter().position(|score| is_best(score)).unwrap_or(0);
        Table::new(headers).rows(self.scores.iter().map(row)).mark(best)
    }

    fn every_metric(&self) -> Table {
        let names = metric_cells(&self.scores[0].metrics).map(|(name, _)| self.words.get(&format!("metric.{name}")));
        let row =
            |score: &&Score| [self.name(score)].into_iter().chain(metric_cells(&score.metrics).map(|(_, cell)| cell));
        Table::new([self.word("model")].into_iter().chain(names)).rows(self.scores.iter().map(row))
    }

    fn errors(&self) -> Figure {
        let scores = &self.scores;
        let group = json!({ "group": self.target.group });
        if self.models()[0].factor.is_some() {
            let factors = |side: f64| {
                scores.iter().map(move |score| {
                    let margin = score.gap.map_or(f64::NAN, |gap| side * gap.margin);
                    score.factor.unwrap_or(f64::NAN) * if side == 0.0 { 1.0 } else { margin.exp() }
                })
            };
            let axis = Axis::new(self.words.get("fit.column.factor"));
            let bars = Bars::new(axis, scores.iter().map(|score| self.name(score))).series("", factors(0.0));
            return self.figure("errors", [(String::new(), bars.error_bars(factors(-1.0), factors(1.0)))]);
        }
        let end = |side: f64| {
            scores
                .iter()
                .map(move |score| score.gap.map_or(f64::NAN, |gap| (score.metrics.rmse + side * gap.margin).max(0.0)))
        };
        let leading = if self.target.group.is_some() {
            self.words.fill("compare.new_group", group.clone())
        } else {
            String::new()
        };
        let mut bars = Bars::new(self.rmse_label(), scores.iter().map(|score| self.name(score)))
            .series(leading, scores.iter().map(|score| score.metrics.rmse))
            .error_bars(end(-1.0), end(1.0))
            .reference(self.word("errors.lowest"), self.models()[0].metrics.rmse);
        if self.target.group.is_some() {
            let within = scores.iter().map(|score| score.within_groups.map_or(f64::NAN, |within| within.rmse));
            bars = bars.series(self.words.fill("compare.known_group", group), within);
        }
        if let Some(floor) = self.target.floor {
            bars = bars.reference(self.word("errors.floor"), floor);
        }
        self.figure("errors", [(String::new(), bars)])
    }

    /// The rows that were scored, in the sheet's order.
    fn scored_rows(&self) -> Vec<usize> {
        (0..self.target.measured.len()).filter(|&row| !self.scores[0].predicted[row].is_nan()).collect()
    }

    /// Each model's held-out prediction and relative error, as papers list them.
    fn each_row(&self, sheet_rows: &[u32]) -> Table {
        let target = self.target;
        let models = self.models();
        let relative: Vec<Vec<f64>> = models.iter().map(|score| score.relative_errors(target)).collect();
        let row = |&row: &usize| {
            let cells = models.iter().zip(&relative).flat_map(move |(score, relative)| {
                [numbers::rounded(score.predicted[row], score.metrics.rmse / 10.0), fixed(100.0 * relative[row], 2)]
            });
            [numbers::row_label(sheet_rows[row]), numbers::number(target.measured[row])].into_iter().chain(cells)
        };
        let headers = models.iter().flat_map(|score| [score.model.clone(), self.words.get("scoring.percent")]);
        let headers = ["predict.row", "scoring.measured"].map(|key| self.words.get(key)).into_iter().chain(headers);
        let rows = Some(self.scored_rows()).filter(|rows| rows.len() <= MOST_ROWS_BY_ROW).unwrap_or_default();
        Table::new(headers).rows(rows.iter().map(row))
    }

    fn flagged(&self, points: Layer, rows: &[usize]) -> Layer {
        let flags: Vec<bool> = rows.iter().map(|&row| self.target.surprising[row]).collect();
        if flags.contains(&true) { points.flags(self.words.get("fit.figure.suspect"), flags) } else { points }
    }

    fn row_by_row(&self, sheet_rows: &[u32]) -> Figure {
        let target = self.target;
        let mut rows = self.scored_rows();
        rows.sort_by(|&a, &b| target.measured[a].total_cmp(&target.measured[b]));
        let step = rows.len().div_ceil(MOST_ROWS_BY_ROW);
        let shown = rows.iter().enumerate().filter(|&(rank, &row)| rank % step == 0 || target.surprising[row]);
        let rows: Vec<usize> = shown.map(|(_, &row)| row).collect();
        let places = || (0..rows.len()).map(|place| place as f64);
        let along = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let predicted = self.models().into_iter().take(MOST_MODELS_BY_ROW).enumerate().map(|(at, score)| {
            Layer::points(places(), along(&score.predicted)).label(&score.model).colour(Colour::Series(at))
        });
        let axis = Axis::new(self.word("row_by_row.axis"))
            .categories(rows.iter().map(|&row| numbers::row_label(sheet_rows[row])));
        let surprising = rows.iter().map(|&row| if target.surprising[row] { target.measured[row] } else { f64::NAN });
        let mut chart = Xy::new(axis, label(&target.name, target.unit.as_deref()))
            .layer(
                Layer::line(places(), along(&target.measured))
                    .label(self.word("row_by_row.measured"))
                    .colour(Colour::Muted),
            )
            .layers(predicted);
        if !target.suspects.is_empty() {
            chart = chart.layer(self.flagged(Layer::points(places(), surprising).colour(Colour::Alert), &rows));
        }
        self.figure("row_by_row", [(String::new(), chart)])
    }

    fn parity(&self) -> Figure {
        let target = self.target;
        let rows = self.scored_rows();
        let axis = |key| self.words.fill(key, json!({ "target": label(&target.name, target.unit.as_deref()) }));
        let panel = |score: &Score| {
            let along = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
            let points = self.flagged(Layer::points(along(&target.measured), along(&score.predicted)), &rows);
            let chart = Xy::new(axis("fit.figure.measured"), axis("fit.figure.predicted"));
            (self.name(score), chart.layer(Layer::diagonal()).layer(points))
        };
        self.figure("parity", self.models().into_iter().map(panel))
    }

    fn learning_curves(&self, section: Section) -> Section {
        let models: Vec<&Score> =
            self.models().into_iter().filter(|score| !score.extras.learning_curve.is_empty()).collect();
        let Some(fullest) = models.iter().map(|score| &score.extras.learning_curve).max_by_key(|curve| curve.len())
        else {
            return section;
        };
        let row = |score: &&Score| {
            let at = |share: f64| score.extras.learning_curve.iter().find(|point| point.share == share);
            let cells =
                fullest.iter().map(|point| significant(at(point.share).map_or(f64::NAN, |point| point.rmse), 3));
            [self.name(score)].into_iter().chain(cells).collect::<Vec<_>>()
        };
        let panel = |score: &&Score| {
            let points = || score.extras.learning_curve.iter();
            let rows = || points().map(|point| point.rows);
            let edge = |side: f64| points().map(move |point| point.rmse + side * point.rmse_sd);
            let chart = Xy::new(self.word("learning.axis"), Axis::new(self.rmse_label()).including(0.0))
                .layer(Layer::band(rows(), edge(-1.0).map(|low| low.max(0.0)), edge(1.0)).colour(Colour::Series(0)))
                .layers(self.both_sides(rows().collect(), points().map(|point| (point.training_rmse, point.rmse))));
            (self.name(score), chart)
        };
        let headers = [self.word("model")].into_iter().chain(fullest.iter().map(|point| percent(point.share)));
        section
            .heading(self.word("learning.heading"))
            .table(Table::new(headers).rows(models.iter().map(row)))
            .figure(self.figure("learning", models.iter().map(panel)))
    }

    /// Lines for the error on the training rows and on the others.
    fn both_sides(&self, x: Vec<f64>, errors: impl Iterator<Item = (f64, f64)>) -> [Layer; 2] {
        let (training, unseen): (Vec<f64>, Vec<f64>) = errors.unzip();
        [
            Layer::line(&x, unseen).label(self.word("unseen")).colour(Colour::Series(0)),
            Layer::line(&x, training).label(self.word("training")).colour(Colour::Series(1)).dashed(),
        ]
    }

    fn bootstrap(&self, section: Section) -> Section {
        let (names, errors): (Vec<String>, Vec<_>) =
            self.scores.iter().filter_map(|score| Some((self.name(score), score.extras.bootstrap_error?))).unzip();
        if errors.is_empty() {
            return section;
        }
        let rows = names.iter().zip(&errors).map(|(name, e)| {
            [name.clone(), significant(e.rmse, 3), format!("{} – {}", significant(e.low, 3), significant(e.high, 3))]
        });
        let bars = Bars::new(self.rmse_label(), &names)
            .series("", errors.iter().map(|error| error.rmse))
            .error_bars(errors.iter().map(|error| error.low), errors.iter().map(|error| error.high));
        section
            .heading(self.word("bootstrap.heading"))
            .table(Table::new([self.word("model"), self.rmse_label(), self.word("bootstrap.range")]).rows(rows))
            .figure(self.figure("bootstrap", [(String::new(), bars)]))
            .note(self.word("bootstrap.note"))
    }
}
