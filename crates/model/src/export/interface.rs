//! The header, and the names in it. This is the only place where users' text enters the C.

use std::collections::HashSet;

use jominy_data::schema::{Variable, to_digits};

use super::Precision;
use crate::Pipeline;

/// C99 tells identifiers apart by their first 63 characters, and a level's has three such parts.
const LONGEST_PART: usize = 16;

pub(super) struct Interface {
    /// Starts every public name, so that several models can share a program.
    pub prefix: String,
    pub has_intervals: bool,
    /// The variables that the caller gives, and their names.
    pub inputs: Vec<(usize, String)>,
    /// The modelled targets, the computed ones, and then the chance of each word.
    pub outputs: Vec<String>,
    /// The lines of the header's lists: of inputs, of outputs, and of each category's levels.
    lists: Vec<(String, Vec<String>)>,
}

#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// A name with nothing to spell it by, or one that is taken, gets its place in its list.
    fn unique(&mut self, start: &str, text: &str, place: usize) -> String {
        let part = identifier(text).to_uppercase();
        let mut name = if part.is_empty() { format!("{start}_{place}") } else { format!("{start}_{part}") };
        while !self.0.insert(name.clone()) {
            name = format!("{name}_{place}");
        }
        name
    }
}

impl Interface {
    pub fn new(pipeline: &Pipeline, stem: &str, has_intervals: bool) -> Self {
        let prefix = prefix(stem);
        let capitals = prefix.to_uppercase();
        let mut names = Names::default();
        let mut interface = Self { prefix, has_intervals, inputs: vec![], outputs: vec![], lists: vec![] };
        let mut inputs = vec![];
        let mut outputs = vec![];
        let mut categories = vec![];
        let given = pipeline.schema.variables.iter().enumerate().filter(|(_, variable)| variable.is_given());
        for (place, (at, variable)) in given.enumerate() {
            let name = names.unique(&format!("{capitals}_IN"), &variable.name, place);
            inputs.push(entry(&name, &describe(variable, pipeline, at)));
            let start = name.replacen(&format!("{capitals}_IN"), &format!("{capitals}_LEVEL"), 1);
            let level = |(place, level): (usize, &String)| entry(&names.unique(&start, level, place), level);
            categories
                .push((format!("The values of {name}."), variable.levels().iter().enumerate().map(level).collect()));
            interface.inputs.push((at, name));
        }
        let modelled = pipeline.targets.iter().map(|target| {
            (
                &target.name,
                format!("{}; RMSE on unseen rows {}", target.header, short(target.predictor.validation.metrics().rmse)),
            )
        });
        let computed =
            pipeline.computed.iter().map(|computed| (&computed.name, format!("{}; computed", computed.name)));
        let chances = chance_columns(pipeline);
        let chances = chances.iter().map(|(name, column)| (name, column.clone()));
        for (place, (name, note)) in modelled.chain(computed).chain(chances).enumerate() {
            let name = names.unique(&format!("{capitals}_OUT"), name, place);
            outputs.push(entry(&name, &note));
            interface.outputs.push(name);
        }
        inputs.push(format!("{capitals}_INPUTS"));
        outputs.push(format!("{capitals}_OUTPUTS"));
        interface.lists =
            vec![("Places in `in`, with the training ranges.".into(), inputs), ("Places in `out`.".into(), outputs)];
        interface.lists.extend(categories.into_iter().filter(|(_, levels): &(_, Vec<_>)| !levels.is_empty()));
        interface
    }

    pub fn signature(&self) -> String {
        let prefix = &self.prefix;
        let capitals = self.prefix.to_uppercase();
        format!(
            "int {prefix}_predict(const {prefix}_real in[{capitals}_INPUTS], {prefix}_real out[{capitals}_OUTPUTS])"
        )
    }

    pub fn interval_signature(&self) -> String {
        let prefix = &self.prefix;
        let capitals = self.prefix.to_uppercase();
        let [low, high] = ["low", "high"].map(|end| format!("{prefix}_real {end}[{capitals}_OUTPUTS]"));
        format!("int {prefix}_interval(const {prefix}_real in[{capitals}_INPUTS], {low}, {high})")
    }

    pub fn header(&self, precision: Precision) -> String {
        let list = |(title, lines): &(String, Vec<String>)| {
            format!("/* {title} */\nenum {{\n    {}\n}};\n\n", lines.join("\n    "))
        };
        let lists: String = self.lists.iter().map(list).collect();
        let prefix = &self.prefix;
        let guard = format!("JOMINY_{}_H", self.prefix.to_uppercase());
        let real = precision.name();
        let intervals = if self.has_intervals {
            format!("/* Likewise for the ends of the 90% intervals. */\n{};", self.interval_signature())
        } else {
            "/* `jominy export --intervals` adds a function that gives 90% intervals. */".into()
        };
        format!(
            "/* A model written by jominy {version}. It needs math.h and nothing else, keeps no state and uses no heap.\n   \
             Do not compile it with -ffast-math, which cannot tell NAN. */\n\n\
             #ifndef {guard}\n#define {guard}\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
             typedef {real} {prefix}_real;\n\n{lists}\
             /* Inputs are in the units of the training table, and NAN marks a blank. Gives 1 where they lie outside\n   \
             the training data, so that `out` is a guess, and otherwise 0. */\n\
             {signature};\n\n{intervals}\n\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
            version = env!("CARGO_PKG_VERSION"),
            signature = self.signature(),
        )
    }
}

/// A name that C cannot spell ends in its checksum, so that two such models still link together.
fn prefix(stem: &str) -> String {
    let spelt =
        Some(identifier(stem).to_lowercase()).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()));
    match spelt {
        Some(name) if stem.is_ascii() => name,
        _ => format!("{}_{:06x}", spelt.as_deref().unwrap_or("model"), crc32fast::hash(stem.as_bytes()) >> 8),
    }
}

/// For each word of each target of words, what its output is named after and its column in `predict`.
pub(super) fn chance_columns(pipeline: &Pipeline) -> Vec<(String, String)> {
    let words = pipeline.word_targets.iter().flat_map(|model| model.words.iter().map(move |word| (model, word)));
    words.map(|(model, word)| (format!("{} {word}", model.name), format!("{}_chance_{word}", model.header))).collect()
}

fn describe(variable: &Variable, pipeline: &Pipeline, at: usize) -> String {
    if !variable.levels().is_empty() {
        return format!("{}; a category", variable.header);
    }
    let (low, high) = jominy_base::statistics::range(pipeline.rows.column(at));
    // The elements of a formula column have no header of their own to name their unit.
    let composition =
        pipeline.schema.composition.as_ref().filter(|whole| whole.formula.is_some() && whole.parts.contains(&at));
    let unit = composition.and_then(|whole| whole.unit).map(|unit| format!(" ({unit})")).unwrap_or_default();
    format!("{}{unit}; {} to {}", variable.header, short(low), short(high))
}

fn short(value: f64) -> f64 {
    to_digits(value, 4)
}

fn entry(name: &str, note: &str) -> String {
    format!("{name}, /* {} */", comment(note))
}

fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.collect::<Vec<_>>().join("_").chars().take(LONGEST_PART).collect();
    joined.trim_end_matches('_').into()
}

/// Without `*`, `?` and `\`, no text can close a comment, form a trigraph or splice a line.
fn comment(text: &str) -> String {
    let safe = |c: char| match c {
        '*' | '?' | '\\' => '_',
        _ if c.is_ascii_graphic() || c.is_alphanumeric() || "°℃±·×‰％（）／，、".contains(c) => c,
        _ => ' ',
    };
    text.chars().map(safe).collect()
}
