//! The node types.

use super::Carries::{self, Boolean, Exec, Int, Json, Varies};
use super::{Family, Field, HandleRule, NodeType, Shape, When};
use crate::limits::BRANCHES;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Start,
    End,
    Input,
    Output,
    Value,
    Global,
    Operator,
    Variable,
    IfElse,
    Switch,
    ForEach,
    While,
    TryCatch,
    AllOf,
    ParallelEach,
    Collect,
    Subflow,
    Agent,
    Emit,
    Tool,
    Script,
    Approval,
}

const fn optional(name: &'static str, shape: Shape, doc: &'static str) -> Field {
    Field { name, shape, required: false, when: None, doc }
}

const fn required(name: &'static str, shape: Shape, doc: &'static str) -> Field {
    Field { required: true, ..optional(name, shape, doc) }
}

const fn handle(id: &'static str, of: Carries) -> HandleRule {
    HandleRule { id, each: None, of, optional: false, when: None }
}

const fn family(id: &'static str, each: Family, of: Carries) -> HandleRule {
    HandleRule { each: Some(each), ..handle(id, of) }
}

impl Field {
    const fn when(self, field: &'static str, is: &'static [&'static str]) -> Self {
        Self { when: Some(When { field, is }), ..self }
    }
}

impl HandleRule {
    const fn in_mode(self, is: &'static [&'static str]) -> Self {
        Self { when: Some(When { field: "mode", is }), ..self }
    }

    const fn or_unwired(self) -> Self {
        Self { optional: true, ..self }
    }
}

const IN: HandleRule = handle("exec-in-1", Exec);
const OUT: HandleRule = handle("exec-out-1", Exec);
const BODY: HandleRule = handle("exec-out-body", Exec);
const DONE: HandleRule = handle("exec-out-done", Exec);
const CONDITION: HandleRule = handle("data-in-condition", Boolean);
const LIST: HandleRule = handle("data-in-list", Carries::List);
const ITEM: HandleRule = handle("data-out-item", Varies);
const INDEX: HandleRule = handle("data-out-index", Int);
const MESSAGE: HandleRule = handle("data-in-message", Json).or_unwired();
const RESULT: HandleRule = handle("data-out-result", Json);
const INPUTS: HandleRule = family("data-out-", Family::Ports("inputs"), Varies);
const FREE_INPUTS: HandleRule = family("data-in-", Family::Free, Json);
const TRIGGERS: Shape = Shape::Choice { values: &["controller", "routine", "event", "manual"] };
const METHODS: Shape = Shape::Choice { values: &["POST", "GET", "PUT", "PATCH", "DELETE"] };
const YEAR_IN_MILLISECONDS: u64 = 366 * 24 * 3_600_000;

