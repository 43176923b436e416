//! OpenAPI documents as tools.

mod documents;
mod requests;
mod schemas;
mod security;

use serde_json::{Value, json};

use crate::support::{Mock, Ran, Reply, Request, User};

fn document(server: &str, paths: Value) -> Value {
    json!({"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "servers": [{"url": server}], "paths": paths})
}

/// The paths of a document whose one operation, the tool `op_shop`, has these fields.
fn one(method: &str, path: &str, mut operation: Value) -> Value {
    operation["operationId"] = "op".into();
    json!({path: {method: operation}})
}

/// The paths of a document whose one operation takes this body.
fn posting(media_type: &str, media: Value) -> Value {
    one(
        "post",
        "/items",
        json!({"requestBody": {"required": true, "content": {media_type: media}}}),
    )
}

/// A user, and an API on loopback.
struct Shop {
    user: User,
    mock: Mock,
}

impl Shop {
    fn new() -> Self {
        Self { user: User::new(), mock: Mock::always(Reply::json("{}")) }
    }

    /// A shop that has added a document with these paths and further fields.
    #[track_caller]
    fn with(paths: Value, fields: Value) -> Self {
        let shop = Self::new();
        assert_eq!(shop.add(paths, fields, &[]).ok()["skipped"], json!([]));
        shop
    }

    fn add(&self, paths: Value, fields: Value, flags: &[&str]) -> Ran {
        let mut document = document(&self.mock.url, paths);
        document.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.add_text(&document.to_string(), flags)
    }

    fn add_text(&self, text: &str, flags: &[&str]) -> Ran {
        self.user.write("project/api.txt", text);
        self.user.run(&[&["openapi", "add", "api.txt", "--namespace", "shop"], flags].concat())
    }

    #[track_caller]
    fn sent(&self, arguments: Value) -> Request {
        self.user.ok(&["call", "op_shop", &arguments.to_string()]);
        self.mock.last()
    }

    /// Why the arguments are refused. Nothing is sent.
    #[track_caller]
    fn refusal(&self, arguments: Value) -> String {
        let before = self.mock.requests().len();
        let failure = self.user.fails(&["call", "op_shop", &arguments.to_string()], "CAL-003");
        assert_eq!(self.mock.requests().len(), before);
        failure["error"].as_str().unwrap().to_owned()
    }
}
