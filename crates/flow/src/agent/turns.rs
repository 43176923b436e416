//! An agent's loop, written in the IR so that each model call and tool call is an effect of its own.

use flowmcp_tool::Code;

use crate::ir::{
    Action, Agent, AgentTool, AgentToolBody, Block, Case, Catch, Expr, Function, Kind, Named,
    Origin, Parameter, Place, PromptPart, Role, Statement, Var,
};
use crate::{Op, Type, Value};

/// The function of the agent at `index` in `Program::agents`. It takes the message and then each of
/// `Agent::variables`, and gives the agent's answer.
pub fn function(agent: &Agent, index: usize) -> Function {
    let mut function = Function {
        name: agent.name.clone(),
        file: agent.file.clone(),
        role: Role::Agent(index),
        results: vec![Named { name: "result".to_owned(), of: Type::String }],
        ..Function::default()
    };
    let mut parameter = |name: &str, of: Type| {
        let default = Some(Value::zero(&of));
        let variable = function.declare(name, of);
        function.parameters.push(Parameter { variable, description: String::new(), default });
        variable
    };
    let message = parameter("message", Type::String);
    let variables: Vec<_> =
        agent.variables().into_iter().map(|name| (name, parameter(name, Type::Json))).collect();
    let turns = Loop {
        agent,
        message,
        instructions: function.declare("instructions", Type::String),
        turns: function.declare("turns", Type::list(Type::Json)),
        reply: function.declare("reply", Type::Json),
        call: function.declare("call", Type::Json),
        position: function.declare("position", Type::Int),
        output: function.declare("output", Type::Json),
        error: function.declare("error", Type::String),
        outputs: function.declare("outputs", Type::list(Type::String)),
        ending: function.declare("ending", Type::Json),
    };
    function.body = turns.body(instructions(agent, &variables));
    function
}

/// A variable that is null reads as nothing.
fn instructions(agent: &Agent, variables: &[(&str, Var)]) -> Expr {
    let parts = agent.instructions.iter().filter_map(|part| match part {
        PromptPart::Text(text) => Some(Expr::text(text)),
        PromptPart::Variable(name) => {
            let (_, var) = variables.iter().find(|(known, _)| known == name)?;
            Some(choose(is_null(*var), Expr::text(""), Expr::read(*var)))
        }
    });
    apply(Op::Concat, [Expr::text("")].into_iter().chain(parts))
}

struct Loop<'a> {
    agent: &'a Agent,
    message: Var,
    instructions: Var,
    turns: Var,
    reply: Var,
    call: Var,
    position: Var,
    output: Var,
    error: Var,
    outputs: Var,
    /// The output of a tool that ends the turn, once one has run.
    ending: Var,
}

