//! The flags that many commands share. Each group writes what it was given into the [`Spec`].

use std::path::PathBuf;

use clap::Args;
use jominy_alloy::Unit;
use jominy_data::Spec;
use jominy_data::dataset::Use;
use jominy_data::overrides::{apart, one_word_each};
use jominy_data::spec::{DecimalMark, Exclusion, Goal, ModelSpec, OtherSpec, TableSpec, parse_unit};
use jominy_learn::{Kind, Scheme};
use jominy_study::Error;
use jominy_table::ReadOptions;

/// A table or a study file, and what its rows and columns are for.
#[derive(Args)]
pub struct Data {
    #[arg(id = "data", value_name = "DATA")]
    pub path: PathBuf,
    #[command(flatten)]
    pub roles: Roles,
}

#[derive(Args)]
pub struct Roles {
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    others: Others,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "targets")]
struct Targets {
    #[arg(long, value_name = "Y")]
    target: Vec<String>,
    #[arg(long, alias = "maximise", value_name = "Y")]
    maximize: Vec<String>,
    #[arg(long, alias = "minimise", value_name = "Y")]
    minimize: Vec<String>,
    #[arg(long, value_name = "Y=VALUE")]
    aim: Vec<String>,
    #[arg(long, value_name = "LIMIT", allow_hyphen_values = true)]
    require: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "columns")]
struct Columns {
    #[arg(long, value_name = "COLUMN")]
    input: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    only_input: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    condition: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    result: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    #[arg(long, value_name = "NAME=FORMULA")]
    derive: Vec<String>,
    #[arg(long, value_name = "NAME=log|linear")]
    scale: Vec<String>,
    #[arg(long, value_name = "ELEMENT")]
    balance: Option<String>,
    #[arg(long, value_name = "wt%|at%", value_parser = parse_unit)]
    unit: Option<Unit>,
    #[arg(long = "where", value_name = "TEST", allow_hyphen_values = true)]
    filter: Vec<String>,
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    exclude: Vec<u32>,
    #[arg(long, value_name = "NAME=VALUE")]
    at: Vec<String>,
    #[arg(long, value_name = "NAME=LOW..HIGH")]
    range: Vec<String>,
    #[arg(long, value_name = "TEST", allow_hyphen_values = true)]
    constraint: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "others")]
struct Others {
    #[arg(long, value_name = "TABLE")]
    also: Vec<PathBuf>,
    #[arg(long, value_name = "NAME", requires = "also")]
    also_sheet: Option<String>,
    #[arg(long, value_name = "OURS=THEIRS")]
    also_column: Vec<String>,
}

/// How a file becomes a table.
#[derive(Args)]
#[command(next_help_heading = "reading")]
pub struct Reading {
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[arg(long)]
    stack_sheets: bool,
    #[arg(long, value_name = "N")]
    header_rows: Option<usize>,
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[arg(long, value_name = "point|comma", value_parser = ["point", "comma"])]
    decimal: Option<String>,
    #[arg(long)]
    pub fill_down: bool,
}

#[derive(Args)]
#[command(next_help_heading = "model")]
pub struct Model {
    #[arg(long, value_name = "NAME")]
    model: Option<Kind>,
    #[command(flatten)]
    settings: Settings,
}

/// Everything about a model but its name.
#[derive(Args)]
#[command(next_help_heading = "model")]
pub struct Settings {
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    spec: ModelSpec,
    #[arg(long, overrides_with = "no_descriptors")]
    descriptors: bool,
    #[arg(long)]
    no_descriptors: bool,
}

/// The honest score beside a search's own.
#[derive(Args)]
#[command(next_help_heading = "arguments")]
pub struct Nesting {
    #[arg(long)]
    nested: bool,
    #[arg(long, value_name = "SCHEME")]
    outer_cv: Option<Scheme>,
}

impl Nesting {
    pub fn is_nested(&self) -> bool {
        self.nested || self.outer_cv.is_some()
    }

    pub fn options(&self) -> jominy_model::nested::Options {
        jominy_model::nested::Options { nested: self.nested, outer_cv: self.outer_cv }
    }
}

pub trait Flags {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error>;
}

impl Flags for () {
    fn apply(&self, _: &mut Spec) -> Result<(), Error> {
        Ok(())
    }
}

