//! Failures as users see them: a stable code, a cause and, where there is one, a fix.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    #[serde(rename = "error")]
    pub message: String,
    pub code: Code,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The separate causes, when the message joins several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { message: message.into(), code, fix: None, messages: Vec::new() }
    }

    pub fn several(code: Code, messages: Vec<String>) -> Self {
        Self { message: messages.join("; "), code, fix: None, messages }
    }

    #[must_use]
    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    /// Says where the failure happened, in front of the message.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

macro_rules! codes {
    ($($name:ident = $text:literal,)*) => {
        /// Each code is explained in `docs/errors.md`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $text)] $name,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

codes! {
    Usage = "CLI-001",
    File = "CLI-002",
    Config = "CFG-001",
    Folder = "CFG-002",
    ArgumentSyntax = "CAL-001",
    ToolNotFound = "CAL-002",
    InvalidArguments = "CAL-003",
    Timeout = "CAL-004",
    MissingKey = "ENV-001",
    KeyFile = "ENV-002",
    SchemaLoad = "SCH-001",
    SchemaInvalid = "SCH-002",
    SchemaUnloadable = "SCH-003",
    NoSchemas = "SCH-004",
    CheckFailed = "SCH-005",
    Scaffold = "SCH-006",
    CatalogInvalid = "SCH-007",
    Migration = "MIG-001",
    MigrateNoFolder = "SKL-001",
    MigrateNoPath = "SKL-002",
    GroupsRemoved = "GRP-001",
    PrivateNoPath = "PRV-001",
    PrivateNotAFile = "PRV-002",
    PrivateNoTool = "PRV-003",
    PrivateArguments = "PRV-004",
    PrivateLists = "PRV-005",
    PrivateRejected = "PRV-006",
    PrivateUnknownTool = "PRV-007",
    PrivateMissingKey = "PRV-008",
    PrivateFailed = "PRV-009",
    PrivateQueryFailed = "PRV-010",
    Unsealed = "RES-032",
    ResourceUnreadable = "RES-033",
    PathVariable = "RES-035",
    NoSuchPassage = "RES-050",
    ResourceSetup = "RES-051",
    DatasetLoad = "SQL-012",
    AddonQuery = "SQL-014",
    ResourceSchema = "SQL-015",
    Query = "SQL-020",
    QueryRefused = "SQL-021",
    SharedList = "LST-001",
    ListNotFound = "LST-002",
    ListEntry = "LST-003",
    ListEntrySyntax = "CLI-007",
    ListUnreadable = "CLI-009",
    SelectionNotFound = "SEL-001",
    SelectionInvalid = "SEL-002",
    AgentNotFound = "AGT-001",
    AgentInvalid = "AGT-002",
    PromptNotFound = "PRM-001",
    PromptInvalid = "PRM-002",
    GradingTarget = "GRD-001",
    ScoresRefused = "GRD-002",
    HandoffConflict = "GRD-003",
    NoAreaReady = "GRD-004",
    PretestFailed = "GRD-005",
    IslandFile = "GRD-006",
    NamespaceUnknown = "SRC-001",
    MemberUnknown = "SRC-002",
    MembersUnstable = "PRE-004",
    NoHandoff = "WL-001",
    HandoffUnreadable = "WL-002",
    ExportExists = "EXP-003",
    NothingToExport = "EXP-005",
    FeedUnreadable = "FED-001",
    FeedTooLarge = "FED-002",
    FeedInvalid = "FED-003",
    ConfigMissing = "CFG-004",
    ConfigUnreadable = "CFG-005",
    NoKeyFile = "CLI-016",
    NotConfirmed = "CLI-017",
    KeyNotNeeded = "ENV-003",
    LibraryName = "LIB-003",
    Handler = "HND-001",
    SandboxLimit = "HND-002",
    LibraryMissing = "LIB-001",
    LibraryUnusable = "LIB-002",
    Transport = "NET-001",
    HttpStatus = "NET-002",
    ResponseTooLarge = "NET-003",
    ResponseUnreadable = "NET-004",
    RequestInvalid = "NET-005",
    HostRefused = "SEC-201",
    Listen = "SRV-001",
    Refused = "SRV-002",
    NotServed = "SRV-003",
    EditorMissing = "EDT-001",
    EditorPath = "EDT-002",
    EditorConflict = "EDT-003",
    Cache = "CCH-001",
    IndexDamaged = "CCH-002",
    ServerFile = "MCP-001",
    ServerUnknown = "MCP-002",
    ServerUnreachable = "MCP-003",
    ServerEnded = "MCP-004",
    ServerRefused = "MCP-005",
    ToolFailed = "MCP-006",
    LoginNeeded = "MCP-007",
    LoginFailed = "MCP-008",
    ServerUnlisted = "MCP-009",
    OpenApiDocument = "OAS-001",
    OpenApiOptions = "OAS-002",
    OpenApiUnknown = "OAS-003",
    OpenApiStored = "OAS-004",
    OpenApiToken = "OAS-005",
    FlowInvalid = "FLW-001",
    FlowInput = "FLW-002",
    FlowArithmetic = "FLW-003",
    FlowIndex = "FLW-004",
    FlowType = "FLW-005",
    FlowThrown = "FLW-006",
    FlowLimit = "FLW-007",
    FlowScript = "FLW-008",
    FlowUnsupported = "FLW-009",
    RunNotFound = "RUN-001",
    RunBusy = "RUN-002",
    RunState = "RUN-003",
    RunInDoubt = "RUN-004",
    RunCancelled = "RUN-005",
    RunInterrupted = "RUN-006",
    Journal = "RUN-007",
    JournalAltered = "RUN-008",
    Temporal = "RUN-009",
    Project = "AUD-001",
    Contract = "AUD-002",
    OutsideRoot = "AUD-003",
    StageFailed = "AUD-004",
    WriteUnsafe = "AUD-005",
    NotReady = "AUD-006",
    Git = "AUD-007",
    Gateway = "AUD-008",
    JavaConflict = "JAV-001",
    JavaCompile = "JAV-002",
    Maven = "JAV-003",
    JavaService = "JAV-004",
    ModelSettings = "LLM-001",
    ModelFailed = "LLM-002",
    AgentIterations = "LLM-003",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
