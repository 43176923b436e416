//! The docs, held against the binary. `src/docs_tests.rs` parses every command line and follows every link.

mod commands;
mod snippets;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{User, mentions};

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The README and each page of `docs/`.
fn pages() -> Vec<String> {
    let names = fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let docs = names.map(|name| format!("docs/{}", name.display()));
    docs.filter(|page| page.ends_with(".md")).chain(["README.md".to_owned()]).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(checkout(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(found, _)| *found == language).map(|(_, code)| code.to_owned()).collect()
}

/// The first of a page's code blocks that holds `part`.
#[track_caller]
fn block(page: &str, language: &str, part: &str) -> String {
    blocks(page, language).into_iter().find(|code| code.contains(part)).expect(part)
}

#[test]
fn the_reference_is_current() {
    let written = User::new().run_with_env(&["manual"], &[("COLUMNS", "60")]).stdout;
    mentions(&written, &["### flowmcp flow run", "--dry-run"]);
    let is_current = written == fs::read_to_string(checkout("docs/reference.md")).unwrap();
    assert!(is_current, "run: cargo run manual > docs/reference.md");
}

#[test]
fn each_command_has_a_man_page() {
    let user = User::new();
    user.ok(&["manual", "--man", "man/man1"]);
    let page = |name| fs::read_to_string(user.path("project/man/man1").join(name)).unwrap();
    mentions(page("flowmcp.1"), &[env!("CARGO_PKG_VERSION"), r"flowmcp\-search(1)"]);
    mentions(page("flowmcp-flow-run.1"), &[r"\-\-dry\-run", "city=Oslo"]);
}
