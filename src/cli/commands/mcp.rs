//! `mcp`.

use crate::cli::App;
use crate::error::Result;

/// Serve the memory to an agent host over MCP, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "`agent-notes install` registers it with your hosts. Example:
  agent-notes mcp --project shop")]
pub struct Mcp {}

impl Mcp {
    pub fn run(self, app: &App) -> Result<()> {
        crate::mcp::serve(app.flags.clone())
    }
}
