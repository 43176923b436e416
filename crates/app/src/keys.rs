//! The user's keys: the environment, then the project's `.env`, then the global one.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use flowmcp_tool::{Code, Error, KeyStore, Result, files};
use indexmap::IndexMap;

use crate::{Home, dotenv};

/// Schemas choose the names that they ask for, so no variable without this prefix is ever a key.
const ENV_PREFIX: &str = "FLOWMCP_KEY_";

/// The keys in a file; an error says what is wrong with that one.
pub type Stored = BTreeMap<String, Result<String, String>>;

pub struct Keys {
    project: Option<KeyFile>,
    global: KeyFile,
}

struct KeyFile {
    path: PathBuf,
    values: OnceLock<Result<Values>>,
}

type Values = IndexMap<String, Result<String, String>>;

impl Keys {
    pub fn new(home: &Home, global: PathBuf) -> Self {
        let file = |path| KeyFile { path, values: OnceLock::new() };
        let project = (home.project() != home.global()).then(|| file(home.project().join(".env")));
        Self { project, global: file(global) }
    }

    pub fn global_file(&self) -> &Path {
        &self.global.path
    }

    /// The project's and the global one.
    pub fn existing_files(&self) -> (Option<PathBuf>, Option<PathBuf>) {
        let existing = |file: &KeyFile| file.path.is_file().then(|| file.path.clone());
        (self.project.as_ref().and_then(existing), existing(&self.global))
    }

    /// The keys of both files, the project's winning.
    pub fn stored(&self) -> Result<Stored> {
        let mut all = Stored::new();
        for file in [&self.global].into_iter().chain(&self.project) {
            all.extend(keys_among(file.values()?));
        }
        Ok(all)
    }

    /// Fails if a key cannot be read, or if the user chose a file that is not there.
    pub fn check_files(&self, home: &Home) -> Result<()> {
        let path = self.global_file();
        if !path.exists() && path != home.global().join(".env") {
            let message = format!("envPath names {}, which does not exist", path.display());
            return Err(Error::new(Code::KeyFile, message)
                .fix("Create the file, or run: flowmcp init --env-path FILE"));
        }
        for file in self.project.iter().chain([&self.global]) {
            keys_among(file.values()?).keys().try_for_each(|name| file.get(name).map(drop))?;
        }
        Ok(())
    }
}

pub fn stored_in(text: &str) -> Stored {
    keys_among(&dotenv::parse(text))
}

/// Names get printed, and a line of an unquoted certificate such as `c2VjcmV0==` reads as a name.
fn keys_among(values: &Values) -> Stored {
    let is_key = |(name, value): &(&String, &Result<String, String>)| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
            && !value.as_ref().is_ok_and(|value| value.trim_matches('=').is_empty())
    };
    values.iter().filter(is_key).map(|(name, value)| (name.clone(), value.clone())).collect()
}

impl KeyFile {
    fn values(&self) -> Result<&Values> {
        let read = || {
            files::read_optional(&self.path).map(|text| dotenv::parse(&text.unwrap_or_default()))
        };
        self.values
            .get_or_init(read)
            .as_ref()
            .map_err(|error| Error { code: Code::KeyFile, ..error.clone() })
    }

    fn get(&self, name: &str) -> Result<Option<&String>> {
        let unreadable = |why| {
            Error::new(
                Code::KeyFile,
                format!("Cannot read {name} in {}: {why}", self.path.display()),
            )
        };
        self.values()?.get(name).map(|value| value.as_ref().map_err(unreadable)).transpose()
    }
}

impl Keys {
    pub fn project_sets(&self, name: &str) -> bool {
        self.project.iter().any(|file| matches!(file.get(name), Ok(Some(value)) if is_set(value)))
    }

    /// From the environment and the project's file, then from the global one if that is allowed.
    pub fn look_up(&self, name: &str, globally: bool) -> Result<Option<String>> {
        if let Some(value) =
            env::var(format!("{ENV_PREFIX}{name}")).ok().filter(|value| is_set(value))
        {
            return Ok(Some(value.trim().to_owned()));
        }
        for file in self.project.iter().chain(globally.then_some(&self.global)) {
            if let Some(value) = file.get(name)?.filter(|value| is_set(value)) {
                return Ok(Some(value.clone()));
            }
        }
        Ok(None)
    }
}

impl KeyStore for Keys {
    fn get(&self, name: &str) -> Result<Option<String>> {
        self.look_up(name, true)
    }

    fn how_to_set(&self, names: &[&str]) -> String {
        let lines: Vec<_> = names.iter().map(|name| format!("{name}=…")).collect();
        format!(
            "Add {} to {}, or set {ENV_PREFIX}<NAME> in the environment.",
            lines.join(" and "),
            self.global.path.display()
        )
    }
}

/// False for an empty value and for a template's placeholder. The whole value is judged, since
/// a real key can contain any run of letters.
fn is_set(value: &str) -> bool {
    const FILLERS: [&str; 6] = ["", "todo", "tbd", "changeme", "change_me", "placeholder"];
    let value = value.trim().to_lowercase().replace(['-', ' '], "_");
    let words: Vec<_> = value.split('_').collect();
    let asks_for_one = words.contains(&"your")
        && words.iter().any(|word| ["key", "apikey", "token", "secret", "here"].contains(word));
    let is_bracketed = value.starts_with('<') && value.ends_with('>');
    !(FILLERS.contains(&value.as_str()) || asks_for_one || is_bracketed || value.starts_with("#_"))
}

#[cfg(test)]
mod tests {
    use super::is_set;

    #[test]
    fn placeholders_are_not_keys() {
        for placeholder in
            ["", " ", "your_key_here", "YOUR-API-KEY", "<your-key>", "<token>", "TODO", "# example"]
        {
            assert!(!is_set(placeholder), "{placeholder}");
        }
        for key in ["a1todo9z", "todo-4f2a", "DEMO_KEY", "yourself42", "#a1b2c3"] {
            assert!(is_set(key), "{key}");
        }
    }
}
