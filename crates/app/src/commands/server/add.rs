//! `server add`: a server's file, and its first listing.

use std::path::Path;
use std::time::Duration;

use flowmcp_mcp::source::{Server, Servers};
use flowmcp_tool::{Code, Error, Result, files, shell_word};

use super::list::Summary;
use super::{Definition, ask_for_tools, servers};
use crate::{App, Home};

const LONGEST_NAME: usize = 64;

/// Reads a `.mcp` file to be added. Its relative paths are taken to be from its own folder.
pub fn from_file(home: &Home, path: &Path) -> Result<Definition> {
    let path = home.expand(path);
    let in_file = |error: Error| match error.code {
        Code::ServerFile => error.within(path.display()),
        _ => error,
    };
    let Server { name, mut definition, .. } = Server::read(&path).map_err(in_file)?;
    definition.name = Some(fit_name(&name));
    anchor(&mut definition, path.parent().unwrap_or(&home.cwd));
    Ok(definition)
}

/// With a time limit, the server is asked for its tools, and is not added if it cannot be reached.
/// One that only lacks a key or a login is added. Adding the same server again changes nothing.
pub async fn add(
    app: &App,
    home: &Home,
    mut definition: Definition,
    limit: Option<Duration>,
) -> Result<Summary> {
    anchor(&mut definition, &home.cwd);
    let servers = servers(home);
    let (server, is_new) = place(&servers, definition)?;
    let problem = match limit {
        Some(limit) => ask_for_tools(app, home, &server, limit).await.err(),
        None => None,
    };
    match problem {
        Some(error) if !matches!(error.code, Code::MissingKey | Code::LoginNeeded) => {
            let advice = (is_new && error.code != Code::File)
                .then_some("Nothing was added; --no-check adds it regardless.");
            let fix: Vec<_> = error.fix.as_deref().into_iter().chain(advice).collect();
            Err(Error { fix: Some(fix.join(" ")).filter(|fix| !fix.is_empty()), ..error })
        }
        problem => {
            if is_new {
                save(&servers, &server)?;
            }
            Ok(Summary::of(&server, problem))
        }
    }
}

/// The server that a definition would be, and whether it is not there yet.
pub(super) fn place(servers: &Servers, definition: Definition) -> Result<(Server, bool)> {
    definition.check()?;
    let name = definition.name.clone().unwrap_or_default();
    if name.is_empty() || name != fit_name(&name) {
        return Err(Error::new(Code::ServerFile, format!("\"{name}\" cannot name a server")).fix(
            format!("Use up to {LONGEST_NAME} letters, digits, '.', '-' and '_', with a letter or digit at each end."),
        ));
    }
    // Some file systems ignore letter case.
    let is_namesake = |(stem, server): &(String, Result<Server>)| {
        stem.eq_ignore_ascii_case(&name) || server.as_ref().is_ok_and(|other| other.name == name)
    };
    match servers.all()?.into_iter().find(is_namesake) {
        None => {
            let path = servers.folder().join(format!("{name}.mcp"));
            Ok((Server { name, path, definition }, true))
        }
        Some((_, Ok(same))) if same.definition.to_text() == definition.to_text() => {
            Ok((same, false))
        }
        Some((stem, other)) => {
            let taken = other.map_or(stem, |other| other.name);
            Err(Error::new(
                Code::ServerFile,
                format!("Another server is already named \"{taken}\""),
            )
            .fix(format!(
                "Choose another name, or first run: flowmcp server remove {}",
                shell_word(&taken)
            )))
        }
    }
}

/// Checks again under a lock, since another command may have taken the name while the server was starting.
pub(super) fn save(servers: &Servers, server: &Server) -> Result<()> {
    let _lock = files::lock(&servers.folder().join(".state/lock"))?;
    place(servers, server.definition.clone())?;
    server.write()
}

pub(super) fn fit_name(name: &str) -> String {
    let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    let name: String = deunicode::deunicode(name).replace(|c| !fits(c), "-");
    name[..name.len().min(LONGEST_NAME)].trim_matches(['.', '-', '_']).to_owned()
}

/// Makes a command that names files in `folder` work from any other.
pub(super) fn anchor(definition: &mut Definition, folder: &Path) {
    let is_there = |word: &str| {
        let path = Path::new(word.rsplit('=').next().unwrap_or(word));
        path.is_relative() && !path.as_os_str().is_empty() && folder.join(path).exists()
    };
    let program = definition.command.iter().filter(|command| command.contains(['/', '\\']));
    let cwd = match &definition.cwd {
        Some(cwd) if cwd.starts_with("${") => return,
        Some(cwd) => folder.join(cwd),
        None if program.chain(&definition.args).any(|word| is_there(word)) => folder.to_owned(),
        None => return,
    };
    definition.cwd = Some(cwd.to_string_lossy().into_owned());
}
