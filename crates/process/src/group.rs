//! Tying the life of a child, and of all that it starts, to ours.

use std::time::Duration;

/// How long a server has to end by itself once its input is closed.
pub const TO_FINISH: Duration = Duration::from_millis(500);
/// How long it then has after being told to.
pub const TO_TERMINATE: Duration = Duration::from_millis(500);

#[cfg(not(unix))]
pub use other::Group;
#[cfg(unix)]
pub use unix::Group;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    use super::{TO_FINISH, TO_TERMINATE};

    /// A process group, led by a shell that reads from a pipe of ours. However we end, `kill -9`
    /// included, the pipe closes and the shell ends the group. A parent-death signal would reach only
    /// a wrapper such as `npx`, and not the server behind it.
    pub struct Group {
        /// Not reaped before the last signal, so that the group's ID cannot become another's.
        leader: Child,
    }

    impl Group {
        pub fn around(command: &mut Command) -> io::Result<Self> {
            let script = format!(
                "trap '' HUP INT TERM TTIN TTOU; read -r _; \
                 command -p sleep {}; kill -TERM 0; command -p sleep {}; kill -KILL 0",
                TO_FINISH.as_secs_f32(),
                TO_TERMINATE.as_secs_f32()
            );
            let leader = Command::new("/bin/sh")
                .args(["-c", &script])
                .env_clear()
                .current_dir("/")
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            command.process_group(leader.id().ok_or(io::ErrorKind::NotFound)?.cast_signed());
            Ok(Self { leader })
        }

        pub fn terminate(&self) {
            self.signal(Signal::TERM);
        }

        pub async fn kill(mut self) {
            self.signal(Signal::KILL);
            drop(self.leader.wait().await);
        }

        fn signal(&self, signal: Signal) {
            if let Some(group) = self.leader.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
                // The only failure is that nobody is left.
                let _ = kill_process_group(group, signal);
            }
        }
    }
}

/// Without process groups, the child alone is ended, and only by a process that is still running.
#[cfg(not(unix))]
mod other {
    pub struct Group;

    impl Group {
        pub fn around(command: &mut tokio::process::Command) -> std::io::Result<Self> {
            command.kill_on_drop(true);
            Ok(Self)
        }

        pub fn terminate(&self) {}

        pub async fn kill(self) {}
    }
}