impl<A: Flags, B: Flags> Flags for (&A, &B) {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        self.0.apply(spec)?;
        self.1.apply(spec)
    }
}

impl Flags for Roles {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        self.targets.apply(spec)?;
        self.columns.apply(spec)?;
        self.others.apply(spec)?;
        self.reading.overrule(&mut spec.table);
        Ok(())
    }
}

impl Flags for Targets {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        apart(&[("--maximize", &self.maximize), ("--minimize", &self.minimize), ("--aim", &self.aim)])?;
        one_word_each(&self.require)?;
        self.target.iter().for_each(|name| _ = spec.target(name));
        self.maximize.iter().for_each(|name| spec.pursue(name, Goal::Maximize));
        self.minimize.iter().for_each(|name| spec.pursue(name, Goal::Minimize));
        self.aim.iter().try_for_each(|text| spec.aim(text))?;
        Ok(self.require.iter().try_for_each(|text| spec.require(text))?)
    }
}

impl Flags for Columns {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        let roles: [(_, &[String], _); 5] = [
            ("--input", &self.input, Use::Input),
            ("--condition", &self.condition, Use::Condition),
            ("--result", &self.result, Use::Property),
            ("--ignore", &self.ignore, Use::Ignored),
            ("--group", self.group.as_slice(), Use::Group),
        ];
        let mut stated = roles.map(|(flag, names, _)| (flag, names));
        apart(&stated)?;
        stated[0] = ("--only-input", &self.only_input);
        apart(&stated)?;
        apart(&[("--range", &self.range), ("--at", &self.at), ("--ignore", &self.ignore)])?;
        for (_, names, role) in roles {
            names.iter().for_each(|name| spec.assign(name, role));
        }
        if !self.only_input.is_empty() {
            spec.table.only_input = [&self.only_input[..], &self.input].concat();
        }
        spec.table.filters.extend_from_slice(&self.filter);
        spec.table.exclude.extend(self.exclude.iter().copied().map(Exclusion::Row));
        spec.constraints.extend_from_slice(&self.constraint);
        overrule(&mut spec.composition.balance, &self.balance);
        overrule(&mut spec.composition.unit, &self.unit);
        self.derive.iter().try_for_each(|text| spec.derive(text))?;
        self.scale.iter().try_for_each(|text| spec.scale(text))?;
        self.at.iter().try_for_each(|text| spec.hold(text))?;
        Ok(self.range.iter().try_for_each(|text| spec.limit(text))?)
    }
}

impl Flags for Others {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        let table = TableSpec { sheet: self.also_sheet.clone(), ..TableSpec::default() };
        let other = |data: &PathBuf| OtherSpec { data: data.clone(), table: table.clone(), ..OtherSpec::default() };
        spec.also.extend(self.also.iter().map(other));
        Ok(self.also_column.iter().try_for_each(|text| spec.match_column(text))?)
    }
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let mut spec = TableSpec::default();
        self.overrule(&mut spec);
        spec.read_options()
    }

    fn overrule(&self, table: &mut TableSpec) {
        overrule(&mut table.sheet, &self.sheet);
        overrule(&mut table.header_rows, &self.header_rows);
        overrule(&mut table.encoding, &self.encoding);
        let mark = |name: &String| if name == "comma" { DecimalMark::Comma } else { DecimalMark::Point };
        overrule(&mut table.decimal, &self.decimal.as_ref().map(mark));
        table.stack_sheets |= self.stack_sheets;
        table.fill_down |= self.fill_down;
    }
}

impl Flags for Model {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        spec.model.keep_settings_for(self.model.as_slice());
        overrule(&mut spec.model.name, &self.model);
        self.settings.apply(spec)
    }
}

impl Flags for Settings {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        let descriptors = (self.descriptors || self.no_descriptors).then_some(self.descriptors);
        spec.model.overrule(&ModelSpec { descriptors, ..self.spec.clone() });
        Ok(self.set.iter().try_for_each(|text| spec.set(text))?)
    }
}

fn overrule<T: Clone>(setting: &mut Option<T>, flag: &Option<T>) {
    if flag.is_some() {
        setting.clone_from(flag);
    }
}
