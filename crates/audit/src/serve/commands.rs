//! The commands of the gateway. Each only reads, checks or writes a report.

pub struct Command {
    /// Its words on the command line. Without `project`, and with dashes, they are its name.
    pub words: &'static str,
    pub about: &'static str,
    pub fields: &'static [(&'static str, Field)],
}

#[derive(Clone, Copy)]
pub enum Field {
    /// The id of one of the project's runs.
    Run,
    Text,
    /// In the root or a project's folders.
    Path,
    /// An optional flag with a value.
    Setting(&'static str),
    Count(&'static str),
    Switch(&'static str),
}

const RUN: (&str, Field) = ("runId", Field::Run);
const LIMIT: (&str, Field) = ("limit", Field::Count("--limit"));

pub const COMMANDS: &[Command] = &[
    Command {
        words: "project check-write-safety",
        about: "Checks whether a stage may write in the workspace.",
        fields: &[],
    },
    Command {
        words: "project prove",
        about: "Succeeds only if the run's report is READY.",
        fields: &[RUN],
    },
    Command {
        words: "project report-run",
        about: "Writes the run's report into its folder.",
        fields: &[
            RUN,
            ("prSummary", Field::Switch("--pr-summary")),
            ("force", Field::Switch("--force")),
        ],
    },
    Command {
        words: "project compare-runs",
        about: "Compares the reports of two runs.",
        fields: &[("runIdA", Field::Run), ("runIdB", Field::Run)],
    },
    Command { words: "runs show", about: "Shows the run's steps.", fields: &[RUN, LIMIT] },
    Command {
        words: "runs export",
        about: "Gives the run's whole record, with its hashes.",
        fields: &[RUN],
    },
    Command {
        words: "runs verify",
        about: "Checks that the run's record was not altered.",
        fields: &[RUN, ("head", Field::Setting("--head"))],
    },
    Command {
        words: "flow check",
        about: "Finds the mistakes in a flow.",
        fields: &[("path", Field::Path)],
    },
    Command {
        words: "schema-check",
        about: "Finds the mistakes in schemas.",
        fields: &[("path", Field::Path)],
    },
    Command {
        words: "validate-catalog",
        about: "Checks that a catalog's registry and its files agree.",
        fields: &[("path", Field::Path)],
    },
    Command { words: "search", about: "Finds tools.", fields: &[("query", Field::Text), LIMIT] },
    Command {
        words: "list",
        about: "Lists tools.",
        fields: &[("namespace", Field::Setting("--namespace")), LIMIT],
    },
    Command {
        words: "describe",
        about: "Shows a tool's parameters.",
        fields: &[("tool", Field::Text)],
    },
];

impl Command {
    pub fn name(&self) -> String {
        self.words.trim_start_matches("project ").replace(' ', "-")
    }

    pub fn is_about_a_project(&self) -> bool {
        self.words.starts_with("project ")
    }
}
