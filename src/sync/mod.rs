//! `sync`: shares a project's folder through a git remote. Git never touches the vault: a round
//! fetches, merges in memory, applies the result as one transaction and pushes one commit.
//!
//! The base is recorded only after the folder has taken the remote's changes in. A base that is
//! missing or out of date can therefore bring a note back or keep it twice, but cannot lose it.

mod line_merge;
mod manifest;
mod moves;
mod note_merge;
mod policy;
mod reconcile;
mod remote;
mod repository;
mod shared_folder;
mod wiki_log;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use self::manifest::{MANIFEST, Manifest, Share};
use self::reconcile::{Reconciled, Sides};
use self::remote::Remote;
use self::repository::{FETCHED, Files, LOCAL, SyncRepository, Tip, Tree};
use self::shared_folder::Folder;
use crate::config::{Context, Mode};
use crate::error::{At, Error, ErrorKind, Result};
use crate::store::Lock;
use crate::text::count;
use crate::write::{Done, Planned};

/// What the folder has taken in, as a child of the remote's commit that it came from.
const BASE: &str = "refs/sync/base";
/// The base that holds if the last push arrived, which only the remote's history can tell.
const PENDING: &str = "refs/sync/pending";
const ROUNDS: u32 = 30;

#[derive(Default)]
pub struct Request {
    pub remote: Option<String>,
    /// Fetch again the files that are missing here, rather than delete them for everyone.
    pub restore: bool,
}

/// What needs the user's consent before it is pushed.
pub struct Question {
    pub concern: Concern,
    pub remote: String,
    /// From the project's folder.
    pub files: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Concern {
    FirstPush,
    MassDeletion,
}

#[derive(Serialize)]
pub struct Report {
    pub remote: String,
    pub project: String,
    pub mode: Mode,
    pub folder: PathBuf,
    /// The directory to which the mode and the project were pinned.
    pub pinned: Option<PathBuf>,
    pub offline: bool,
    /// Why the remote could not be reached.
    pub offline_cause: Option<String>,
    /// Files written or removed here.
    pub pulled: BTreeSet<PathBuf>,
    /// Files written or removed on the remote.
    pub pushed: BTreeSet<PathBuf>,
    /// Files that are committed, and wait for the remote.
    pub waiting: BTreeSet<PathBuf>,
    pub conflicts: Vec<Unmerged>,
    pub skipped: Vec<NotShared>,
}

#[derive(Serialize)]
pub struct Unmerged {
    /// Holds the remote's version.
    pub path: PathBuf,
    /// Holds this machine's.
    pub copy: PathBuf,
}

#[derive(Serialize)]
pub struct NotShared {
    /// As the repository names it, since it may be no place in the vault.
    pub name: String,
    pub reason: String,
}

/// Whether this project has a remote. Starts no process.
pub fn is_shared(context: &Context) -> bool {
    manifest::saved_remote(context).is_some()
}

/// `confirm` refuses by failing. It is called before anything is written, and without the vault's lock.
pub fn run(
    context: &Context,
    request: &Request,
    confirm: &dyn Fn(&Question) -> Result<()>,
) -> Result<Done<Report>> {
    if context.scope.is_plain() || context.flags.global {
        return Err(Error::usage("sync shares a project, so it takes neither --dir nor --global")
            .with_hint("to share _global/ with a project, add global to the setting sync.share"));
    }
    // Which folder a new remote belongs to is known only once its manifest is fetched.
    let scratch = (request.remote.is_some() || context.flags.dry_run)
        .then(|| tempfile::tempdir().at("write in", &std::env::temp_dir()))
        .transpose()?;
    let probe = scratch.as_ref().map(|it| SyncRepository::open(it.path())).transpose()?;
    let share = match request.remote.as_ref().zip(probe.as_ref()) {
        Some((url, probe)) => {
            let remote = Remote::parse(&context.env, url)?;
            let saved = Share::saved(context).ok().filter(|it| it.remote.url() == remote.url());
            match (probe.fetch(&remote)?, saved) {
                (Ok(tip), _) => {
                    let read =
                        |commit: String| Manifest::read(probe, &probe.tree(&commit)?, &remote);
                    let manifest = tip.commit.map(read).transpose()?;
                    Share::new(context, remote, manifest)?
                }
                (Err(_), Some(saved)) => saved,
                (Err(cause), None) => return Err(unreachable(&remote, &cause)),
            }
        }
        None => Share::saved(context)?,
    };
    share.context.scope.check()?;

    let state = manifest::state_folder(&share.context);
    let (_lock, repository) = match probe {
        Some(probe) if context.flags.dry_run && !state.exists() => (None, probe),
        probe => {
            let lock = Lock::acquire(&state.join("lock"), Lock::PATIENCE)?;
            let repository = SyncRepository::open(&state.join("git"))?;
            // This only saves a second download, and fails if there was nothing to fetch.
            probe.map(|probe| repository.fetch_from(&probe.folder.to_string_lossy(), FETCHED));
            (Some(lock), repository)
        }
    };
    let scope = &share.context.scope;
    let (offline, offline_cause, pulled, pushed, waiting, conflicts, skipped) = Default::default();
    let report = Report {
        remote: share.remote.shown.clone(),
        project: scope.project.name.clone(),
        mode: scope.layout.mode,
        folder: scope.folder.clone(),
        pinned: share.pin.clone(),
        offline,
        offline_cause,
        pulled,
        pushed,
        waiting,
        conflicts,
        skipped,
    };
    let (changes, agreed, refusals) = Default::default();
    Exchange { share: &share, repository, request, confirm, report, changes, agreed, refusals }
        .run()
}

struct Exchange<'a> {
    share: &'a Share,
    repository: SyncRepository,
    request: &'a Request,
    confirm: &'a dyn Fn(&Question) -> Result<()>,
    report: Report,
    /// What a dry run would write.
    changes: Option<Vec<Planned>>,
    /// The files that the user has been asked about.
    agreed: BTreeSet<String>,
    /// How often a push on top of each commit was turned down.
    refusals: BTreeMap<Option<String>, u32>,
}

