//! Views of one document or tool in the index.

use std::path::PathBuf;

use flowmcp_tool::{Document, Result, Stamp, Tool, ToolSpec, Watch, from_index};

use super::Index;
use super::format::{
    ArchivedContentRow, ArchivedDocumentRow, ArchivedSourceRow, ArchivedToolRow, ArchivedWatched,
    damaged,
};
use crate::names::{ArchivedIdForm, wire_name};

#[derive(Clone, Copy)]
pub struct DocumentRef<'a> {
    pub(super) index: &'a Index,
    pub(super) row: &'a ArchivedDocumentRow,
}

#[derive(Clone, Copy)]
pub struct ToolRef<'a> {
    pub(super) index: &'a Index,
    pub(super) row: &'a ArchivedToolRow,
}

impl<'a> DocumentRef<'a> {
    pub(crate) fn source_position(self) -> usize {
        self.row.source.to_native() as usize
    }

    pub fn source(self) -> &'a str {
        &self.index.tables().sources[self.source_position()].name
    }

    pub fn file(self) -> &'a str {
        &self.row.file
    }

    /// `<source>/<file>`.
    pub fn reference(self) -> String {
        format!("{}/{}", self.source(), self.file())
    }

    /// `None` for a document that is broken or is no source of tools.
    pub fn namespace(self) -> Option<&'a str> {
        self.row.content.as_ref().map(|content| content.namespace.as_str())
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.row.content.iter().flat_map(|content| content.keys.iter().map(|key| key.as_str()))
    }

    pub fn title(self) -> Result<&'a str> {
        self.index.text(&self.content()?.title)
    }

    pub fn description(self) -> Result<&'a str> {
        self.index.text(&self.content()?.description)
    }

    pub(crate) fn digest(self) -> Result<&'a str> {
        self.index.text(&self.content()?.digest)
    }

    pub fn shared(self) -> Result<&'a str> {
        self.index.text(&self.content()?.shared)
    }

    pub fn tools(self) -> impl Iterator<Item = ToolRef<'a>> {
        let positions = |content: &ArchivedContentRow| {
            content.first_tool.to_native()..content.first_tool + content.tool_count
        };
        self.row
            .content
            .iter()
            .flat_map(positions)
            .map(move |position| self.index.tool(position as usize))
    }

    fn content(self) -> Result<&'a ArchivedContentRow> {
        self.row.content.as_ref().ok_or_else(damaged)
    }

    fn watched(self) -> impl Iterator<Item = &'a ArchivedWatched> {
        self.row
            .watched
            .iter()
            .map(move |position| &self.index.tables().watched[position.to_native() as usize])
    }

    pub(crate) fn is_current(self) -> bool {
        self.watched().all(ArchivedWatched::is_current)
    }

    /// Whether no earlier tool can have taken one of its names. Only the likely places are checked:
    /// the earlier documents of its namespace, and the folders in which a new one would be.
    pub(crate) fn keeps_its_names(self) -> bool {
        let tables = self.index.tables();
        let folder = self.file().split('/').next().unwrap_or_default();
        let namespace = self.namespace().unwrap_or(folder);
        let is_listed_alike = |source: &ArchivedSourceRow| {
            let watched = source.watched.iter().map(|at| &tables.watched[at.to_native() as usize]);
            watched.enumerate().all(|(at, it)| {
                let is_near = at == 0 || it.path.ends_with(folder) || it.path.ends_with(namespace);
                !is_near || it.is_current()
            })
        };
        let is_rival = |other: &Self| match other.namespace() {
            Some(theirs) => theirs == namespace,
            None => other.file().starts_with(folder),
        };
        let earlier = self.index.documents().take_while(|it| !std::ptr::eq(it.row, self.row));
        tables.sources[..=self.source_position()].iter().all(is_listed_alike)
            && earlier.filter(is_rival).all(Self::is_current)
    }

    pub(super) fn watch(self) -> Watch {
        self.watched()
            .map(|watched| (PathBuf::from(watched.path.as_str()), Stamp::from(&watched.stamp)))
            .collect()
    }

    /// What the source's `load` returned. The outer error is damage to the index.
    pub(super) fn loaded(self) -> Result<Result<Option<Document>>> {
        if let Some(error) = self.row.error.as_ref() {
            return Ok(Err(from_index(self.index.read(error)?)?));
        }
        let Some(namespace) = self.namespace() else { return Ok(Ok(None)) };
        let tool = |tool: ToolRef| {
            let (keywords, uses) = from_index(self.index.read(&tool.row.words)?)?;
            Ok(Tool { spec: tool.spec()?, keywords, uses, plan: tool.plan()?.to_owned() })
        };
        Ok(Ok(Some(Document {
            namespace: namespace.to_owned(),
            title: self.title()?.to_owned(),
            description: self.description()?.to_owned(),
            keys: self.keys().map(str::to_owned).collect(),
            digest: self.digest()?.to_owned(),
            shared: self.shared()?.to_owned(),
            tools: self.tools().map(tool).collect::<Result<_>>()?,
        })))
    }
}

