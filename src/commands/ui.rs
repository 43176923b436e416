use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flowmcp_app::commands::serve::Address;
use flowmcp_app::commands::ui::{Editor, Opened, Pages};
use flowmcp_tool::{Code, Error, Result};
use tokio::runtime::Builder;

use super::engine::EngineFlags;
use super::serve::cannot_start;
use crate::report::{Output, Report};
use crate::signals::Signals;
use crate::style::{dim, strong};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp ui
  flowmcp ui examples/flows/expense.rocketflow
  flowmcp ui ~/.flowmcp/flows --http 9000 --no-open

The link that it prints holds a token, which ends with the process.")]
pub struct Args {
    /// The folder whose flows it may read and write, or a flow to open in its folder
    #[arg(value_name = "FOLDER|FILE", default_value = ".")]
    place: PathBuf,

    /// Listen on PORT (loopback) or HOST:PORT
    #[arg(long, value_name = "ADDR", default_value = "8809")]
    http: Address,

    /// Print the link without opening a browser
    #[arg(long)]
    no_open: bool,

    /// Serve the web app from this folder instead of the one that is built in
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let pages = pages(self.assets)?;
        let runtime = Builder::new_multi_thread().enable_all().build().map_err(cannot_start)?;
        let served = runtime.block_on(async {
            let (home, mut signals) = (self.engine.home()?, Signals::new()?);
            let (mut editor, opened) = Editor::open(&home, &self.place, self.http, pages).await?;
            if matches!(output, Output::Person) && !self.no_open {
                crate::browser::open(&opened.url);
            }
            output.show(opened);
            let served = tokio::select! {
                served = editor.serve() => served,
                () = signals.next() => Ok(()),
            };
            tokio::select! {
                () = editor.close() => {}
                () = signals.next() => {}
            }
            served
        });
        runtime.shutdown_background();
        served.map(|()| ExitCode::SUCCESS)
    }
}

fn pages(assets: Option<PathBuf>) -> Result<Pages> {
    const BUILD: &str = "In the source's ui folder, run: npm ci && npm run build";
    const INSTALL: &str = "Install Node.js 20.19 or later, then build flowmcp again with FLOWMCP_EDITOR=embed in the environment.";
    let embedded = Pages::Embedded(flowmcp_editor::file);
    let checkout = flowmcp_editor::CHECKOUT.filter(|_| !embedded.exist());
    let (message, fix) = match &assets {
        Some(folder) => (format!("{} has no index.html", folder.display()), BUILD),
        None if checkout.is_some() => ("The editor has not been built".to_owned(), BUILD),
        None => ("This flowmcp was built without the editor".to_owned(), INSTALL),
    };
    let pages = assets.or(checkout.map(PathBuf::from)).map_or(embedded, Pages::Disk);
    pages.exist().then_some(pages).ok_or_else(|| Error::new(Code::EditorMissing, message).fix(fix))
}

impl Report for Opened {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let note = format!("It edits the flows in {}. Ctrl-C stops it.", self.folder.display());
        writeln!(out, "The editor is at {}\n{}", strong(&self.url), dim(&note))
    }
}
