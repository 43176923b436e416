//! Parameters, bodies and servers, as they reach the API.

use serde_json::{Value, json};

use super::{Shop, one, posting};
use crate::support::mentions;

fn parameter(name: &str, location: &str, kind: &str, mut more: Value) -> Value {
    (more["name"], more["in"], more["schema"]) =
        (json!(name), json!(location), json!({"type": kind}));
    more
}

#[test]
fn each_location_has_its_styles() {
    let parameters = json!([
        parameter("id", "path", "string", json!({})),
        parameter("at", "path", "array", json!({"style": "matrix", "explode": true})),
        parameter("file", "path", "string", json!({"x-multi-segment": true})),
        parameter("tag", "query", "array", json!({})),
        parameter("ids", "query", "array", json!({"explode": false})),
        parameter("any", "query", "array", json!({"style": "pipeDelimited"})),
        parameter("page", "query", "object", json!({"style": "deepObject"})),
        parameter("next", "query", "string", json!({"allowReserved": true})),
        {"name": "where", "in": "query", "content": {"application/json": {"schema": {"type": "object"}}}},
        parameter("X-Ids", "header", "array", json!({})),
        parameter("Accept", "header", "string", json!({"required": true})),
        parameter("a", "cookie", "string", json!({})),
        parameter("b", "cookie", "integer", json!({})),
    ]);
    let responses = json!({"200": {"content": {"text/csv": {}, "application/json": {}}}});
    let operation = json!({"parameters": parameters, "responses": responses});
    let shop = Shop::with(one("get", "/{id}/x{at}/{file}", operation), json!({}));
    let sent = shop.sent(json!({
        "id": "a/b?", "at": [1, 2], "file": "c/d e", "tag": ["x y", "&"], "ids": ["1,", "2"], "any": [1, 2],
        "page": {"size": 5}, "next": "/p?q&r", "where": {"k": 1}, "X-Ids": [1, 2], "a": "x; y=", "b": 2,
    }));
    assert_eq!(
        sent.target,
        "/a%2Fb%3F/x;at=1;at=2/c/d%20e?tag=x%20y&tag=%26&ids=1%2C,2&any=1%7C2&page%5Bsize%5D=5\
         &next=/p?q%26r&where=%7B%22k%22%3A1%7D"
    );
    let header = |name: &str| sent.headers[name].as_str();
    assert_eq!(
        [header("x-ids"), header("cookie"), header("accept")],
        ["1,2", "a=x%3B%20y=; b=2", "application/json"]
    );
    for (id, file) in [("..", "x"), ("", "x"), ("x", "a/../b"), ("../x", "x")] {
        mentions(shop.refusal(json!({"id": id, "at": [1], "file": file})), &["URL's path"]);
    }
}

