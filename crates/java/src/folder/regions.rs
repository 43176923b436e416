//! The parts of a generated file that belong to the user.

pub const START: &str = "{Edit here:}";
pub const END: &str = "{End Edit}";

/// A file taken apart at its markers.
pub struct Regions {
    /// The generated lines, markers included.
    pub frame: String,
    /// What stands between each pair of markers.
    pub edits: Vec<String>,
    line_end: &'static str,
}

/// A marker is a comment of Java, XML or a properties file, alone on its line.
fn is_marker(line: &str, marker: &str) -> bool {
    let line = line.trim();
    let comment = line.strip_prefix("//").or_else(|| line.strip_prefix('#'));
    let comment = comment.or_else(|| line.strip_prefix("<!--")?.strip_suffix("-->"));
    comment.is_some_and(|text| text.trim() == marker)
}

impl Regions {
    /// Line ends do not count, nor does the spacing of markers. A region without its end stays in the frame.
    pub fn of(text: &str, is_editable: bool) -> Self {
        let (mut frame, mut edits, mut open) = (String::new(), Vec::new(), None::<String>);
        for line in text.lines() {
            match &mut open {
                Some(_) if is_marker(line, END) => {
                    edits.extend(open.take());
                    frame.extend([END, "\n"]);
                }
                Some(edit) => edit.extend([line, "\n"]),
                None if is_editable && is_marker(line, START) => {
                    open = Some(String::new());
                    frame.extend([START, "\n"]);
                }
                None => frame.extend([line, "\n"]),
            }
        }
        frame.extend(open);
        Self { frame, edits, line_end: if text.contains("\r\n") { "\r\n" } else { "\n" } }
    }

    pub fn has_edits(&self) -> bool {
        self.edits.iter().any(|edit| !edit.trim().is_empty())
    }

    /// A generated text with these edits and line ends, unless it has no room for the edits.
    pub fn carried_into(&self, generated: &str) -> Option<String> {
        let merged = if self.has_edits() { &self.merged(generated)? } else { generated };
        Some(merged.lines().flat_map(|line| [line, self.line_end]).collect())
    }

    fn merged(&self, generated: &str) -> Option<String> {
        let (mut merged, mut edits) = (String::new(), self.edits.iter());
        for line in generated.lines() {
            merged.extend([line, "\n"]);
            if is_marker(line, START) {
                merged.push_str(edits.next()?);
            }
        }
        edits.next().is_none().then_some(merged)
    }
}
