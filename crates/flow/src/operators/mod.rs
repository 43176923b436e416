//! What each operator computes.

mod commas;
mod list;
mod math;
mod pointer;
mod splice;
mod text;

use flowmcp_tool::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::Value;

/// Operands are called a, b and c. Each is checked when it is used. Positions in a text, and its
/// length, count Unicode code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Op {
    // Two Ints give an Int, and any other numbers a Double. Overflow and division by zero fail.
    Add,
    Subtract,
    Multiply,
    /// Ints divide towards zero.
    Divide,
    /// The remainder has the sign of a.
    Modulo,
    Min,
    Max,
    Abs,
    /// The nearest Int, with halves away from zero.
    Round,
    /// The nearest Int, with halves upwards, as in Java.
    RoundHalfUp,
    /// The Int towards zero.
    Truncate,
    /// The number that text a spells, which may have a `+` and leading zeros.
    ParseInt,
    ParseDouble,

    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,

    And,
    Or,
    Not,

    /// Joins the texts of all its operands; see `Value::to_text`.
    Concat,
    /// As `Concat`, and the text remembers its operands. They are a value, then by turns a literal
    /// of the script and a value.
    Splice,
    StartsWith,
    EndsWith,
    Upper,
    Lower,
    /// Removes Unicode white space.
    Trim,
    /// At each b, keeping empty pieces. An empty b splits into characters.
    Split,
    /// The texts of list a, with b between them.
    Join,
    /// Each b in a becomes c. An empty b changes nothing.
    Replace,
    /// From b up to c, or to the end if there is no c.
    Substring,

    /// Of a text, a list or an object.
    Length,
    IsEmpty,
    /// A part of a text, or an item of a list.
    Contains,
    /// As `Contains`; -1 if there is none.
    IndexOf,

    /// Item b of list a.
    At,
    Append,
    /// List a with c as item b.
    SetAt,
    RemoveAt,
    /// The Ints from a up to, but not including, b.
    Range,

    /// What the JSON Pointer b leads to in a. It fails if that is nothing.
    Get,
    Has,
    /// A with c at the JSON Pointer b. Missing objects on the way are made; `-` appends to a list.
    Set,
    /// The names of an object's fields.
    Keys,
    Parse,
    Stringify,
    /// A copy of a without references. Its texts still remember their operands.
    Snapshot,
    /// As `Parse`, but in spliced text only literals are syntax, and no key may appear twice.
    ParseSpliced,
    /// As `ParseSpliced`, for a tool: it must be an object, and null or blank text is an empty one.
    Arguments,
    /// The trimmed pieces between a text's commas, of which those in spliced data do not count. Any
    /// other value stays as it is.
    Words,
    /// As `Words`, but a piece that does not start with `NAME=` belongs to the one before it.
    Settings,
}

impl Op {
    /// Takes the first operand by value, so that growing a list or text that nothing else holds
    /// does not copy it.
    pub fn apply(self, first: Value, rest: &[Value]) -> Result<Value> {
        use Op::{Join, Lower, Replace, Split, Substring, Trim, Upper};
        let reworks = matches!(self, Upper | Lower | Trim | Split | Join | Replace | Substring)
            && splice::holds_literals(&first);
        let result = self.compute(first, rest)?;
        if reworks { splice::reworked(&result) } else { Ok(result) }
    }

