//! Security schemes as keys.

use std::fs;

use serde_json::{Value, json};

use super::{Shop, one};
use crate::support::{Mock, Reply, User, each, files_under, mentions};

const TOKEN: &str = "token-from-the-server";

fn secured(shop: &Shop, schemes: Value, security: Value) -> Value {
    let fields = json!({"components": {"securitySchemes": schemes}, "security": security});
    let mut paths = one("get", "/items", json!({"parameters": [{"name": "key", "in": "query"}]}));
    paths["/open"] = json!({"get": {"security": []}});
    shop.add(paths, fields, &[]).ok()
}

/// Its API answers with the Authorization header that it got.
fn echoing() -> Shop {
    let mock = Mock::new(|request| Reply::json(json!(request.headers.get("authorization"))));
    Shop { user: User::new(), mock }
}

#[test]
fn add_names_the_keys_and_only_their_tools_wait_for_them() {
    let shop = Shop::new();
    let key = |location, name| json!({"type": "apiKey", "in": location, "name": name});
    let schemes = json!({"appId": key("header", "X-App"), "api-key": key("query", "key"), "sid": key("cookie", "s")});
    let added = secured(&shop, schemes, json!([{"appId": [], "api-key": [], "sid": []}]));
    assert_eq!(each(&added["keys"], "name"), ["SHOP_APP_ID", "SHOP_API_KEY", "SHOP_SID"]);
    assert_eq!(
        (&added["disabledCount"], &added["keys"][0]["hosts"]),
        (&json!(1), &json!([shop.mock.url]))
    );
    shop.user.ok(&["call", "get_open_shop"]);
    mentions(shop.user.fails(&["call", "op_shop"], "ENV-001"), &["SHOP_API_KEY"]);
    mentions(shop.user.run(&["doctor"]).stdout, &["SHOP_SID", &shop.mock.url]);

    shop.user
        .write(".flowmcp/.env", "SHOP_APP_ID=app-1234\nSHOP_API_KEY=key&1234\nSHOP_SID=sid/1234=");
    let sent = shop.sent(json!({}));
    assert_eq!(
        [&sent.target, &sent.headers["x-app"], &sent.headers["cookie"]],
        ["/items?key=key%261234", "app-1234", "s=sid/1234="]
    );
    shop.refusal(json!({"key": "mine"}));
    shop.user.run(&["call", "op_shop", "--dry-run"]).hides("1234\"").hides("1234=").ok();
    shop.user.ok(&["call", "get_open_shop"]);
    assert_eq!(shop.mock.last().headers.get("x-app"), None);
}

#[test]
fn of_several_ways_the_first_with_its_keys_is_used() {
    let shop = echoing();
    let http = |scheme| json!({"type": "http", "scheme": scheme});
    let schemes = json!({"jwt": http("Bearer"), "login": http("basic"), "old": http("digest")});
    let added = secured(&shop, schemes, json!([{}, {"old": []}, {"jwt": []}, {"login": []}]));
    assert_eq!(added["disabledCount"], 0);
    let header = || shop.sent(json!({})).headers.get("authorization").cloned();
    assert_eq!(header(), None);
    shop.user.write(".flowmcp/.env", "SHOP_LOGIN_USERNAME=ada\nSHOP_LOGIN_PASSWORD=pw");
    assert_eq!(header().unwrap(), "Basic YWRhOnB3");
    assert_eq!(shop.user.ok(&["call", "op_shop"])["content"], "Basic ***");
    shop.user.write("project/.flowmcp/.env", "SHOP_JWT=abcdefgh");
    assert_eq!(header().unwrap(), "Bearer abcdefgh");
}

#[test]
fn auth_gives_a_key_to_a_document_that_declares_none() {
    let shop = Shop::new();
    let added = shop.add(one("get", "/", json!({})), json!({}), &["--auth", "bearer"]).ok();
    assert_eq!(each(&added["keys"], "name"), ["SHOP_TOKEN"]);
    shop.user.run_with_env(&["call", "op_shop"], &[("FLOWMCP_KEY_SHOP_TOKEN", "abcdefgh")]).ok();
    assert_eq!(shop.mock.last().headers["authorization"], "Bearer abcdefgh");
}

#[test]
fn a_key_can_be_a_user_name_without_a_password() {
    let shop = echoing();
    shop.add(one("get", "/", json!({})), json!({}), &["--auth", "basic-key"]).ok();
    shop.user.write(".flowmcp/.env", "SHOP_API_KEY=abcdefgh");
    assert_eq!(shop.user.ok(&["call", "op_shop"])["content"], "Basic ***");
    assert_eq!(shop.mock.last().headers["authorization"], "Basic YWJjZGVmZ2g6");
}

#[test]
fn keys_are_not_sent_unencrypted_or_to_another_origin() {
    let elsewhere = Mock::always(Reply::json("{}"));
    let mock = Mock::always(Reply::new(307, "text/plain", "").header("location", &elsewhere.url));
    let shop = Shop { user: User::new(), mock };
    let add = |fields| shop.add(one("get", "/", json!({})), fields, &["--auth", "header:X-Key"]);
    mentions(
        add(json!({"servers": [{"url": "http://shop.example"}]})).fails("OAS-001"),
        &["unencrypted"],
    );
    add(json!({})).ok();
    shop.user.write(".flowmcp/.env", "SHOP_API_KEY=abcdefgh");
    shop.sent(json!({}));
    assert_eq!(elsewhere.last().headers.get("x-key"), None);
}

