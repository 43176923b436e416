//! FML's types.

use std::fmt;

use flowmcp_flow::{Type, Value};

#[derive(Clone, PartialEq)]
pub enum Ty {
    Void,
    /// That of the literal.
    Null,
    Int,
    Double,
    Boolean,
    Text,
    /// Checked when it is used.
    Json,
    List(Box<Ty>),
    /// A position in `Declarations::concepts`, and its name.
    Instance(usize, String),
    Record(Record),
    /// That of something which has been reported. It fits anywhere.
    Unknown,
}

/// What MCP actions and `catch` give: an object whose fields can be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Record {
    Server,
    Tool,
    Resource,
    Prompt,
    Subscription,
    Notification,
    Stream,
    Progress,
    Error,
}

const RECORDS: [(&str, Record); 9] = [
    ("MCPServer", Record::Server),
    ("MCPTool", Record::Tool),
    ("MCPResource", Record::Resource),
    ("MCPPrompt", Record::Prompt),
    ("MCPSubscription", Record::Subscription),
    ("MCPNotification", Record::Notification),
    ("MCPStream", Record::Stream),
    ("MCPProgress", Record::Progress),
    ("FMLError", Record::Error),
];

const PLAIN: [(&str, Ty); 7] = [
    ("String char", Ty::Text),
    ("int long Integer Long short", Ty::Int),
    ("double float Double Float", Ty::Double),
    ("boolean Boolean", Ty::Boolean),
    ("void", Ty::Void),
    ("Json Object", Ty::Json),
    ("Exception RuntimeException Throwable", Ty::Record(Record::Error)),
];

pub const LISTS: [&str; 3] = ["List", "ArrayList", "LinkedList"];

impl Ty {
    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    /// The types that need no declaration, but for lists.
    pub fn built_in() -> impl Iterator<Item = (&'static str, Self)> {
        let spellings = |(names, of): (&'static str, Self)| {
            names.split(' ').map(move |name| (name, of.clone()))
        };
        PLAIN
            .into_iter()
            .flat_map(spellings)
            .chain(RECORDS.map(|(name, it)| (name, Self::Record(it))))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Int | Self::Double | Self::Boolean)
    }

    pub fn may_be_number(&self) -> bool {
        matches!(self, Self::Int | Self::Double | Self::Json | Self::Unknown)
    }

    /// Whether JSON can hold all of such a value.
    pub fn is_data(&self) -> bool {
        match self {
            Self::List(item) => item.is_data(),
            Self::Void | Self::Instance(..) | Self::Record(_) => false,
            _ => true,
        }
    }

    pub fn initial(&self) -> Value {
        if self.is_primitive() { Value::zero(&self.ir()) } else { Value::Null }
    }

    pub fn ir(&self) -> Type {
        match self {
            Self::Int => Type::Int,
            Self::Double => Type::Double,
            Self::Boolean => Type::Boolean,
            Self::Text => Type::String,
            Self::List(item) => Type::list(item.ir()),
            _ => Type::Json,
        }
    }
}

impl Record {
    pub fn fields(self) -> &'static [(&'static str, Ty)] {
        use Ty::{Double, Int, Json, Text};
        match self {
            Self::Server => &[("name", Text)],
            Self::Tool => &[
                ("name", Text),
                ("description", Text),
                ("inputSchema", Json),
                ("server", Ty::Record(Self::Server)),
            ],
            Self::Resource => {
                &[("uri", Text), ("name", Text), ("description", Text), ("mimeType", Text)]
            }
            Self::Prompt => &[("name", Text), ("description", Text), ("arguments", Json)],
            Self::Subscription | Self::Stream => &[],
            Self::Notification => &[("method", Text), ("uri", Text), ("params", Json)],
            Self::Progress => &[("progress", Double), ("total", Double), ("message", Text)],
            Self::Error => &[("message", Text), ("code", Text), ("file", Text), ("line", Int)],
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::List(item) => write!(f, "List<{item}>"),
            Self::Instance(_, name) => f.write_str(name),
            Self::Record(Record::Error) => f.write_str("FMLError"),
            _ => f.write_str(Self::built_in().find(|(_, of)| of == self).map_or("?", |it| it.0)),
        }
    }
}
