//! The functions of a program: its start, and those of each concept.

use flowmcp_flow::ir::{Expr, Function, Kind, Named, Parameter, Var};
use flowmcp_flow::{Op, Type, Value};

use super::Behaviour;
use super::body::{Body, NULL, Shared, Typed};
use super::declarations::CREATE;
use super::place::Target;
use super::statement::always_leaves;
use super::types::Ty;
use crate::load::Unit;
use crate::source::Rule;
use crate::syntax::tree::Variable;

pub fn top_level(shared: &Shared, unit: &Unit) -> Function {
    let mut body = Body::new(shared, unit, "script".to_owned(), &(0..0));
    body.statements(&unit.tree.statements);
    body.finish()
}

/// Makes an instance of each concept from the model inwards, and calls the action on the last. Its
/// inputs are the parameters of the action and of each `create`.
pub fn entry(shared: &Shared, action: &Behaviour) -> Function {
    let span = &action.syntax.name.span;
    let mut body = Body::new(shared, action.unit, action.title.clone(), span);
    let concepts: Vec<_> = shared.known.outwards(Some(action.concept)).collect();
    let mut instance = NULL;
    for concept in concepts.into_iter().rev() {
        let create = shared.known.concepts[concept].behaviour(CREATE);
        let arguments = create.map(|create| body.inputs(create)).unwrap_or_default();
        instance = Expr::read(body.make(concept, instance, arguments));
    }
    let arguments = body.inputs(action);
    let result = body.invoke(action, instance, arguments);
    body.emit(Kind::Return { values: vec![result.expr] });
    body.finish()
}

/// Its parameter is the instance that the new one is in.
pub fn maker(shared: &Shared, at: usize) -> Function {
    let concept = &shared.known.concepts[at];
    let name = &concept.syntax.name;
    let mut body = Body::new(shared, concept.unit, format!("{}.new", name.text), &name.span);
    let owner = body.function.declare("owner", Type::Json);
    body.take_parameter(owner, None);
    let this = body.function.declare("this", Type::Json);
    body.this = Some((this, at));
    let fields = concept.fields.iter();
    let fields = fields.map(|(field, of)| (field.name.text.as_str(), Expr::Literal(of.initial())));
    let owner = concept.owner.map(|_| (Value::OWNER, Expr::read(owner)));
    body.emit(Kind::New { into: this, value: Expr::object(fields.chain(owner)) });
    for (Variable { name, value, .. }, of) in &concept.fields {
        if let Some(value) = value {
            body.move_to(&name.span);
            let value = body.expression_as(value, of);
            body.store(&Target::Field(this, name.text.clone()), value);
        }
    }
    body.emit(Kind::Return { values: vec![Expr::read(this)] });
    body.finish()
}

/// An argument that is left out arrives as null, and is given its default here.
pub fn behaviour(shared: &Shared, behaviour: &Behaviour) -> Function {
    let Behaviour { unit, syntax, title, concept, returns, .. } = behaviour;
    let mut body = Body::new(shared, unit, title.clone(), &syntax.name.span);
    let this = body.function.declare("this", Type::Json);
    body.take_parameter(this, None);
    (body.this, body.returns) = (Some((this, *concept)), returns.clone());
    for (parameter, of) in syntax.parameters.iter().zip(&behaviour.parameters) {
        let default =
            parameter.value.as_ref().map(|it| body.apart(|body| body.expression_as(it, of)));
        let var = body.declare(&parameter.name, of.clone());
        body.take_parameter(var, None);
        if let Some((mut block, value)) = default {
            block.extend(body.block(|body| body.set(var, value)));
            body.when(body.apply(Op::Eq, [Expr::read(var), NULL]), block);
        }
    }
    body.statements(&syntax.body);
    let must_return = syntax.returns.is_some() && !matches!(returns, Ty::Void | Ty::Unknown);
    if must_return && !syntax.body.iter().any(always_leaves) {
        let message = format!("{title} can end without returning its {returns}");
        body.error(
            Rule::Control,
            &syntax.name.span,
            message,
            "End every path with return or throw.",
        );
    }
    // Else the caller's variable would keep the result of an earlier call.
    body.emit(Kind::Return { values: vec![NULL] });
    body.finish()
}

impl Body<'_> {
    fn take_parameter(&mut self, variable: Var, default: Option<Value>) {
        self.function.parameters.push(Parameter { variable, description: String::new(), default });
    }

    fn finish(mut self) -> Function {
        self.function.results = vec![Named { name: "result".to_owned(), of: self.returns.ir() }];
        self.function
    }

    fn inputs(&mut self, behaviour: &Behaviour) -> Vec<Expr> {
        let parameters = behaviour.syntax.parameters.iter().zip(&behaviour.parameters);
        parameters.map(|(parameter, of)| self.input(parameter, of).expr).collect()
    }

    fn input(&mut self, Variable { name, value, .. }: &Variable, of: &Ty) -> Typed {
        if !of.is_data() {
            let fix = "Run an action that takes text, numbers, booleans, Json or lists of them.";
            return match value {
                Some(_) => Ty::Null.empty(),
                None => self.error(
                    Rule::Type,
                    &name.span,
                    format!("a run's input cannot hold a {of}"),
                    fix,
                ),
            };
        }
        let var = self.local(&name.text).map(|shared| shared.var).unwrap_or_else(|| {
            let var = self.declare(name, of.clone());
            self.take_parameter(var, value.as_ref().map(|_| Value::Null));
            var
        });
        match of {
            Ty::List(_) => self.convert(Ty::Json.value(Expr::read(var)), of, &name.span),
            _ => of.clone().value(Expr::read(var)),
        }
    }
}
