//! Functions that belong to no value: `json`, `key`, `Math.max` and their like.

use flowmcp_flow::Op;
use flowmcp_flow::ir::Expr;

use super::body::{Body, Typed, content};
use super::method::exprs;
use super::types::Ty;
use crate::source::{Rule, suggest};
use crate::syntax::tree::{self, Name};

const CLASSES: [&str; 7] = ["Math", "String", "Integer", "Long", "Double", "List", "Arrays"];
const FUNCTIONS: [&str; 14] = [
    "json",
    "parseJson",
    "key",
    "Math.min",
    "Math.max",
    "Math.abs",
    "Math.round",
    "String.valueOf",
    "String.join",
    "Integer.parseInt",
    "Long.parseLong",
    "Double.parseDouble",
    "List.of",
    "Arrays.asList",
];

impl Body<'_> {
    pub fn is_class(&self, name: &str) -> bool {
        CLASSES.contains(&name) && !self.is_variable(name)
    }

    pub fn static_call(&mut self, class: &str, name: &Name, arguments: &[tree::Expr]) -> Typed {
        let function =
            if class.is_empty() { name.text.clone() } else { format!("{class}.{}", name.text) };
        let (takes, op, gives): (&[Ty], _, _) = match function.as_str() {
            "List.of" | "Arrays.asList" => return self.list(arguments, None),
            "key" => return self.key(name, arguments),
            "String.join" => return self.join(name, arguments),
            "Math.min" => return self.on_numbers(Op::Min, 2, name, arguments),
            "Math.max" => return self.on_numbers(Op::Max, 2, name, arguments),
            "Math.abs" => return self.on_numbers(Op::Abs, 1, name, arguments),
            "Math.round" => (&[Ty::Double], Op::RoundHalfUp, Ty::Int),
            "json" => (&[Ty::Json], Op::Stringify, Ty::Text),
            "parseJson" => (&[Ty::Text], Op::ParseSpliced, Ty::Json),
            "String.valueOf" => (&[Ty::Json], Op::Splice, Ty::Text),
            "Integer.parseInt" | "Long.parseLong" => (&[Ty::Text], Op::ParseInt, Ty::Int),
            "Double.parseDouble" => (&[Ty::Text], Op::ParseDouble, Ty::Double),
            _ => {
                let known = self.known;
                let own =
                    known.outwards(self.concept()).flat_map(|at| &known.concepts[at].behaviours);
                let names = own.map(|it| it.syntax.name.text.as_str()).chain(FUNCTIONS);
                let message = format!("there is no action or function {function}");
                return self.error(Rule::Name, &name.span, message, suggest(&function, names, ""));
            }
        };
        let Some(values) = self.fixed_arguments(Vec::new(), name, takes, arguments) else {
            return Ty::Unknown.empty();
        };
        gives.value(self.apply_all(op, exprs(values)))
    }

    fn on_numbers(&mut self, op: Op, count: usize, name: &Name, arguments: &[tree::Expr]) -> Typed {
        if !self.counts(name, arguments.len(), count..=count, &["number"].repeat(count).join(", "))
        {
            return Ty::Unknown.empty();
        }
        let values = self.operands(Vec::new(), arguments.iter().map(|argument| (argument, None)));
        if let Some((value, argument)) =
            values.iter().zip(arguments).find(|it| !it.0.of.may_be_number())
        {
            return self.convert(value.clone(), &Ty::Double, &argument.span);
        }
        let of = values[0].of.shared_with(&values[count - 1].of).unwrap_or(Ty::Json);
        of.value(self.apply_all(op, exprs(values)))
    }

    fn join(&mut self, name: &Name, arguments: &[tree::Expr]) -> Typed {
        let takes = [Ty::Text, Ty::list(Ty::Text)];
        let Some(mut values) = self.fixed_arguments(Vec::new(), name, &takes, arguments) else {
            return Ty::Unknown.empty();
        };
        let list = self.hold(values.remove(1));
        Ty::Text.value(self.apply(Op::Join, [content(list), values.remove(0).expr]))
    }

    /// The name is a literal, so that no input can choose a key.
    fn key(&mut self, name: &Name, arguments: &[tree::Expr]) -> Typed {
        let wanted = arguments.first().filter(|_| arguments.len() == 1);
        let Some(wanted) = wanted.and_then(tree::Expr::literal_text) else {
            let fix = "Write it as key(\"NAME\").";
            return self.error(Rule::Argument, &name.span, "key takes one name in quotes", fix);
        };
        let mut keys = self.shared.keys.borrow_mut();
        keys.push(wanted.to_owned());
        Ty::Text.value(Expr::Secret(keys.len() - 1))
    }
}
