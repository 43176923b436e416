//! One graph as the stages of the check fill it in.

use flowmcp_tool::ToolSpec;
use indexmap::IndexMap;
use serde::Serialize;

use super::describe::{NodeKind, Operator};
use super::parse::{Document, Edge, Node};
use super::project::{File, Project};
use super::rules::Spot;
use crate::ir::Agent;
use crate::{Type, Value};

pub const EXEC_OUT: &str = "exec-out-";
pub const DATA_IN: &str = "data-in-";

pub struct Graph<'a> {
    pub project: &'a Project,
    pub file: &'a File,
    pub nodes: &'a [Node],
    /// One for each node.
    pub faces: Vec<Face>,
    pub entry: Option<usize>,
    /// The type of what a main flow returns.
    pub returns: Option<Type>,
    pub variables: IndexMap<&'a str, Type>,
    /// The nodes in an order in which an operator follows what it reads.
    pub data_order: Vec<usize>,
}

/// What a node offers to edges.
#[derive(Default)]
pub struct Face {
    pub handles: IndexMap<String, Handle>,
    /// Whether its handles are uncertain, so that any edge is let through without a second error.
    pub is_open: bool,
    pub operator: Option<&'static Operator>,
    pub constant: Option<Value>,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handle {
    /// `None` for an exec handle.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub of: Option<Type>,
    /// Further types that a data input takes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Type>,
    /// Whether a data input must be wired.
    pub required: bool,
    /// The other end of each edge that was accepted.
    #[serde(skip)]
    pub(crate) wires: Vec<Wire>,
    /// Whether an edge names it, even a faulty one.
    #[serde(skip)]
    pub(crate) is_named: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Wire {
    pub node: usize,
    /// A position in that node's handles.
    pub handle: usize,
    pub edge: usize,
}

impl Handle {
    pub(crate) fn data(of: Type, required: bool) -> Self {
        Self { of: Some(of), required, ..Self::default() }
    }

    pub fn accepts(&self, given: &Type) -> bool {
        self.of.iter().chain(&self.also).any(|wanted| given.fits(wanted))
    }
}

impl Face {
    /// The handles with this prefix, by the rest of their ids.
    pub fn side(&self, prefix: &'static str) -> impl Iterator<Item = (&str, &Handle)> {
        self.handles.iter().filter_map(move |(id, handle)| Some((id.strip_prefix(prefix)?, handle)))
    }

    pub fn id(&self, handle: usize) -> &str {
        self.handles.get_index(handle).map_or("", |(id, _)| id)
    }

    /// What is wired to the data input with this id.
    pub fn source(&self, id: &str) -> Option<Wire> {
        self.handles.get(id)?.wires.first().copied()
    }

    pub fn sources(&self) -> impl Iterator<Item = Wire> {
        self.side(DATA_IN).filter_map(|(_, handle)| handle.wires.first().copied())
    }

    /// Whether it is evaluated when it is read, and never runs by itself.
    pub fn is_pure(&self) -> bool {
        self.handles.values().all(|handle| handle.of.is_some())
    }
}

impl<'a> Graph<'a> {
    pub fn document(&self) -> &'a Document {
        &self.file.document
    }

    pub fn edge(&self, wire: Wire) -> &'a Edge {
        &self.document().edges[wire.edge]
    }

    /// Points at the end of an edge that arrives at this node.
    pub fn arrival(&self, node: usize, wire: Wire) -> Spot {
        self.nodes[node].spot_at(self.edge(wire).target_handle.span.clone())
    }

    pub fn type_from(&self, source: Wire) -> &Type {
        self.faces[source.node].handles[source.handle].of.as_ref().unwrap_or(&Type::Json)
    }

    pub fn subflow(&self, node: usize) -> Option<&'a Document> {
        self.link(node, NodeKind::Subflow).map(|at| &self.project.files[at].document)
    }

    pub fn agent(&self, node: usize) -> Option<&'a Agent> {
        self.link(node, NodeKind::Agent).map(|at| &self.project.agents[at])
    }

    pub fn tool(&self, node: usize) -> Option<&'a ToolSpec> {
        self.link(node, NodeKind::Tool).map(|at| &self.project.tools[at])
    }

    fn link(&self, node: usize, kind: NodeKind) -> Option<usize> {
        self.file.links[node].filter(|_| self.nodes[node].is(kind))
    }

    /// Whether every way through the flow must give something back.
    pub fn has_results(&self) -> bool {
        self.returns.is_some()
            || self.document().is_sub && !self.document().ports(NodeKind::Output).is_empty()
    }
}
