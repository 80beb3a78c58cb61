//! Reads the arguments, with help and complaints in the user's language.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser};
use jominy_base::Progress;
use jominy_data::error::DataError;
use jominy_report::{Language, Words};
use jominy_study::Error;
use serde::Serialize;

use crate::commands::Command;
use crate::context::{Context, Given, Outcome};
use crate::idle::{Typed, is_foreign};

#[derive(Parser)]
#[command(name = "jominy", bin_name = "jominy", version, arg_required_else_help = true, args_override_self = true)]
#[command(disable_help_flag = true, disable_version_flag = true, disable_help_subcommand = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    general: General,
}

#[derive(Args)]
#[command(next_help_heading = "general")]
pub(crate) struct General {
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(long, global = true, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    #[arg(long, global = true, value_name = "FILE.xlsx", value_parser = workbook)]
    pub tables: Option<PathBuf>,
    #[arg(long, global = true, value_name = "DIR")]
    pub figures: Option<PathBuf>,
    #[arg(long, global = true)]
    pub force: bool,
    #[arg(long, global = true)]
    pub yes: bool,
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[arg(long, global = true, value_name = "en|zh", value_parser = |name: &str| Language::parse(name).ok_or("en, zh"))]
    lang: Option<Language>,
}

fn workbook(name: &str) -> Result<PathBuf, &'static str> {
    name.to_lowercase().ends_with(".xlsx").then(|| name.into()).ok_or("FILE.xlsx")
}

/// One command with its arguments checked, ready to run.
pub struct Invocation {
    pub words: Words,
    arguments: Arguments,
    command: String,
    typed: Typed,
}

/// Why the arguments led to no command.
pub enum Refusal {
    /// Help or the version was asked for.
    Answer(String),
    Usage(UsageError, Words),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum UsageError {
    UnknownArgument {
        given: String,
        closest: Option<String>,
    },
    MissingArgument {
        name: String,
    },
    MissingValue {
        name: String,
    },
    BadArgument {
        name: String,
        value: String,
        allowed: Option<String>,
    },
    BadArguments {
        reason: String,
    },
    /// A value that its own type refused, in that type's words.
    #[serde(untagged)]
    Refused(Box<jominy_data::Error>),
}

impl Invocation {
    /// `arguments` starts with the program's name.
    pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Refusal> {
        let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        let words = Words::new(language_among(&arguments).unwrap_or_else(Language::from_locale));
        let mut definition = definition(&words);
        let matches = definition.try_get_matches_from_mut(arguments).map_err(|error| refusal(&error, words))?;
        let arguments = Arguments::from_arg_matches(&matches).map_err(|error| refusal(&error, words))?;
        let (command, given) = matches.subcommand().expect("a command is required");
        let is_typed = |flag: &&Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
        let flags = definition.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
        let typed = Typed(flags.filter(is_typed).filter_map(Arg::get_long).map(String::from).collect());
        Ok(Self { words, arguments, command: command.into(), typed })
    }

    pub fn wants_json(&self) -> bool {
        self.arguments.general.json
    }

    /// Does the work and writes the files asked for. It prints no result.
    pub fn execute(self, given: Given, progress: &Progress) -> Result<Box<dyn Outcome>, Error> {
        self.typed.check_command(&self.command)?;
        let Arguments { command, general } = self.arguments;
        let threads = general.threads.and_then(|threads| NonZero::new(usize::from(threads)));
        let context = Context::new(self.command, self.words, general, self.typed, given, progress.clone());
        let work = || context.with_report(|| command.run(&context));
        match threads.and_then(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build().ok()) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// Every command, with the long names of its flags.
pub fn flags() -> Vec<(String, Vec<String>)> {
    let mut definition = Arguments::command();
    definition.build();
    let longs = |command: &clap::Command| {
        let longs = command.get_arguments().filter_map(Arg::get_long);
        longs.filter(|flag| !is_foreign(command.get_name(), flag)).map(String::from).collect()
    };
    definition.get_subcommands().map(|command| (command.get_name().to_owned(), longs(command))).collect()
}

/// The language is needed before parsing, for the help and for complaints about the rest.
fn language_among(arguments: &[OsString]) -> Option<Language> {
    let mut texts = arguments.iter().filter_map(|argument| argument.to_str());
    let joined = texts.find_map(|text| text.strip_prefix("--lang"))?;
    Language::parse(joined.strip_prefix('=').or_else(|| texts.next())?)
}

fn definition(words: &Words) -> clap::Command {
    let switch = |name: &'static str, short, action| {
        Arg::new(name).long(name).short(short).action(action).help_heading("general")
    };
    let command = Arguments::command()
        .arg(switch("help", 'h', ArgAction::Help).global(true))
        .arg(switch("version", 'V', ArgAction::Version))
        .subcommand_help_heading(words.get("help.heading.commands"));
    let mut command = worded(command, words).mut_subcommands(|command| worded(command, words));
    // Only once it is built does each command hold the general flags too.
    command.build();
    command.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        command.mut_args(|flag| {
            let is_hidden = flag.get_long().is_some_and(|long| is_foreign(&name, long));
            flag.hide(is_hidden)
        })
    })
}

