//! The journal of runs, and the driver that performs their effects.

mod chain;
mod course;
mod driver;
pub mod effects;
mod event;
mod journal;
mod mask;
mod performer;
mod rehearsal;
mod remote;
mod run;
mod standing;
mod steps;

pub use chain::{Export, Head, Verified};
pub use course::{Course, Doubt, Record};
pub use driver::{Drive, Observer};
pub use event::{Event, kinds, now, timestamp};
pub use journal::{Filter, Journal, Request, Retention, Summary};
pub use performer::{Performer, Performers, StepContext, recorded_input};
pub use rehearsal::{Rehearsal, RehearsedStep, rehearse};
pub use remote::{Cluster, Equip, Order, Remote, Tls};
pub use run::{NewRun, Run, Terms, random_id};
pub use standing::{Ending, Standing, State};
pub use steps::{Step, StepState};
pub use tokio_util::sync::CancellationToken;