fn with_client_credentials(shop: &Shop, tokens: &Mock) {
    let flows = json!({"clientCredentials": {"tokenUrl": format!("{}/token", tokens.url)}});
    let schemes = json!({"oauth": {"type": "oauth2", "flows": flows}});
    let added = secured(shop, schemes, json!([{"oauth": ["read", "write"]}]));
    assert_eq!(added["keys"][1]["hosts"], json!([tokens.url]));
    shop.user
        .write(".flowmcp/.env", "SHOP_OAUTH_CLIENT_ID=app-17\nSHOP_OAUTH_CLIENT_SECRET=se:cret");
}

#[test]
fn client_credentials_become_a_token_that_is_never_shown_or_stored() {
    let (shop, tokens) = (echoing(), Mock::always(Reply::json(json!({"access_token": TOKEN}))));
    with_client_credentials(&shop, &tokens);
    let preview = shop.user.ok(&["call", "op_shop", "--dry-run"]);
    assert_eq!(preview["request"]["headers"]["Authorization"], "Bearer ***");
    assert!(tokens.requests().is_empty());

    assert_eq!(shop.user.ok(&["call", "op_shop"])["content"], "Bearer ***");
    assert_eq!(shop.mock.last().headers["authorization"], format!("Bearer {TOKEN}"));
    assert_eq!(tokens.last().body, "grant_type=client_credentials&scope=read+write");
    assert_eq!(tokens.last().headers["authorization"], "Basic YXBwLTE3OnNlJTNBY3JldA==");
    for file in files_under(&shop.user.path(".flowmcp")) {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains(TOKEN));
    }
}

#[test]
fn a_refused_client_is_tried_in_the_body_and_then_reported() {
    let tokens =
        Mock::new(|request| Reply::new(401, "text/plain", format!("bad {}", request.body)));
    let shop = Shop::new();
    with_client_credentials(&shop, &tokens);
    let failure =
        shop.user.run(&["call", "op_shop"]).hides("cret\"").hides("3Acret").fails("OAS-005");
    mentions(failure, &["HTTP 401", "SHOP_OAUTH_CLIENT_SECRET"]);
    assert!(tokens.last().body.ends_with("client_id=app-17&client_secret=se%3Acret"));
    assert!(shop.mock.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn a_server_keeps_a_token_until_the_api_refuses_it() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use crate::serve::peers::{OLDER, Session, text};

    let calls = AtomicUsize::new(0);
    let status = move || if calls.fetch_add(1, Ordering::Relaxed) == 2 { 401 } else { 200 };
    let shop = Shop {
        user: User::new(),
        mock: Mock::new(move |_| Reply::new(status(), "text/plain", "ok")),
    };
    let tokens = Mock::always(Reply::json(json!({"access_token": TOKEN, "expires_in": 3600})));
    with_client_credentials(&shop, &tokens);
    let mut session = Session::open(&shop.user, OLDER, &["--tools", "all"]);
    for fetched in [1, 1, 2] {
        assert_eq!(text(&session.call("op_shop", json!({}))), "ok");
        assert_eq!(tokens.requests().len(), fetched);
    }
}

#[test]
fn two_apis_cannot_have_one_key_name() {
    let shop = Shop::new();
    let schemes = json!({"adminToken": {"type": "http", "scheme": "bearer"}});
    for _ in ["added", "updated"] {
        secured(&shop, schemes.clone(), json!([{"adminToken": []}]));
    }
    let add = |namespace: &str, auth: &str| {
        let words = ["openapi", "add", "api.txt", "--replace", "--namespace", namespace];
        shop.user.run(&[&words[..], &["--auth", auth][..]].concat())
    };
    let failure = add("shop-admin", "bearer").fails("OAS-002");
    mentions(failure, &["SHOP_ADMIN_TOKEN", "--namespace", "openapi remove shop"]);
    assert_eq!(each(&shop.user.ok(&["openapi", "list"])["apis"], "namespace"), ["shop"]);

    add("shop-admin", "basic").ok();
    mentions(add("shop_admin", "basic").fails("OAS-002"), &["SHOP_ADMIN_USERNAME"]);
}

#[test]
fn a_required_authorization_parameter_becomes_a_key() {
    let shop = Shop::new();
    let add = |required: bool, flags: &[&str]| {
        let header = json!({"name": "authorization", "in": "header", "required": required});
        shop.add(one("get", "/", json!({"parameters": [header]})), json!({}), flags).ok()
    };
    assert_eq!(add(false, &[])["keys"], json!([]));
    assert_eq!(each(&add(true, &["--auth", "bearer"])["keys"], "name"), ["SHOP_TOKEN"]);
    assert_eq!(each(&add(true, &[])["keys"], "name"), ["SHOP_AUTHORIZATION"]);
    mentions(shop.user.fails(&["call", "op_shop"], "ENV-001"), &["SHOP_AUTHORIZATION"]);

    shop.user.write(".flowmcp/.env", "SHOP_AUTHORIZATION=Token abcdefgh");
    assert_eq!(shop.sent(json!({})).headers["authorization"], "Token abcdefgh");
    shop.refusal(json!({"authorization": "mine"}));
}
