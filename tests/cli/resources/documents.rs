use serde_json::json;

use super::*;
use crate::support::{mentions, names};

const TEXT: &str = "# Guide
Intro

## The `map` type
Über keys
```sh
# not a heading
```
### Details
More

Errors
------
Last über
";

fn reader(text: impl AsRef<[u8]>) -> User {
    let user = User::with_schema(&declaring(json!({"guide": markdown("guide.md")})));
    user.write(GUIDE, text);
    user
}

#[test]
fn a_document_is_read_whole_or_in_part_however_it_was_saved() {
    let map = "## The `map` type\nÜber keys\n```sh\n# not a heading\n```\n### Details\nMore";
    let found = json!([
        {"lines": "3-7", "content": "\n## The `map` type\nÜber keys\n```sh\n# not a heading"},
        {"lines": "12-14", "content": "Errors\n------\nLast über"},
    ]);
    for saved in [TEXT.to_owned(), format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))] {
        let user = reader(saved);
        assert_eq!(content(&user, &["guide_demo"]), TEXT);
        for (argument, expected) in [
            ("section=## The `map` type", json!(map)),
            ("section=the map type", json!(map)),
            ("section=Guide", json!(TEXT.trim_end())),
            ("section=Errors", json!("Errors\n------\nLast über")),
            ("lines=1-2", json!("# Guide\nIntro")),
            ("lines=14-99", json!("Last über")),
            ("lines=2", json!("Intro")),
            ("search=ÜBER", found.clone()),
            ("search=.*", json!([])),
        ] {
            assert_eq!(content(&user, &["guide_demo", argument]), expected, "{argument}");
        }
        assert_eq!(content(&user, &["guide_demo", "search=a", "lines=2", "section="]), "Intro");
    }
}

#[test]
fn a_part_that_is_not_there_is_an_error() {
    let user = reader(TEXT);
    mentions(
        &user.fails(&["call", "guide_demo", "section=Detials"], "RES-050")["fix"],
        &["Details"],
    );
    for (argument, code) in [
        ("section=not a heading", "RES-050"),
        ("lines=15-20", "RES-050"),
        ("lines=0-2", "CAL-003"),
        ("lines=5-2", "CAL-003"),
        ("lines=a", "CAL-003"),
    ] {
        user.fails(&["call", "guide_demo", argument], code);
    }
    mentions(
        &reader([0xff, 0xfe, b'#', 0]).fails(&["call", "guide_demo"], "CLI-002")["error"],
        &["UTF-8"],
    );
}

#[test]
fn a_search_joins_neighbours_and_says_when_it_was_cut_off() {
    let found = reader("tide\n".repeat(250)).ok(&["call", "guide_demo", "search=tide"]);
    assert_eq!(
        (&found["content"][0]["lines"], &found["truncated"]),
        (&json!("1-202"), &json!(true))
    );
    mentions(&found["hint"], &["50 more"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_make_another_file_a_document() {
    let user = reader("");
    fs::remove_file(user.path(GUIDE)).unwrap();
    std::os::unix::fs::symlink(user.write("notes.txt", "private"), user.path(GUIDE)).unwrap();
    user.run(&["call", "guide_demo"]).hides("private").fails("RES-033");
}

#[test]
fn the_about_page_is_not_offered_as_a_tool() {
    let user = User::with_schema(&declaring(
        json!({"about": markdown("a.md"), "guide": markdown("b.md")}),
    ));
    assert_eq!(names(&user.ok(&["search", "handbook"])), ["guide_demo"]);
    assert_eq!(names(&user.ok(&["list"])), ["guide_demo"]);
}