#[rustfmt::skip]
pub static NODE_TYPES: [NodeType; 22] = [
    NodeType {
        kind: NodeKind::Start, name: "startNode", title: "Start", group: "Flow",
        doc: "Where a main flow starts, with its trigger, inputs and return type.",
        fields: &[
            optional("triggerType", TRIGGERS, "What starts the flow. Default: manual."),
            optional("returnType", Shape::ReturnType, "The type of the flow's result."),
            optional("inputs", Shape::Ports, "What a run is given."),
            optional("route", Shape::Text, "The path, which may hold {input} segments. Default: the flow's name.").when("triggerType", &["controller"]),
            optional("method", METHODS, "The HTTP method. Default: POST.").when("triggerType", &["controller"]),
            optional("cron", Shape::Text, "Five fields, or six with the seconds first.").when("triggerType", &["routine"]),
            optional("fixedRate", Shape::Whole { min: 1, max: YEAR_IN_MILLISECONDS }, "Milliseconds between starts.").when("triggerType", &["routine"]),
            required("event", Shape::Text, "The name of the event.").when("triggerType", &["event"]),
        ],
        handles: &[OUT, INPUTS],
    },
    NodeType {
        kind: NodeKind::End, name: "endNode", title: "End", group: "Flow",
        doc: "Ends the flow, with its result if it has one.",
        fields: &[],
        handles: &[IN, handle("data-in-1", Varies).or_unwired()],
    },
    NodeType {
        kind: NodeKind::Input, name: "inputNode", title: "Input", group: "Flow",
        doc: "Where a sub-flow starts.",
        fields: &[optional("inputs", Shape::Ports, "What a caller gives.")],
        handles: &[OUT, INPUTS],
    },
    NodeType {
        kind: NodeKind::Output, name: "outputNode", title: "Output", group: "Flow",
        doc: "Where a sub-flow returns.",
        fields: &[optional("outputs", Shape::Ports, "What a caller gets.")],
        handles: &[IN, family("data-in-", Family::Ports("outputs"), Varies)],
    },
    NodeType {
        kind: NodeKind::Value, name: "valueNode", title: "Value", group: "Data",
        doc: "A constant.",
        fields: &[
            optional("valueType", Shape::Type, "Default: the type that the value has."),
            required("value", Shape::Any, "The constant."),
        ],
        handles: &[handle("data-out-1", Varies)],
    },
    NodeType {
        kind: NodeKind::Global, name: "globalVariableNode", title: "Global", group: "Data",
        doc: "A constant from globals.json beside the flow.",
        fields: &[required("name", Shape::Name { of: "global" }, "Its name in that file.")],
        handles: &[handle("data-out-1", Varies)],
    },
    NodeType {
        kind: NodeKind::Operator, name: "operatorNode", title: "Operator", group: "Data",
        doc: "Computes a value from its operands, whenever a node that reads it runs.",
        fields: &[
            optional("category", Shape::Name { of: "category" }, "Needed where two categories have the operator."),
            required("operator", Shape::Name { of: "operator" }, "What to compute."),
        ],
        handles: &[family("data-in-", Family::Operands, Varies), handle("data-out-result", Varies)],
    },
    NodeType {
        kind: NodeKind::Variable, name: "variableNode", title: "Variable", group: "Data",
        doc: "Reads or writes a variable, or in Java calls a method of a Spring bean.",
        fields: &[
            required("mode", Shape::Choice { values: &["read", "write", "call"] }, "What the node does."),
            required("name", Shape::Name { of: "variable" }, "The variable.").when("mode", &["read", "write"]),
            optional("valueType", Shape::Type, "The type of the variable, or of the method's result. Default: Json."),
            required("service", Shape::Text, "The bean.").when("mode", &["call"]),
            required("method", Shape::Text, "The bean's method.").when("mode", &["call"]),
        ],
        handles: &[
            IN.in_mode(&["write", "call"]), OUT.in_mode(&["write", "call"]),
            handle("data-out-value", Varies).in_mode(&["read"]),
            handle("data-in-value", Varies).in_mode(&["write"]),
            FREE_INPUTS.in_mode(&["call"]), handle("data-out-result", Varies).in_mode(&["call"]),
        ],
    },
    NodeType {
        kind: NodeKind::IfElse, name: "ifElseNode", title: "If", group: "Control",
        doc: "Takes one of two ways.",
        fields: &[],
        handles: &[IN, CONDITION, handle("exec-out-then", Exec), handle("exec-out-else", Exec)],
    },
    NodeType {
        kind: NodeKind::Switch, name: "switchNode", title: "Switch", group: "Control",
        doc: "Takes the way of the case that equals the value, or else the default.",
        fields: &[required("cases", Shape::List, "The values to compare with.")],
        handles: &[IN, handle("data-in-value", Json), family("exec-out-case-", Family::Cases, Exec), handle("exec-out-default", Exec)],
    },
    NodeType {
        kind: NodeKind::ForEach, name: "forEachNode", title: "For each", group: "Control",
        doc: "Runs its body for each item, one after another.",
        fields: &[],
        handles: &[IN, LIST, BODY, DONE, ITEM, INDEX],
    },
    NodeType {
        kind: NodeKind::While, name: "whileNode", title: "While", group: "Control",
        doc: "Runs its body for as long as the condition holds.",
        fields: &[],
        handles: &[IN, CONDITION, BODY, DONE],
    },
    NodeType {
        kind: NodeKind::TryCatch, name: "tryCatchNode", title: "Try", group: "Control",
        doc: "Runs the catch arm if the try arm fails, and then goes on at done.",
        fields: &[optional("exceptionType", Shape::Text, "The kind of failure to catch. Default: every kind.")],
        handles: &[IN, handle("exec-out-try", Exec), handle("exec-out-catch", Exec), DONE, handle("data-out-error", Carries::String)],
    },
    NodeType {
        kind: NodeKind::AllOf, name: "allOfNode", title: "All of", group: "Parallel",
        doc: "Waits for parallel branches, and goes on once.",
        fields: &[],
        handles: &[family("exec-in-", Family::Free, Exec), OUT],
    },
    NodeType {
        kind: NodeKind::ParallelEach, name: "forEachCompletableNode", title: "For each, in parallel", group: "Parallel",
        doc: "Runs its body for all items at once. The body ends at a listCompletableNode.",
        fields: &[optional("concurrency", Shape::Whole { min: 1, max: BRANCHES as u64 }, "How many items may run at a time. Default: 100.")],
        handles: &[IN, LIST, BODY, ITEM, INDEX],
    },
    NodeType {
        kind: NodeKind::Collect, name: "listCompletableNode", title: "Collect", group: "Parallel",
        doc: "Waits for every item of a forEachCompletableNode, and gives their results in input order.",
        fields: &[],
        handles: &[IN, handle("data-in-item", Json).or_unwired(), OUT, handle("data-out-list", Varies)],
    },
    NodeType {
        kind: NodeKind::Subflow, name: "subflowNode", title: "Sub-flow", group: "Actions",
        doc: "Calls another flow file.",
        fields: &[
            required("selectedSubflow", Shape::Name { of: "subflow" }, "The file, with or without .rocketflow."),
            optional("subflowSignature", Shape::Object, "A copy of its inputs and outputs, which is compared with the file."),
        ],
        handles: &[IN, family("data-in-", Family::SubflowInputs, Varies), OUT, family("data-out-", Family::SubflowOutputs, Varies)],
    },
    NodeType {
        kind: NodeKind::Agent, name: "agentNode", title: "Agent", group: "Actions",
        doc: "Asks an LLM agent.",
        fields: &[required("agent", Shape::Name { of: "agent" }, "Its file in prompts/agents, without .json.")],
        handles: &[IN, MESSAGE, family("data-in-", Family::PromptVariables, Json), OUT, handle("data-out-result", Carries::String)],
    },
    NodeType {
        kind: NodeKind::Emit, name: "eventEmitterNode", title: "Emit event", group: "Actions",
        doc: "Starts the flows that listen for an event.",
        fields: &[required("event", Shape::Text, "The name of the event.")],
        handles: &[IN, handle("data-in-payload", Json).or_unwired(), OUT],
    },
    NodeType {
        kind: NodeKind::Tool, name: "toolNode", title: "Tool", group: "Actions",
        doc: "Calls a tool of the catalog.",
        fields: &[
            required("tool", Shape::Name { of: "tool" }, "The tool, as `flowmcp call` takes it."),
            optional("args", Shape::Object, "Constant arguments. A wired handle overrides one."),
            optional("retries", Shape::Whole { min: 0, max: 100 }, "How often to try again after a failure. Default: 0."),
        ],
        handles: &[IN, family("data-in-", Family::ToolParameters, Varies), OUT, RESULT],
    },
    NodeType {
        kind: NodeKind::Script, name: "scriptNode", title: "Script", group: "Actions",
        doc: "Runs JavaScript in a sandbox without network.",
        fields: &[required("code", Shape::JavaScript, "A function body, in which each input is a variable.")],
        handles: &[IN, FREE_INPUTS, OUT, RESULT],
    },
    NodeType {
        kind: NodeKind::Approval, name: "approvalNode", title: "Approval", group: "Actions",
        doc: "Waits until a person approves or rejects.",
        fields: &[optional("message", Shape::Prose, "The question. A wired message overrides it.")],
        handles: &[IN, MESSAGE, handle("exec-out-approved", Exec), handle("exec-out-rejected", Exec), handle("data-out-note", Carries::String)],
    },
];
