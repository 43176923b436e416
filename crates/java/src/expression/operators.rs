//! Each operator in Java: plain where the operands' types are known, and checked where they are not.

use flowmcp_flow::Op;
use flowmcp_flow::Type::{self, Boolean, Double, Int, Json};
use heck::ToLowerCamelCase;

use super::{Form, Java};

const TEXT: Type = Type::String;

/// `None` for an operator that only another flow language has.
pub fn apply(op: Op, operands: Vec<Java>) -> Option<Java> {
    let (a, any_list) = (operands.first()?, || Type::list(Json));
    let name = format!("{op:?}").to_lower_camel_case();
    let typed = |class, wanted: &[Type], of| Some(checked(class, &name, &operands, wanted, of));
    let direct = |method, of| Some(Java::call(method, &operands, of));
    match op {
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo | Op::Abs => {
            Some(calculate("Numbers", &name, operands))
        }
        Op::Min | Op::Max => Some(calculate("Math", &name, operands)),
        Op::Round | Op::Truncate => match a.of {
            Int => Some(a.clone()),
            Double => direct(&format!("Numbers.{name}"), Int),
            _ => direct(&format!("JsonNumbers.{name}"), Int),
        },

        Op::Eq => Some(equal(a.clone(), operands.get(1)?.clone())),
        Op::Ne if are_numbers(&operands) => Some(order("!=", operands)),
        Op::Ne => Some(not(equal(a.clone(), operands.get(1)?.clone()))),
        Op::Lt => Some(order("<", operands)),
        Op::Le => Some(order("<=", operands)),
        Op::Gt => Some(order(">", operands)),
        Op::Ge => Some(order(">=", operands)),

        Op::And => Some(logic(Form::And, a, operands.get(1)?)),
        Op::Or => Some(logic(Form::Or, a, operands.get(1)?)),
        Op::Not => Some(not(a.clone().cast(&Boolean))),

        Op::Concat if operands.len() == 1 => direct("Texts.of", TEXT),
        Op::Concat => direct("Texts.concat", TEXT),
        Op::StartsWith | Op::EndsWith if a.of == TEXT => {
            Some(method(a, &name, &[operands.get(1)?.clone().cast(&TEXT)], Boolean))
        }
        Op::StartsWith | Op::EndsWith => direct(&format!("JsonOperators.{name}"), Boolean),
        Op::Upper | Op::Lower | Op::Trim | Op::Replace => typed("Texts", &[TEXT; 3], TEXT),
        Op::Split => typed("Texts", &[TEXT, TEXT], Type::list(TEXT)),
        Op::Join => typed("Texts", &[any_list(), TEXT], TEXT),
        Op::Substring => typed("Texts", &[TEXT, Int, Int], TEXT),

        Op::Length if a.of == TEXT => direct("Texts.length", Int),
        Op::Length => direct("Values.length", Int),
        Op::IsEmpty if matches!(a.of, Type::String | Type::List(_)) => {
            Some(method(a, &name, &[], Boolean))
        }
        Op::IsEmpty => {
            Some(Java::new(format!("Values.length({a}) == 0"), Boolean, Form::Comparison))
        }
        Op::Contains if operands.iter().all(|operand| operand.of == TEXT) => {
            Some(method(a, &name, &operands[1..], Boolean))
        }
        Op::Contains => direct("Values.contains", Boolean),
        Op::IndexOf => direct("Values.indexOf", Int),

        Op::At => Some(Java { form: Form::Boxed, ..typed("Lists", &[any_list(), Int], item(a))? }),
        Op::Append => typed("Lists", &[any_list(), Json], holding(&operands)),
        Op::SetAt if operands.get(1)?.of != Int => direct("JsonOperators.setAt", any_list()),
        Op::SetAt => typed("Lists", &[any_list(), Int, Json], holding(&operands)),
        Op::RemoveAt => typed("Lists", &[any_list(), Int], Type::list(item(a))),
        Op::Range => typed("Lists", &[Int, Int], Type::list(Int)),

        Op::Get | Op::Set => typed("Pointers", &[Json, TEXT, Json], Json),
        Op::Has => typed("Pointers", &[Json, TEXT], Boolean),
        Op::Keys => direct("Json.keys", Type::list(TEXT)),
        Op::Parse => typed("Json", &[TEXT], Json),
        Op::Stringify => direct("Json.stringify", TEXT),
        #[allow(unreachable_patterns, reason = "other flow languages add operators")]
        _ => None,
    }
}