impl Loop<'_> {
    fn body(&self, instructions: Expr) -> Block {
        let Agent { name, max_iterations, .. } = self.agent;
        let mut body = vec![set(self.instructions, instructions)];
        if self.agent.offered_tools().is_empty() {
            body.extend(self.ask());
            body.push(answer(self.text()));
            return body;
        }
        let most = Expr::Literal(Value::Int(i64::from(*max_iterations)));
        let condition = apply(Op::Lt, [apply(Op::Length, [Expr::read(self.turns)]), most]);
        let message = format!("the agent {name} did not finish in {max_iterations} iterations");
        let error = Expr::object([
            ("message", Expr::text(message)),
            ("code", Expr::text(Code::AgentIterations.as_str())),
            ("fix", Expr::text("Raise maxIterations, or tell the agent when to stop.")),
        ]);
        body.push(statement("turn", Kind::While { condition, body: self.turn() }));
        body.push(statement("turn", Kind::Throw { error }));
        body
    }

    fn ask(&self) -> Block {
        let input = Expr::object([
            ("instructions", Expr::read(self.instructions)),
            ("message", Expr::read(self.message)),
            ("turns", Expr::read(self.turns)),
        ]);
        let action = Action::Model { agent: Box::new(self.agent.clone()) };
        vec![
            statement("model", Kind::Perform { action, input, into: Some(self.reply) }),
            // A dry run has no reply, and goes on to the steps after the agent.
            when(is_null(self.reply), answer(Expr::text(""))),
        ]
    }

    fn turn(&self) -> Block {
        let mut turn = self.ask();
        let list = field(self.reply, "/calls");
        if !self.agent.offered_tools().iter().any(|tool| tool.ends_turn) {
            turn.push(when(apply(Op::IsEmpty, [list.clone()]), answer(self.text())));
        }
        let calls =
            Kind::ForEach { list, item: self.call, index: self.position, body: self.call() };
        let result = choose(
            apply(Op::IsEmpty, [apply(Op::Trim, [self.text()])]),
            Expr::read(self.ending),
            self.text(),
        );
        let finished = Expr::object([
            ("reply", Expr::read(self.reply)),
            ("outputs", Expr::read(self.outputs)),
        ]);
        turn.extend([
            set(self.outputs, Expr::List(Vec::new())),
            statement("call", calls),
            when(apply(Op::Not, [is_null(self.ending)]), answer(result)),
            append(self.turns, finished),
        ]);
        turn
    }

    /// Whatever goes wrong with a call is its output, so that the model can do better.
    fn call(&self) -> Block {
        let cases = self.agent.offered_tools().iter().map(|tool| self.case(tool)).collect();
        let switch = Kind::Switch { value: field(self.call, "/name"), cases, otherwise: vec![] };
        let is_refused = apply(Op::Has, [Expr::read(self.call), Expr::text("/error")]);
        let refuse = statement("call", Kind::Throw { error: field(self.call, "/error") });
        let report = apply(Op::Concat, [Expr::text("Error: "), Expr::read(self.error)]);
        let attempt = Kind::Try {
            body: vec![when(is_refused, refuse), statement("call", switch)],
            catches: vec![Catch {
                kind: None,
                into: self.error,
                body: vec![set(self.output, report)],
            }],
            finally: Vec::new(),
        };
        vec![statement("call", attempt), append(self.outputs, Expr::read(self.output))]
    }

    fn case(&self, tool: &AgentTool) -> Case {
        let arguments = field(self.call, "/arguments");
        let (action, input) = match &tool.body {
            AgentToolBody::Catalog(address) => {
                (Action::Tool { tool: address.clone(), retries: 0 }, arguments)
            }
            AgentToolBody::File { js, .. } => {
                let code = js.clone().unwrap_or_default();
                (Action::Script { code }, Expr::object([("args", arguments)]))
            }
        };
        let mut body = vec![
            statement(&tool.name, Kind::Perform { action, input, into: Some(self.output) }),
            set(self.output, apply(Op::Concat, [Expr::text(""), Expr::read(self.output)])),
        ];
        body.extend(tool.ends_turn.then(|| set(self.ending, Expr::read(self.output))));
        Case { value: tool.name.as_str().into(), body }
    }

    fn text(&self) -> Expr {
        field(self.reply, "/text")
    }
}

fn origin(node: &str) -> Origin {
    Origin { node: node.to_owned(), line: 1 }
}

fn statement(node: &str, kind: Kind) -> Statement {
    Statement { at: origin(node), kind }
}

fn set(var: Var, value: Expr) -> Statement {
    statement("agent", Kind::Set { place: Place::Variable(var), value })
}

fn append(list: Var, item: Expr) -> Statement {
    set(list, apply(Op::Append, [Expr::read(list), item]))
}

fn when(condition: Expr, then: Statement) -> Statement {
    statement("agent", Kind::If { condition, then: vec![then], otherwise: Vec::new() })
}

fn answer(text: Expr) -> Statement {
    statement("agent", Kind::Return { values: vec![text] })
}

fn apply(op: Op, operands: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Apply { op, operands: operands.into_iter().collect(), at: origin("agent") }
}

fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::Choose { condition: condition.into(), then: then.into(), otherwise: otherwise.into() }
}

fn field(of: Var, pointer: &str) -> Expr {
    apply(Op::Get, [Expr::read(of), Expr::text(pointer)])
}

fn is_null(var: Var) -> Expr {
    apply(Op::Eq, [Expr::read(var), Expr::Literal(Value::Null)])
}
