//! Flows as tools.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_flow::ir::{Action, Function, Parameter as Input};
use flowmcp_flow::{NAMESPACE, Type, Value as FlowValue};
use flowmcp_runs::{NewRun, Observer, Request, Standing, State, Terms, kinds, rehearse};
use flowmcp_tool::{
    Annotations, Arguments, Call, Code, Document, Error, Kind, Parameter, Progress, ProgressSink,
    Result, Source, Supply, Tool, ToolSpec, Watch, from_index,
};
use serde_json::{Value, json};

use super::engine::Started;
use super::shelf::{Address, Shelf, Shelved, outlines};
use crate::App;

pub(crate) const SOURCE: &str = "@flows";
/// The pipeline's own timeout could not name the run.
const HEAD_START: Duration = Duration::from_millis(20);
const POLL: Duration = Duration::from_millis(100);

pub(crate) struct Flows {
    shelf: Arc<Shelf>,
    /// The app that holds this source cannot also be held by it, so runs get one of their own.
    load_app: Box<dyn Fn() -> Result<App> + Send + Sync>,
    app: OnceLock<Result<Arc<App>>>,
}

impl Flows {
    pub fn new(
        shelf: Arc<Shelf>,
        load_app: impl Fn() -> Result<App> + Send + Sync + 'static,
    ) -> Self {
        Self { shelf, load_app: Box::new(load_app), app: OnceLock::new() }
    }
}

#[async_trait]
impl Source for Flows {
    fn name(&self) -> &str {
        SOURCE
    }

    fn identity(&self) -> String {
        format!("{SOURCE} {:?}", self.shelf.folders)
    }

    fn documents(&self, watch: &mut Watch) -> Result<Vec<String>> {
        Ok(self.shelf.files(watch).iter().map(|file| file.display().to_string()).collect())
    }

    fn load(&self, document: &str, watch: &mut Watch) -> Result<Option<Document>> {
        let flows = outlines(Path::new(document), watch)?;
        Ok(flows.first().map(|first| Document {
            namespace: NAMESPACE.to_owned(),
            title: first.outline.name.clone(),
            description: first.outline.description.clone(),
            keys: Vec::new(),
            digest: String::new(),
            shared: String::new(),
            tools: flows.iter().map(tool).collect(),
        }))
    }

    /// The machine checks a run's input.
    fn check(&self, _: &ToolSpec, given: &Arguments) -> Result<Arguments> {
        Ok(given.clone())
    }

    async fn execute(&self, call: Call<'_>) -> Result<Value> {
        let app = self.app.get_or_init(|| (self.load_app)().map(Arc::new)).clone()?;
        let (address, context) = (from_index::<Address>(call.plan.as_bytes())?, call.context);
        let new = address.new_run(&app, call.arguments.clone(), Terms::of(context), "call")?;
        if context.dry_run {
            let performers = super::performers(&app, &new.terms);
            return Ok(json!(rehearse(&new.program, &new.input, performers).await?));
        }
        // A step that is done again finds the run that it started, and repeats none of its work.
        let id = context.occasion.as_deref().map(|occasion| address.run_id(&app, &[occasion]));
        let observer = context.progress.clone().map(report_progress);
        let (id, started) = match (app.start(NewRun { id: id.clone(), ..new }, observer).await, id)
        {
            (Err(error), Some(id)) if error.code == Code::RunState => (id, None),
            (started, _) => started.map(|started| (started.id.clone(), Some(started)))?,
        };
        let mut guard = CancelOnDrop { app: &app, run: Some(&id) };
        let deadline = (call.deadline - HEAD_START).into();
        let Ok(standing) = tokio::time::timeout_at(deadline, follow(&app, &id, started)).await
        else {
            let seconds = context.timeout.as_secs_f64();
            return Err(Error::new(Code::Timeout, format!("Run {id} was cancelled after {seconds} s"))
                .fix(format!("Allow more time with --timeout SECONDS. See what it did with: flowmcp runs show {id}")));
        };
        guard.run = None;
        content(standing?, context.depth == 0)
    }
}

/// Waits until a run stops, and takes it up if nobody holds it.
async fn follow(app: &Arc<App>, id: &str, started: Option<Started>) -> Result<Standing> {
    let mut started = match started {
        Some(started) => Ok(started),
        None => app.resume(id).await,
    };
    loop {
        match started {
            Ok(mut started) => return started.standing().await,
            Err(error) if error.code == Code::RunState => return app.journal()?.standing(id),
            Err(error) if error.code != Code::RunBusy => return Err(error),
            Err(_) => tokio::time::sleep(POLL).await,
        }
        started = app.resume(id).await;
    }
}

