//! The journal of runs, and the driver that performs their effects.

mod chain;
mod driver;
pub mod effects;
mod event;
mod journal;
mod mask;
mod performer;
mod rehearsal;
mod run;
mod standing;
mod steps;

pub use chain::{Export, Verified};
pub use driver::{Doubt, Drive, Observer};
pub use event::{Event, kinds};
pub use journal::{Filter, Journal, Request, Retention, Summary};
pub use performer::{Performer, Performers, StepContext};
pub use rehearsal::{Rehearsal, RehearsedStep, rehearse};
pub use run::{NewRun, Run, Terms};
pub use standing::{Standing, State};
pub use steps::{Step, StepState};
pub use tokio_util::sync::CancellationToken;
