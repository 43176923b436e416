//! Reading a script, and the models that it loads.

use std::path::{Path, PathBuf};

use flowmcp_flow::Surroundings;
use flowmcp_tool::files::has_extension;
use flowmcp_tool::{Code, Error, Result};

use crate::source::{Rule, Source};
use crate::syntax::parse;
use crate::syntax::tree::{File, Load};

/// How far below a driver's folder a model is looked for by its URI.
const SEARCH_DEPTH: usize = 3;
const MOST_FILES: usize = 100;

pub struct Unit {
    pub source: Source,
    pub tree: File,
}

pub fn is_driver(file: &Path) -> bool {
    has_extension(file, &["fmlscript"])
}

pub fn units(file: &Path, surroundings: &dyn Surroundings) -> Result<Vec<Unit>> {
    let (mut units, mut next) = (vec![read(file, surroundings)?], 0);
    while let Some(Unit { source, tree }) = units.get(next) {
        let folder = Path::new(&source.file).parent().unwrap_or(Path::new(""));
        let mut loaded: Vec<Unit> = Vec::new();
        for load in &tree.loads {
            let (name, found) = match load {
                Load::Path(path) => (path, by_path(&folder.join(&path.text), surroundings)),
                Load::Uri(uri) => (uri, by_uri(folder, &uri.text, surroundings)),
            };
            let is_known = |unit: &Unit| {
                units.iter().chain(&loaded).any(|known| known.source.text == unit.source.text)
            };
            let error = match found {
                Ok(unit) if is_known(&unit) => continue,
                Ok(unit) if units.len() + loaded.len() < MOST_FILES => {
                    loaded.push(unit);
                    continue;
                }
                Ok(_) => Error::new(Code::File, format!("more than {MOST_FILES} files are loaded")),
                Err(error) => error,
            };
            let fix = error.fix.as_deref().unwrap_or("A path starts at this file's folder.");
            source.error(Rule::Load, &name.span, &error.message, fix);
        }
        units.extend(loaded);
        next += 1;
    }
    Ok(units)
}

fn read(file: &Path, surroundings: &dyn Surroundings) -> Result<Unit> {
    let text = surroundings.source(file)?;
    let source = Source::new(file.display().to_string(), text, is_driver(file));
    Ok(Unit { tree: parse(&source), source })
}

/// OpenFlexo keeps `Name.fml` in a folder of the same name.
fn by_path(path: &Path, surroundings: &dyn Surroundings) -> Result<Unit> {
    if !has_extension(path, &["fml"]) {
        return Err(Error::new(Code::File, "only an .fml file can be loaded"));
    }
    let inner = path.join(path.file_name().unwrap_or_default());
    read(path, surroundings).or_else(|error| read(&inner, surroundings).map_err(|_| error))
}

fn by_uri(folder: &Path, uri: &str, surroundings: &dyn Surroundings) -> Result<Unit> {
    let has_uri = |unit: &Unit| unit.tree.models.iter().any(|it| it.uri.as_deref() == Some(uri));
    let mut paths: Vec<PathBuf> = vec![folder.to_owned()];
    for _ in 0..SEARCH_DEPTH {
        let inside = |folder: &PathBuf| {
            let names = surroundings.list(folder).into_iter();
            let names = names.filter(|name| !name.starts_with('.') && name != "node_modules");
            names.map(|name| folder.join(name)).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(inside).collect();
        let models = paths.iter().filter(|path| has_extension(path, &["fml"]));
        if let Some(unit) = models.flat_map(|path| read(path, surroundings)).find(has_uri) {
            return Ok(unit);
        }
    }
    Err(Error::new(Code::File, "no model in or below this file's folder has this @URI")
        .fix("Put @URI(\"…\") before the model, or load its file by path."))
}
