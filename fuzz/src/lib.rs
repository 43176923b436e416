//! What the targets share.

pub mod flows;
pub mod schemas;
