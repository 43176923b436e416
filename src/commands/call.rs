use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_app::commands::call::{Answer, Called, call, parse_arguments};
use flowmcp_app::commands::list::list_tools;
use flowmcp_tool::{
    Arguments, CacheMode, CallContext, Code, Error, Progress, ProgressSink, Result, as_text, files,
};
use serde_json::Value;

use super::engine::EngineFlags;
use crate::report::{Output, Report};
use crate::style::{caution, dim, plain, strong};

const LONGEST_TIMEOUT: f64 = 86_400.0;

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  flowmcp call convert_units_local value=26.2 from=mi to=km
  flowmcp call local/tool/hashText '{"text": "hello"}'
  flowmcp call find_place_openmeteo @place.json --dry-run
  flowmcp call list-tools"#)]
pub struct Args {
    /// The tool's name or ID; `list-tools` lists the names
    tool: String,

    /// A JSON object, @FILE or - for standard input, then any number of key=value pairs
    arguments: Vec<String>,

    /// Print the request with its keys masked, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Give up after this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,

    /// Skip the cached result, and cache the new one
    #[arg(long)]
    refresh: bool,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = self.engine.app()?;
        if self.tool == "list-tools" {
            return Ok(output.show(list_tools(&app)?));
        }
        let cache = match (self.no_cache, self.refresh) {
            (true, _) => CacheMode::Bypass,
            (false, true) => CacheMode::Refresh,
            (false, false) => CacheMode::Use,
        };
        let timeout = self.timeout.unwrap_or(CallContext::default().timeout);
        let progress = Some(ProgressSink(Arc::new(show_progress)));
        let context = CallContext {
            timeout,
            cache,
            dry_run: self.dry_run,
            progress,
            ..CallContext::default()
        };
        let arguments = read_arguments(&self.arguments)?;

        block_on(async {
            let code = output.show(call(&app, &self.tool, &arguments, &context).await);
            app.close().await;
            code
        })
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| {
        Error::new(Code::Transport, format!("Cannot set up networking: {cause}"))
    })?;
    let done = runtime.block_on(work);
    // A name lookup that outlived the deadline must not hold up the exit.
    runtime.shutdown_background();
    Ok(done)
}

fn show_progress(Progress { done, total, message }: Progress) {
    let total = total.map(|total| format!(" of {total}")).unwrap_or_default();
    tracing::info!("{done}{total} {}", plain(&message.unwrap_or_default()));
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= LONGEST_TIMEOUT);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("expected a number above 0 and at most {LONGEST_TIMEOUT}"))
}

pub fn read_arguments(words: &[String]) -> Result<Arguments> {
    let Some((first, pairs)) = words.split_first() else { return Ok(Arguments::new()) };
    let (json, origin) = match first.strip_prefix('@') {
        Some(path) if !path.contains('=') || Path::new(path).exists() => {
            (files::read(Path::new(path))?, path)
        }
        _ if first == "-" => {
            let unreadable = |cause| files::error("read", Path::new("standard input"), &cause);
            (io::read_to_string(io::stdin()).map_err(unreadable)?, "standard input")
        }
        _ if first.contains('=') && !first.trim_start().starts_with(['{', '[']) => {
            return parse_arguments(None, words);
        }
        _ => return parse_arguments(Some(first), pairs),
    };
    // A step that failed earlier in a pipe leaves nothing, which must not become a call with defaults.
    if json.trim().is_empty() {
        return Err(Error::new(Code::ArgumentSyntax, format!("{origin} is empty"))
            .fix("Write {} for no arguments."));
    }
    let mut arguments = parse_arguments(Some(&json), &[]).map_err(|error| error.within(origin))?;
    arguments.extend(parse_arguments(None, pairs)?);
    Ok(arguments)
}

impl Report for Called {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.answer {
            Answer::Failure(error) => error.render(out),
            Answer::Preview { request: Value::Null, .. } => {
                writeln!(out, "This call would send no request.")
            }
            Answer::Preview { request, .. } if request["method"].is_null() => content(out, request),
            Answer::Preview { request, .. } => {
                writeln!(
                    out,
                    "{} {}",
                    strong(&as_text(&request["method"])),
                    plain(&as_text(&request["url"]))
                )?;
                for (name, value) in request["headers"].as_object().into_iter().flatten() {
                    writeln!(out, "{} {}", dim(&format!("{name}:")), plain(&as_text(value)))?;
                }
                if request["body"].is_null() {
                    Ok(())
                } else {
                    writeln!(out).and_then(|()| content(out, &request["body"]))
                }
            }
            Answer::Content { content: value, cache, cut } => {
                content(out, value)?;
                cut.iter().try_for_each(|cut| writeln!(out, "{}", caution(&cut.hint)))?;
                let fetched_at = cache.as_ref().and_then(|cache| cache.fetched_at);
                fetched_at.iter().try_for_each(|time| {
                    writeln!(
                        out,
                        "{}",
                        dim(&format!("Cached at {time:.0}; --refresh fetches it again."))
                    )
                })
            }
        }
    }

    fn succeeded(&self) -> bool {
        !matches!(self.answer, Answer::Failure(_))
    }
}

pub fn content(out: &mut dyn Write, value: &Value) -> io::Result<()> {
    match value {
        Value::String(text) => writeln!(out, "{}", plain(text.trim_end())),
        other => writeln!(out, "{}", plain(&format!("{other:#}"))),
    }
}
