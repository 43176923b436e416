//! Where other programs keep their servers, and in which formats.

use std::env;
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files, json};
use serde_json::Value;

use crate::Home;

/// Under the home folder: Claude Code, Cursor, Codex.
const OF_THE_USER: [&str; 3] = [".claude.json", ".cursor/mcp.json", ".codex/config.toml"];
/// Under each system's folder for settings: Claude Desktop, VS Code.
const OF_APPLICATIONS: [&str; 3] =
    ["Claude/claude_desktop_config.json", "Code/User/mcp.json", "Code/User/settings.json"];
const SETTINGS_FOLDERS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];
const OF_THE_PROJECT: [&str; 4] =
    [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml"];
/// Where in a file the servers are.
const TABLES: [&str; 5] =
    ["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers", "/mcp_servers"];

pub struct Place {
    pub path: PathBuf,
    /// Whether the user wrote or chose the file.
    pub is_trusted: bool,
}

/// The files that exist.
pub fn known(home: &Home) -> Vec<Place> {
    let moved = |variable| env::var_os(variable).map(PathBuf::from);
    let settings = ["XDG_CONFIG_HOME", "APPDATA"].into_iter().filter_map(moved);
    let settings = settings.chain(SETTINGS_FOLDERS.map(|folder| home.user.join(folder)));
    let own = settings
        .flat_map(|folder| OF_APPLICATIONS.map(|file| folder.join(file)))
        .chain(moved("CLAUDE_CONFIG_DIR").map(|folder| folder.join(".claude.json")))
        .chain(moved("CODEX_HOME").map(|folder| folder.join("config.toml")))
        .chain(OF_THE_USER.map(|file| home.user.join(file)));
    let all =
        own.map(|path| (path, true)).chain(OF_THE_PROJECT.map(|it| (home.cwd.join(it), false)));
    let mut places: Vec<Place> = Vec::new();
    for (path, is_trusted) in all {
        if path.exists() && places.iter().all(|place| place.path != path) {
            places.push(Place { path, is_trusted });
        }
    }
    places
}

impl Place {
    pub fn chosen(home: &Home, file: &Path) -> Self {
        Self { path: home.expand(file), is_trusted: true }
    }

    pub fn entries(&self, home: &Home) -> Result<Vec<(String, Value)>> {
        let settings = self.parse(files::read(&self.path)?).map_err(|cause| {
            Error::new(Code::ServerFile, format!("{} is invalid: {cause}", self.path.display()))
        })?;
        let of_this_project = &settings["projects"][&*home.cwd.to_string_lossy()]["mcpServers"];
        let tables = TABLES.iter().filter_map(|table| settings.pointer(table));
        let tables = [of_this_project].into_iter().chain(tables).filter_map(Value::as_object);
        Ok(tables.flat_map(Clone::clone).collect())
    }

    /// The error quotes no line, since that may hold a key.
    fn parse(&self, text: String) -> Result<Value, String> {
        if files::has_extension(&self.path, &["toml"]) {
            return toml::from_str(&text).map_err(|cause: toml::de::Error| {
                let before = text.bytes().take(cause.span().unwrap_or_default().start);
                let line = 1 + before.filter(|byte| *byte == b'\n').count();
                format!("{} at line {line}", cause.message())
            });
        }
        // Editors allow comments and trailing commas.
        let text = if json::plain(&text).trim().is_empty() { "{}" } else { &text };
        json::parse(text).map_err(|cause| cause.to_string())
    }
}
