//! The fenced blocks of a Markdown text.

use std::ops::Range;

pub struct Block<'t> {
    /// What follows the opening fence.
    pub tag: &'t str,
    /// The bytes between the two fences' lines.
    pub body: Range<usize>,
}

/// One that is quoted inside another does not count.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut found, mut open_fence, mut end) = (Vec::new(), None, 0);
    for whole in text.split_inclusive('\n') {
        end += whole.len();
        let tag = whole.trim().trim_start_matches('`');
        let fence = whole.trim().len() - tag.len();
        match (open_fence, found.last_mut()) {
            (None, _) if fence >= 3 && !tag.contains('`') => {
                found.push(Block { tag, body: end..end });
                open_fence = Some(fence);
            }
            (Some(opening), _) if fence >= opening && tag.is_empty() => open_fence = None,
            (Some(_), Some(block)) => block.body.end = end,
            _ => {}
        }
    }
    found
}
