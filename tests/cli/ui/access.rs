use std::fs;

use serde_json::json;

use super::Editor;
use crate::support::User;

#[test]
fn the_api_needs_a_token_and_our_own_origin() {
    let Editor { user, web, token } = Editor::open(User::new());
    let lasting = fs::read_to_string(user.path(".flowmcp/token")).unwrap();
    assert!(!web.announced.to_string().contains(lasting.trim()));
    let status = |token: &str, other| {
        let bearer = format!("Bearer {token}");
        web.send("POST /api/files", &[("authorization", &bearer), other], "{}").status
    };
    let usual = ("accept", "*/*");
    assert_eq!(
        [&token, lasting.trim(), "wrong", ""].map(|it| status(it, usual)),
        [200, 200, 401, 401]
    );
    assert_eq!(status(&token, ("origin", "https://other.example")), 403);
    assert_eq!(status(&token, ("host", "other.example")), 403);
}

#[test]
fn pages_need_no_token_and_allow_no_other_origin() {
    let editor = Editor::open(User::new());
    editor.user.write("beside.html", "private");
    let page = editor.web.send("GET /", &[], "");
    assert!(page.headers["content-security-policy"].starts_with("default-src 'self';"));
    assert_eq!(page.rest(), "<title>editor</title>");
    for path in ["/../beside.html", "/%2e%2e/beside.html", "/missing.js"] {
        assert_eq!(editor.web.send(&format!("GET {path}"), &[], "").status, 404, "{path}");
    }
    editor.fails("nothing", json!({}), "CLI-001");
    editor.fails("read", json!({"path": 7}), "CLI-001");
}

#[test]
fn without_the_web_app_it_says_what_to_do() {
    let failure = User::new().fails(&["ui", "--assets", "."], "EDT-001");
    assert!(failure["fix"].as_str().unwrap().contains("npm"));
}
