//! Each node type and operator, described once. The check, the JSON Schema and an editor's palette
//! and forms all read these tables.

mod nodes;
mod operators;
mod schema;

use serde::Serialize;

pub use self::nodes::{NODE_TYPES, NodeKind};
pub use self::operators::{OPERATORS, Operator, Slot};
pub use self::schema::json_schema;

#[derive(Debug, Serialize)]
pub struct NodeType {
    #[serde(skip)]
    pub kind: NodeKind,
    /// A node's `type`.
    pub name: &'static str,
    pub title: &'static str,
    /// Its section of a palette.
    pub group: &'static str,
    pub doc: &'static str,
    /// What its `data` holds.
    pub fields: &'static [Field],
    pub handles: &'static [HandleRule],
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Field {
    pub name: &'static str,
    #[serde(flatten)]
    pub shape: Shape,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
    pub doc: &'static str,
}

/// Limits a field or handle to the nodes in which another field has one of these values.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct When {
    pub field: &'static str,
    pub is: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "shape", rename_all = "camelCase")]
pub enum Shape {
    /// One line, not empty.
    Text,
    /// Any text.
    Prose,
    JavaScript,
    /// The name of something that an editor can offer: a `tool`, `subflow`, `agent`, `global`,
    /// `variable`, `category` or `operator`.
    Name {
        of: &'static str,
    },
    /// Letter case does not matter.
    Choice {
        values: &'static [&'static str],
    },
    Whole {
        min: u64,
        max: u64,
    },
    Type,
    /// A type, or `void`.
    ReturnType,
    /// A list of `{name, type, default?, description?}`.
    Ports,
    List,
    Object,
    Any,
}

/// One handle, or a family of them.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct HandleRule {
    /// The whole id, or with `each`, what stands before each name.
    pub id: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<Family>,
    #[serde(rename = "type")]
    pub of: Carries,
    /// Whether a data input may be left unwired.
    pub optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
}

/// Where the names of a family of handles come from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Family {
    /// The ports in this field.
    Ports(&'static str),
    /// The position of each of the `cases`.
    Cases,
    Operands,
    SubflowInputs,
    SubflowOutputs,
    PromptVariables,
    ToolParameters,
    /// Whatever `data.handles` lists, or an edge leads to.
    Free,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Carries {
    #[serde(rename = "exec")]
    Exec,
    Int,
    Boolean,
    String,
    Json,
    #[serde(rename = "List<Json>")]
    List,
    /// The type follows from the node's data, or from what is wired to it.
    #[serde(rename = "varies")]
    Varies,
}

impl NodeKind {
    pub fn describe(self) -> &'static NodeType {
        NODE_TYPES.iter().find(|described| described.kind == self).expect("each kind is listed")
    }
}
