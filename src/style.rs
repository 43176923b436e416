//! Text for a terminal. Schemas and APIs write much of it, so control characters are shown, not obeyed.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use flowmcp_app::Problem;
use flowmcp_app::commands::Disabled;
pub use flowmcp_app::commands::count;

pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub fn strong(text: &str) -> String {
    styled(Style::new().bold(), text)
}

pub fn dim(text: &str) -> String {
    styled(Style::new().dimmed(), text)
}

pub fn command(text: &str) -> String {
    styled(AnsiColor::Cyan.on_default(), text)
}

pub fn caution(text: &str) -> String {
    styled(AnsiColor::Yellow.on_default(), text)
}

pub fn bad(text: &str) -> String {
    styled(AnsiColor::Red.on_default().bold(), text)
}

/// A tool's name, and why it cannot be called.
pub fn tool_name(name: &str, disabled: Option<&Disabled>) -> String {
    let reason = disabled.map(|disabled| caution(&format!(" [disabled: {}]", disabled.reason)));
    strong(name) + &reason.unwrap_or_default()
}

/// The first sentence of a description, short enough for one line.
pub fn summary(description: &str) -> String {
    const WIDTH: usize = 96;
    let sentence = description
        .split_inclusive(". ")
        .next()
        .and_then(|text| text.lines().next())
        .unwrap_or_default()
        .trim();
    let cut = sentence.char_indices().nth(WIDTH).map(|(at, _)| format!("{}…", &sentence[..at]));
    plain(cut.as_deref().unwrap_or(sentence))
}

/// A path from the current folder, if it is within it.
pub fn short_path(path: &std::path::Path) -> String {
    let cwd = std::env::current_dir().unwrap_or_default();
    plain(&path.strip_prefix(cwd).unwrap_or(path).to_string_lossy())
}

pub fn mark(ok: bool) -> String {
    if ok { styled(AnsiColor::Green.on_default(), "✓") } else { bad("✗") }
}

pub fn warnings(out: &mut dyn Write, warnings: &[String]) -> io::Result<()> {
    warnings.iter().try_for_each(|text| writeln!(out, "{} {}", caution("warning:"), plain(text)))
}

pub fn problems(out: &mut dyn Write, problems: &[Problem]) -> io::Result<()> {
    for problem in problems {
        writeln!(
            out,
            "{} {}",
            bad(&format!("{} did not load:", problem.place())),
            plain(&problem.error.message)
        )?;
    }
    Ok(())
}
