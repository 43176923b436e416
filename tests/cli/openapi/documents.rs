//! Adding, listing and removing documents.

use std::fs;

use serde_json::{Value, json};

use super::{Shop, document, one, posting};
use crate::support::{Mock, Reply, each, mentions, names};

fn tools(shop: &Shop) -> Vec<String> {
    names(&shop.user.ok(&["list", "--namespace", "shop"])).into_iter().map(str::to_owned).collect()
}

fn paths() -> Value {
    json!({
        "/items": {
            "get": {"operationId": "listItems", "tags": ["Items"]},
            "post": {"operationId": "items/create", "summary": "Stock a product", "tags": ["Items"]},
        },
        "/items/{id}": {"delete": {}},
        "/itemsets": {"get": {"operationId": "listItems", "tags": ["Sets"]}},
    })
}

#[test]
fn operations_are_tools_until_they_are_removed() {
    let shop = Shop::with(paths(), json!({}));
    fs::remove_file(shop.user.path("project/api.txt")).unwrap();
    fs::remove_dir_all(shop.user.path(".flowmcp/cache")).unwrap();
    assert_eq!(
        tools(&shop),
        ["list_items_shop", "items_create_shop", "delete_items_id_shop", "list_items_2_shop"]
    );
    assert_eq!(names(&shop.user.ok(&["search", "stock a product"]))[0], "items_create_shop");
    let hints = |tool| {
        let hints = shop.user.ok(&["describe", tool])["annotations"].clone();
        (hints["readOnlyHint"] == true, hints["destructiveHint"] == true)
    };
    assert_eq!(
        [hints("list_items_shop"), hints("delete_items_id_shop")],
        [(true, false), (false, true)]
    );
    assert_eq!(shop.user.ok(&["openapi", "list"])["apis"][0]["toolCount"], 4);

    mentions(shop.user.fails(&["openapi", "remove", "shpo"], "OAS-003"), &["Did you mean shop?"]);
    shop.user.ok(&["openapi", "remove", "shop"]);
    shop.user.fails(&["call", "list_items_shop"], "CAL-002");
    assert_eq!(shop.user.ok(&["openapi", "list"])["apis"], json!([]));
}

#[test]
fn the_operation_whose_summary_is_asked_for_comes_first() {
    let post = |id, summary, text| json!({"post": {"operationId": id, "summary": summary, "description": text}});
    let paths = json!({
        "/types": post("createIssueType", "Create issue type", "Create a type of issue, for issues."),
        "/issues": post("open", "Create an issue", "Anyone with access to the tracker may."),
    });
    let shop = Shop::with(paths, json!({}));
    assert_eq!(names(&shop.user.ok(&["search", "create an issue"]))[0], "open_shop");
    assert_eq!(
        names(&shop.user.ok(&["search", "create an issue type"]))[0],
        "create_issue_type_shop"
    );
}

#[test]
fn filters_narrow_and_keep_the_names() {
    let shop = Shop::new();
    let kept = |flags: &[&str]| {
        shop.add(paths(), json!({}), flags).ok();
        tools(&shop).join(" ").replace("_shop", "")
    };
    assert_eq!(kept(&["--tag", "sets"]), "list_items_2");
    assert_eq!(kept(&["--path", "/items", "--method", "get,DELETE"]), "list_items delete_items_id");
    assert_eq!(kept(&["--path", "/*/{id}", "--path", "*sets"]), "delete_items_id list_items_2");
    mentions(
        shop.add(paths(), json!({}), &["--tag", "Itmes"]).fails("OAS-002"),
        &["Did you mean Items?"],
    );
    shop.add(paths(), json!({}), &["--tag", "Sets", "--method", "post"]).fails("OAS-002");
}

