use serde_json::{Value, json};

use super::{Mock, Ran, Request, User, get, schema};

/// The key that every `Demo` user has as `API_KEY`.
pub const KEY: &str = "k3y-7f9a2c41d8";

/// The file that `User::with_schema` writes.
pub const SCHEMA_FILE: &str = "catalog/providers/demo/api.mjs";

/// A mock API, and a user whose tool `run_demo` calls it.
pub struct Demo {
    pub api: Mock,
    pub user: User,
}

impl Demo {
    /// `code` follows `main` in the schema's file.
    pub fn new(api: Mock, main: Value, code: &str) -> Self {
        let user = User::with_schema(&(schema(&api.url, main) + code));
        user.write(".flowmcp/.env", format!("API_KEY={KEY}\n"));
        Self { api, user }
    }

    pub fn of(tool: Value) -> Self {
        Self::new(Mock::ok(), only(tool), "")
    }

    pub fn served_by(api: Mock) -> Self {
        Self::new(api, only(get("/", &[])), "")
    }

    pub fn call(&self, arguments: &[&str]) -> Ran {
        self.user.run(&[&["call", "run_demo"], arguments].concat())
    }

    #[track_caller]
    pub fn content(&self, arguments: &[&str]) -> Value {
        self.call(arguments).ok().get("content").expect("a result has content").clone()
    }

    /// The one request that a successful call sends.
    #[track_caller]
    pub fn sent(&self, arguments: &[&str]) -> Request {
        let before = self.api.count();
        self.call(arguments).ok();
        assert_eq!(self.api.count(), before + 1, "{arguments:?}");
        self.api.last()
    }

    /// Expects a call to fail before it sends anything.
    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], code: &str) -> Value {
        let before = self.api.count();
        let failure = self.call(arguments).fails(code);
        assert_eq!(self.api.count(), before, "{arguments:?} was sent");
        failure
    }
}

/// The fields of a `main` whose only tool is `run`.
pub fn only(tool: Value) -> Value {
    json!({"tools": {"run": tool}})
}

/// Like `only`, with `API_KEY` sent in a header.
pub fn keyed(tool: Value) -> Value {
    let key = json!({"requiredServerParams": ["API_KEY"], "headers": {"X-Api-Key": "{{API_KEY}}"}});
    with(only(tool), key)
}

/// An object with some fields added or replaced.
pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

pub fn request(method: &str, path: &str, parameters: &[Value]) -> Value {
    with(get(path, parameters), json!({"method": method}))
}

pub fn cached(tool: Value) -> Value {
    with(tool, json!({"preload": {"enabled": true, "ttl": 3600}}))
}

/// A text parameter whose value is fixed, or a template.
pub fn valued(key: &str, location: &str, value: &str) -> Value {
    json!({
        "position": {"key": key, "value": value, "location": location},
        "z": {"primitive": "string()", "options": []},
    })
}

/// The `handlers` export that gives `run` these hooks.
pub fn hooks(hooks: &str) -> String {
    format!(
        "export const handlers = ({{ sharedLists, libraries }}) => ({{ run: {{ {hooks} }} }})\n"
    )
}

/// The `handlers` export that makes `run` answer with the value of an expression.
pub fn answering(expression: &str) -> String {
    hooks(&format!("executeRequest: async ({{ payload }}) => ({{ response: {expression} }})"))
}
