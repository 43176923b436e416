//! `--only`.

use serde_json::{Value, json};

use super::Author;
use crate::resources::{DATABASE, database, sqlite};
use crate::support::mentions;

fn counts(result: &Value, kind: &str) -> (u64, u64) {
    let view = &result["primitives"][kind];
    (view["passed"].as_u64().unwrap(), view["total"].as_u64().unwrap())
}

#[test]
fn each_primitive_is_counted_without_changing_the_verdict() {
    let author = Author::new();
    let user = &author.user;
    database(
        &user.path(DATABASE),
        "CREATE TABLE towns (name); INSERT INTO towns VALUES ('Kiel'), ('Ulm')",
    );
    let mut towns = sqlite(json!({}));
    towns["queries"]["byName"]["tests"] = json!([{"name": "Kiel"}, {"name": "Ulm"}]);
    author.schema("demo/api", json!({"resources": {"towns": towns}}));
    let skill = |name: &str, definition| {
        user.write_module(
            &format!("catalog/providers/demo/skills/{name}.mjs"),
            "skill",
            definition,
        );
    };
    skill("good", json!({"content": "{{prefill:getItem}}", "prefill": [{"tool": "getItem"}]}));
    skill("bad", json!({"content": "Use {{tool:getNothing}}"}));
    user.write_module(
        "catalog/providers/demo/prompts/ask.mjs",
        "prompt",
        json!({"content": "{{tool:getItem}}"}),
    );
    let members = json!({"tools": ["demo/tool/getItem", "gone/tool/getIt"], "resources": ["demo/resource/towns"]});
    user.write_module("catalog/selections/mix.mjs", "selection", members);

    let all = author.ok("det demo/api --only=tools,resources,skills,prompts,selections");
    let kinds = ["tools", "resources", "skills", "prompts", "selections"];
    assert_eq!(kinds.map(|kind| counts(&all, kind)), [(2, 2), (2, 2), (1, 2), (1, 1), (2, 3)]);
    mentions(&all["primitives"], &["getNothing", "gone/tool/getIt is not found"]);
    assert_eq!(
        (author.api.count(), &all["pretest"]["perTool"]["towns.byName"]["working"]),
        (2, &json!(2))
    );

    let one = author.ok("det demo/api --only resources");
    assert_eq!(
        one["primitives"]["tools"],
        json!({"passed": 0, "total": 0, "declared": true, "filtered": true, "errors": []})
    );
    author.run("det demo/api --only routes").is_misuse();

    // No questions are asked about a query, so it cannot keep its schema from being stable.
    author.grade("demo", 4);
    assert_eq!(author.stored("providers/demo/index.json")["schemas"]["api"]["status"], "stable");
}

#[test]
fn a_schemas_own_prompt_must_resolve() {
    let author = Author::new();
    author
        .schema("demo/api", json!({"prompts": {"intro": {"contentFile": "./prompts/intro.mjs"}}}));
    author.user.write_module(
        "catalog/providers/demo/prompts/intro.mjs",
        "content",
        json!("{{tool:getNothing}}"),
    );
    let result = author.run("det demo/api --only prompts").fails("GRD-005");
    assert_eq!(result["pretest"]["stopReason"], "structural-primitive-validation-failed");
    assert_eq!(counts(&result, "prompts"), (0, 1));
    mentions(&result["pretest"]["errors"], &["DPT-009", "getNothing"]);
}
