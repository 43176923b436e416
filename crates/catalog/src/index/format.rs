//! The index file: a header, tables that are used in place, and a heap that is read only where needed.
//! It is never changed, only replaced, so readers need no lock. Every byte is under a checksum.

use flowmcp_tool::{Code, Error, Result, Stamp};
use rkyv::util::AlignedVec;
use rkyv::{Archive, Serialize, rancor};
use xxhash_rust::xxh3::xxh3_64;

use crate::names::IdForm;
use crate::search::Vocabulary;

/// The number is the format's version.
pub const FILE_NAME: &str = "catalog-v1";
/// The tables' length and checksum.
const HEADER: usize = 16;

#[derive(Default, Archive, Serialize)]
pub struct Tables {
    pub build: String,
    /// Every watched path, once; sources and documents refer to them by position.
    pub watched: Vec<Watched>,
    pub sources: Vec<SourceRow>,
    pub documents: Vec<DocumentRow>,
    pub tools: Vec<ToolRow>,
    /// Each `ToolSpec::key_sets`, once; tools refer to them by position.
    pub key_sets: Vec<Vec<Vec<String>>>,
    pub vocabulary: Vocabulary,
}

#[derive(Archive, Serialize)]
pub struct Watched {
    pub path: String,
    pub stamp: Stamp,
}

#[derive(Archive, Serialize)]
pub struct SourceRow {
    pub name: String,
    pub identity: String,
    /// What was read to list its documents, the outermost folder first.
    pub watched: Vec<u32>,
    pub error: Option<Span>,
}

#[derive(Default, Archive, Serialize)]
pub struct DocumentRow {
    pub source: u32,
    pub file: String,
    pub watched: Vec<u32>,
    pub error: Option<Span>,
    /// Absent if the document is broken or is no source of tools.
    pub content: Option<ContentRow>,
}

#[derive(Archive, Serialize)]
pub struct ContentRow {
    pub namespace: String,
    pub keys: Vec<String>,
    pub title: Span,
    pub description: Span,
    pub digest: Span,
    pub shared: Span,
    pub first_tool: u32,
    pub tool_count: u32,
}

#[derive(Archive, Serialize)]
pub struct ToolRow {
    pub document: u32,
    pub name: String,
    pub route: String,
    pub id_form: IdForm,
    pub has_defect: bool,
    pub always_load: bool,
    /// Boxed, since few tools have one and every start checks all rows.
    pub resource: Option<Box<ResourceRow>>,
    pub key_sets: u32,
    /// Without its input and output schemas, which may be large and which no listing needs.
    pub spec: Span,
    pub schemas: Span,
    /// Its keywords and uses, for the next build.
    pub words: Span,
    pub plan: Span,
}

#[derive(Archive, Serialize)]
pub struct ResourceRow {
    pub name: String,
    pub wire_name: String,
    pub is_about: bool,
}

/// A stretch of the heap.
#[derive(Archive, Serialize)]
pub struct Span {
    start: u64,
    length: u32,
    checksum: u32,
}

#[derive(Default)]
pub struct Heap(Vec<u8>);

impl Heap {
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> Span {
        let bytes = bytes.as_ref();
        let span = Span {
            start: self.0.len() as u64,
            length: bytes.len() as u32,
            checksum: xxh3_64(bytes) as u32,
        };
        self.0.extend_from_slice(bytes);
        span
    }

    pub fn push_json(&mut self, value: &impl serde::Serialize) -> Span {
        self.push(serde_json::to_vec(value).expect("plain data with string keys"))
    }
}

impl ArchivedSpan {
    pub fn read<'a>(&self, heap: &'a [u8]) -> Result<&'a [u8]> {
        let bytes = heap
            .get(self.start.to_native() as usize..)
            .and_then(|rest| rest.get(..self.length.to_native() as usize));
        bytes.filter(|bytes| xxh3_64(bytes) as u32 == self.checksum).ok_or_else(damaged)
    }
}

pub fn damaged() -> Error {
    Error::new(Code::IndexDamaged, "The index is damaged").fix("flowmcp cache clear")
}

pub fn encode(tables: &Tables, heap: &Heap) -> AlignedVec {
    let tables = rkyv::to_bytes::<rancor::Error>(tables)
        .expect("the tables are far below the 2 GB that offsets reach");
    let mut file = AlignedVec::with_capacity(HEADER + tables.len() + heap.0.len());
    file.extend_from_slice(&(tables.len() as u64).to_le_bytes());
    file.extend_from_slice(&xxh3_64(&tables).to_le_bytes());
    file.extend_from_slice(&tables);
    file.extend_from_slice(&heap.0);
    file
}

/// The bytes of the tables, and the heap.
pub fn split(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = usize::try_from(u64::from_le_bytes(*file.first_chunk()?)).ok()?;
    file.get(HEADER..)?.split_at_checked(length)
}

pub fn is_sound(file: &[u8]) -> bool {
    split(file).is_some_and(|(tables, _)| {
        xxh3_64(tables).to_le_bytes() == file[8..HEADER]
            && rkyv::access::<ArchivedTables, rancor::Error>(tables).is_ok()
    })
}
