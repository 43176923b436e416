//! The operators that an operatorNode can name.

use serde::Serialize;

use self::Slot::{Boolean, Int, Item, Json, List, Number, Ordered, Sequence, Text};
use crate::Op;

#[derive(Debug, Serialize)]
pub struct Operator {
    pub category: &'static str,
    pub name: &'static str,
    #[serde(skip)]
    pub op: Op,
    /// The handles `a`, `b` and `c`, as far as it has them.
    pub operands: &'static [Slot],
    /// How many of them must be wired.
    pub required: usize,
    pub result: Slot,
    pub doc: &'static str,
}

/// The type of an operand or a result.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Slot {
    Int,
    Boolean,
    #[serde(rename = "String")]
    Text,
    Json,
    /// As a result: an Int from Ints, and otherwise a Double.
    Number,
    /// Numbers, or Strings.
    Ordered,
    /// A String or a List.
    Sequence,
    /// As a result: a list of the same type as `a`.
    List,
    /// The type of the items of `a`.
    Item,
    #[serde(rename = "List<Int>")]
    Ints,
    #[serde(rename = "List<String>")]
    Texts,
}

const fn operator(
    (category, name): (&'static str, &'static str),
    op: Op,
    operands: &'static [Slot],
    result: Slot,
    doc: &'static str,
) -> Operator {
    Operator { category, name, op, operands, required: operands.len(), result, doc }
}

const fn last_is_optional(operator: Operator) -> Operator {
    Operator { required: operator.required - 1, ..operator }
}

#[rustfmt::skip]
pub static OPERATORS: &[Operator] = &[
    operator(("math", "add"), Op::Add, &[Number, Number], Number, "a + b"),
    operator(("math", "subtract"), Op::Subtract, &[Number, Number], Number, "a - b"),
    operator(("math", "multiply"), Op::Multiply, &[Number, Number], Number, "a × b"),
    operator(("math", "divide"), Op::Divide, &[Number, Number], Number, "a / b; Ints divide towards zero"),
    operator(("math", "modulo"), Op::Modulo, &[Number, Number], Number, "The remainder of a / b, with the sign of a"),
    operator(("math", "min"), Op::Min, &[Number, Number], Number, "The smaller"),
    operator(("math", "max"), Op::Max, &[Number, Number], Number, "The larger"),
    operator(("math", "abs"), Op::Abs, &[Number], Number, "a without its sign"),
    operator(("math", "round"), Op::Round, &[Number], Int, "The nearest Int, with halves away from zero"),
    operator(("math", "truncate"), Op::Truncate, &[Number], Int, "The Int towards zero"),

    operator(("comparison", "eq"), Op::Eq, &[Json, Json], Boolean, "a equals b, by value"),
    operator(("comparison", "ne"), Op::Ne, &[Json, Json], Boolean, "a differs from b"),
    operator(("comparison", "lt"), Op::Lt, &[Ordered, Ordered], Boolean, "a < b"),
    operator(("comparison", "le"), Op::Le, &[Ordered, Ordered], Boolean, "a ≤ b"),
    operator(("comparison", "gt"), Op::Gt, &[Ordered, Ordered], Boolean, "a > b"),
    operator(("comparison", "ge"), Op::Ge, &[Ordered, Ordered], Boolean, "a ≥ b"),

    operator(("logical", "and"), Op::And, &[Boolean, Boolean], Boolean, "Both; b is not evaluated if a is false"),
    operator(("logical", "or"), Op::Or, &[Boolean, Boolean], Boolean, "Either; b is not evaluated if a is true"),
    operator(("logical", "not"), Op::Not, &[Boolean], Boolean, "The opposite"),

    last_is_optional(operator(("string", "concat"), Op::Concat, &[Json, Json, Json], Text, "The texts of a, b and c in a row; what is no String is written as JSON")),
    operator(("string", "length"), Op::Length, &[Text], Int, "The number of code points"),
    operator(("string", "isEmpty"), Op::IsEmpty, &[Text], Boolean, "a has no characters"),
    operator(("string", "contains"), Op::Contains, &[Text, Text], Boolean, "b is a part of a"),
    operator(("string", "indexOf"), Op::IndexOf, &[Text, Text], Int, "Where b first stands in a, or -1"),
    operator(("string", "startsWith"), Op::StartsWith, &[Text, Text], Boolean, "a starts with b"),
    operator(("string", "endsWith"), Op::EndsWith, &[Text, Text], Boolean, "a ends with b"),
    operator(("string", "upper"), Op::Upper, &[Text], Text, "a in upper case"),
    operator(("string", "lower"), Op::Lower, &[Text], Text, "a in lower case"),
    operator(("string", "trim"), Op::Trim, &[Text], Text, "a without white space at its ends"),
    operator(("string", "split"), Op::Split, &[Text, Text], Slot::Texts, "The pieces of a between each b; an empty b gives the characters"),
    operator(("string", "join"), Op::Join, &[List, Text], Text, "The texts of the items of a, with b between them"),
    operator(("string", "replace"), Op::Replace, &[Text, Text, Text], Text, "a with c in place of each b"),
    last_is_optional(operator(("string", "substring"), Op::Substring, &[Text, Int, Int], Text, "a from position b up to c, or to its end")),

    operator(("list", "length"), Op::Length, &[List], Int, "The number of items"),
    operator(("list", "isEmpty"), Op::IsEmpty, &[List], Boolean, "a has no items"),
    operator(("list", "contains"), Op::Contains, &[List, Json], Boolean, "b is an item of a"),
    operator(("list", "indexOf"), Op::IndexOf, &[List, Json], Int, "The position of the first b in a, or -1"),
    operator(("list", "get"), Op::At, &[List, Int], Item, "Item b, counted from 0"),
    operator(("list", "append"), Op::Append, &[List, Item], List, "a with b at its end"),
    operator(("list", "set"), Op::SetAt, &[List, Int, Item], List, "a with c as item b"),
    operator(("list", "remove"), Op::RemoveAt, &[List, Int], List, "a without item b"),
    operator(("list", "range"), Op::Range, &[Int, Int], Slot::Ints, "From a up to, but not including, b"),

    operator(("json", "get"), Op::Get, &[Json, Text], Json, "What the JSON Pointer b leads to in a; it fails if that is nothing"),
    operator(("json", "has"), Op::Has, &[Json, Text], Boolean, "The JSON Pointer b leads to something in a"),
    operator(("json", "set"), Op::Set, &[Json, Text, Json], Json, "a with c at the JSON Pointer b"),
    operator(("json", "keys"), Op::Keys, &[Json], Slot::Texts, "The names of an object's fields"),
    operator(("json", "length"), Op::Length, &[Sequence], Int, "The size of an object, a list or a text"),
    operator(("json", "parse"), Op::Parse, &[Text], Json, "The value that a JSON text spells"),
    operator(("json", "stringify"), Op::Stringify, &[Json], Text, "a as compact JSON"),
];
