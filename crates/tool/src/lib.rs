//! What every source and front door shares: tool specs, argument checks, coded errors and keys.

mod arguments;
mod error;
pub mod files;
pub mod json;
mod parameter;
mod pattern;
mod secrets;
mod shell;
mod source;
mod spec;
mod suggest;
mod watch;

pub use arguments::{Arguments, as_text, check_arguments, unknown_argument};
pub use error::{Code, Error, Result};
pub use parameter::{Kind, Parameter, Supply};
pub use pattern::Pattern;
pub use secrets::{KeyStore, Secrets};
pub use shell::shell_word;
pub use source::{
    CacheMode, Call, CallContext, Document, Progress, ProgressSink, Source, Tool, ToolCaller,
    digest, from_index,
};
pub use spec::{Annotations, ResourceRef, ResourceRole, ToolSpec};
pub use suggest::nearest;
pub use watch::{Stamp, Watch};
