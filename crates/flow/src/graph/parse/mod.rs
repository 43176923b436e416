//! From a file's text to its nodes and edges. What is wrong is reported and left out.

mod fields;
mod text;

use std::collections::HashMap;
use std::ops::Range;

use self::fields::Given;
pub use self::fields::Port;
pub use self::text::Stripped;
use self::text::{Members, Part};
use super::describe::{NODE_TYPES, NodeKind};
use super::rules::{self, Findings, Spot};
use crate::ir::Origin;
use crate::limits::{EDGES, FILE_BYTES, NODES};

#[derive(Default)]
pub struct Document {
    /// Whether the file could be read as far as its nodes.
    pub is_readable: bool,
    pub name: Option<String>,
    pub description: String,
    pub is_sub: bool,
    pub nodes: Vec<Node>,
    /// The position of each node, by its id.
    pub ids: HashMap<String, usize>,
    pub edges: Vec<Edge>,
    /// The position of the first node of each kind.
    firsts: HashMap<NodeKind, usize>,
}

#[derive(Default)]
pub struct Node {
    pub id: String,
    /// `None` if its type is unknown.
    pub kind: Option<NodeKind>,
    pub line: u32,
    span: Range<usize>,
    /// The fields that are valid.
    data: Vec<Given>,
    pub ports: Vec<Port>,
    /// The ids in `data.handles`.
    pub listed_handles: Vec<Word>,
    /// Whether a fault in its data leaves its handles uncertain.
    pub is_flawed: bool,
}

pub struct Edge {
    pub source: Word,
    pub source_handle: Word,
    pub target: Word,
    pub target_handle: Word,
    pub kind: Option<Word>,
}

/// A text of the file, and where it stands.
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

impl Word {
    fn new(part: Part) -> Option<Self> {
        Some(Self { text: part.read()?, span: part.span() })
    }
}

impl Node {
    pub fn is(&self, kind: NodeKind) -> bool {
        self.kind == Some(kind)
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.kind, Some(NodeKind::End | NodeKind::Output))
    }

    pub fn origin(&self) -> Origin {
        Origin { node: self.id.clone(), line: self.line }
    }

    pub fn spot(&self) -> Spot {
        self.spot_at(self.span.clone())
    }

    pub fn spot_at(&self, span: Range<usize>) -> Spot {
        Spot { span, node: Some(self.id.clone()) }
    }

    pub fn spot_of(&self, field: &str) -> Spot {
        let given = self.data.iter().find(|given| given.name == field);
        self.spot_at(given.map_or(&self.span, |given| &given.span).clone())
    }
}

impl Document {
    pub fn all(&self, kind: NodeKind) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(move |(_, node)| node.is(kind))
    }

    pub fn entry_kind(&self) -> NodeKind {
        if self.is_sub { NodeKind::Input } else { NodeKind::Start }
    }

    pub fn first(&self, kind: NodeKind) -> Option<&Node> {
        self.firsts.get(&kind).map(|at| &self.nodes[*at])
    }

    /// The ports of the first node of this kind.
    pub fn ports(&self, kind: NodeKind) -> &[Port] {
        self.first(kind).map_or(&[], |node| &node.ports)
    }
}

pub fn parse(text: &str, findings: &mut Findings) -> Document {
    let mut reader = Reader { findings, document: Document::default() };
    reader.document.is_readable = reader.file(text).is_some();
    reader.document
}

struct Reader<'a> {
    findings: &'a mut Findings,
    document: Document,
}

