//! Which engine runs flows, and where Temporal is: from the config, and from flags that override it.

use flowmcp_runs::{Cluster, Tls};
use flowmcp_tool::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineName {
    Local,
    Temporal,
}

/// What a command's flags say.
#[derive(Debug, Clone, Default)]
pub struct EngineChoice {
    pub engine: Option<EngineName>,
    pub address: Option<String>,
    pub namespace: Option<String>,
    pub task_queue: Option<String>,
}

/// The config's `temporal`. A misspelt `tls` must not pass for none.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    address: Option<String>,
    namespace: Option<String>,
    task_queue: Option<String>,
    /// True, false, or the fields of `Tls`.
    tls: Option<Value>,
}

impl EngineChoice {
    /// `None` for the local engine. A flag about Temporal chooses it.
    pub(crate) fn over(
        &self,
        engine: Option<EngineName>,
        settings: Option<Settings>,
    ) -> Option<Settings> {
        let Self { address, namespace, task_queue, .. } = self.clone();
        let is_implied = address.is_some() || namespace.is_some() || task_queue.is_some();
        let engine = self.engine.or(is_implied.then_some(EngineName::Temporal)).or(engine);
        let settings = settings.unwrap_or_default();
        (engine == Some(EngineName::Temporal)).then(|| Settings {
            address: address.or(settings.address),
            namespace: namespace.or(settings.namespace),
            task_queue: task_queue.or(settings.task_queue),
            tls: settings.tls,
        })
    }
}

/// An API key turns TLS on, unless the config says otherwise.
pub fn cluster(settings: &Settings, home: &Home, api_key: Option<String>) -> Result<Cluster> {
    let or = |setting: &Option<String>, usual: &str| setting.as_deref().unwrap_or(usual).to_owned();
    let task_queue = or(&settings.task_queue, "flowmcp");
    // It is written into queries.
    if task_queue.is_empty()
        || !task_queue.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    {
        return Err(Error::new(Code::Config, format!("\"{task_queue}\" cannot name a task queue"))
            .fix("Use letters, digits, -, _ and . alone."));
    }
    let tls = match &settings.tls {
        None => api_key.is_some().then(Tls::default),
        Some(Value::Bool(is_on)) => is_on.then(Tls::default),
        Some(fields) => {
            let Tls { ca, cert, key, server_name } = Tls::deserialize(fields).map_err(|cause| {
                Error::new(Code::Config, format!("temporal.tls: {cause}"))
                    .fix("It is true, false, or an object with ca, cert, key and serverName.")
            })?;
            // Beside the config, so that they do not depend on where a command is run.
            let beside = Home { cwd: home.global(), ..home.clone() };
            let [ca, cert, key] = [ca, cert, key].map(|file| file.map(|it| beside.expand(it)));
            Some(Tls { ca, cert, key, server_name })
        }
    };
    let (address, namespace) =
        (or(&settings.address, "127.0.0.1:7233"), or(&settings.namespace, "default"));
    Ok(Cluster { address, namespace, task_queue, tls, api_key })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(config: Value, api_key: Option<&str>) -> Result<Cluster> {
        let home = Home::new("/home/ada".into(), "/project".into());
        cluster(&serde_json::from_value(config).unwrap(), &home, api_key.map(str::to_owned))
    }

    #[test]
    fn an_api_key_is_sent_in_the_clear_only_if_the_config_says_so() {
        assert!(resolve(json!({}), None).unwrap().tls.is_none());
        assert!(resolve(json!({}), Some("key")).unwrap().tls.is_some());
        assert!(resolve(json!({"tls": false}), Some("key")).unwrap().tls.is_none());
        assert!(resolve(json!({"tls": "yes"}), None).is_err());
    }

    #[test]
    fn a_certificate_is_looked_for_beside_the_config() {
        let tls = resolve(json!({"tls": {"ca": "ca.pem"}}), None).unwrap().tls.unwrap();
        assert_eq!(tls.ca.unwrap().to_str(), Some("/home/ada/.flowmcp/ca.pem"));
    }

    #[test]
    fn a_task_queue_cannot_change_a_query() {
        assert!(resolve(json!({"taskQueue": "a' OR 'b"}), None).is_err());
    }

    #[test]
    fn a_flag_wins_over_the_config() {
        let config = || serde_json::from_value(json!({"address": "far", "namespace": "ours"})).ok();
        let near = EngineChoice { address: Some("near".into()), ..EngineChoice::default() };
        let chosen = near.over(None, config()).unwrap();
        assert_eq!([chosen.address.unwrap(), chosen.namespace.unwrap()], ["near", "ours"]);
        let local = EngineChoice { engine: Some(EngineName::Local), ..near };
        assert!(local.over(Some(EngineName::Temporal), config()).is_none());
        assert!(EngineChoice::default().over(None, config()).is_none());
    }
}