/// A run as a tool's result. Only a person or an agent can make sense of one that still waits.
pub(crate) fn content(standing: Standing, may_wait: bool) -> Result<Value> {
    let id = &standing.run_id;
    if let Some(error) = standing.error() {
        return Err(error.within(format!("Run {id}")));
    }
    if standing.state == State::Completed {
        return Ok(standing.ending.content);
    }
    let next = format!("It goes on when a person decides: flowmcp runs approve {id}");
    if !may_wait {
        let message = format!("Run {id} waits for an approval, so it has no result yet. {next}");
        return Err(
            Error::new(Code::RunState, message).fix("Call it as a sub-flow, which waits too.")
        );
    }
    let asked: Vec<_> = standing.ending.waiting.iter().map(|step| &step.input["message"]).collect();
    Ok(json!({ "runId": id, "state": standing.state, "waitingFor": asked, "next": next }))
}

/// A caller who has gone must not leave a run behind that is resumed later. When the whole process
/// stops, the caller may be resumed too.
struct CancelOnDrop<'a> {
    app: &'a Arc<App>,
    run: Option<&'a str>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let Some(id) = self.run.filter(|_| !self.app.engine.stop.is_cancelled()) else { return };
        self.app.request_soon(id.to_owned(), Request::Cancel { by: "caller".into() });
    }
}

fn report_progress(sink: ProgressSink) -> Observer {
    let steps = AtomicU32::new(0);
    Arc::new(move |event| {
        if event.kind == kinds::STEP_FINISHED {
            let done = (steps.fetch_add(1, Ordering::Relaxed) + 1).into();
            sink.0(Progress { done, total: None, message: event.step.clone() });
        }
    })
}

fn tool(Shelved { address, outline }: &Shelved) -> Tool {
    let entry = outline.entry();
    let parameters: Vec<_> = entry.parameters.iter().map(|input| parameter(entry, input)).collect();
    let example = entry.parameters.iter().filter(|input| input.default.is_none()).map(|input| {
        let variable = entry.variable(input.variable);
        (variable.name.clone(), FlowValue::zero(&variable.of).to_json())
    });
    let only_computes =
        outline.actions().all(|action| matches!(action, Action::Script { .. } | Action::Log));
    let mut spec = ToolSpec {
        namespace: NAMESPACE.to_owned(),
        route: outline.name.clone(),
        description: Some(outline.description.clone())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| format!("Runs the flow {}", outline.name)),
        tags: vec!["flow".to_owned()],
        keys: outline.withheld.key_names(),
        parameters,
        example: example.collect(),
        annotations: Annotations {
            read_only_hint: only_computes,
            destructive_hint: !only_computes,
            idempotent_hint: only_computes,
            open_world_hint: Some(!only_computes),
        },
        ..ToolSpec::default()
    };
    spec.raw_input_schema = Some(input_schema(entry));
    Tool { spec, keywords: Vec::new(), uses: Vec::new(), plan: json!(address).to_string() }
}

fn parameter(entry: &Function, input: &Input) -> Parameter {
    let variable = entry.variable(input.variable);
    Parameter {
        name: variable.name.clone(),
        kind: match variable.of {
            Type::Int | Type::Double => Kind::Number,
            Type::Boolean => Kind::Boolean,
            Type::String => Kind::String,
            Type::Json => Kind::Object,
            Type::List(_) => Kind::Array,
        },
        supply: match &input.default {
            None => Supply::Required,
            Some(FlowValue::Null) => Supply::Optional,
            Some(default) => Supply::Default(default.to_json()),
        },
        description: input.description.clone(),
        ..Parameter::default()
    }
}

/// A flow's types say more than a parameter's kind can.
pub(crate) fn input_schema(entry: &Function) -> Value {
    let parameters = entry.parameters.iter().map(|input| parameter(entry, input)).collect();
    let mut schema = ToolSpec { parameters, ..ToolSpec::default() }.input_schema();
    for input in &entry.parameters {
        let variable = entry.variable(input.variable);
        if let (Value::Object(property), Value::Object(exact)) =
            (&mut schema["properties"][&variable.name], variable.of.json_schema())
        {
            property.shift_remove("type");
            property.extend(exact);
        }
    }
    schema
}
