//! Lines of Java, each with the place in a flow that it comes from.

use std::rc::Rc;

use crate::folder::regions::{END, START};
use crate::imports::Imports;
use crate::syntax::{comment_words, outside_strings};
use crate::{File, Package, Place};

const WIDTH: usize = 120;
const INDENT: usize = 4;
/// Deeper code would leave no room on its line.
const NARROWEST: usize = 60;

#[derive(Default)]
pub struct Source {
    lines: Vec<Line>,
    depth: usize,
    /// The user's code among the verbatim lines, which needs imports too.
    foreign: String,
    /// Of the lines that follow.
    pub place: Option<Rc<Place>>,
}

struct Line {
    depth: usize,
    text: String,
    /// Whether it is code of ours, which may be wrapped and names what is imported.
    is_code: bool,
    place: Option<Rc<Place>>,
}

impl Source {
    pub fn line(&mut self, code: impl Into<String>) {
        self.push(code.into(), true);
    }

    pub fn verbatim(&mut self, text: impl Into<String>) {
        self.push(text.into(), false);
    }

    /// The user's code, line by line as it is.
    pub fn foreign(&mut self, code: &str) {
        self.foreign = code.trim().replace("\r\n", "\n").replace('\r', "\n");
        self.foreign.clone().lines().for_each(|line| self.verbatim(line));
    }

    fn push(&mut self, text: String, is_code: bool) {
        self.lines.push(Line { depth: self.depth, text, is_code, place: self.place.clone() });
    }

    /// One empty line, except at the start of a block.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|last| !last.text.is_empty() && !last.text.ends_with('{'))
        {
            self.verbatim("");
        }
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    /// Ends a block and starts the next, as `else` does.
    pub fn reopen(&mut self, head: impl AsRef<str>) {
        self.close_and_open(&format!(" {}", head.as_ref()));
    }

    pub fn close_and_open(&mut self, between: &str) {
        self.depth -= 1;
        self.open(format!("}}{between}"));
    }

    pub fn close(&mut self) {
        self.close_with("");
    }

    pub fn close_with(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(format!("}}{tail}"));
    }

    pub fn javadoc(&mut self, text: &str) {
        let mut lines = vec![String::new()];
        for word in comment_words(text) {
            match lines.last_mut() {
                Some(line) if line.len() + word.len() < WIDTH - 20 => line.extend([" ", word]),
                _ => lines.push(format!(" {word}")),
            }
        }
        if let [line] = &lines[..] {
            return self.verbatim(format!("/**{line} */"));
        }
        self.verbatim("/**");
        lines.iter().for_each(|line| self.verbatim(format!(" *{line}")));
        self.verbatim(" */");
    }

    /// Room for the user's own code.
    pub fn region(&mut self, purpose: &str) {
        self.verbatim(format!("// {purpose}"));
        self.verbatim(format!("//{START}"));
        self.verbatim(format!("//{END}"));
    }

    /// Fields, and the constructor through which Spring sets them.
    pub fn inject<'a>(
        &mut self,
        owner: &str,
        beans: impl Iterator<Item = (&'a str, &'a str, Option<&'a Rc<Place>>)> + Clone,
    ) {
        self.gap();
        for (class, field, place) in beans.clone() {
            self.place = place.cloned();
            self.line(format!("private final {class} {field};"));
        }
        self.gap();
        // With a line each, a missing class is traced to its own node.
        let mut parameters = beans.clone().peekable();
        let mut head = format!("public {owner}(");
        if beans.clone().count() > 1 {
            self.line(std::mem::replace(&mut head, " ".repeat(2 * INDENT)));
        }
        while let Some((class, field, place)) = parameters.next() {
            self.place = place.cloned();
            match parameters.peek() {
                Some(_) => self.verbatim(format!("{head}{class} {field},")),
                None => self.open(format!("{head}{class} {field})")),
            }
        }
        self.place = None;
        beans.for_each(|(_, field, _)| self.line(format!("this.{field} = {field};")));
        self.close();
    }

    /// Adds a member, after a gap.
    pub fn member(&mut self, other: Self) {
        if !other.lines.is_empty() {
            self.gap();
        }
        let deeper = |line: Line| Line { depth: line.depth + self.depth, ..line };
        self.lines.extend(other.lines.into_iter().map(deeper));
    }

    pub fn into_file(self, class: &Class<'_>, imports: &Imports) -> File {
        let Class { package, subpackage, name, is_editable, .. } = class;
        let own_package = format!("{package}.{subpackage}");
        let mut whole = Self::default();
        whole.verbatim(format!("package {own_package};"));
        whole.gap();
        let code = self.lines.iter().filter(|line| line.is_code).map(|line| line.text.as_str());
        for (class, place) in imports.needed(code.chain(self.foreign.lines()), &own_package) {
            whole.place = place;
            whole.verbatim(format!("import {class};"));
        }
        whole.place = None;
        if *is_editable {
            whole.gap();
            whole.region("Your imports");
        }
        whole.member(self);

        let (mut text, mut places) = (String::new(), Vec::new());
        for line in whole.lines {
            let indent = if line.text.is_empty() { 0 } else { line.depth * INDENT };
            let room = WIDTH.saturating_sub(indent).max(NARROWEST);
            let pieces = if line.is_code { wrap(&line.text, room) } else { vec![&*line.text] };
            for (number, piece) in pieces.into_iter().enumerate() {
                text.extend(std::iter::repeat_n(' ', indent + number.min(1) * 2 * INDENT));
                text.extend([piece, "\n"]);
                places.push(line.place.clone());
            }
        }
        File {
            path: format!("{}/{subpackage}/{name}.java", package.folder()),
            text,
            subject: class.subject.clone(),
            is_editable: *is_editable,
            places,
        }
    }
}

pub struct Class<'a> {
    pub package: &'a Package,
    pub subpackage: &'a str,
    pub name: &'a str,
    pub subject: String,
    pub is_editable: bool,
}

/// Breaks after a comma or before `&&` and `||`, in the outermost brackets that allow it.
fn wrap(code: &str, room: usize) -> Vec<&str> {
    if code.len() <= room {
        return vec![code];
    }
    let mut depth = 0;
    let mut breaks = Vec::new();
    for (at, character) in outside_strings(code) {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            ',' => breaks.push((at + 1, depth)),
            ' ' if code[at..].starts_with(" && ") || code[at..].starts_with(" || ") => {
                breaks.push((at, depth));
            }
            _ => {}
        }
    }
    let (mut pieces, mut start, mut breaks) = (Vec::new(), 0, &breaks[..]);
    let room_at = |start| if start == 0 { room } else { room - 2 * INDENT };
    while code.len() - start > room_at(start) {
        let fitting = breaks.partition_point(|(at, _)| at - start <= room_at(start));
        let candidates = breaks.iter().enumerate().take(fitting.max(1)).rev();
        let Some((index, &(at, _))) = candidates.min_by_key(|(_, (_, depth))| *depth) else {
            break;
        };
        pieces.push(code[start..at].trim());
        (start, breaks) = (at, &breaks[index + 1..]);
    }
    pieces.push(code[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