#[test]
fn an_unsupported_operation_is_reported_and_spares_the_rest() {
    let body = |media_type: &str, to: &str| json!({"requestBody": {"content": {media_type: {"schema": {"$ref": to}}}}});
    let paths = json!({
        "/a": {"get": {}, "put": body("application/json", "#/x-deep"), "post": body("application/json", "#/x-loop")},
        "/b": {"put": body("multipart/mixed", "#/info"), "post": body("application/json", "other.json")},
        "/c": {"get": {"parameters": [{"name": "x", "in": "space"}]}, "put": {"security": [{"gone": []}]}, "post": 5},
    });
    let fields = json!({"x-loop": {"$ref": "#/x-loop"}, "x-deep": {"items": {"$ref": "#/none"}}});
    let shop = Shop::new();
    let added = shop.add(paths, fields, &[]).ok();
    let causes = [
        "leads nowhere",
        "circle",
        "multipart/mixed",
        "--allow-refs",
        "space",
        "gone",
        "not an object",
    ];
    let reasons = each(&added["skipped"], "reason");
    assert_eq!(reasons.len(), causes.len());
    reasons.iter().zip(causes).for_each(|(reason, cause)| mentions(reason, &[cause]));
    shop.user.ok(&["call", "get_a_shop"]);
    mentions(
        shop.user.on_terminal(&["openapi", "list"], &[]),
        &["1 tool, 7 skipped", "skipped PUT /b: "],
    );
}

#[test]
fn a_bad_document_changes_nothing() {
    let shop = Shop::with(paths(), json!({}));
    let stored = || fs::read(shop.user.path(".flowmcp/openapi/shop.json")).unwrap();
    let before = stored();
    for (text, cause) in [
        ("", "is empty"),
        ("{\"openapi\": ", "not valid JSON"),
        ("a: [", "not valid YAML"),
        ("<!doctype html>", "web page"),
        ("[1]", "not an OpenAPI document"),
        ("openapi: 4.0.0", "OpenAPI 4.0.0 is not supported"),
        ("swagger: '1.2'", "Swagger 1.2 is not supported"),
        ("openapi: 3.0\npaths: 5", "has no operations"),
        ("swagger: 2.0\npaths: 5", "has no operations"),
    ] {
        mentions(shop.add_text(text, &[]).fails("OAS-001"), &[cause]);
    }
    shop.user.write(
        "project/other.json",
        document(&shop.mock.url, one("get", "/", json!({}))).to_string(),
    );
    shop.user.fails(&["openapi", "add", "other.json", "--namespace", "../shop"], "OAS-002");
    shop.user.fails(&["openapi", "add", "other.json", "--namespace", "shop"], "OAS-002");
    assert_eq!(stored(), before);
    shop.user.ok(&["openapi", "add", "other.json", "--namespace", "shop", "--replace"]);
    assert_eq!(tools(&shop), ["op_shop"]);
}

