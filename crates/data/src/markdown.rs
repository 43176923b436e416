//! Parts of a markdown document: a section, some lines, or the places where a text occurs.

use std::fs;
use std::ops::Range;
use std::path::Path;

use flowmcp_tool::{Code, Error, Result, files, nearest};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::Answer;

const MAX_FILE_BYTES: u64 = 16_000_000;
const CONTEXT_LINES: usize = 2;
const MAX_MATCHES: usize = 200;
const HEADINGS_SHOWN: usize = 30;

pub struct Document {
    /// Its lines end in `\n`, however the file's do.
    text: String,
}

struct Heading<'a> {
    start: usize,
    level: usize,
    /// As it reads, and as it is written: `The map type` and ``The `map` type``.
    title: String,
    markup: &'a str,
}

impl Document {
    pub fn new(text: &str) -> Self {
        Self { text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |why: String| {
            let message = format!("RES033: Cannot read {}: {why}", path.display());
            Error::new(Code::ResourceUnreadable, message)
        };
        let file = fs::canonicalize(path).map_err(|cause| unreadable(cause.to_string()))?;
        // A link in a catalog must not turn a key file into a document.
        if !files::has_extension(&file, &["md"]) {
            return Err(unreadable("a markdown resource must be an .md file".to_owned()));
        }
        if !fs::metadata(&file).is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES) {
            let megabytes = MAX_FILE_BYTES / 1_000_000;
            return Err(unreadable(format!("it is not a plain file of at most {megabytes} MB")));
        }
        files::read(&file).map(|text| Self::new(&text))
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// From the heading up to the next one of its rank or above.
    pub fn section(&self, wanted: &str) -> Result<&str> {
        let wanted = wanted.trim();
        let title = wanted.trim_start_matches('#').trim_start();
        let level = wanted.bytes().take_while(|byte| *byte == b'#').count();
        let headings = self.headings();
        let is_exact =
            |one: &Heading| [title, wanted].iter().any(|it| *it == one.title || *it == one.markup);
        let find = |fits: &dyn Fn(&Heading) -> bool| headings.iter().position(fits);
        let found = find(&|one| is_exact(one) && one.level == level)
            .or_else(|| find(&is_exact))
            .or_else(|| find(&|one| one.title.to_lowercase() == title.to_lowercase()))
            .ok_or_else(|| no_section(title, &headings))?;
        let Heading { start, level, .. } = headings[found];
        let next = headings[found + 1..].iter().find(|later| later.level <= level);
        Ok(self.text[start..next.map_or(self.text.len(), |next| next.start)].trim_end())
    }

    /// `3-9` or `3`, counted from 1. An end past the last line means the last line.
    pub fn lines(&self, range: &str) -> Result<String> {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = match (first.trim().parse::<usize>(), last.trim().parse::<usize>()) {
            (Ok(first), Ok(last)) if (1..=last).contains(&first) => (first, last),
            _ => {
                let message =
                    format!("\"lines\" must be a range from 1 on, such as 11-33, not \"{range}\"");
                return Err(Error::new(Code::InvalidArguments, message));
            }
        };
        let lines: Vec<_> = self.text.lines().take(last).collect();
        let Some(wanted) = lines.get(first - 1..).filter(|wanted| !wanted.is_empty()) else {
            let message = format!("There is no line {first}; the document has {}", lines.len());
            return Err(Error::new(Code::NoSuchPassage, message));
        };
        Ok(wanted.join("\n"))
    }

    /// `{lines, content}` for each match in any case. Passages that touch are joined.
    pub fn search(&self, text: &str) -> Answer {
        let (text, lines) = (text.to_lowercase(), Vec::from_iter(self.text.lines()));
        let mut matches = (0..lines.len()).filter(|at| lines[*at].to_lowercase().contains(&text));
        let mut passages: Vec<Range<usize>> = Vec::new();
        for at in matches.by_ref().take(MAX_MATCHES) {
            let around = at.saturating_sub(CONTEXT_LINES)..lines.len().min(at + CONTEXT_LINES + 1);
            match passages.last_mut() {
                Some(last) if around.start <= last.end => last.end = around.end,
                _ => passages.push(around),
            }
        }
        let cut = Some(matches.count()).filter(|more| *more > 0).map(|more| {
            format!("The result was cut off after {MAX_MATCHES} matching lines; {more} more match.")
        });
        let passage = |range: Range<usize>| {
            let numbers = format!("{}-{}", range.start + 1, range.end);
            json!({ "lines": numbers, "content": lines[range].join("\n") })
        };
        Answer { content: passages.into_iter().map(passage).collect::<Value>(), cut }
    }

    fn headings(&self) -> Vec<Heading<'_>> {
        let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES;
        let (mut headings, mut open) = (Vec::new(), None);
        for (event, range) in Parser::new_ext(&self.text, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let line = self.text[range.clone()].lines().next().unwrap_or_default();
                    let markup = line.trim_start_matches('#').trim();
                    let start = self.text[..range.start].rfind('\n').map_or(0, |end| end + 1);
                    open = Some(Heading {
                        start,
                        level: level as usize,
                        title: String::new(),
                        markup,
                    });
                }
                Event::Text(text) | Event::Code(text) => {
                    open.iter_mut().for_each(|heading| heading.title.push_str(&text));
                }
                Event::End(TagEnd::Heading(_)) => headings.extend(open.take()),
                _ => {}
            }
        }
        headings
    }
}

fn no_section(title: &str, headings: &[Heading]) -> Error {
    let titles = || headings.iter().map(|heading| heading.title.as_str());
    let fix = match nearest(title, titles()) {
        Some(near) => format!("Did you mean \"{near}\"?"),
        None if headings.is_empty() => "It has no headings; use search or lines.".to_owned(),
        None => format!(
            "Among its headings: {}.",
            Vec::from_iter(titles().take(HEADINGS_SHOWN)).join("; ")
        ),
    };
    Error::new(Code::NoSuchPassage, format!("The document has no section \"{title}\"")).fix(fix)
}