    fn compute(self, first: Value, rest: &[Value]) -> Result<Value> {
        let a = &first;
        let [b, c] = [0, 1].map(|at| rest.get(at).unwrap_or(&Value::Null));
        let flag = Value::Boolean;
        Ok(match self {
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Modulo => {
                math::calculate(self, a, b)?
            }
            Self::Min | Self::Max => math::calculate(self, a, b)?,
            Self::Abs => math::abs(a)?,
            Self::Round => math::to_int(a, f64::round)?,
            Self::RoundHalfUp => math::to_int(a, math::round_half_up)?,
            Self::Truncate => math::to_int(a, f64::trunc)?,
            Self::ParseInt => math::parse_int(a)?,
            Self::ParseDouble => math::parse_double(a)?,

            Self::Eq => flag(a == b),
            Self::Ne => flag(a != b),
            Self::Lt => flag(a.order(b)?.is_lt()),
            Self::Le => flag(a.order(b)?.is_le()),
            Self::Gt => flag(a.order(b)?.is_gt()),
            Self::Ge => flag(a.order(b)?.is_ge()),

            Self::And => flag(a.boolean()? && b.boolean()?),
            Self::Or => flag(a.boolean()? || b.boolean()?),
            Self::Not => flag(!a.boolean()?),

            Self::Concat => text::concat(first, rest)?,
            Self::Splice => splice::splice(first, rest)?,
            Self::StartsWith => flag(a.text()?.starts_with(b.text()?)),
            Self::EndsWith => flag(a.text()?.ends_with(b.text()?)),
            Self::Upper => a.text()?.to_uppercase().into(),
            Self::Lower => a.text()?.to_lowercase().into(),
            Self::Trim => a.text()?.trim().into(),
            Self::Split => text::split(a.text()?, b.text()?)?,
            Self::Join => text::join(a.items()?, b.text()?)?,
            Self::Replace => text::replace(a.text()?, b.text()?, c.text()?)?,
            Self::Substring => {
                text::substring(a.text()?, b.int()?, rest.get(1).map(Value::int).transpose()?)?
            }

            Self::Length => length(a)?.into(),
            Self::IsEmpty => flag(length(a)? == 0),
            Self::Contains => flag(index_of(a, b)?.is_some()),
            Self::IndexOf => index_of(a, b)?.map_or(Value::Int(-1), Value::from),

            Self::At => a.items()?[list::position(a, b)?].clone(),
            Self::Append => list::edit(first, |list| list.push(b.clone()))?,
            Self::SetAt => {
                let at = list::position(a, b)?;
                list::edit(first, |list| list.replace(at, c.clone()))?
            }
            Self::RemoveAt => {
                let at = list::position(a, b)?;
                list::edit(first, |list| {
                    list.remove(at);
                    Ok(())
                })?
            }
            Self::Range => list::range(a.int()?, b.int()?)?,

            Self::Get => pointer::get(a, b.text()?)?.clone(),
            Self::Has => flag(pointer::has(a, b.text()?)?),
            Self::Set => pointer::set(first, b.text()?, c.clone())?,
            Self::Keys => match a {
                Value::Object(fields) => {
                    Value::list(fields.keys().map(|name| name.as_str().into()).collect())?
                }
                _ => return Err(a.is_not("an object")),
            },
            Self::Parse => parse(a.text()?)?,
            Self::Snapshot => first,
            Self::ParseSpliced => splice::read(a)?,
            Self::Arguments => splice::arguments(a)?,
            Self::Words => commas::words(a)?,
            Self::Settings => commas::settings(a)?,
            Self::Stringify => serde_json::Value::from(a.to_json().to_string()).try_into()?,
        })
    }

    /// Whether `apply` is sure to succeed, limits aside, and gains from owning its first operand.
    pub(crate) fn grows_in_place(self, first: &Value, rest: &[Value]) -> bool {
        match (self, first, rest) {
            (Self::Concat | Self::Splice, Value::Text(_), _) => true,
            (Self::Append, Value::List(_), _) => true,
            (Self::SetAt | Self::RemoveAt, _, [index, ..]) => list::position(first, index).is_ok(),
            (Self::Set, Value::Object(_), [Value::Text(pointer), _]) => {
                pointer.strip_prefix('/').is_some_and(|field| !field.contains('/'))
            }
            _ => false,
        }
    }

    /// Whether it copies its operands or writes them out as text, and so must see through references.
    pub(crate) fn renders(self) -> bool {
        matches!(self, Self::Concat | Self::Splice | Self::Join | Self::Stringify | Self::Snapshot)
    }
}

fn length(of: &Value) -> Result<usize> {
    match of {
        Value::Text(text) => Ok(text.chars().count()),
        Value::List(items) => Ok(items.len()),
        Value::Object(fields) => Ok(fields.len()),
        _ => Err(of.is_not("a String or a List")),
    }
}

fn index_of(whole: &Value, part: &Value) -> Result<Option<usize>> {
    match whole {
        Value::Text(text) => Ok(text.find(part.text()?).map(|at| text[..at].chars().count())),
        Value::List(items) => Ok(items.iter().position(|item| item == part)),
        _ => Err(whole.is_not("a String or a List")),
    }
}

fn parse(text: &str) -> Result<Value> {
    serde_json::from_str::<serde_json::Value>(text)
        .map_err(|cause| Error::new(Code::FlowType, format!("the text is not JSON: {cause}")))?
        .try_into()
}
