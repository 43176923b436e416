//! `ui`, spoken to as its pages do.

mod access;
mod files;
mod runs;
mod tools;

use serde_json::Value;

use crate::serve::web::Web;
use crate::support::User;

/// `ui` on `~/project`, with a stand-in for the web app.
struct Editor {
    user: User,
    web: Web,
    token: String,
}

impl Editor {
    fn open(user: User) -> Self {
        user.write("app/index.html", "<title>editor</title>");
        let command = user.command(&["ui", "--http", "0", "--assets", "../app"]);
        let web = Web::from_command(&user, command);
        let token = web.announced["url"].as_str().unwrap().split_once("#token=").unwrap().1.into();
        Self { user, web, token }
    }

    fn ask(&self, request: &str, fields: Value) -> Value {
        let bearer = format!("Bearer {}", self.token);
        let line = format!("POST /api/{request}");
        let response = self.web.send(&line, &[("authorization", &bearer)], &fields.to_string());
        let is_ok = response.status == 200;
        let answer: Value = serde_json::from_str(&response.rest()).unwrap();
        assert_eq!(answer["status"], is_ok, "{answer}");
        answer
    }

    #[track_caller]
    fn ok(&self, request: &str, fields: Value) -> Value {
        let answer = self.ask(request, fields);
        assert_eq!(answer["status"], true, "{answer}");
        answer
    }

    #[track_caller]
    fn fails(&self, request: &str, fields: Value, code: &str) {
        let answer = self.ask(request, fields);
        assert_eq!(answer["code"], code, "{answer}");
    }
}