impl<'a> ToolRef<'a> {
    /// The name that this tool alone has.
    pub fn name(self) -> &'a str {
        &self.row.name
    }

    /// The name that the format's rule gives, which other tools may share.
    pub fn wire_name(self) -> String {
        match self.row.resource.as_ref() {
            Some(resource) => resource.wire_name.as_str().to_owned(),
            None => wire_name(self.route(), self.namespace()),
        }
    }

    /// The name of the schema's resource that the tool serves.
    pub fn resource(self) -> Option<&'a str> {
        self.row.resource.as_ref().map(|resource| resource.name.as_str())
    }

    /// A namespace's `about` page can be read, but is not offered as a tool.
    pub fn is_offered(self) -> bool {
        self.row.resource.as_ref().is_none_or(|resource| !resource.is_about)
    }

    pub fn route(self) -> &'a str {
        &self.row.route
    }

    pub fn namespace(self) -> &'a str {
        self.document().namespace().unwrap_or_default()
    }

    /// `<namespace>/tool/<route>`, which other tools may share.
    pub fn plain_id(self) -> String {
        format!("{}/tool/{}", self.namespace(), self.route())
    }

    /// The shortest ID that leads to this tool and no other.
    pub fn id(self) -> String {
        match self.row.id_form {
            ArchivedIdForm::Plain => self.plain_id(),
            ArchivedIdForm::WithSource => {
                format!("{}:{}", self.document().source(), self.plain_id())
            }
            ArchivedIdForm::ByFile => format!("{}::{}", self.document().reference(), self.route()),
        }
    }

    pub fn document(self) -> DocumentRef<'a> {
        DocumentRef {
            index: self.index,
            row: &self.index.tables().documents[self.row.document.to_native() as usize],
        }
    }

    pub fn always_load(self) -> bool {
        self.row.always_load
    }

    pub fn has_defect(self) -> bool {
        self.row.has_defect
    }

    /// See `ToolSpec::key_sets`.
    pub fn key_sets(self) -> impl Iterator<Item = impl Iterator<Item = &'a str>> {
        let sets = &self.index.tables().key_sets[self.row.key_sets.to_native() as usize];
        sets.iter().map(|set| set.iter().map(|name| name.as_str()))
    }

    pub fn spec(self) -> Result<ToolSpec> {
        let (raw_input_schema, output_schema) = from_index(self.index.read(&self.row.schemas)?)?;
        Ok(ToolSpec { raw_input_schema, output_schema, ..self.summary()? })
    }

    /// The spec without `raw_input_schema` and `output_schema`, for reading many.
    pub fn summary(self) -> Result<ToolSpec> {
        from_index(self.index.read(&self.row.spec)?)
    }

    pub fn plan(self) -> Result<&'a str> {
        self.index.text(&self.row.plan)
    }
}
