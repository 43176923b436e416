//! `schema new`: a first schema that passes the check.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use flowmcp_catalog::wire_name;
use flowmcp_schema::check::{check, is_name};
use flowmcp_schema::{Environment, ListStore};
use flowmcp_tool::{Code, Error, Result, files, shell_word};
use serde::Serialize;
use serde_json::Value;

use crate::Home;

const TEMPLATE: &str = include_str!("../../templates/schema.mjs");

pub struct Scaffold<'a> {
    /// `namespace`, or `namespace/file`.
    pub name: &'a str,
    pub folder: &'a Path,
    pub root: &'a str,
    pub key: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Created {
    pub file: PathBuf,
    pub namespace: String,
    pub tools: Vec<String>,
    /// Commands to try the schema with.
    pub next: Vec<String>,
}

pub fn schema_new(home: &Home, scaffold: &Scaffold) -> Result<Created> {
    let name = scaffold.name.strip_suffix(".mjs").unwrap_or(scaffold.name);
    let (namespace, stem) = name.split_once('/').unwrap_or((name, name));
    if !is_name(namespace) || !is_name(&stem.to_lowercase()) {
        return Err(Error::new(Code::Scaffold, format!("\"{name}\" cannot name a schema"))
            .fix("Write NAMESPACE or NAMESPACE/FILE, in lower-case letters, digits and hyphens."));
    }
    let text = fill(namespace, scaffold)?;
    let folder = home.expand(scaffold.folder);
    let environment =
        Environment { folder: None, lists: &ListStore::default(), library_dir: &folder };
    if let Some(wrong) = check(stem, &text, &environment).findings.iter().find(|it| it.is_error()) {
        let message = format!("The schema would be invalid: {wrong}");
        return Err(Error::new(Code::Scaffold, message).fix(&wrong.fix));
    }

    let provider = folder.join("providers").join(namespace);
    let file = provider.join(format!("{stem}.mjs"));
    fs::create_dir_all(&provider).map_err(|cause| files::error("create", &provider, &cause))?;
    // Part of a file would stand in the way of the next try.
    let fill = |mut new: File| {
        new.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(&file)))
    };
    File::create_new(&file).and_then(fill).map_err(|cause| {
        if cause.kind() == ErrorKind::AlreadyExists {
            Error::new(Code::Scaffold, format!("{} exists already", file.display()))
                .fix(format!("Name another file: flowmcp schema new {namespace}/NAME"))
        } else {
            files::error("write", &file, &cause)
        }
    })?;

    let word = |path: &Path| {
        let path = path.strip_prefix(&home.cwd).unwrap_or(path).to_string_lossy();
        shell_word(if path.is_empty() { "." } else { &path })
    };
    Ok(Created {
        namespace: namespace.to_owned(),
        tools: ["searchItems", "getItem"].map(|route| wire_name(route, namespace)).into(),
        next: vec![
            format!("flowmcp schema-check {}", word(&file)),
            format!("flowmcp private call {} getItem id=1 --dry-run", word(&file)),
            format!("flowmcp folder add {}", word(&folder)),
        ],
        file,
    })
}

fn fill(namespace: &str, Scaffold { root, key, .. }: &Scaffold) -> Result<String> {
    let mut text = TEMPLATE.replace("'example'", &format!("'{namespace}'"));
    if let Some(key) = key {
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(Error::new(Code::Scaffold, "--key takes a key's name, not its value")
                .fix("Use letters, digits and _, as in WEATHER_API_KEY."));
        }
        text = text
            .replace("requiredServerParams: []", &format!("requiredServerParams: ['{key}']"))
            .replace(
                "headers: {}",
                &format!("headers: {{ Authorization: 'Bearer {{{{{key}}}}}' }}"),
            );
    }
    let root = Value::from(root.trim_end_matches('/')).to_string();
    let root = if root.contains(['\'', '\\']) { root } else { root.replace('"', "'") };
    Ok(text.replace("'https://api.example.com'", &root))
}
