//! `config`.

use serde_json::{Value, json};

use crate::cli::App;
use crate::cli::output::{Guarding, Style, dry_run, table};
use crate::config::keys;
use crate::error::Result;
use crate::ops::configure;

/// Show and change settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes config show
  agent-notes config get vault
  agent-notes config set lint.orphan off
  agent-notes config set lint.orphan \"\"    # the default again")]
pub struct Config {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show every setting, and where the file is
    Show,
    /// Print one setting
    Get {
        /// A key from `config show`
        key: String,
    },
    /// Change one setting
    #[command(after_help = "Examples:
  agent-notes config set exclude Drafts,Templates
  agent-notes config set exclude \"\"")]
    Set {
        /// A key from `config show`
        key: String,
        /// The new value. A list has commas, and "" restores the default
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

impl Config {
    pub fn run(self, app: &App) -> Result<()> {
        match self.action.unwrap_or(Action::Show) {
            Action::Show => app.out.report(&configure::show(&app.env, &app.flags)?, |shown| {
                let help =
                    |key: &str| keys().find(|(known, _)| *known == key).map(|(_, help)| help);
                let row = |(key, value): (&String, &Value)| {
                    [
                        Style::Bold.paint(key),
                        plain(value),
                        help(key).map(|help| Style::Dim.paint(help)).unwrap_or_default(),
                    ]
                };
                format!(
                    "Settings from {}\n\n{}",
                    shown.path.display(),
                    table(&shown.settings.iter().map(row).collect::<Vec<_>>())
                )
            }),
            Action::Get { key } => {
                let value = configure::get(&app.env, &app.flags, &key)?;
                app.out.report_with(
                    Guarding::exact_in_a_pipe(),
                    &json!({ "key": key, "value": value }),
                    |_| plain(&value) + "\n",
                )
            }
            Action::Set { key, value } => {
                let change = configure::set(&app.env, &key, &value, app.flags.dry_run)?;
                let now =
                    configure::get(&app.env, &Default::default(), &key).unwrap_or(value.into());
                app.out.report(&json!({ "key": key, "value": now }), |_| match app.flags.dry_run {
                    true => dry_run(change.as_slice()),
                    false => format!("{key} = {}\n", plain(&now)),
                })
            }
        }
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        Value::Object(all) if all.is_empty() => String::new(),
        other => other.to_string(),
    }
}
