//! Running one schema tool: its request, and its hooks around it.

use std::sync::Arc;

use flowmcp_sandbox::{Network, Sandbox, Script, Setup};
use flowmcp_schema::{Endpoint, Hooks, SharedLists};
use flowmcp_tool::{Call, Code, Error, Result, from_index};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::preview::Preview;
use super::{Plan, SchemaFolder, Shared};
use crate::http::{Draft, Exchange, Filler, Reach, decode};

pub async fn run(folder: &SchemaFolder, call: &Call<'_>) -> Result<Value> {
    let Plan { endpoint, hooks } = from_index(call.plan.as_bytes())?;
    let filler = Filler { arguments: call.arguments, secrets: call.secrets };
    let draft = filler.draft(&endpoint)?;
    let Shared { libraries, lists, origins } =
        if hooks.any() { from_index(call.shared.as_bytes())? } else { Shared::default() };
    let sandbox = hooks.any().then(|| start_sandbox(folder, call, libraries)).transpose()?;

    let exchange = Exchange {
        client: &folder.client,
        reach: Reach {
            root: filler.root(&endpoint),
            literals: &origins,
            has_keys: !call.secrets.is_empty(),
        },
        secrets: call.secrets,
        deadline: call.deadline,
        may_repeat: call.spec.annotations.read_only_hint,
    };
    let preview = Preview::new(&exchange);
    let network: &dyn Network = if call.context.dry_run { &preview } else { &exchange };
    let run = Run { call, endpoint: &endpoint, network };
    let outcome = match sandbox {
        Some(sandbox) => run.with_hooks(sandbox, lists, draft).await,
        None => run.send(draft).await,
    };
    if call.context.dry_run {
        preview.into_request().map_or_else(|| outcome.map(|_| Value::Null), Ok)
    } else {
        outcome
    }
}

pub(super) fn start_sandbox(
    folder: &SchemaFolder,
    call: &Call,
    libraries: Vec<String>,
) -> Result<Sandbox> {
    let (secrets, file) = (call.secrets.clone(), call.document.to_owned());
    Sandbox::start(Setup {
        module: Script { name: file.clone(), text: folder.files.read(&file)?.into_owned() },
        driver: include_str!("hooks.js"),
        libraries,
        library_dir: Some(folder.library_dir.clone()),
        log: Arc::new(move |line| tracing::info!("{file}: {}", secrets.redact(line))),
    })
}

struct Run<'a> {
    call: &'a Call<'a>,
    endpoint: &'a Endpoint,
    network: &'a dyn Network,
}

impl Run<'_> {
    async fn send(&self, draft: Draft) -> Result<Value> {
        let response = self.network.fetch(draft.into_request()?).await?;
        decode(&response, self.endpoint.expects.as_deref(), self.call.secrets)
    }

    async fn with_hooks(
        &self,
        mut sandbox: Sandbox,
        lists: SharedLists,
        mut draft: Draft,
    ) -> Result<Value> {
        let call = self.call;
        let aliases =
            call.spec.inputs().filter_map(|input| Some((input.alias.clone()?, json!(input.name))));
        let setup = json!({
            "route": call.spec.route,
            "sharedLists": lists,
            "request": draft,
            "args": call.arguments,
            "aliases": aliases.collect::<Map<_, _>>(),
            "serverParams": call.secrets.iter().map(|(name, key)| (name.to_owned(), json!(key))).collect::<Map<_, _>>(),
        });
        let hooks: Hooks = read("handlers", self.step(&mut sandbox, "handlers", setup).await?)?;

        if hooks.pre_request {
            draft = read("preRequest", self.step(&mut sandbox, "preRequest", Value::Null).await?)?;
            draft.settle();
        }
        let data = if hooks.execute_request {
            self.step(&mut sandbox, "executeRequest", json!(draft)).await?
        } else {
            self.send(draft).await?
        };
        if hooks.post_request {
            self.step(&mut sandbox, "postRequest", data).await
        } else {
            Ok(data)
        }
    }

    async fn step(&self, sandbox: &mut Sandbox, name: &str, input: Value) -> Result<Value> {
        step(sandbox, name, input, self.network).await
    }
}

/// Runs one method of `hooks.js`. Each answers with a value, or with the messages of a hook that gave up.
pub(super) async fn step(
    sandbox: &mut Sandbox,
    name: &str,
    input: Value,
    network: &dyn Network,
) -> Result<Value> {
    let answer = sandbox.call(name, input, network).await;
    let hook = if name == "postQuery" { "postRequest" } else { name };
    let mut answer = answer.map_err(|error| error.within(format_args!("{hook} error")))?;
    match Option::<Vec<String>>::deserialize(&answer["failure"]) {
        Ok(Some(messages)) => Err(Error::several(Code::Handler, messages)),
        _ => Ok(answer.get_mut("value").map(Value::take).unwrap_or_default()),
    }
}

fn read<T: DeserializeOwned>(hook: &str, value: Value) -> Result<T> {
    serde_json::from_value(value)
        .map_err(|cause| Error::new(Code::Handler, format!("{hook} error: {cause}")))
}