impl Exchange<'_> {
    fn run(mut self) -> Result<Done<Report>> {
        for round in 1..=ROUNDS {
            if self.round()? {
                return Ok(Done { report: self.report, changes: self.changes });
            }
            // Rivals that all waited equally long would meet again.
            let jitter =
                crate::store::hash(&[std::process::id(), round].map(u32::to_le_bytes).concat());
            std::thread::sleep(Duration::from_millis(jitter % (40 * u64::from(round))));
        }
        let message = format!("the remote or the folder changed during each of {ROUNDS} tries");
        Err(Error::new(ErrorKind::Changed, message).with_hint("nothing is lost; sync again"))
    }

    /// Whether the work is done. If not, a rival was quicker, here or on the remote.
    fn round(&mut self) -> Result<bool> {
        let Share { context, remote, .. } = self.share;
        let tip = self.fetch()?;
        let theirs = self.their_tree(&tip)?;
        let ours = Folder::read(context, &self.repository)?;
        let (base, is_first) = self.base(&tip, &ours, &theirs)?;
        let repository = &self.repository;
        let mut plan =
            Sides { context, repository, base: &base, ours: &ours, theirs: &theirs }.plan()?;
        log::debug!(
            "sync: {} files come in, {} go out and {} conflict; first meeting: {is_first}",
            plan.incoming.len(),
            plan.outgoing.len(),
            plan.conflicts.len()
        );
        self.check_secrets(&plan)?;
        let skipped = std::mem::take(&mut plan.skipped).into_iter();
        self.report.skipped = skipped.map(|(name, reason)| NotShared { name, reason }).collect();
        let place = |name: &String| shared_folder::place(context, name);
        let outgoing: BTreeSet<PathBuf> = plan.outgoing.keys().map(place).collect();

        let writes = !context.flags.dry_run;
        if writes && !self.report.offline {
            if is_first {
                self.ask(Concern::FirstPush, plan.outgoing.keys().collect())?;
            } else if let Some(gone) = plan.mass_deletion(context, &base) {
                self.ask(Concern::MassDeletion, gone)?;
            }
        }
        if writes && (tip.commit.is_none() || !plan.outgoing.is_empty()) {
            self.commit(&tip, &mut plan)?;
        }
        if self.report.offline {
            self.report.waiting = outgoing;
            self.changes = (!writes).then(Vec::new);
            return Ok(true);
        }

        let saved = self.share.save()?;
        let applied = ours.apply(context, &plan.incoming)?;
        if !applied.report {
            return Ok(false);
        }
        self.changes = applied.changes.map(|own| own.into_iter().chain(saved).collect());
        self.report.pulled.extend(plan.incoming.keys().map(place));
        let conflict = |(name, copy)| Unmerged { path: place(name), copy: place(copy) };
        self.report.conflicts.extend(plan.conflicts.iter().map(conflict));
        if writes {
            self.record(&tip, &plan)?;
        }
        if writes
            && !plan.outgoing.is_empty()
            && let Err(cause) = self.repository.push(remote, &tip.branch)?
        {
            return self.refused(tip, &cause).map(|()| false);
        }
        if writes && !(plan.outgoing.is_empty() && plan.incoming.is_empty()) {
            self.repository.tidy();
        }
        self.report.pushed = outgoing;
        Ok(true)
    }

    /// The remote's branch. Offline, that is the commit last seen.
    fn fetch(&mut self) -> Result<Tip> {
        let denials = [
            "authentication",
            "permission denied",
            "could not read username",
            "error: 40",
            "not found",
            "host key",
            "certificate",
        ];
        match self.repository.fetch(&self.share.remote)? {
            Ok(tip) => Ok(tip),
            Err(cause) if denials.iter().any(|it| cause.to_lowercase().contains(it)) => {
                Err(unreachable(&self.share.remote, &cause))
            }
            Err(cause) => {
                (self.report.offline, self.report.offline_cause) = (true, Some(cause));
                Ok(Tip { branch: String::new(), commit: self.repository.resolve(FETCHED)? })
            }
        }
    }

    fn their_tree(&self, tip: &Tip) -> Result<Tree> {
        let Some(commit) = &tip.commit else { return Ok(Tree::new()) };
        let Share { context, remote, .. } = self.share;
        let tree = self.repository.tree(commit)?;
        let mode = Manifest::read(&self.repository, &tree, remote)?.mode;
        if mode == context.scope.layout.mode {
            return Ok(tree);
        }
        Err(Error::new(
            ErrorKind::Config,
            format!("{} is shared in {} mode", remote.shown, mode.name()),
        )
        .with_hint("`agent-notes memory sync --remote URL` pins that mode to this directory"))
    }

    /// What both sides started from, and whether this is the folder's first meeting with the
    /// remote's history. A base from another history would make our notes look deleted.
    fn base(&self, tip: &Tip, ours: &Folder, theirs: &Tree) -> Result<(Files, bool)> {
        let Some(commit) = &tip.commit else { return Ok((Files::new(), true)) };
        for name in [PENDING, BASE] {
            if self.repository.is_ancestor(&format!("{name}^"), commit)? {
                let log = shared_folder::log_path(&self.share.context);
                let files = self.repository.tree(name)?.into_iter().map(|(name, it)| (name, it.id));
                let counts = |name: &String| {
                    ours.files.contains_key(name)
                        || (ours.log.is_some() && Some(name) == log.as_ref())
                };
                let files = files.filter(|(name, _)| !self.request.restore || counts(name));
                return Ok((files.collect(), false));
            }
        }
        // A file that the remote once held as it is here is merely behind.
        let mut files = ours.files.clone();
        files.retain(|name, id| theirs.get(name).is_some_and(|item| item.id != *id));
        if !files.is_empty() {
            let versions = self.repository.versions(commit)?;
            files.retain(|name, id| versions.contains(&(name.clone(), id.clone())));
        }
        Ok((files, true))
    }

    fn check_secrets(&self, plan: &Reconciled) -> Result<()> {
        let blobs = self.repository.read(plan.outgoing.values().flatten())?;
        let found = plan.outgoing.iter().filter_map(|(name, id)| {
            let line = policy::secret_line(name, blobs.get(id.as_ref()?)?)?;
            let copied = plan.conflicts.iter().find(|(_, copy)| *copy == name);
            let place =
                shared_folder::place(&self.share.context, copied.map_or(name, |(name, _)| name));
            Some(format!("{}:{line}", place.display()))
        });
        let found: Vec<String> = found.collect();
        if found.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Invalid,
            format!("refusing to push a secret: {}", found.join(", ")),
        )
        .with_hint(
            "nothing was committed; take the secret out, or move the file out of the folder",
        ))
    }

    fn ask(&mut self, concern: Concern, files: Vec<&String>) -> Result<()> {
        let is_new = |file: &&String| !self.agreed.contains(*file);
        if files.iter().any(is_new) {
            let files: Vec<String> = files.into_iter().cloned().collect();
            self.agreed.extend(files.iter().cloned());
            (self.confirm)(&Question { concern, remote: self.report.remote.clone(), files })?;
        }
        Ok(())
    }

    /// Unpushed commits are replaced, not built on, so what was taken out of the folder in the
    /// meantime does not reach the remote through the history.
    fn commit(&self, tip: &Tip, plan: &mut Reconciled) -> Result<()> {
        let message = match tip.commit {
            Some(_) => format!("Sync {}\n", count(plan.outgoing.len(), "file")),
            None => format!("Share {}\n", self.report.project),
        };
        if tip.commit.is_none() {
            let manifest = [Manifest::of(&self.share.context).text()];
            let id = self.repository.store(manifest.iter())?.pop();
            plan.outgoing.insert(MANIFEST.to_owned(), id);
        }
        self.repository.commit(tip.commit.as_deref(), &message, &plan.outgoing)
    }

    fn record(&self, tip: &Tip, plan: &Reconciled) -> Result<()> {
        let pushed = plan.pushed_base();
        let next = if plan.outgoing.is_empty() { tip.commit.as_deref() } else { Some(LOCAL) };
        let base = tip.commit.as_deref().map(|commit| (BASE, commit, &plan.base));
        let pending = next.map(|commit| (PENDING, commit, &pushed));
        self.repository.record(&pending.into_iter().chain(base).collect::<Vec<_>>())
    }

    /// A push that lost a race is tried again. One that keeps failing on a remote at rest is an error.
    fn refused(&mut self, tip: Tip, cause: &str) -> Result<()> {
        let times = self.refusals.entry(tip.commit).or_default();
        *times += 1;
        if *times < if cause.contains("lock") { 8 } else { 2 } {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Source,
            format!("{} refused the push: {cause}", self.report.remote),
        )
        .with_hint("your notes are committed here; check that you may push, then sync again"))
    }
}

fn unreachable(remote: &Remote, cause: &str) -> Error {
    Error::new(ErrorKind::Source, format!("cannot read {}: {cause}", remote.shown))
        .with_hint("check the address and your git credentials; `git ls-remote URL` must work")
}
