//! From text to a tree. The parser reports what is wrong and reads on, so one pass finds every error.

mod declaration;
mod expression;
mod literal;
mod parser;
mod statement;
mod token;
pub mod tree;

pub use self::declaration::parse;