#[test]
fn one_name_in_several_places_gives_several_arguments() {
    let schema = json!({"properties": {"id": {"type": "integer"}, "body_id": {}}});
    let mut paths = one(
        "put",
        "/items/{id}",
        json!({
            "parameters": [parameter("id", "query", "boolean", json!({}))],
            "requestBody": {"content": {"application/json": {"schema": schema}}},
        }),
    );
    paths["/items/{id}"]["parameters"] =
        json!([parameter("id", "query", "array", json!({"required": true}))]);
    let shop = Shop::with(paths, json!({}));
    let sent = shop.sent(json!({"id": "a", "query_id": "true", "body_id_2": "3", "body_id": 4}));
    assert_eq!((&*sent.target, &*sent.body), ("/items/a?id=true", r#"{"id":3,"body_id":4}"#));

    let bodiless = shop.sent(json!({"id": "a"}));
    assert_eq!(
        (bodiless.headers.get("content-type"), &*bodiless.headers["content-length"]),
        (None, "0")
    );
}

#[test]
fn only_a_required_argument_gets_its_default() {
    let version = json!({"name": "v", "in": "query", "required": true, "schema": {"default": 2}});
    let schema =
        json!({"properties": {"name": {}, "private": {"type": "boolean", "default": false}}});
    let body = json!({"content": {"application/merge-patch+json": {"schema": schema}}});
    let shop = Shop::with(
        one("patch", "/repo", json!({"parameters": [version], "requestBody": body})),
        json!({}),
    );
    let sent = shop.sent(json!({"name": "new"}));
    assert_eq!((&*sent.target, &*sent.body), ("/repo?v=2", r#"{"name":"new"}"#));
    assert_eq!(sent.headers["content-type"], "application/merge-patch+json");
}

#[test]
fn a_form_follows_its_encoding() {
    let schema = json!({"properties": {"name": {}, "tags": {}, "card": {}, "meta": {}}});
    let media = json!({"schema": schema, "encoding": {"card": {"style": "deepObject"}}});
    let shop = Shop::with(posting("application/x-www-form-urlencoded", media), json!({}));
    let sent = shop
        .sent(json!({"name": "a&b", "tags": [1, 2], "card": {"to": [{"x": 1}]}, "meta": {"k": 1}}));
    assert_eq!(
        sent.body,
        "name=a%26b&tags=1&tags=2&card%5Bto%5D%5B0%5D%5Bx%5D=1&meta=%7B%22k%22%3A1%7D"
    );
}

#[test]
fn multipart_carries_files_text_and_json() {
    let files = json!({"type": "array", "items": {"type": "string", "format": "binary"}});
    let schema = json!({"properties": {"files": files, "note": {}, "meta": {}}});
    let shop = Shop::with(posting("multipart/form-data", json!({"schema": schema})), json!({}));
    let named = json!({"data": "aGk=", "encoding": "base64", "filename": "a\"\r\n.txt", "mimeType": "text/x"});
    let sent = shop.sent(json!({"files": [named, "plain"], "note": 5, "meta": {"k": 1}}));
    let boundary =
        sent.headers["content-type"].strip_prefix("multipart/form-data; boundary=").unwrap();
    assert_eq!(
        sent.body
            .replace(boundary, "B")
            .replace("Content-Disposition: form-data; ", "")
            .replace("\r\n", "|"),
        "--B|name=\"files\"; filename=\"a%22%0D%0A.txt\"|Content-Type: text/x||hi|\
         --B|name=\"files\"; filename=\"files\"|Content-Type: application/octet-stream||plain|\
         --B|name=\"note\"||5|--B|name=\"meta\"|Content-Type: application/json||{\"k\":1}|--B--|"
    );
    mentions(shop.refusal(json!({"files": [{"data": "!", "encoding": "base64"}]})), &["Base64"]);
}

#[test]
fn a_body_that_is_no_object_is_one_argument() {
    for (media_type, schema, given, body) in [
        (
            "application/json",
            json!({"type": "array", "items": {"type": "integer"}}),
            json!("1,2"),
            "[1,2]",
        ),
        ("application/json", json!({"type": "string"}), json!("a"), "\"a\""),
        (
            "application/json",
            json!({}),
            json!(r#"{"n":12345678901234567890}"#),
            r#"{"n":12345678901234567890}"#,
        ),
        ("text/markdown", json!({"type": "string"}), json!("# a"), "# a"),
        ("application/xml", json!({"type": "object"}), json!("<a/>"), "<a/>"),
        ("image/png", json!({}), json!({"data": "aGk", "encoding": "base64"}), "hi"),
    ] {
        let shop = Shop::with(posting(media_type, json!({"schema": schema})), json!({}));
        let sent = shop.sent(json!({"body": given}));
        assert_eq!((&*sent.headers["content-type"], &*sent.body), (media_type, body));
    }
}

#[test]
fn the_nearest_server_counts_unless_a_base_url_is_given() {
    let shop = Shop::new();
    let variables = json!({"stage": {"default": "v1", "enum": ["v1", "v2"]}});
    let servers = json!([{"url": format!("{}/{{stage}}/", shop.mock.url), "variables": variables}]);
    let target = |flags: &[&str]| {
        shop.add(one("get", "/items", json!({"servers": servers})), json!({}), flags).ok();
        shop.sent(json!({})).target
    };
    assert_eq!(target(&[]), "/v1/items");
    assert_eq!(target(&["--server-var", "stage=v2"]), "/v2/items");
    assert_eq!(target(&["--base-url", &format!("{}/test/", shop.mock.url)]), "/test/items");

    let add = |flags: &[&str]| {
        shop.add(one("get", "/items", json!({})), json!({"servers": servers}), flags)
    };
    mentions(add(&["--server-var", "stage=v3"]).fails("OAS-001"), &["one of v1, v2"]);
    add(&["--server-var", "stag=v2"]).fails("OAS-002");
    add(&["--base-url", "http://me:hunter22@127.0.0.1"]).hides("hunter22").fails("OAS-002");
    let hostless =
        shop.add(one("get", "/items", json!({})), json!({"servers": [{"url": "/v1"}]}), &[]);
    mentions(hostless.fails("OAS-001"), &["--base-url"]);
}
