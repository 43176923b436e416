use crate::support::compile;

/// The rule, the text under the caret and the fix of each finding.
fn findings(script: &str) -> Vec<(&'static str, &str, String)> {
    let found = compile(script).diagnostics.into_iter();
    found.map(|it| (it.rule, &script[it.span], it.fix)).collect()
}

#[test]
fn each_mistake_is_reported_once_with_its_place_and_a_fix() {
    for (script, rule, caret, fix) in [
        ("int a = 1\nlog a;", "fml-syntax", "1", ";"),
        ("int a = ; log a;", "fml-syntax", ";", "literal"),
        (r#"log "C:\dir";"#, "fml-syntax", r#""C:\dir""#, r"\\"),
        ("log “a”;", "fml-syntax", "“", "straight"),
        ("log 99999999999999999999;", "fml-syntax", "99999999999999999999", "42"),
        ("log 1; /* open", "fml-syntax", "/* open", "*/"),
        ("model A extends B { }", "fml-syntax", "extends", "inheritance"),
        ("MCP::ConnectMCPServer(\"x\");", "fml-syntax", "\"x\"", "name = value"),
        ("int count = 1; log cuont;", "fml-name", "cuont", "count?"),
        ("{ int a; } log a;", "fml-name", "a", "Declare"),
        ("Strng s; log s.length();", "fml-name", "Strng", "String?"),
        ("log \"a\".lenght();", "fml-name", "lenght", "length?"),
        ("MCP::CallTool(a = 1);", "fml-name", "CallTool", "CallMCPTool?"),
        ("XML::ConnectMCPServer(name = \"a\");", "fml-name", "XML", "MCP::"),
        ("try { } catch (Oops e) { }", "fml-name", "Oops", "FMLError"),
        ("int a; String a;", "fml-duplicate", "a", "Rename"),
        ("model M { void f() { } void f() { } }", "fml-duplicate", "f", "Rename"),
        ("int a = 1.5;", "fml-type", "1.5", "(int)"),
        ("if (1) log 1;", "fml-type", "1", "Compare"),
        ("log \"a\" - 1;", "fml-type", "-", "both sides"),
        ("for (int i : 5) { }", "fml-type", "5", "List"),
        ("MCP::SelectMCPTool(toolName = \"a\");", "fml-argument", "SelectMCPTool", "in server"),
        ("MCP::ConnectMCPServer(comand = \"a\");", "fml-argument", "comand", "command?"),
        (
            "MCP::ConnectMCPServer(url = \"a\", envVars = \"\");",
            "fml-argument",
            "envVars",
            "command",
        ),
        ("model M { void f(int a) { f(); } }", "fml-argument", "f", "f(int a)"),
        ("String n; key(n);", "fml-argument", "key", "NAME"),
        ("model M { int f() { if (true) return 1; } }", "fml-control", "f", "return"),
        ("break;", "fml-control", "break;", "return"),
        ("load missing.fml;", "fml-load", "missing.fml", "folder"),
        ("MCP::CallCatalogTool(toolName = \"a\");", "fml-tool", "\"a\"", "search"),
    ] {
        let found = findings(script);
        let fits =
            matches!(&found[..], [it] if (it.0, it.1) == (rule, caret) && it.2.contains(fix));
        assert!(fits, "{script}: {found:?}");
        assert!(include_str!("../../../../docs/fml.md").contains(&format!("| `{rule}` |")));
    }
}

#[test]
fn one_pass_finds_every_error_on_any_line_ending() {
    let script = "model M {\n int a = (1;\n void f() {\n log 1 +;\n if (a b) { log 1; } else { }\n log b;\n }\n}\nlog c;";
    for ending in ["\n", "\r\n", "\r"] {
        let found = compile(&script.replace('\n', ending)).diagnostics;
        let lines: Vec<_> = found.iter().map(|it| it.line).collect();
        assert_eq!(lines, [2, 4, 5, 6, 9], "{found:?}");
    }
}