impl Reader<'_> {
    fn file(&mut self, text: &str) -> Option<()> {
        self.within(text.len(), FILE_BYTES, "bytes", 0..0)?;
        let stripped = Stripped::new(text);
        let root = stripped.root(self.findings)?;
        let members = self.object(root, "a flow")?;
        self.document.name = self.optional(&members, "name").map(|word| word.text);
        self.document.name.take_if(|name| name.trim().is_empty());
        let description = self.optional(&members, "description");
        self.document.description = description.map(|word| word.text).unwrap_or_default();

        if !members.contains_key("nodes") {
            self.fault(root.span(), "the flow has no \"nodes\"", "Add a list of nodes.");
            return None;
        }
        let nodes = self.list(&members, "nodes", NODES)?;
        let edges = self.list(&members, "edges", EDGES)?;
        nodes.into_iter().for_each(|part| _ = self.node(part));
        self.document.edges = edges.into_iter().filter_map(|part| self.edge(part)).collect();

        let has = |kind| self.document.first(kind).is_some();
        let looks_sub = has(NodeKind::Input) && !has(NodeKind::Start);
        self.document.is_sub = match self.optional(&members, "type") {
            Some(word) if word.text.eq_ignore_ascii_case("main") => false,
            Some(word) if word.text.eq_ignore_ascii_case("sub") => true,
            Some(word) => {
                let message = format!("a flow's type cannot be \"{}\"", word.text);
                self.fault(word.span, message, "Write \"main\" or \"sub\".");
                looks_sub
            }
            None => looks_sub,
        };
        Some(())
    }

    fn node(&mut self, part: Part) -> Option<()> {
        let members = self.object(part, "a node")?;
        let (id, type_name) =
            (self.required(part, &members, "id"), self.required(part, &members, "type"));
        let Word { text: id, span } = id?;
        let mut node = Node { id, line: self.findings.line(span.start), span, ..Node::default() };
        if let Some(first) = self.document.ids.get(&node.id) {
            let line = self.document.nodes[*first].line;
            let message = format!("the node on line {line} also has the id \"{}\"", node.id);
            self.findings.add(rules::DUPLICATE, node.spot(), message, "Give each node its own id.");
            return None;
        }
        let data = match members.get("data").filter(|data| !data.is_null()) {
            Some(data) => self.object(*data, "a node's data").unwrap_or_default(),
            None => Members::new(),
        };
        let name = type_name.as_ref().map(|word| word.text.as_str());
        if let Some(described) = NODE_TYPES.iter().find(|it| Some(it.name) == name) {
            node.kind = Some(described.kind);
            self.document.firsts.entry(described.kind).or_insert(self.document.nodes.len());
            node.read_data(described.fields, &data, self.findings);
        } else if let Some(Word { text, span }) = type_name {
            let fix = self.findings.choices(&text, NODE_TYPES.iter().map(|it| it.name));
            let message = format!("there is no node type \"{text}\"");
            self.findings.add(rules::NODE_TYPE, node.spot_at(span), message, fix);
        }
        self.document.ids.insert(node.id.clone(), self.document.nodes.len());
        self.document.nodes.push(node);
        Some(())
    }

    fn edge(&mut self, part: Part) -> Option<Edge> {
        let members = self.object(part, "an edge")?;
        let [source, source_handle, target, target_handle] =
            ["source", "sourceHandle", "target", "targetHandle"]
                .map(|name| self.required(part, &members, name));
        Some(Edge {
            source: source?,
            source_handle: source_handle?,
            target: target?,
            target_handle: target_handle?,
            kind: self.optional(&members, "kind"),
        })
    }

    fn object<'t>(&mut self, part: Part<'t>, what: &str) -> Option<Members<'t>> {
        part.members().or_else(|| {
            self.fault(part.span(), format!("{what} must be an object"), "Write it in { }.");
            None
        })
    }

    fn list<'t>(&mut self, of: &Members<'t>, name: &str, most: usize) -> Option<Vec<Part<'t>>> {
        let Some(part) = of.get(name) else { return Some(Vec::new()) };
        let Some(items) = part.items() else {
            self.fault(part.span(), format!("\"{name}\" must be a list"), "Write it in [ ].");
            return None;
        };
        self.within(items.len(), most, name, part.span()).map(|()| items)
    }

    fn within(&mut self, count: usize, most: usize, noun: &str, span: Range<usize>) -> Option<()> {
        if count > most {
            let message = format!("the file has {count} {noun}, and the limit is {most}");
            let fix = "Move parts of it into sub-flows.";
            self.findings.add(rules::LIMIT, Spot { span, node: None }, message, fix);
        }
        (count <= most).then_some(())
    }

    fn optional(&mut self, members: &Members, name: &str) -> Option<Word> {
        let part = *members.get(name).filter(|part| !part.is_null())?;
        Word::new(part).or_else(|| {
            self.fault(part.span(), format!("\"{name}\" must be a text"), "Put it in quotes.");
            None
        })
    }

    fn required(&mut self, owner: Part, members: &Members, name: &str) -> Option<Word> {
        if members.get(name).is_none_or(|part| part.is_null() || part.is_blank()) {
            self.fault(owner.span(), format!("\"{name}\" is missing"), format!("Add \"{name}\"."));
            return None;
        }
        self.optional(members, name)
    }

    fn fault(&mut self, span: Range<usize>, message: impl ToString, fix: impl ToString) {
        self.findings.add(rules::FIELD, Spot { span, node: None }, message, fix);
    }
}
