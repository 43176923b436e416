use serde_json::{Value, json};

use super::peers::{OLDER, STATELESS, Session, text, tool_error};
use crate::resources::{GUIDE, markdown, sqlite, user_with, writable};
use crate::support::{each, mentions};

fn read(session: &mut Session, uri: &str) -> Value {
    session.ask("resources/read", json!({"uri": uri}))
}

#[test]
fn queries_and_documents_are_tools_and_resources() {
    let user = user_with(json!({"db": sqlite(json!({})), "about": markdown("guide.md")}));
    user.write(GUIDE, "# One\n# Two words\nText");
    for (revision, unknown) in [(OLDER, -32002), (STATELESS, -32602)] {
        let mut session = Session::open(&user, revision, &["--tools", "all"]);
        assert_eq!(session.tool_names(), ["byName_demo", "runSql_demo", "describeTables_demo"]);
        let ulm = text(&session.call("byName_demo", json!({"name": "Ulm"})));
        assert_eq!(ulm, r#"[{"name":"Ulm","people":128000,"coast":0}]"#);

        let listed = session.ask("resources/list", json!({}));
        let uris = ["flowmcp://demo/db/describeTables", "flowmcp://demo/about"];
        assert_eq!(each(&listed["result"]["resources"], "uri"), uris);
        let templates = session.ask("resources/templates/list", json!({}));
        assert_eq!(
            each(&templates["result"]["resourceTemplates"], "uriTemplate"),
            [
                "flowmcp://demo/db/byName{?name}",
                "flowmcp://demo/db/runSql{?sql,limit}",
                "flowmcp://demo/about{?section,lines,search}"
            ]
        );
        let rows = read(&mut session, "flowmcp://demo/db/byName?name=Ulm");
        assert_eq!(rows["result"]["contents"][0]["text"], ulm);
        let uri = "flowmcp://demo/about?section=Two%20words";
        let section =
            json!([{"uri": uri, "mimeType": "text/markdown", "text": "# Two words\nText"}]);
        assert_eq!(read(&mut session, uri)["result"]["contents"], section);
        assert_eq!(read(&mut session, "flowmcp://demo/none")["error"]["code"], unknown);
        assert_eq!(read(&mut session, "flowmcp://demo/db/byName")["error"]["code"], -32602);
    }
}

#[test]
fn a_client_is_told_of_a_cut_and_served_after_a_timeout() {
    let user = user_with(json!({"db": sqlite(json!({}))}));
    let mut session = Session::open(&user, OLDER, &["--timeout", "2"]);
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
    assert_eq!(
        tool_error(&session.call("runSql_demo", json!({"sql": endless})))["code"],
        "CAL-004"
    );
    let cut = session.call("runSql_demo", json!({"sql": "SELECT * FROM towns", "limit": 2}));
    mentions(&cut["result"]["content"][1]["text"], &["cut off", "2 rows"]);
    let cut = read(&mut session, "flowmcp://demo/db/runSql?sql=SELECT%20*%20FROM%20towns&limit=2");
    mentions(&cut["result"]["contents"][1]["text"], &["cut off"]);
}

#[test]
fn what_may_write_is_no_resource_and_is_hidden_when_read_only() {
    let user = user_with(json!({"db": writable(json!({}))}));
    let mut session = Session::open(&user, OLDER, &["--tools", "all", "--read-only"]);
    assert_eq!(session.tool_names(), ["describeTables_demo"]);
    let mut session = Session::open(&user, OLDER, &[]);
    assert_eq!(read(&mut session, "flowmcp://demo/db/runSql?sql=VACUUM")["error"]["code"], -32002);
}

#[test]
fn a_selection_serves_the_resources_that_it_names() {
    let user = user_with(json!({"db": sqlite(json!({})), "guide": markdown("guide.md")}));
    let selection =
        json!({"namespace": "demo", "name": "docs", "resources": ["demo/resource/guide"]});
    user.write("catalog/selections/docs.mjs", format!("export const selection = {selection}"));
    let mut session = Session::open(&user, OLDER, &["--tools", "docs"]);
    assert_eq!(session.tool_names(), ["guide_demo"]);
    assert_eq!(read(&mut session, "flowmcp://demo/db/describeTables")["error"]["code"], -32002);
}
