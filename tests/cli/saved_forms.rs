//! Every kind of file that people write, as editors and Windows save it.

use serde_json::{Value, json};

use crate::support::{Demo, Graph, KEY, Mock, Ran, User, get, keyed, mentions, param, schema};

struct Sample {
    path: &'static str,
    text: String,
    command: &'static [&'static str],
    syntax: Syntax,
}

#[derive(PartialEq)]
enum Syntax {
    Json,
    JsonWithComments,
    Other,
}

fn samples() -> Vec<Sample> {
    use Syntax::{Json, JsonWithComments, Other};
    let sample =
        |path, syntax, text: &str, command| Sample { path, text: text.to_owned(), command, syntax };
    let pretty = |value: Value| format!("{value:#}\n");
    let tool = keyed(get("/", &[param("town", "query", "string()", &["optional()"])]));
    let flow = Graph::main("ask", "String", &[])
        .add("cook", "agent", json!({"agent": "cook"}))
        .end("end", "cook.result")
        .exec("start > cook > end");
    let flow = pretty(serde_json::from_str(&flow.to_string()).unwrap());
    let config = pretty(json!({"schemaFolders": [{"name": "main", "path": "~/catalog"}]}));
    let agent =
        pretty(json!({"model": "gpt-4o", "instruction_code": "Café <<<globalvar::style>>>"}));
    let stages =
        pretty(json!({"goal": "Café", "workspace": ".", "stages": [{"id": "a", "kind": "plan"}]}));
    let api = pretty(
        json!({"openapi": "3.0.3", "servers": [{"url": "https://api.example"}], "paths": {"/": {"get": {}}}}),
    );
    let yaml = "openapi: 3.0.3\ninfo:\n  title: Café\nservers:\n  - url: https://api.example\npaths:\n  /:\n    get: {}\n";
    let call = &["call", "run_demo", "@args.json", "--dry-run"][..];
    let rehearse = &["flow", "run", "ask.rocketflow", "--dry-run"][..];
    vec![
        sample(".flowmcp/config.json", Json, &config, call),
        sample(".flowmcp/.env", Other, "# Café\nAPI_KEY=abcdefgh\nOPENAI_API_KEY=ijklmnop\n", call),
        sample(
            "catalog/providers/demo/api.mjs",
            Other,
            &format!("// Café\n{}", schema("https://api.example", tool)),
            call,
        ),
        sample("project/args.json", Json, &pretty(json!({"town": "Köln"})), call),
        sample("project/ask.rocketflow", JsonWithComments, &flow, rehearse),
        sample("project/prompts/agents/cook.json", JsonWithComments, &agent, rehearse),
        sample(
            "project/globals.json",
            JsonWithComments,
            &pretty(json!({"style": "Köln"})),
            rehearse,
        ),
        sample(
            "project/a.fml",
            Other,
            "// A script\nreturn \"café\";\n",
            &["flow", "run", "a.fml", "--dry-run"],
        ),
        sample(
            "project/a.stages.json",
            JsonWithComments,
            &stages,
            &["flow", "check", "a.stages.json"],
        ),
        sample(
            "project/a.mcp",
            JsonWithComments,
            &pretty(json!({"command": "café"})),
            &["server", "add", "a.mcp", "--no-check"],
        ),
        sample("project/a.json", Json, &api, &["openapi", "add", "a.json", "--namespace", "a"]),
        sample("project/b.yaml", Other, yaml, &["openapi", "add", "b.yaml", "--namespace", "b"]),
    ]
}

/// Gives `check` each sample, its clean result, and a way to run its command on other bytes.
fn for_each_sample(check: impl Fn(&Sample, Value, &dyn Fn(&[u8]) -> Ran)) {
    let (user, samples) = (User::new(), samples());
    for sample in &samples {
        user.write(sample.path, &sample.text);
    }
    for sample in &samples {
        let run = |bytes: &[u8]| {
            user.write(sample.path, bytes);
            user.run(sample.command)
        };
        check(sample, run(sample.text.as_bytes()).ok(), &run);
        user.write(sample.path, &sample.text);
    }
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[track_caller]
fn is_refused(ran: Ran, cause: &str) {
    assert_eq!(ran.code, Some(1), "{ran:?}");
    mentions(ran.stdout, &[cause]);
}

#[test]
fn a_mark_and_any_line_ending_change_nothing() {
    for_each_sample(|sample, clean, run| {
        let comment = if sample.syntax == Syntax::JsonWithComments { "// Café\n" } else { "" };
        let text = match comment {
            "" => sample.text.clone(),
            _ => comment.to_owned() + &sample.text.replace("\n}", ",\n}"),
        };
        for (mark, end) in [("\u{feff}", "\r\n"), ("", "\r")] {
            let saved = mark.to_owned() + &text.replace('\n', end);
            assert_eq!(run(saved.as_bytes()).ok(), clean, "{saved:?}");
        }
    });
}

#[test]
fn another_encoding_is_named() {
    for_each_sample(|sample, _, run| {
        is_refused(run(&utf16(&format!("\u{feff}{}", sample.text))), "UTF-8");
        is_refused(run(&[sample.text.as_bytes(), b"caf\xe9"].concat()), "UTF-8");
    });
}

#[test]
fn what_keeps_a_file_from_being_json_is_named() {
    for_each_sample(|Sample { text, syntax, .. }, _, run| {
        if *syntax != Syntax::Other {
            is_refused(run(text.replacen("\":", "\":\u{a0}", 1).as_bytes()), "U+00A0");
            is_refused(
                run(text.replacen("\":", r#"":"C:\Users","x":"#, 1).as_bytes()),
                "backslash",
            );
        }
        if *syntax == Syntax::Json {
            is_refused(run(format!("// A note\n{text}").as_bytes()), "a comment");
        }
    });
}

#[test]
fn a_key_that_windows_added_in_its_own_way_is_not_just_missing() {
    let demo = Demo::new(Mock::ok(), keyed(get("/", &[])), "");
    for (added, cause) in [
        (utf16(&format!("API_KEY={KEY}\r\n")), "UTF-8"),
        (format!("'API_KEY={KEY}' \r\n").into_bytes(), "line 2 is not written as API_KEY=value"),
    ] {
        demo.user.write(".flowmcp/.env", [&b"OTHER=1\n"[..], &added].concat());
        let ran = demo.call(&[]);
        ran.hides(KEY);
        is_refused(ran, cause);
    }
}