/// An operand is checked only once all are evaluated, which decides the error if two are wrong.
fn checked(class: &str, name: &str, operands: &[Java], wanted: &[Type], of: Type) -> Java {
    let pairs = || operands.iter().zip(wanted);
    if pairs().take(operands.len() - 1).any(|(operand, wanted)| !operand.is(wanted)) {
        return Java::call(&format!("JsonOperators.{name}"), operands, of);
    }
    let operands: Vec<_> = pairs().map(|(operand, wanted)| operand.clone().cast(wanted)).collect();
    Java::call(&format!("{class}.{name}"), &operands, of)
}

fn method(receiver: &Java, name: &str, arguments: &[Java], of: Type) -> Java {
    Java::call(&format!("{}.{name}", receiver.within(Form::Call)), arguments, of)
}

fn item(list: &Java) -> Type {
    if let Type::List(item) = &list.of { Type::clone(item) } else { Json }
}

/// The type of the first operand, a list, once it also holds the last.
fn holding(operands: &[Java]) -> Type {
    let item = item(&operands[0]);
    Type::list(if operands.last().is_some_and(|added| added.is(&item)) { item } else { Json })
}

fn are_numbers(operands: &[Java]) -> bool {
    operands.iter().all(|operand| matches!(operand.of, Int | Double))
}

fn calculate(class: &str, name: &str, operands: Vec<Java>) -> Java {
    if !are_numbers(&operands) {
        return Java::call(&format!("JsonNumbers.{name}"), &operands, Json);
    }
    let of = if operands.iter().all(|operand| operand.of == Int) { Int } else { Double };
    let operands: Vec<_> = operands.into_iter().map(Java::unboxed).collect();
    Java::call(&format!("{class}.{name}"), &operands, of)
}

fn compared(a: Java, sign: &str, b: Java) -> Java {
    let [a, b] = [a, b].map(|operand| operand.unboxed().within(Form::Unary));
    Java::new(format!("{a} {sign} {b}"), Boolean, Form::Comparison)
}

pub fn equal(a: Java, b: Java) -> Java {
    match (&a.of, &b.of) {
        (Int | Double, Int | Double) | (Boolean, Boolean) => compared(a, "==", b),
        (Type::String, Type::String) => method(&a, "equals", &[b], Boolean),
        _ => Java::call("Values.equal", &[a, b], Boolean),
    }
}

fn order(sign: &str, operands: Vec<Java>) -> Java {
    match &operands[..] {
        [a, b] if are_numbers(&operands) => compared(a.clone(), sign, b.clone()),
        _ => {
            let order = Java::call("Values.compare", &operands, Int);
            Java::new(format!("{order} {sign} 0"), Boolean, Form::Comparison)
        }
    }
}

fn not(condition: Java) -> Java {
    Java::new(format!("!{}", condition.within(Form::Unary)), Boolean, Form::Unary)
}

/// If `a` is no Boolean, `b` is still evaluated, and its failure comes first.
fn logic(form: Form, a: &Java, b: &Java) -> Java {
    let (sign, name, undecided) = match form {
        Form::And => ("&&", "and", format!("!Values.equal({a}, false)")),
        _ => ("||", "or", format!("Values.equal({a}, true)")),
    };
    let side = |operand: &Java| operand.clone().cast(&Boolean).within(form);
    let code = match a.of == Boolean || b.form == Form::Atom {
        true => format!("{} {sign} {}", side(a), side(b)),
        false => format!("{undecided} {sign} JsonOperators.{name}({a}, {b})"),
    };
    Java::new(code, Boolean, form)
}
