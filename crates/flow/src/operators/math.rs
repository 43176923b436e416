//! Arithmetic that fails rather than give a wrong number.

use flowmcp_tool::{Code, Error, Result};

use super::Op;
use crate::Value;
use crate::value::Number;

pub fn calculate(op: Op, a: &Value, b: &Value) -> Result<Value> {
    let (a, b) = (number(a)?, number(b)?);
    if matches!(op, Op::Divide | Op::Modulo) && b.double() == 0.0 {
        return Err(Error::new(Code::FlowArithmetic, "division by zero"));
    }
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => ints(op, a, b).map(Value::Int),
        (Number::Double(_), _) | (_, Number::Double(_)) => {
            let result = doubles(op, a.double(), b.double());
            result.is_finite().then_some(Value::Double(result))
        }
        _ => None,
    }
    .ok_or_else(overflow)
}

fn ints(op: Op, a: i64, b: i64) -> Option<i64> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide => a.checked_div(b),
        Op::Modulo => Some(a.wrapping_rem(b)),
        Op::Min => Some(a.min(b)),
        _ => Some(a.max(b)),
    }
}

fn doubles(op: Op, a: f64, b: f64) -> f64 {
    match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => a / b,
        Op::Modulo => a % b,
        Op::Min => std::cmp::min_by(a, b, f64::total_cmp),
        _ => std::cmp::max_by(a, b, f64::total_cmp),
    }
}

pub fn abs(of: &Value) -> Result<Value> {
    match number(of)? {
        Number::Int(int) => int.checked_abs().map(Value::Int),
        Number::Double(double) => double.is_finite().then(|| Value::Double(double.abs())),
        Number::Huge(_) => None,
    }
    .ok_or_else(overflow)
}

pub fn to_int(of: &Value, round: fn(f64) -> f64) -> Result<Value> {
    match number(of)? {
        Number::Double(double) => Number::Double(round(double)),
        whole => whole,
    }
    .whole()
    .map(Value::Int)
    .ok_or_else(overflow)
}

pub fn round_half_up(double: f64) -> f64 {
    if double.fract() == -0.5 { double.ceil() } else { double.round() }
}

pub fn parse_int(of: &Value) -> Result<Value> {
    let int = of.text()?.trim().parse::<i64>().ok();
    int.map(Value::Int).ok_or_else(|| of.is_not("a whole number"))
}

pub fn parse_double(of: &Value) -> Result<Value> {
    let double = of.text()?.trim().parse::<f64>().ok().filter(|double| double.is_finite());
    double.map(Value::Double).ok_or_else(|| of.is_not("a number"))
}

fn number(value: &Value) -> Result<Number> {
    Number::of(value).ok_or_else(|| value.is_not("a number"))
}

fn overflow() -> Error {
    Error::new(Code::FlowArithmetic, "overflow: the result does not fit in 64 bits")
}
