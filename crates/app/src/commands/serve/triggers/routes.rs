//! Controller flows as HTTP routes.

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flowmcp_flow::Type;
use flowmcp_flow::ir::{Function, Trigger};
use flowmcp_runs::State as RunState;
use flowmcp_tool::{Arguments, Code, Error, Result};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::Value;

use super::Triggers;
use crate::commands::WithStatus;
use crate::commands::call::collect_pairs;
use crate::commands::flow::run::Ran;
use crate::flows::{Shelved, started_by};

const LARGEST_BODY: usize = 16 << 20;
const TRIGGER: &str = "http";

pub fn router(triggers: Triggers) -> Router {
    Router::new()
        .route("/runs/{id}", get(poll))
        .fallback(start)
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(triggers)
}

async fn poll(State(triggers): State<Triggers>, Path(id): Path<String>) -> Response {
    let found = started_by(&triggers.live.last(), &id, TRIGGER).await;
    answer(found.map(|(_, standing)| standing.into()))
}

async fn start(
    State(triggers): State<Triggers>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    // A page can make a browser send a GET without an `Origin`.
    if headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none") {
        let error = Error::new(Code::Refused, "Another site's page may not start a flow");
        return reply(StatusCode::FORBIDDEN, false, &error);
    }
    let flows = triggers.live.last_good().shelf.flows();
    let mut here: Vec<_> = flows.iter().filter_map(|flow| Match::of(flow, uri.path())).collect();
    let allowed: Vec<_> = here.iter().map(|found| found.method).collect();
    here.retain(|found| found.method == method);
    let fewest = here.iter().map(|found| found.inputs.len()).min();
    here.retain(|found| Some(found.inputs.len()) == fewest);
    match &here[..] {
        [found] => answer(run(&triggers, found, uri.query(), &body).await),
        [] if allowed.is_empty() => answer(Err(Error::new(
            Code::ToolNotFound,
            format!("No flow has the route {}", uri.path()),
        ))),
        [] => {
            let allowed = allowed.join(", ");
            let error = Error::new(Code::ToolNotFound, format!("{} takes {allowed}", uri.path()));
            let refusal = reply(StatusCode::METHOD_NOT_ALLOWED, false, &error);
            ([(header::ALLOW, allowed)], refusal).into_response()
        }
        [first, second, ..] => {
            let [first, second] = [first, second].map(|found| found.flow.address.file.display());
            let message = format!("{first} and {second} have the same route");
            answer(Err(Error::new(Code::FlowInvalid, message).fix("Change one's route.")))
        }
    }
}

struct Match<'f> {
    flow: &'f Shelved,
    method: &'f str,
    /// From the route's `{name}` segments.
    inputs: Arguments,
}

impl<'f> Match<'f> {
    fn of(flow: &'f Shelved, path: &str) -> Option<Self> {
        let Some(Trigger::Controller { route, method }) = &flow.outline.trigger else {
            return None;
        };
        let [mut wanted, mut given] =
            [route.as_str(), path].map(|it| it.trim_matches('/').split('/'));
        let mut inputs = Arguments::new();
        for pattern in &mut wanted {
            let segment = percent_decode_str(given.next()?).decode_utf8().ok()?;
            match pattern.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(name) => drop(inputs.insert(name.to_owned(), segment.into())),
                None if pattern == segment => {}
                None => return None,
            }
        }
        given.next().is_none().then_some(Self { flow, method, inputs })
    }
}

/// A run that outlasts the request goes on, and can be asked for later.
async fn run(
    triggers: &Triggers,
    found: &Match<'_>,
    query: Option<&str>,
    body: &[u8],
) -> Result<Ran> {
    let app = triggers.live.app()?;
    let mut in_url =
        collect_pairs(url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()));
    in_url.extend(found.inputs.clone());
    let mut input = from_body(found.flow.outline.entry(), &in_url, body)?;
    input.extend(in_url);
    let new = found.flow.address.new_run(&app, input, triggers.terms(), TRIGGER)?;
    let mut started = app.start(new, None).await?;
    match tokio::time::timeout(triggers.timeout, started.standing()).await {
        Ok(standing) => standing,
        Err(_) => app.record(&started.id).await?.standing(&started.id),
    }
    .map(Ran::from)
}

/// An object names its inputs. Any other body is the value of the one input that the URL leaves open.
fn from_body(flow: &Function, in_url: &Arguments, body: &[u8]) -> Result<Arguments> {
    let unreadable = |cause: String| {
        Error::new(Code::FlowInput, format!("The request's body is not JSON: {cause}"))
            .fix("Send a JSON object of the flow's inputs.")
    };
    let text = str::from_utf8(body).map_err(|cause| unreadable(cause.to_string()))?;
    let text = text.trim_start_matches('\u{feff}');
    let inputs = flow.parameters.iter().map(|input| flow.variable(input.variable));
    let open: Vec<_> = inputs.filter(|input| !in_url.contains_key(&input.name)).collect();
    if text.trim().is_empty() || flow.parameters.is_empty() {
        return Ok(Arguments::new());
    }
    let single = |name: &String, value| Ok(Arguments::from_iter([(name.clone(), value)]));
    match (serde_json::from_str(text), &open[..]) {
        (Ok(Value::Object(fields)), [only])
            if only.of == Type::Json && !fields.contains_key(&only.name) =>
        {
            single(&only.name, fields.into())
        }
        (Ok(Value::Object(fields)), _) => Ok(fields),
        (Ok(value), [only]) if only.of != Type::String || value.is_string() => {
            single(&only.name, value)
        }
        (_, [only]) if only.of == Type::String && !text.trim_start().starts_with('{') => {
            single(&only.name, text.into())
        }
        (Ok(_), _) => Err(Error::new(Code::FlowInput, "The request's body must be a JSON object")),
        (Err(cause), _) => Err(unreadable(cause.to_string())),
    }
}

fn answer(ran: Result<Ran>) -> Response {
    match ran {
        Ok(ran) => {
            let status = match ran.standing.state {
                RunState::Completed => StatusCode::OK,
                RunState::Running | RunState::Waiting => StatusCode::ACCEPTED,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            let place = [(header::LOCATION, format!("/runs/{}", ran.standing.run_id))];
            (place, reply(status, ran.error.is_none(), &ran)).into_response()
        }
        Err(error) => {
            let status = match error.code {
                Code::FlowInput => StatusCode::BAD_REQUEST,
                Code::ToolNotFound | Code::RunNotFound => StatusCode::NOT_FOUND,
                Code::RunBusy | Code::Temporal => StatusCode::SERVICE_UNAVAILABLE,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            reply(status, false, &error)
        }
    }
}

/// The document that the command line would print.
fn reply(code: StatusCode, status: bool, report: &impl Serialize) -> Response {
    let body = serde_json::to_string(&WithStatus { status, report }).expect("a report is JSON");
    (code, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}
