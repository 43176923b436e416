//! A home folder on a real file system that is full or read-only, in a mount namespace.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Ran, User};

/// Copies the home folder onto a small disk, runs the command there, and copies back what it left.
const SCRIPT: &str = r#"
set -e
mount --bind "$HOME" "$KEPT"
mount -t tmpfs -o size=8m disk "$HOME"
cp -a "$KEPT/." "$HOME"
cd "$HOME/project"
head -c "$FREE" /dev/zero >../room
cat /dev/zero >../filler 2>/dev/null || true
rm ../room
mount -t tmpfs -o "remount,$MODE" disk "$HOME"
code=0
"$@" || code=$?
find "$KEPT" -mindepth 1 -delete
find "$HOME" -mindepth 1 -maxdepth 1 ! -name filler -exec cp -a {} "$KEPT" \;
echo "$code" >"$KEPT/code"
"#;

impl User {
    #[track_caller]
    pub fn with_free_bytes(&self, free: usize, args: &[&str]) -> Ran {
        self.on_own_disk("rw", free, args)
    }

    #[track_caller]
    pub fn with_read_only_home(&self, args: &[&str]) -> Ran {
        self.on_own_disk("ro", 0, args)
    }

    #[track_caller]
    fn on_own_disk(&self, mode: &str, free: usize, args: &[&str]) -> Ran {
        let kept = TempDir::new().unwrap();
        let output = Command::new("unshare")
            .args(["--mount", "--map-root-user", "sh", "-c", SCRIPT, "sh"])
            .arg(env!("CARGO_BIN_EXE_flowmcp"))
            .args(args)
            .env_clear()
            .envs([("PATH", env!("PATH")), ("MODE", mode), ("FREE", &free.to_string())])
            .envs([("HOME", &*self.path("")), ("KEPT", kept.path())])
            .stdin(Stdio::null())
            .output();
        let ran = Ran::from(output.expect("this test needs unshare, of util-linux"));
        assert_eq!(ran.code, Some(0), "this test needs user namespaces: {}", ran.stderr);
        let code = self.text_of("code").trim().parse().ok();
        fs::remove_file(self.path("code")).unwrap();
        Ran { code, ..ran }
    }
}
