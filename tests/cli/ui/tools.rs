use serde_json::json;

use super::Editor;
use crate::support::{User, fixture};

#[test]
fn a_server_is_added_and_called_and_its_keys_stay_here() {
    let editor = Editor::open(User::new());
    let env = json!({"API_TOKEN": "${SHOP_KEY}", "OTHER_SECRET": "written-out-secret"});
    let definition = json!({"name": "shop", "command": fixture(), "env": env});
    let added = editor.ok("add-server", json!({"definition": definition}));
    assert_eq!(added["problem"]["code"], "ENV-001");
    editor.fails("test-server", json!({"name": "shop"}), "ENV-001");

    editor.user.write(".flowmcp/.env", "SHOP_KEY=stored-secret\n");
    let tool = json!({"name": "environment_shop"});
    let answers = [
        editor.ok("test-server", json!({"name": "shop"})),
        editor.ok("servers", json!({})),
        editor.ok("search", json!({"query": "environment", "limit": 5})),
        editor.ok("describe", tool.clone()),
        editor.ok("call", tool.clone()),
    ];
    let said = json!(answers).to_string();
    assert!(said.contains("API_TOKEN") && !said.contains("-secret"), "{said}");

    editor.user.write(".flowmcp/.env", "");
    assert_eq!(editor.ok("describe", tool.clone())["disabledReason"], "missing SHOP_KEY");
    editor.ok("remove-server", json!({"name": "shop"}));
    editor.fails("call", tool, "CAL-002");
}
