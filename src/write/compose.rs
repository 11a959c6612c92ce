//! New notes and log entries: their text, from the templates.

use jiff::Timestamp;
use minijinja::context;

use super::draft::Draft;
use super::redact;
use crate::config::{Catalog, Context};
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::{self, Field};
use crate::note::{Kind, Note, RELATED, closed, keys};
use crate::secrets::Clean;
use crate::store::{Role, file};
use crate::text::{date, path};
use crate::vault_path::VaultPath;
use crate::{catalog, secrets};

#[derive(Clone)]
pub struct NewNote {
    pub kind: Kind,
    pub title: String,
    /// Markdown.
    pub body: String,
    pub agent: Option<String>,
    /// For the frontmatter only.
    pub project: Option<String>,
    pub tags: Vec<String>,
    /// Whether `add` gives it tags from its text, if it turns out to be new.
    pub derive_tags: bool,
    pub properties: Vec<(String, Field)>,
    /// Properties that came with the body, as they were written.
    pub written_properties: Vec<String>,
    /// Set by `--keep-secrets`.
    pub keep_secrets: bool,
    /// When what it tells of happened, if that is not now.
    pub created: Option<Timestamp>,
}

impl NewNote {
    pub fn new(kind: Kind, title: &str, body: &str) -> Self {
        let (agent, project, tags, properties, written_properties) = Default::default();
        Self {
            kind,
            title: title.to_owned(),
            body: body.to_owned(),
            agent,
            project,
            tags,
            derive_tags: false,
            properties,
            written_properties,
            keep_secrets: false,
            created: None,
        }
    }

    pub fn with(mut self, key: &str, field: Field) -> Self {
        self.properties.push((key.to_owned(), field));
        self
    }

    /// The file's text, without secrets, whichever part of the note they came in.
    pub fn render(&self, context: &Context, session: Option<&str>) -> Result<Clean> {
        let text = self.fill_template(context, session)?;
        Ok(if self.keep_secrets {
            Clean::keeping_secrets(text)
        } else {
            redact::told(context, &text).into()
        })
    }

    fn fill_template(&self, context: &Context, session: Option<&str>) -> Result<String> {
        let now = self.created.unwrap_or_else(|| context.env.now());
        let is_record = matches!(self.kind, Kind::Session | Kind::Conversation);
        let standard = [
            (keys::CREATED_AT, Some(Field::bare(now))),
            (keys::TYPE, Some(Field::text(self.kind.name()))),
            (keys::AGENT, self.agent.as_ref().map(Field::text)),
            (
                keys::PROJECT,
                Some(Field::text(self.project.as_ref().unwrap_or(&context.scope.project.name))),
            ),
            (keys::SESSION, session.map(Field::text)),
            (keys::TAGS, (!self.tags.is_empty()).then(|| Field::List(self.tags.clone()))),
            (keys::AUTO, (context.flags.automatic && !is_record).then(|| Field::bare(true))),
        ];
        let own = self.properties.iter().map(|(key, field)| (key.as_str(), Some(field.clone())));
        let lines = standard
            .into_iter()
            .chain(own)
            .filter_map(|(key, field)| Some(format!("{}: {}", emit::scalar(key), field?.yaml())));
        let properties =
            lines.chain(self.written_properties.iter().cloned()).collect::<Vec<_>>().join("\n");

        let folder = context.env.config_dir.join("templates").join("notes");
        let mut place = folder.join(format!("{}.md", self.kind.name()));
        if !is_record && !place.exists() {
            place = folder.join("note.md");
        }
        let template = match file::template(&place)? {
            Some(own) => own,
            None if self.kind == Kind::Session => {
                include_str!("../../templates/notes/session.md").to_owned()
            }
            None if is_record => include_str!("../../templates/notes/conversation.md").to_owned(),
            None => include_str!("../../templates/notes/note.md").to_owned(),
        };
        let bad = |cause: String| {
            Error::new(ErrorKind::Config, cause)
                .about(&place)
                .with_hint("mend that template, or delete it to get the built-in one")
        };
        let body = closed(&self.body);
        let values = context! { properties, title => emit::inline(&self.title), body => body.clone(), type => self.kind.name(), date => date::day(now) };
        let mut text = minijinja::Environment::new()
            .render_str(&template, values)
            .map_err(|error| bad(error.to_string()))?
            .trim_end()
            .to_owned();
        let related = format!("\n\n## {RELATED}");
        if text.ends_with(&related) && Note::parse(&body).own_heading(RELATED).is_some() {
            text.truncate(text.len() - related.len());
        }
        let note = Note::parse(&text);
        if note.front.properties.get(keys::TYPE).is_none()
            || !text.contains(&body)
            || note.title().is_none()
        {
            return Err(bad("a note needs {{ properties }} between `---` lines, then `# {{ title }}`, and {{ body }}".into()));
        }
        Ok(text + "\n")
    }
}

impl Draft<'_> {
    /// Writes a new note at `path`, and links it from the active session.
    pub fn create_note(&mut self, path: &VaultPath, note: &NewNote) -> Result<()> {
        let session = self.session()?;
        let text = note.render(self.context, session.as_deref().map(|note| path::stem(note)))?;
        self.create(path, text, Role::Note)?;
        self.link_from_session(path)
    }

    /// In a wiki, adds an entry to the log. `touched` pairs a verb with a vault path.
    pub fn log(&mut self, action: &str, title: &str, touched: &[(&str, &VaultPath)]) -> Result<()> {
        let (env, scope) = (&self.context.env, &self.context.scope);
        let Some(log) = scope.layout.log().filter(|log| !scope.is_plain() || self.exists(log))
        else {
            return Ok(());
        };
        let touched: Vec<(&str, String)> =
            touched.iter().map(|(verb, path)| (*verb, scope.short(path).to_owned())).collect();
        let entry = format!(
            "\n{}",
            catalog::log_entry(env.now(), action, &secrets::redact(title).text, &touched)
        );
        if !self.exists(&log) {
            let text = format!("{}\n{entry}\n", Catalog::LOG_TITLE);
            return self.create(&log, secrets::redact(&text).into(), Role::Ledger(entry));
        }
        self.edit_as(&log, Role::Ledger(entry.clone()), |note| Ok(note.append(&entry))).map(drop)
    }
}
