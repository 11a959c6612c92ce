//! Starts slow work as a child of this binary that the host neither waits for nor ends.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::automation::Job;
use crate::config::Context;
use crate::error::{At, Result};

pub fn start(context: &Context, job: Job) -> Result<()> {
    let flags = &context.flags;
    if flags.dry_run {
        return Ok(());
    }
    let binary = std::env::current_exe().at("find", Path::new("this program"))?;
    let mut command = Command::new(&binary);
    command.args(["hook", job.name()]).args(flags.global.then_some("--global"));
    let flags: [(&str, Option<OsString>); 5] = [
        ("--mode", flags.mode.map(|mode| mode.name().into())),
        ("--vault", flags.vault.clone().map(Into::into)),
        ("--dir", flags.dir.clone().map(Into::into)),
        ("--project", flags.project.clone().map(Into::into)),
        ("--session", context.session().map(Into::into)),
    ];
    for (flag, value) in flags {
        command.args(value.iter().flat_map(|value| [flag.as_ref(), value.as_os_str()]));
    }
    // A host waits until the pipes close, and may end the hook's whole process group.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    crate::platform::detach(&mut command);
    command.current_dir(&context.env.cwd).spawn().at("start", &binary).map(drop)
}
