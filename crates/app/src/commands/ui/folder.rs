//! The folder that the editor was opened on, and the files in it that it may read and write.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use flowmcp_flow::agent::Folders;
use flowmcp_tool::{Code, Error, Result, digest, files};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::flows::{is_graph, read_limited};

const MARK: &str = "\u{feff}";
/// Someone may open a home folder.
const MOST_ENTRIES: usize = 50_000;
const GENERATED: [&str; 2] = ["node_modules", "target"];

pub struct Folder {
    pub root: PathBuf,
    saving: Mutex<()>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Graph,
    Fml,
    Agent,
    Tool,
    Globals,
}

#[derive(Serialize)]
pub struct Listed {
    folder: PathBuf,
    files: Vec<Entry>,
    /// Whether the search stopped early.
    truncated: bool,
}

#[derive(Serialize)]
struct Entry {
    path: String,
    kind: Kind,
    modified: Option<jiff::Timestamp>,
}

#[derive(Serialize)]
pub struct Contents {
    kind: Kind,
    text: String,
    version: String,
}

#[derive(Serialize)]
pub struct Saved {
    version: String,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let is_json = files::has_extension(path, &["json"]);
        let is_in = |folder: &Path| is_json && path.parent().is_some_and(|it| it.ends_with(folder));
        let Folders { agents, tools } = Folders::within(Path::new(""));
        let kinds = [
            (Self::Graph, is_graph(path)),
            (Self::Fml, flowmcp_fml::is_script(path)),
            (Self::Agent, is_in(&agents)),
            (Self::Tool, is_in(&tools)),
            (Self::Globals, path.ends_with("globals.json")),
        ];
        kinds.into_iter().find_map(|(kind, is_it)| is_it.then_some(kind))
    }
}

impl Folder {
    /// The folder itself, or a file's folder and its name there.
    pub fn around(place: &Path) -> Result<(Self, Option<String>)> {
        let mut root = place.canonicalize().map_err(|cause| files::error("open", place, &cause))?;
        let name = root.file_name().filter(|_| root.is_file());
        let name = name.map(|name| name.to_string_lossy().into_owned());
        if name.is_some() {
            root.pop();
        }
        let folder = Self { root, saving: Mutex::default() };
        name.as_deref().map(|name| folder.file(name)).transpose()?;
        Ok((folder, name))
    }

    pub fn list(&self) -> Listed {
        let is_shown = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && !GENERATED.contains(&&*name)
        };
        let walk = WalkDir::new(&self.root).min_depth(1).sort_by_file_name().into_iter();
        let mut entries = walk.filter_entry(is_shown).flatten();
        let entry = |found: DirEntry| {
            Kind::of(found.path()).filter(|_| found.path().is_file())?;
            let path = self.name_of(found.path())?;
            let (_, kind) = self.file(&path).ok()?;
            let modified = found.metadata().ok().and_then(|it| it.modified().ok()?.try_into().ok());
            Some(Entry { path, kind, modified })
        };
        let files = entries.by_ref().take(MOST_ENTRIES).filter_map(entry).collect();
        Listed { folder: self.root.clone(), files, truncated: entries.next().is_some() }
    }

    pub fn read(&self, name: &str) -> Result<Contents> {
        let (path, kind) = self.file(name)?;
        let text = read_limited(&path)?.ok_or_else(|| files::missing(Path::new(name)))?;
        Ok(Contents { kind, version: digest([&text]), text })
    }

    /// `version` is that of the text which was edited, or `None` for a new file.
    pub fn save(&self, name: &str, text: &str, version: Option<&str>) -> Result<Saved> {
        let (path, _) = self.file(name)?;
        // Reading drops a mark, so one in the text would make the next save a conflict.
        let text = text.trim_start_matches(MARK);
        let _alone = self.saving.lock().expect("no holder panics");
        let conflict = match (read_limited(&path)?.map(|old| digest([&old])), version) {
            (now, read) if now.as_deref() == read => None,
            (None, _) => Some(("was deleted since it was opened", "Save it as a new file.")),
            (_, None) => Some(("exists already", "Choose another name.")),
            _ => {
                Some(("has changed on disk since it was opened", "Load it again, or save a copy."))
            }
        };
        if let Some((fault, fix)) = conflict {
            return Err(Error::new(Code::EditorConflict, format!("{name} {fault}")).fix(fix));
        }
        let mut start = [0; MARK.len()];
        fs::File::open(&path).and_then(|mut old| old.read_exact(&mut start)).ok();
        let mark = if start == MARK.as_bytes() { MARK } else { "" };
        files::write_shared(&path, format!("{mark}{text}").as_bytes())?;
        Ok(Saved { version: digest([text]) })
    }

    /// A file that the browser names. Settings and keys are of no kind, and so out of its reach.
    pub fn file(&self, name: &str) -> Result<(PathBuf, Kind)> {
        let path = self.place(name)?;
        let real = self.confine(&path)?;
        let kind = Kind::of(&path).filter(|_| Kind::of(&real).is_some()).ok_or_else(|| {
            Error::new(Code::EditorPath, format!("{name} is not a file that the editor opens"))
                .fix("It opens .rocketflow and .fml files, globals.json, and prompts/agents and prompts/tools.")
        })?;
        Ok((path, kind))
    }

    /// A path that is in the folder, and not hidden.
    pub fn place(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(name);
        if !is_plain(Path::new(name))
            || !self.confine(&path)?.strip_prefix(&self.root).is_ok_and(is_plain)
        {
            return Err(self.outside(Path::new(name)));
        }
        Ok(path)
    }

    /// Where a path leads once links are followed, if that is in the folder. It need not exist.
    pub fn confine(&self, path: &Path) -> Result<PathBuf> {
        // A link to nothing counts as there, and is refused: a write would create its target.
        let existing = path.ancestors().find(|start| start.symlink_metadata().is_ok());
        let real = existing.and_then(|start| {
            let (real, rest) = (start.canonicalize().ok()?, path.strip_prefix(start).ok()?);
            Some(real.iter().chain(rest).collect::<PathBuf>())
        });
        let climbs = |real: &PathBuf| real.components().any(|part| part == Component::ParentDir);
        real.filter(|real| real.starts_with(&self.root) && !climbs(real))
            .ok_or_else(|| self.outside(path))
    }

    /// As the browser names a file: from the folder, with forward slashes.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    fn outside(&self, path: &Path) -> Error {
        let message = format!("{} is hidden, or outside {}", path.display(), self.root.display());
        Error::new(Code::EditorPath, message).fix("Open a folder that holds it: flowmcp ui FOLDER")
    }
}

/// Whether it is relative, and neither climbs nor has a hidden part.
fn is_plain(path: &Path) -> bool {
    path.components().all(
        |part| matches!(part, Component::Normal(it) if !it.as_encoded_bytes().starts_with(b".")),
    )
}
