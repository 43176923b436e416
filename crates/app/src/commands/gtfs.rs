//! `gtfs convert`.

use std::path::Path;

use flowmcp_data::gtfs::{self, Conversion};
pub use flowmcp_data::gtfs::{Options, Progress};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;

use crate::Home;

#[derive(Serialize)]
pub struct Converted {
    #[serde(flatten)]
    pub failure: Option<Error>,
    #[serde(flatten)]
    pub conversion: Conversion,
}

pub fn convert(
    home: &Home,
    feed: &Path,
    output: &Path,
    options: &Options,
    tell: &(dyn Fn(Progress) + Sync),
) -> Result<Converted> {
    let conversion = gtfs::convert(&home.expand(feed), &home.expand(output), options, tell)?;
    let failure = conversion.report.errors.first().filter(|_| conversion.aborted).map(|first| {
        Error::new(Code::FeedInvalid, format!("The feed was refused. {first}")).fix(
            "Correct the feed; nothing was written. To look into it with SQL, --force writes \
             its sound files without a seal.",
        )
    });
    Ok(Converted { failure, conversion })
}
