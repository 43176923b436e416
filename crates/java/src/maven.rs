//! Compiling a project with Maven, and finding where the compiler's errors come from.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use flowmcp_flow::Diagnostic;
use flowmcp_tool::{Code, Error, Result, files};

use crate::{Place, Project, rules};

const PROGRAM: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
/// Maven runs other people's plug-ins, which have no use for keys.
const WITHHELD: [&str; 2] = ["FLOWMCP_", "LLM_"];
const LINES_SHOWN: usize = 5;
const TOOL_BODY: &str = "\"javaImplBody\"";

/// Runs `mvn compile` in the folder to which the project was written. Gives the compiler's errors, each
/// at the node or tool file that it comes from, and fails if Maven does so for another reason.
pub fn compile(project: &Project, folder: &Path) -> Result<Vec<Diagnostic>> {
    let is_kept = |name: &str| !WITHHELD.iter().any(|prefix| name.starts_with(prefix));
    let output = Command::new(PROGRAM)
        .args(["--batch-mode", "--quiet", "compile"])
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| is_kept(&name.to_string_lossy())))
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| not_started(&cause))?;
    if output.status.success() {
        return Ok(Vec::new());
    }
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let errors = compiler_errors(project, &log);
    if errors.is_empty() {
        let lines = log
            .lines()
            .map(without_level)
            .filter(|line| !line.is_empty() && !line.starts_with('\x1b'));
        let reason = lines.take(LINES_SHOWN).collect::<Vec<_>>().join("\n");
        return Err(Error::new(
            Code::Maven,
            format!("Maven ended with {}: {reason}", output.status),
        )
        .fix("It needs JDK 17 or later, and a repository for the libraries in pom.xml."));
    }
    Ok(errors)
}

fn not_started(cause: &io::Error) -> Error {
    Error::new(Code::Maven, format!("Cannot start {PROGRAM}: {cause}"))
        .fix("Install Maven and JDK 17 or later. flow build needs neither.")
}

fn without_level(line: &str) -> &str {
    line.strip_prefix("[ERROR]").unwrap_or(line).trim()
}

/// Maven prints each error twice, as `[ERROR] PATH:[LINE,COLUMN] MESSAGE` and indented details.
fn compiler_errors(project: &Project, log: &str) -> Vec<Diagnostic> {
    let (mut errors, mut seen, mut lines) = (Vec::new(), HashSet::new(), log.lines().peekable());
    while let Some(line) = lines.next() {
        let Some((path, number, message)) = line.strip_prefix("[ERROR] ").and_then(located) else {
            continue;
        };
        let is_detail =
            |line: &&str| line.strip_prefix("[ERROR] ").unwrap_or(line).starts_with("  ");
        let details = std::iter::from_fn(|| lines.next_if(is_detail));
        let details =
            details.map(|line| Vec::from_iter(without_level(line).split_whitespace()).join(" "));
        let message = Vec::from_iter([message.to_owned()].into_iter().chain(details)).join("; ");
        if seen.insert((path, number)) {
            errors.push(traced(project, path, number, message));
        }
    }
    // What is wrong with a node, such as a missing class, is wrong on several lines.
    let mut nodes = HashSet::new();
    errors.retain(|error| {
        error.node.is_none() || nodes.insert((error.file.clone(), error.node.clone()))
    });
    errors
}

fn located(line: &str) -> Option<(&str, usize, &str)> {
    let (path, rest) = line.split_at(line.find(".java:[")? + ".java".len());
    let (position, message) = rest[2..].split_once("] ")?;
    Some((path, position.split(',').next()?.parse().ok()?, message))
}

fn traced(project: &Project, path: &str, number: usize, message: String) -> Diagnostic {
    let with_slashes = path.replace('\\', "/");
    let file =
        project.files.iter().find(|file| with_slashes.ends_with(&file.path) && !file.is_editable);
    let line = number.saturating_sub(1);
    let Some((file, place)) = file.and_then(|file| Some((file, file.places.get(line)?.as_ref()?)))
    else {
        let place = Place { line: number as u32, ..Place::file(path) };
        return place.error(rules::COMPILER, message, "Correct this file.");
    };
    let message =
        format!("{message}; in `{}`", file.text.lines().nth(line).unwrap_or_default().trim());
    if place.node.is_some() {
        let (package, folder) = (&project.package, project.package.folder());
        let fix = format!(
            "The node needs a @Service with that method. A simple name is looked for in the package \
             {package}, so put the class in {folder} of the folder given by --out."
        );
        return place.error(rules::COMPILER, message, &fix);
    }
    let text = files::read(Path::new(&place.file)).unwrap_or_default();
    let line = 1 + text.lines().position(|line| line.contains(TOOL_BODY)).unwrap_or(0) as u32;
    let fix =
        "Correct javaImplBody, the body of `String execute(FunctionCall call) throws Exception`.";
    Place { line, ..Place::file(&place.file) }.error(rules::COMPILER, message, fix)
}
