//! A snapshot of every tool, which a command maps into memory instead of loading.

mod build;
mod format;
mod refs;

use std::fs::File;
use std::path::Path;
use std::time::SystemTime;

use flowmcp_tool::{Error, Result, Source, Stamp, from_index};
use memmap2::Mmap;
use serde::Serialize;

pub use self::build::build;
pub use self::format::{ArchivedSpan, FILE_NAME, Heap, Span};
use self::format::{ArchivedTables, ArchivedWatched};
pub use self::refs::{DocumentRef, ToolRef};

pub struct Index {
    /// Always passes `format::is_sound`.
    file: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// The mapped file, and when it had last been written.
    mapped: Option<(File, SystemTime)>,
}

/// A source or document that could not be loaded.
#[derive(Debug, Serialize)]
pub struct Problem {
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(flatten)]
    pub error: Error,
}

impl Problem {
    pub fn place(&self) -> String {
        self.file
            .as_ref()
            .map_or_else(|| self.source.clone(), |file| format!("{}/{file}", self.source))
    }
}

#[expect(unsafe_code, reason = "the index is used in place")]
impl Index {
    /// `None` if there is no sound index by this build.
    pub(crate) fn open(path: &Path, build: &str) -> Option<Self> {
        let file = File::open(path).ok()?;
        let written = last_written(&file)?;
        // SAFETY: the file is the owner's alone, and is replaced by renaming, never written to.
        let index = Self::new(unsafe { Mmap::map(&file) }.ok()?)?;
        (index.tables().build == build).then_some(Self { mapped: Some((file, written)), ..index })
    }

    fn new(file: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<Self> {
        format::is_sound(file.as_ref()).then(|| Self { file: Box::new(file), mapped: None })
    }

    pub(crate) fn tables(&self) -> &ArchivedTables {
        // SAFETY: `new` validated these bytes as `ArchivedTables`, and they do not change.
        unsafe { rkyv::access_unchecked(self.parts().0) }
    }
}

fn last_written(file: &File) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

impl Index {
    /// False once another program has written into the mapped file, as restoring a backup does.
    /// Reading it then could end the process.
    pub(crate) fn is_intact(&self) -> bool {
        self.mapped.as_ref().is_none_or(|(file, written)| last_written(file) == Some(*written))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        (*self.file).as_ref()
    }

    fn parts(&self) -> (&[u8], &[u8]) {
        format::split(self.bytes()).expect("checked in `new`")
    }

    pub(crate) fn read(&self, span: &ArchivedSpan) -> Result<&[u8]> {
        span.read(self.parts().1)
    }

    fn text(&self, span: &ArchivedSpan) -> Result<&str> {
        str::from_utf8(self.read(span)?).map_err(|_| format::damaged())
    }

    pub(crate) fn has_sources(&self, sources: &[Box<dyn Source>]) -> bool {
        let rows = &self.tables().sources;
        rows.len() == sources.len()
            && rows
                .iter()
                .zip(sources)
                .all(|(row, source)| row.name == source.name() && row.identity == source.identity())
    }

    pub(crate) fn is_current(&self) -> bool {
        self.tables().watched.iter().all(ArchivedWatched::is_current)
    }

    /// Differs between two indexes unless they were built from the same files.
    pub fn version(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.parts().0)
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.tables().sources.iter().map(|source| source.name.as_str())
    }

    /// In the order of sources, then of files.
    pub fn documents(&self) -> impl Iterator<Item = DocumentRef<'_>> {
        self.tables().documents.iter().map(|row| DocumentRef { index: self, row })
    }

    pub fn tools(&self) -> impl ExactSizeIterator<Item = ToolRef<'_>> {
        self.tables().tools.iter().map(|row| ToolRef { index: self, row })
    }

    pub(crate) fn tool(&self, position: usize) -> ToolRef<'_> {
        ToolRef { index: self, row: &self.tables().tools[position] }
    }

    pub fn problems(&self) -> Result<Vec<Problem>> {
        let of_sources =
            self.tables().sources.iter().map(|row| (row.name.as_str(), None, &row.error));
        let of_documents = self
            .documents()
            .map(|document| (document.source(), Some(document.file()), &document.row.error));
        let mut problems = Vec::new();
        for (source, file, error) in of_sources.chain(of_documents) {
            if let Some(error) = error.as_ref() {
                let error = from_index(self.read(error)?)?;
                problems.push(Problem {
                    source: source.to_owned(),
                    file: file.map(str::to_owned),
                    error,
                });
            }
        }
        Ok(problems)
    }
}

impl ArchivedWatched {
    fn is_current(&self) -> bool {
        self.stamp == Stamp::of(Path::new(self.path.as_str()))
    }
}
