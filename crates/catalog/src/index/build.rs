//! Building the index: documents that changed are loaded in parallel, and the rest are carried over.

use std::collections::HashMap;
use std::path::PathBuf;

use flowmcp_tool::{Document, ResourceRef, ResourceRole, Result, Source, Stamp, ToolSpec, Watch};
use rayon::prelude::*;

use super::format::{
    self, ContentRow, DocumentRow, Heap, ResourceRow, SourceRow, Tables, ToolRow, Watched,
};
use super::{DocumentRef, Index};
use crate::names::{self, Origin};
use crate::search::Vocabulary;

struct Loaded {
    source: usize,
    file: String,
    watch: Watch,
    document: Result<Option<Document>>,
}

pub fn build(sources: &[Box<dyn Source>], build: &str, previous: Option<&Index>) -> Index {
    let mut writer = Writer::default();
    writer.tables.build = build.to_owned();

    let mut files = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        let mut watch = Watch::default();
        let listed = source.documents(&mut watch);
        let watched = writer.watch(&watch);
        let error = listed.as_ref().err().map(|error| writer.heap.push_json(error));
        writer.tables.sources.push(SourceRow {
            name: source.name().to_owned(),
            identity: source.identity(),
            watched,
            error,
        });
        files.extend(listed.into_iter().flatten().map(|file| (position, file)));
    }

    let known: HashMap<(&str, &str), DocumentRef> = previous
        .into_iter()
        .flat_map(|index| {
            let identity = |document: DocumentRef| {
                index.tables().sources[document.source_position()].identity.as_str()
            };
            index.documents().map(move |document| ((identity(document), document.file()), document))
        })
        .collect();
    let load = |(source, file): (usize, String)| {
        let old = known
            .get(&(&writer.tables.sources[source].identity, &file))
            .filter(|old| old.is_current());
        let (watch, document) =
            old.and_then(|old| Some((old.watch(), old.loaded().ok()?))).unwrap_or_else(|| {
                let mut watch = Watch::default();
                let document = sources[source].load(&file, &mut watch);
                (watch, document)
            });
        Loaded { source, file, watch, document }
    };
    let mut loaded: Vec<_> = files.into_par_iter().with_max_len(4).map(load).collect();

    writer.add(&mut loaded);
    Index::new(format::encode(&writer.tables, &writer.heap)).expect("a fresh index is sound")
}

fn resource_row(spec: &ToolSpec) -> Option<ResourceRow> {
    let ResourceRef { name, role } = spec.resource.clone()?;
    let is_about = role == ResourceRole::Document && name == "about";
    Some(ResourceRow { name, wire_name: names::resource_name(spec)?, is_about })
}

#[derive(Default)]
struct Writer {
    tables: Tables,
    heap: Heap,
    positions: HashMap<(PathBuf, Stamp), u32>,
    key_positions: HashMap<Vec<Vec<String>>, u32>,
}

impl Writer {
    fn watch(&mut self, watch: &Watch) -> Vec<u32> {
        let position = |(path, stamp): &(PathBuf, Stamp)| {
            *self.positions.entry((path.clone(), *stamp)).or_insert_with(|| {
                self.tables
                    .watched
                    .push(Watched { path: path.to_string_lossy().into_owned(), stamp: *stamp });
                self.tables.watched.len() as u32 - 1
            })
        };
        watch.iter().map(position).collect()
    }

    fn add(&mut self, loaded: &mut [Loaded]) {
        let documents = || {
            loaded
                .iter()
                .filter_map(|loaded| Some((loaded, loaded.document.as_ref().ok()?.as_ref()?)))
        };
        let tools = || {
            documents().flat_map(|(loaded, document)| {
                document.tools.iter().map(move |tool| (loaded, document, tool))
            })
        };
        let origins = tools().map(|(loaded, document, tool)| Origin {
            source: &self.tables.sources[loaded.source].name,
            file: &loaded.file,
            namespace: &document.namespace,
            route: &tool.spec.route,
            resource_name: names::resource_name(&tool.spec),
        });
        let mut names = names::assign(&origins.collect::<Vec<_>>()).into_iter();
        let searchable: Vec<_> = tools().map(|(_, document, tool)| (document, tool)).collect();
        self.tables.vocabulary = Vocabulary::build(&searchable, &mut self.heap);

        for Loaded { source, file, watch, document } in loaded {
            let row = DocumentRow {
                source: *source as u32,
                file: file.clone(),
                watched: self.watch(watch),
                error: document.as_ref().err().map(|error| self.heap.push_json(error)),
                content: document
                    .iter_mut()
                    .flatten()
                    .next()
                    .map(|document| self.content(document, &mut names)),
            };
            self.tables.documents.push(row);
        }
    }

    fn key_sets(&mut self, sets: Vec<Vec<String>>) -> u32 {
        *self.key_positions.entry(sets).or_insert_with_key(|sets| {
            self.tables.key_sets.push(sets.clone());
            self.tables.key_sets.len() as u32 - 1
        })
    }

    fn content(
        &mut self,
        document: &mut Document,
        names: impl Iterator<Item = names::Assigned>,
    ) -> ContentRow {
        let first_tool = self.tables.tools.len() as u32;
        for (tool, assigned) in document.tools.iter_mut().zip(names) {
            let schemas = (tool.spec.raw_input_schema.take(), tool.spec.output_schema.take());
            let key_sets = self.key_sets(tool.spec.key_sets().cloned().collect());
            self.tables.tools.push(ToolRow {
                document: self.tables.documents.len() as u32,
                name: assigned.name,
                route: tool.spec.route.clone(),
                id_form: assigned.id_form,
                has_defect: tool.spec.defect.is_some(),
                always_load: tool.spec.always_load,
                resource: resource_row(&tool.spec).map(Box::new),
                key_sets,
                spec: self.heap.push_json(&tool.spec),
                schemas: self.heap.push_json(&schemas),
                words: self.heap.push_json(&(&tool.keywords, &tool.uses)),
                plan: self.heap.push(&tool.plan),
            });
        }
        ContentRow {
            namespace: document.namespace.clone(),
            keys: document.keys.clone(),
            title: self.heap.push(&document.title),
            description: self.heap.push(&document.description),
            digest: self.heap.push(&document.digest),
            shared: self.heap.push(&document.shared),
            first_tool,
            tool_count: document.tools.len() as u32,
        }
    }
}
