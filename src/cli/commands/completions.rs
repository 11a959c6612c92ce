//! `completions`: shell completions and man pages, from the same definitions as `--help`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::output::Guarding;
use crate::cli::{App, Cli};
use crate::error::{At, Result};

/// Print completions for a shell, or write the man pages
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes completions bash > ~/.local/share/bash-completion/completions/agent-notes
  agent-notes completions --man ~/.local/share/man/man1")]
pub struct Completions {
    /// The shell
    #[arg(required_unless_present = "man")]
    shell: Option<Shell>,
    /// Write a man page for each command into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "shell")]
    man: Option<PathBuf>,
}

impl Completions {
    pub fn run(self, app: &App) -> Result<()> {
        if let Some(folder) = self.man.map(|folder| app.env.absolute(folder)) {
            if !app.flags.dry_run {
                std::fs::create_dir_all(&folder)
                    .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                    .at("write in", &folder)?;
            }
            let verb = if app.flags.dry_run { "Would write" } else { "Wrote" };
            return app.out.report(&serde_json::json!({ "path": folder }), |_| {
                format!("{verb} the man pages to {}\n", folder.display())
            });
        }
        let mut script = Vec::new();
        if let Some(shell) = self.shell {
            clap_complete::generate(shell, &mut Cli::command(), "agent-notes", &mut script);
        }
        // For bash, clap_complete spells the hyphen of our name in two ways that must match.
        let script =
            String::from_utf8_lossy(&script).replace("agent__subcmd__notes", "agent__notes");
        app.out.report_with(Guarding::Exact, &serde_json::json!({ "script": script }), |_| {
            script.clone()
        })
    }
}
