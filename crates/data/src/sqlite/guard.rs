//! What SQLite itself refuses on a connection. No rule here looks at the text of a statement.

use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use super::Access;

pub const EXPLANATION: &str = "Only a file-based resource can be written to. None can attach \
    another file, load an extension or change SQLite's settings.";
pub const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(10);

const MAX_VALUE_BYTES: i32 = 16_000_000;
/// SQLite counts this for the whole process.
const MAX_HEAP_BYTES: i64 = 1_000_000_000;

/// These only report, and their argument says on what.
const REPORTS: [&str; 10] = [
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];
/// These may be read, but not set. Full-text and R*Tree tables ask for some of them.
const FACTS: [&str; 10] = [
    "application_id",
    "data_version",
    "encoding",
    "foreign_keys",
    "freelist_count",
    "journal_mode",
    "page_count",
    "page_size",
    "schema_version",
    "user_version",
];

pub fn install(connection: &mut Connection, access: Access) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    // VACUUM attaches one nameless database.
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, i32::from(access == Access::Write))?;
    connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
    match access {
        Access::Read => connection.pragma_update(None, "query_only", true)?,
        Access::Write => use_write_ahead_log(connection)?,
    }
    connection.authorizer(Some(move |context: AuthContext<'_>| {
        if is_allowed(context.action, access) { Authorization::Allow } else { Authorization::Deny }
    }))
}

/// When two connections make this change at once, SQLite fails one of them without waiting.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < LONGEST_LOCK_WAIT =>
            {
                thread::sleep(Duration::from_millis(5));
            }
            outcome => return outcome,
        }
    }
}

fn is_allowed(action: AuthAction<'_>, access: Access) -> bool {
    let may_write = access == Access::Write;
    match action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !["load_extension", "fts3_tokenizer"].contains(&function_name)
        }
        AuthAction::Pragma { pragma_name, pragma_value } => {
            let name = pragma_name.to_ascii_lowercase();
            REPORTS.contains(&&*name)
                || FACTS.contains(&&*name) && pragma_value.is_none()
                || name == "user_version" && may_write
        }
        // An R*Tree prepares its writes when it is first read. The open flags keep them from running.
        AuthAction::Insert { .. } | AuthAction::Update { .. } | AuthAction::Delete { .. } => true,
        // VACUUM INTO comes here too, with its target.
        AuthAction::Attach { filename } => may_write && filename.is_empty(),
        // Such as an ATTACH whose file name is an expression.
        AuthAction::Unknown { .. } => false,
        _ => may_write,
    }
}
