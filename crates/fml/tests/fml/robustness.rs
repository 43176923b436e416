//! No text makes the front end panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Files, compile, result, seeded};

const WORDS: &str = r#"model concept action create use ta load -r service public @ URI M C f a b
    String int double List Json var void MCPServer MCP :: CallMCPTool ConnectMCPServer tool envVars in
    new with this parameters if else while do for try catch finally throw return break log assert key
    json Math max size add get split ( ) ( ) { } { } [ ] < > ; ; ; , . . : ? = = += == + - * ! && ++
    1 2.5 0x "s" "\u12" "open ' null true /* */ // é \ "#;

fn check(text: &str) {
    for name in ["a.fml", "a.fmlscript"] {
        let compiled = Files(&[(name, text)]).compile(None).unwrap();
        assert_eq!(compiled.program.is_some(), compiled.errors().next().is_none());
        for found in compiled.diagnostics {
            assert!(text.get(found.span.clone()).is_some() && !found.fix.is_empty(), "{found:?}");
        }
    }
}

fn words() -> impl Strategy<Value = &'static str> {
    select(WORDS.split_whitespace().chain(["\n"]).collect::<Vec<_>>())
}

fn examples() -> Vec<&'static str> {
    let blocks = include_str!("../../../../docs/fml.md").split("```fml").skip(1);
    blocks.map(|block| block.split_once('\n').unwrap().1.split("```").next().unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_characters(text in "(.|[ -~]|\n){0,60}") {
        check(&text);
    }

    #[test]
    fn any_tokens(words in prop::collection::vec(words(), 0..40)) {
        check(&words.join(" "));
    }

    #[test]
    fn examples_with_slips(
        example in select(examples()),
        slips in prop::collection::vec((any::<Index>(), prop::option::of(words())), 1..4),
    ) {
        let mut pieces: Vec<_> = example.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
        for (at, word) in slips {
            *at.get_mut(&mut pieces) = word.unwrap_or_default();
        }
        check(&pieces.concat());
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nestings = [
        ("log ", "(", "1"),
        ("log ", "!", "true"),
        ("log ", "[", ""),
        ("log a", ".b()", ";"),
        ("log ", "json(1 + ", ""),
        ("", "{", ""),
        ("", "if (true) log 1; else ", ";"),
        ("model M {", "concept C {", ""),
        ("model M { ", "List<", ""),
        ("int", "[]", " a;"),
    ];
    for (start, repeated, end) in nestings {
        let found = compile(&format!("{start}{}{end}", repeated.repeat(20_000))).diagnostics;
        assert!(found.iter().any(|it| it.message.contains("nested more than 100")), "{repeated}");
    }
}

#[test]
fn long_chains_and_the_deepest_nesting_run() {
    assert_eq!(result(&format!("return 0{};", " + 1".repeat(20_000))), 20_000);
    assert_eq!(result(&format!("return (\"\"{}).length();", " + \"a\"".repeat(20_000))), 20_000);
    assert_eq!(result(&format!("return {}1{};", "Math.abs(".repeat(45), ")".repeat(45))), 1);
    assert_eq!(result(&format!("{}return 1;", "for (;;) ".repeat(95))), 1);
}
