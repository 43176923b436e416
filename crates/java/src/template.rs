//! The files that are the same in every project. They are kept as a project of the package `app`.

use crate::{File, Package};

/// Paths in the template, each with its text.
type Files = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($folder:literal, $extension:literal: $($name:literal)*) => {
        &[$((
            concat!($folder, $name, $extension),
            include_str!(concat!("../template/", $folder, $name, $extension)),
        ),)*]
    };
}

const SOURCES: &str = "src/main/java/app";

const PROJECT: Files = embed!("", "":
    "pom.xml" "AGENTS.md" "src/main/java/app/Application.java"
    "src/main/resources/application.properties" "src/main/resources/logback-spring.xml");

const CORE: Files = embed!("src/main/java/app/runtime/", ".java":
    "Digits" "FailureResponses" "FlowException" "FlowFailure" "FlowList" "FlowObject" "Http" "Input"
    "InputException" "InputType" "Inputs" "Json" "JsonNumbers" "JsonOperators" "LimitException"
    "Limits" "Lists" "LoopGuard" "Memo" "Numbers" "Parallel" "Pointers" "Size" "Texts" "Values");

const CATALOG: Files = embed!("src/main/java/app/runtime/", ".java": "McpTools");

const AGENTS: Files = embed!("src/main/java/app/", ".java":
    "runtime/AgentSpec" "runtime/Agents" "runtime/Model" "tool/NamedTool" "tool/ToolRegistry");

pub fn runtime_classes() -> impl Iterator<Item = &'static str> {
    let paths = [CORE, CATALOG, AGENTS].into_iter().flatten().map(|(path, _)| path);
    paths.filter_map(|path| path.split_once("/runtime/")?.1.strip_suffix(".java"))
}

pub fn files(package: &Package, has_agents: bool, calls_tools: bool) -> Vec<File> {
    let groups =
        [(PROJECT, true), (CORE, true), (CATALOG, has_agents || calls_tools), (AGENTS, has_agents)];
    let needed =
        groups.into_iter().filter(|(_, is_needed)| *is_needed).flat_map(|(files, _)| files);
    let file = |(path, text): &(&str, &str)| File {
        path: path.replace(SOURCES, &package.folder()),
        text: text
            .replacen("package app", &format!("package {package}"), 1)
            .replace("import app.", &format!("import {package}."))
            .replace("<groupId>app<", &format!("<groupId>{package}<")),
        is_editable: !path.ends_with(".java"),
        ..File::default()
    };
    needed.map(file).collect()
}
