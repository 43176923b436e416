//! What can be checked by reading the docs. `tests/cli/docs` runs their examples.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use flowmcp_tool::Code;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::words;

#[derive(Default)]
struct Page {
    code_blocks: Vec<String>,
    code_spans: Vec<String>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(file: &Path) -> Self {
        let (mut page, mut text) = (Self::default(), String::new());
        for event in Parser::new_ext(&fs::read_to_string(file).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::CodeBlock) => page.code_blocks.push(text.clone()),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Text(part) => text += &part,
                Event::Code(span) => {
                    text += &span;
                    page.code_spans.push(span.to_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes one from a heading.
fn anchor(heading: &str) -> String {
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}

fn pages() -> impl Iterator<Item = (PathBuf, Page)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["", "docs", "src/commands"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let files = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|it| it == "md")).map(|file| {
        let page = Page::read(&file);
        (file, page)
    })
}

/// The words of the flowmcp command in a shell's line, up to a synopsis's optional part.
fn command_in(line: &str) -> Option<Vec<OsString>> {
    let line = line.trim_start().replace("cargo run -- ", "flowmcp ");
    let starts = [" -- flowmcp ", "| flowmcp ", "&& flowmcp "];
    let rest = line
        .strip_prefix("flowmcp ")
        .or_else(|| starts.iter().find_map(|start| line.split_once(start).map(|(_, rest)| rest)))?;
    let words = shlex::split(rest).unwrap_or_else(|| panic!("a quote is left open in {line}"));
    let is_argument = |word: &String| !word.starts_with(['|', '>', '<', '&', '[', '…']);
    let words = words.into_iter().take_while(is_argument).map(OsString::from);
    Some(std::iter::once("flowmcp".into()).chain(words).collect())
}

#[test]
fn every_command_line_parses() {
    let (mut count, mut wrong) = (0, Vec::new());
    for (file, page) in pages() {
        let blocks = page.code_blocks.concat().replace("\\\n", " ");
        let whole = blocks.lines().map(|line| (line, true));
        for (line, is_whole) in whole.chain(page.code_spans.iter().map(|span| (&**span, false))) {
            let Some(words) = command_in(line).filter(|_| !line.contains("COMMAND")) else {
                continue;
            };
            count += 1;
            let Err(error) = words::read(words).0 else { continue };
            // A sentence may name a command without its arguments, or with stand-ins for them.
            let is_unknown =
                matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand);
            if is_unknown || (is_whole && error.use_stderr()) {
                wrong.push(format!("{}: {line}\n{error}", file.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(count > 200, "only {count} lines were found");
}

#[test]
fn every_link_leads_somewhere() {
    let (mut count, mut broken) = (0, Vec::new());
    for (file, page) in pages() {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            count += 1;
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let has_heading = || Page::read(&target).anchors.iter().any(|it| it == heading);
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(count > 100, "only {count} links were found");
}

#[test]
fn the_readme_links_to_every_page() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let links = Page::read(&root.join("README.md")).links;
    let is_linked = |file: &PathBuf| links.iter().any(|link| root.join(link) == *file);
    let docs = pages().map(|(file, _)| file).filter(|file| file.starts_with(root.join("docs")));
    let missing: Vec<_> = docs.filter(|file| !is_linked(file)).collect();
    assert!(missing.is_empty(), "README.md has no link to {missing:?}");
}

#[test]
fn the_docs_explain_exactly_the_error_codes() {
    let rows = include_str!("../docs/errors.md")
        .lines()
        .filter_map(|row| row.split('`').nth(1).filter(|_| row.starts_with("| `")));
    let (mut explained, mut codes): (Vec<_>, Vec<_>) =
        (rows.collect(), Code::ALL.iter().map(|code| code.as_str()).collect());
    explained.sort_unstable();
    codes.sort_unstable();
    assert_eq!(explained, codes);
}