#[test]
fn a_stored_file_of_another_version_is_named() {
    let shop = Shop::with(paths(), json!({}));
    shop.user.write(".flowmcp/openapi/later.json", r#"{"version": 2}"#);
    let listed = shop.user.ok(&["openapi", "list"]);
    assert_eq!(
        (each(&listed["apis"], "namespace"), each(&listed["problems"], "code")),
        (vec!["shop"], vec!["OAS-004"])
    );
    mentions(&listed["problems"], &["format version 2"]);
    shop.user.ok(&["openapi", "remove", "later"]);
}

#[test]
fn other_files_are_read_only_when_allowed() {
    let shop = Shop::new();
    shop.user.write(
        "project/parts/item.yaml",
        "Item:\n  properties:\n    size: {$ref: '../size.json'}\n    next: {$ref: '#/Item'}",
    );
    shop.user.write("project/size.json", r#"{"type": "integer"}"#);
    let paths = posting("application/json", json!({"schema": {"$ref": "parts/item.yaml#/Item"}}));
    mentions(shop.add(paths.clone(), json!({}), &[]).fails("OAS-001"), &["--allow-refs"]);
    shop.add(paths, json!({}), &["--allow-refs"]).ok();
    assert_eq!(shop.sent(json!({"next": {"size": "2"}})).body, r#"{"next":{"size":2}}"#);
}

#[test]
fn a_downloaded_document_reaches_neither_files_nor_other_private_hosts() {
    let (shop, other) = (Shop::new(), Mock::always(Reply::json("{}")));
    let file = shop.user.write("item.json", "{}");
    let taking = |to: String| json!({"post": {"requestBody": {"content": {"*/*": {"schema": {"$ref": to}}}}}});
    let text = document(
        "/v1",
        json!({
            "/own": taking("item.json".to_owned()),
            "/file": taking(format!("file://{}", file.display())),
            "/host": taking(format!("{}/item.json", other.url)),
            "/plain": {"get": {}},
        }),
    );
    let site = Mock::new(move |request| {
        Reply::json(if request.target.starts_with("/docs/api") { text.clone() } else { json!({}) })
    });
    let url = format!("{}/docs/api?token=abcdefgh", site.url);
    let add = |flags: &[&str]| {
        shop.user
            .run(&[&["openapi", "add", &url, "--namespace", "shop"], flags].concat())
            .hides("abcdefgh")
            .ok()
    };
    assert_eq!((&add(&[])["toolCount"], site.requests().len()), (&json!(1), 1));
    let added = add(&["--allow-refs"]);
    assert_eq!(each(&added["skipped"], "path"), ["/file", "/host"]);
    assert_eq!((&*site.last().target, other.requests().len()), ("/docs/item.json", 0));
    shop.user.ok(&["call", "get_plain_shop"]);
    assert_eq!(site.last().target, "/v1/plain");
}

#[test]
fn swagger_2_is_converted() {
    let shop = Shop::new();
    let yaml = "\u{feff}swagger: '2.0'
host: HOST
basePath: /v2
schemes: [http]
securityDefinitions: {login: {type: basic}}
parameters: {ids: {name: ids, in: query, type: array, items: {type: integer}}}
definitions: {Item: {type: object, properties: {size: {type: integer}, null: {enum: [no]}}}}
paths:
  /items:
    parameters: [{$ref: '#/parameters/ids'}]
    put:
      operationId: op
      parameters: [{name: item, in: body, schema: {$ref: '#/definitions/Item'}}]
    post:
      security: [{login: []}]
      parameters: [{name: tags, in: formData, type: array, collectionFormat: multi, required: true}]
";
    let yaml =
        yaml.replace("HOST", shop.mock.url.trim_start_matches("http://")).replace('\n', "\r\n");
    assert_eq!(
        each(&shop.add_text(&yaml, &[]).ok()["keys"], "name"),
        ["SHOP_LOGIN_USERNAME", "SHOP_LOGIN_PASSWORD"]
    );
    let sent = shop.sent(json!({"ids": "1,2", "size": "3", "null": "no"}));
    assert_eq!((&*sent.target, &*sent.body), ("/v2/items?ids=1,2", r#"{"size":3,"null":"no"}"#));
    shop.user.write(".flowmcp/.env", "SHOP_LOGIN_USERNAME=ada\nSHOP_LOGIN_PASSWORD=pw");
    shop.user.ok(&["call", "post_items_shop", "tags=a,b"]);
    assert_eq!(shop.mock.last().body, "tags=a&tags=b");
}

#[test]
fn swagger_2_may_lack_a_slash_and_have_methods_in_capitals() {
    let shop = Shop::new();
    let size = json!({"name": "size", "in": "query", "type": "integer"});
    let swagger = json!({
        "swagger": "2.0",
        "host": shop.mock.url.trim_start_matches("http://"),
        "basePath": "v2",
        "schemes": ["http"],
        "paths": {"/items": {"parameters": [size], "GET": {"operationId": "op"}}},
    });
    shop.add_text(&swagger.to_string(), &[]).ok();
    assert_eq!(shop.sent(json!({"size": 3})).target, "/v2/items?size=3");
}

#[test]
fn swagger_2_joins_a_list_in_a_multipart_body_as_it_says() {
    let shop = Shop::new();
    let formats = [("pipes", "a|b"), ("ssv", "a b"), ("tsv", "a\tb"), ("csv", "a,b")];
    let field = |(name, _)| json!({"name": name, "in": "formData", "type": "array", "collectionFormat": name});
    let swagger = json!({
        "swagger": "2.0",
        "host": shop.mock.url.trim_start_matches("http://"),
        "schemes": ["http"],
        "consumes": ["multipart/form-data"],
        "paths": {"/": {"post": {"operationId": "op", "parameters": formats.map(field)}}},
    });
    shop.add_text(&swagger.to_string(), &[]).ok();
    let body = shop.sent(formats.iter().map(|(name, _)| (*name, json!(["a", "b"]))).collect()).body;
    for (name, text) in formats {
        assert!(body.contains(&format!("name=\"{name}\"\r\n\r\n{text}\r\n")), "{body}");
    }
}

#[test]
fn an_id_in_another_script_gives_way_to_the_method_and_path() {
    let shop = Shop::with(json!({"/items": {"get": {"operationId": "列表"}}}), json!({}));
    assert_eq!(tools(&shop), ["get_items_shop"]);
}