/// An argument's help is `help.<command>.<argument>`, or else the shared `help.flag.<argument>`.
fn worded(command: clap::Command, words: &Words) -> clap::Command {
    let name = command.get_name().to_owned();
    let template = format!("{{about}}\n\n{} {{usage}}\n\n{{all-args}}", words.get("help.heading.usage"));
    command.about(words.get(&format!("help.{name}.about"))).long_about(None).help_template(template).mut_args(
        |argument| {
            let id = argument.get_id();
            let help = words
                .find(&format!("help.{name}.{id}"))
                .map_or_else(|| words.get(&format!("help.flag.{id}")), String::from);
            let heading = words.get(&format!("help.heading.{}", argument.get_help_heading().unwrap_or("arguments")));
            argument.help(help).long_help(None).help_heading(heading).hide_possible_values(true)
        },
    )
}

fn refusal(error: &clap::Error, words: Words) -> Refusal {
    let part = |kind| error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let name = part(ContextKind::InvalidArg).or_else(|| part(ContextKind::InvalidSubcommand)).unwrap_or_default();
    let source = std::error::Error::source(error);
    let of_learn = source.and_then(|source| source.downcast_ref::<jominy_learn::Error>()).cloned().map(Into::into);
    let of_plan = source.and_then(|source| source.downcast_ref::<jominy_plan::Error>()).cloned().map(Into::into);
    let of_data = source.and_then(|source| source.downcast_ref::<DataError>()).cloned().map(Into::into);
    if let Some(refused) = of_learn.or(of_plan).or(of_data) {
        return Refusal::Usage(UsageError::Refused(Box::new(refused)), words);
    }
    let usage = match (error.kind(), part(ContextKind::InvalidValue)) {
        (
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand,
            _,
        ) => {
            return Refusal::Answer(error.to_string());
        }
        (ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand, _) => {
            let closest = part(ContextKind::SuggestedArg).or_else(|| part(ContextKind::SuggestedSubcommand));
            UsageError::UnknownArgument { given: name, closest }
        }
        (ErrorKind::MissingRequiredArgument, _) => UsageError::MissingArgument { name },
        (ErrorKind::MissingSubcommand, _) => UsageError::MissingArgument { name: "<COMMAND>".into() },
        (ErrorKind::InvalidValue, None) => UsageError::MissingValue { name },
        (_, Some(value)) => UsageError::BadArgument { name, value, allowed: part(ContextKind::ValidValue) },
        (_, None) => {
            let reason = error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned();
            UsageError::BadArguments { reason }
        }
    };
    Refusal::Usage(usage, words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_and_argument_has_help() {
        let definition = definition(&Words::default());
        definition.clone().debug_assert();
        for command in definition.get_subcommands().chain([&definition]) {
            let helps = command.get_arguments().flat_map(|argument| {
                [argument.get_help().unwrap().to_string(), argument.get_help_heading().unwrap().to_owned()]
            });
            for text in helps.chain([command.get_about().unwrap().to_string()]) {
                assert!(!text.starts_with("help."), "`{}` lacks the words for {text}", command.get_name());
            }
        }
    }
}
