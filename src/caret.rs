//! A finding in a file, shown with its line and a caret.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::style::{plain, short_path};

pub struct Caret<'a> {
    pub is_error: bool,
    pub rule: &'a str,
    pub title: &'a str,
    pub fix: &'a str,
    pub span: &'a Range<usize>,
}

impl Caret<'_> {
    /// The renderer makes control characters in the source visible.
    pub fn render(&self, file: &Path, text: &str) -> String {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let (title, path) =
            (level.primary_title(plain(self.title)).id(self.rule), short_path(file));
        let group = if text.is_empty() || text.get(self.span.clone()).is_none() {
            title.element(Origin::path(path))
        } else {
            let annotation = AnnotationKind::Primary.span(self.span.clone());
            title.element(Snippet::source(text).path(path).annotation(annotation))
        };
        Renderer::styled().render(&[group.element(Level::HELP.message(plain(self.fix)))])
    }
}
