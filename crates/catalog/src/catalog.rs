//! The sources, and the index that follows them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use flowmcp_tool::{Code, Result, Source, files};

use crate::ResponseCache;
use crate::index::{self, Index, ToolRef};

pub struct Catalog {
    pub(crate) sources: Vec<Box<dyn Source>>,
    pub(crate) responses: ResponseCache,
    index_path: PathBuf,
    /// Identifies the binary, since another one may read the same files differently.
    build: String,
    /// The index that was last used, so that a server does not open and verify it for every call.
    held: Mutex<Option<Arc<Index>>>,
}

impl Catalog {
    pub fn new(sources: Vec<Box<dyn Source>>, cache_dir: &Path, build: String) -> Self {
        let index_path = cache_dir.join(".index").join(index::FILE_NAME);
        let responses = ResponseCache::new(cache_dir);
        Self { sources, responses, index_path, build, held: Mutex::default() }
    }

    /// Reads an index that reflects every file as it is now.
    pub fn read<T>(&self, read: impl Fn(&Index) -> Result<T>) -> Result<T> {
        match read(&self.current()) {
            Err(error) if error.code == Code::IndexDamaged => read(&self.rebuild(None)),
            result => result,
        }
    }

    /// Reads one tool. While the files of its namespace are unchanged, no others are checked.
    pub fn read_tool<T>(&self, address: &str, read: impl Fn(ToolRef) -> Result<T>) -> Result<T> {
        self.peek_tool(address, &read)
            .map_or_else(|| self.read(|index| read(index.resolve(address)?)), Ok)
    }

    /// Like `read_tool`, but gives up where that would have to check or load other files.
    pub fn peek_tool<T>(&self, address: &str, read: impl Fn(ToolRef) -> Result<T>) -> Option<T> {
        let index = self.latest()?;
        let tool = index.find(address)?;
        let document = tool.document();
        (document.is_current() && document.keeps_its_names()).then(|| read(tool).ok())?
    }

    /// An index of our sources, which their files may have outdated.
    fn latest(&self) -> Option<Arc<Index>> {
        let held = self.held().clone().filter(|index| index.is_intact());
        held.or_else(|| {
            Some(self.hold(self.stored().filter(|index| index.has_sources(&self.sources))?))
        })
    }

    fn held(&self) -> MutexGuard<'_, Option<Arc<Index>>> {
        self.held.lock().expect("no holder panics")
    }

    fn hold(&self, index: Index) -> Arc<Index> {
        self.held().insert(Arc::new(index)).clone()
    }

    fn stored(&self) -> Option<Index> {
        Index::open(&self.index_path, &self.build)
    }

    fn current(&self) -> Arc<Index> {
        if let Some(index) = self.latest().filter(|index| index.is_current()) {
            return index;
        }
        // The lock only saves work: of many commands started together, one builds and the rest read.
        let _lock = files::lock(&self.index_path.with_file_name("lock"));
        match self.stored() {
            Some(index) if index.has_sources(&self.sources) && index.is_current() => {
                self.hold(index)
            }
            stale => self.rebuild(stale.as_ref()),
        }
    }

    fn rebuild(&self, previous: Option<&Index>) -> Arc<Index> {
        let index = index::build(&self.sources, &self.build, previous);
        if let Err(error) = files::write_private(&self.index_path, index.bytes()) {
            tracing::warn!(
                "{}: the index was not saved, so the next command will be slow too. {error}",
                Code::Cache
            );
        }
        self.hold(index)
    }
}
