//! Equality and order.

use std::cmp::Ordering;

use flowmcp_tool::Result;

use super::Value;

/// A value as arithmetic sees it.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Int(i64),
    /// A whole number past 64 bits, such as an amount in wei.
    Huge(f64),
    Double(f64),
}

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Int(int) => Self::Int(*int),
            Value::Double(double) => Self::Double(*double),
            Value::Digits(number) if number.as_i64() == Some(0) => Self::Int(0),
            Value::Digits(number) if number.as_str().contains(['.', 'e', 'E']) => {
                Self::Double(number.as_str().parse().ok()?)
            }
            Value::Digits(number) => Self::Huge(number.as_str().parse().ok()?),
            _ => return None,
        })
    }

    pub fn double(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Huge(double) | Self::Double(double) => double,
        }
    }

    pub fn whole(self) -> Option<i64> {
        const END: f64 = -(i64::MIN as f64);
        match self {
            Self::Int(int) => Some(int),
            Self::Double(double) if double.fract() == 0.0 && (-END..END).contains(&double) => {
                Some(double as i64)
            }
            _ => None,
        }
    }
}

impl Value {
    /// Orders two numbers, or two texts by their code points.
    pub(crate) fn order(&self, other: &Self) -> Result<Ordering> {
        match self {
            Self::Text(text) => Ok(text.as_str().cmp(other.text()?)),
            _ if Number::of(self).is_none() => Err(self.is_not("a number or a String")),
            _ => order_numbers(self, other).ok_or_else(|| other.is_not("a number")),
        }
    }
}

fn order_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    match (Number::of(left)?, Number::of(right)?) {
        (Number::Int(a), Number::Int(b)) => Some(a.cmp(&b)),
        // Too close for a double to tell apart, so their digits decide.
        (Number::Huge(a), Number::Huge(b)) if a == b => {
            let (left, right) = (left.to_text(), right.to_text());
            let by_size = (left.len(), &left).cmp(&(right.len(), &right));
            Some(if a < 0.0 { by_size.reverse() } else { by_size })
        }
        (Number::Huge(huge), Number::Int(_)) => huge.partial_cmp(&0.0),
        (Number::Int(_), Number::Huge(huge)) => 0.0.partial_cmp(&huge),
        (a, b) => a.double().partial_cmp(&b.double()),
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a.as_str() == b.as_str(),
            (Self::List(a), Self::List(b)) => a[..] == b[..],
            (Self::Object(a), Self::Object(b)) => ***a == ***b,
            (Self::Reference(a), Self::Reference(b)) => a == b,
            _ => order_numbers(self, other) == Some(Ordering::Equal),
        }
    }
}
