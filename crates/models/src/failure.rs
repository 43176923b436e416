//! Why a request gave no reply, and whether another might.

use std::time::Duration;

use flowmcp_flow::ir::Agent;
use flowmcp_sources::failures::{asked_wait, excerpt, transport_error};
use flowmcp_tool::{Code, Error, Secrets};
use genai::webc;
use http::{HeaderMap, StatusCode};

use crate::instance::Instance;

const WHEN_BUSY: usize = 6;
const WHEN_UNREACHABLE: usize = 3;

pub struct Failure {
    pub error: Error,
    /// How many attempts this sort of failure is worth.
    pub attempts: usize,
    pub asked_wait: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error: Error { code: Code::ModelFailed, ..error }, attempts: 1, asked_wait: None }
    }
}

impl Failure {
    pub fn of(error: genai::Error, instance: &Instance, secrets: &Secrets) -> Self {
        let genai::Error::WebModelCall { webc_error, .. } = error else {
            return failed(excerpt(&error.to_string(), secrets)).into();
        };
        match webc_error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                Self::refusal(status, &headers, &excerpt(&body, secrets), instance)
            }
            webc::Error::Reqwest(cause) => {
                let error = transport_error(&instance.url, cause);
                let error = error.fix("Check the instance's URL, and that its server runs.");
                Self { attempts: WHEN_UNREACHABLE, ..error.into() }
            }
            webc::Error::ResponseFailedNotJson { body, .. }
            | webc::Error::ResponseFailedInvalidJson { body, .. } => Self::no_reply(&body, secrets),
            other => failed(excerpt(&other.to_string(), secrets)).into(),
        }
    }

    pub fn timeout(agent: &Agent) -> Self {
        let error = failed(format!("no reply came in {} ms", agent.response_timeout));
        error.fix(format!("Raise responseTimeout in {}.", agent.file)).into()
    }

    pub fn out_of_tokens() -> Self {
        let error = failed("the model used all its tokens before it said anything".to_owned());
        error.fix("Raise the agent's maxTokens, or lower its reasoningEffort.").into()
    }

    pub fn too_large(limit: usize) -> Self {
        let error = failed(format!("the response is larger than {} MiB", limit >> 20));
        error.fix("Set the agent's maxTokens, and check the instance's URL.").into()
    }

    pub fn declined(reason: &str, secrets: &Secrets) -> Self {
        let error =
            failed(format!("the model refused, or was stopped: {}", excerpt(reason, secrets)));
        error.fix("Change the prompt or the message.").into()
    }

    pub fn no_reply(body: &str, secrets: &Secrets) -> Self {
        failed(format!("the response holds no reply: {}", excerpt(body, secrets))).into()
    }

    fn refusal(status: StatusCode, headers: &HeaderMap, body: &str, instance: &Instance) -> Self {
        let wait = headers.get("retry-after").and_then(|value| asked_wait(value.to_str().ok()?));
        let fix = match (status.as_u16(), wait) {
            (429 | 500.., Some(wait)) => {
                format!("The provider asks for a wait of {} s (Retry-After).", wait.as_secs())
            }
            (429, None) => {
                "Check the account's quota, or set the instance's rateLimits.".to_owned()
            }
            (408 | 500.., _) => "Try again later, or add another instance.".to_owned(),
            (300..=399, _) => {
                "A key follows no redirect. Give the instance its final URL.".to_owned()
            }
            (401 | 403, _) if instance.secrets.is_empty() => "Give the instance a key.".to_owned(),
            (401 | 403, _) => "Check that the instance's key is valid for this model.".to_owned(),
            (404 | 405, _) => format!(
                "Check the model's name, and that the server has {}. For chat completions, use the provider \"custom\".",
                instance.url.path()
            ),
            _ => "Check the agent's settings against what the model accepts.".to_owned(),
        };
        let separator = if body.is_empty() { "" } else { ": " };
        let error = failed(format!("HTTP {}{separator}{body}", status.as_u16())).fix(fix);
        let attempts = if matches!(status.as_u16(), 408 | 429 | 500..) { WHEN_BUSY } else { 1 };
        Self { error, attempts, asked_wait: wait }
    }
}

fn failed(message: String) -> Error {
    Error::new(Code::ModelFailed, message)
}
