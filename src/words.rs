//! Reading the command line as people type it, and saying what is wrong with one.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Parser, Subcommand};
use flowmcp_tool::{Code, Error};

use crate::cli::Cli;
use crate::commands::Command;

/// Flags that the Node CLI documents for every command, and whether each takes a value.
const IGNORABLE: [(&str, bool); 4] =
    [("--route", true), ("--basis", true), ("--yes", false), ("-y", false)];

/// Also gives the flags that were dropped because the command has no use for them.
pub fn read(mut words: Vec<OsString>) -> (Result<Cli, clap::Error>, Vec<&'static str>) {
    normalize(&mut words);
    let mut ignored = Vec::new();
    (parse(words, &mut ignored), ignored)
}

fn parse(mut words: Vec<OsString>, ignored: &mut Vec<&'static str>) -> Result<Cli, clap::Error> {
    Cli::try_parse_from(&words).or_else(|error| {
        let unknown = error.get(ContextKind::InvalidArg).map(ToString::to_string);
        let unknown = unknown.filter(|_| error.kind() == ErrorKind::UnknownArgument);
        let found = IGNORABLE.iter().find(|(flag, _)| unknown.as_deref() == Some(flag));
        let Some(&(flag, takes_value)) = found else { return Err(error) };
        let is_flag = |word: &OsString| word.to_string_lossy().split('=').next() == Some(flag);
        let Some(at) = words.iter().position(is_flag) else { return Err(error) };
        if words.remove(at) == flag && takes_value {
            // A flag in the value's place, such as --dry-run, must not be lost.
            if words.get(at).is_none_or(|value| value.to_string_lossy().starts_with('-')) {
                return Err(error);
            }
            words.remove(at);
        }
        ignored.push(flag);
        parse(words, ignored)
    })
}

/// A `dev` before the command means nothing, and flags may stand before it too.
fn normalize(words: &mut Vec<OsString>) {
    let is_command = |word: &OsString| word.to_str().is_some_and(Command::has_subcommand);
    let before_command = words.iter().skip(1).take_while(|word| !is_command(word)).count();
    if let Some(dev) =
        [1, before_command].into_iter().find(|at| words.get(*at).is_some_and(|word| word == "dev"))
    {
        words.remove(dev);
    }
    if !words.get(1).is_some_and(|word| word.to_string_lossy().starts_with('-')) {
        return;
    }
    // A flag's value may be named like a command, so the first reading that parses wins.
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let starting_at = |command: usize| {
        [&words[..1], &words[command..end], &words[1..command], &words[end..]].concat()
    };
    let readings: Vec<_> = (1..end).filter(|at| is_command(&words[*at])).map(starting_at).collect();
    if let Some(reading) =
        readings.iter().find(|reading| Cli::try_parse_from(*reading).is_ok()).or(readings.first())
    {
        words.clone_from(reading);
    }
}

/// For commands that older guides to FlowMCP still teach.
fn successor(command: &str) -> Option<&'static str> {
    Some(match command {
        "run" => "`flowmcp serve` for an MCP server, or `flowmcp flow run` for a flow",
        "add" | "import" => "`flowmcp folder add`, `flowmcp server add` or `flowmcp openapi add`",
        "validate" => "`flowmcp schema-check`",
        "test" => "`flowmcp grading deterministic`",
        _ => return None,
    })
}

/// clap writes paragraphs: the mistake, then perhaps tips, the usage and a pointer to the help.
pub fn usage_error(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let mut paragraphs = text
        .split("\n\n")
        .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    let mistake = paragraphs.next().unwrap_or_default();
    let mut advice: Vec<_> = paragraphs.collect();
    if let Some(flag) = error.get(ContextKind::InvalidArg)
        && error.kind() == ErrorKind::UnknownArgument
        && text.contains("Usage: flowmcp call")
    {
        let name = flag.to_string();
        advice.retain(|paragraph| !paragraph.starts_with("tip: to pass"));
        advice.insert(
            0,
            format!(
                "A tool's arguments are pairs, such as {}=VALUE.",
                name.trim_start_matches('-')
            ),
        );
    }
    if error.kind() == ErrorKind::UnknownArgument
        && text.contains("Usage: flowmcp server add")
        && error.get(ContextKind::InvalidArg).is_some_and(|it| !it.to_string().starts_with('-'))
    {
        advice.insert(0, "Put -- before the server's command.".to_owned());
    }
    if let Some(name) = error.get(ContextKind::InvalidSubcommand)
        && text.contains("Usage: flowmcp [OPTIONS]")
        && let Some(instead) = successor(&name.to_string())
    {
        advice = vec![format!("Use {instead}.")];
    }
    Error::new(Code::Usage, mistake.trim_start_matches("error: ")).fix(advice.join("\n"))
}
