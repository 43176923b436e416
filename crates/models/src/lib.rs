//! Requests to language models: which instance gets one, when, and what came back.

mod conversation;
mod failure;
mod instance;
mod pace;
mod provider;
mod reply;
mod request;
mod settings;

use std::time::Duration;

use flowmcp_flow::ir::Agent;
use flowmcp_sources::Client;
use flowmcp_tool::{Error, KeyStore, Result, Secrets};
use serde::Serialize;
use serde_json::{Value as Json, json};

pub use self::conversation::{Conversation, Turn};
use self::failure::Failure;
use self::instance::Instance;
pub use self::reply::{Call, Reply, Usage};
pub use self::settings::ADDRESS_SETTINGS;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Connections to models. Nothing is set up until a request needs it.
#[derive(Default)]
pub struct Models {
    client: Client,
}

/// An attempt that failed, and after which there is another.
#[derive(Debug, Serialize)]
pub struct Retry {
    pub attempt: usize,
    pub instance: String,
    pub error: Error,
}

impl Models {
    /// Nothing that this gives, or tells `on_retry`, holds a key.
    pub async fn ask(
        &self,
        agent: &Agent,
        conversation: &Conversation,
        keys: &dyn KeyStore,
        on_retry: impl Fn(Retry),
    ) -> Result<Reply> {
        let mut instances = settings::instances_for(agent, keys)?;
        let secrets = secrets_of(&instances);
        let spares = instances.len() - 1;
        let mut attempt = 0_usize;
        loop {
            attempt += 1;
            let chosen = pace::wait_for_one(&instances, &agent.model).await;
            let instance = &instances[chosen];
            let sent = request::send(&self.client, instance, agent, conversation, &secrets).await;
            let Failure { error, attempts, asked_wait } = match sent {
                Ok(reply) => return Ok(reply.redacted(&secrets)),
                Err(failure) => failure,
            };
            let id = instance.id.clone();
            let error = secrets.redact_error(error.within(format!("{} on {id}", agent.model)));
            let doublings = (attempt - 1).saturating_sub(spares).min(4) as u32;
            match asked_wait.unwrap_or(FIRST_PAUSE * 2_u32.pow(doublings)) {
                _ if attempts == 1 => return Err(error),
                pause if pause > LONGEST_PAUSE => drop(instances.remove(chosen)),
                pause => pace::hold(instance, &agent.model, pause),
            }
            if instances.is_empty() || attempt >= attempts + spares {
                return Err(error);
            }
            on_retry(Retry { attempt, instance: id, error });
        }
    }
}

/// Where a request would go, and what it would ask for.
pub fn preview(agent: &Agent, keys: &dyn KeyStore) -> Result<Json> {
    let instances = settings::instances_for(agent, keys)?;
    let ids: Vec<_> = instances.iter().map(|instance| &instance.id).collect();
    let tools: Vec<_> = agent.offered_tools().iter().map(|tool| &tool.name).collect();
    let mut preview = json!({
        "method": "POST",
        "url": instances[0].url.as_str(),
        "instances": ids,
        "model": agent.model,
        "tools": tools,
    });
    secrets_of(&instances).redact_value(&mut preview);
    Ok(preview)
}

fn secrets_of(instances: &[Instance]) -> Secrets {
    let keys = instances.iter().flat_map(|instance| {
        instance.secrets.iter().map(|secret| (instance.id.clone(), secret.clone()))
    });
    Secrets::new(keys.collect())
}
