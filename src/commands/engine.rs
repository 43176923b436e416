//! The flags that choose where flows run, for each command that starts or shows runs.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flowmcp_app::flows::{EngineChoice, EngineName};
use flowmcp_app::{App, Home};
use flowmcp_tool::Result;

#[derive(clap::Args)]
pub struct EngineFlags {
    /// Where flows run [default: the config's engine, or local]
    #[arg(long, global = true, help_heading = HEADING, value_parser = engine_name())]
    engine: Option<EngineName>,

    #[command(flatten)]
    temporal: TemporalFlags,
}

#[derive(clap::Args)]
pub struct TemporalFlags {
    /// Temporal's HOST:PORT [default: the config's, or 127.0.0.1:7233]
    #[arg(long, global = true, help_heading = HEADING, value_name = "ADDR")]
    temporal: Option<String>,

    /// Temporal's namespace [default: the config's, or default]
    #[arg(long, global = true, help_heading = HEADING, value_name = "NAME")]
    temporal_namespace: Option<String>,

    /// Temporal's task queue [default: the config's, or flowmcp]
    #[arg(long, global = true, help_heading = HEADING, value_name = "NAME")]
    task_queue: Option<String>,
}

const HEADING: &str = "Engine";

impl EngineFlags {
    pub fn home(&self) -> Result<Home> {
        let mut home = self.temporal.home()?;
        home.engine.engine = self.engine;
        Ok(home)
    }

    pub fn app(&self) -> Result<App> {
        App::load(&self.home()?)
    }
}

impl TemporalFlags {
    pub fn home(&self) -> Result<Home> {
        let engine = EngineChoice {
            engine: None,
            address: self.temporal.clone(),
            namespace: self.temporal_namespace.clone(),
            task_queue: self.task_queue.clone(),
        };
        Ok(Home { engine, ..Home::discover()? })
    }
}

fn engine_name() -> impl TypedValueParser<Value = EngineName> {
    PossibleValuesParser::new(["local", "temporal"])
        .map(|name| if name == "local" { EngineName::Local } else { EngineName::Temporal })
}
