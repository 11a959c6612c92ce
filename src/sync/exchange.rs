//! The rounds of a sync. One round is enough, unless a rival is quicker, here or on the remote.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::accidents::Inquiry;
use super::base::{BASE, Base, BaseFinder, Footing, PENDING};
use super::held::{self, Suspect, Suspicion};
use super::line_merge::Overlap;
use super::manifest::{self, MANIFEST, Manifest, Share};
use super::reconcile::Sides;
use super::remote::Remote;
use super::report::{Concern, Exchanged, Followed, Held, NotShared, Question, Request, Unmerged};
use super::repository::{Blobs, FETCHED, Id, SyncRepository, Tip, Tree};
use super::round_plan::RoundPlan;
use super::shared_folder::{self, Folder};
use super::watermark::Watermark;
use crate::error::{At, Error, ErrorKind, Result};
use crate::store::{Journal, Pull, Store, Trail, file};
use crate::text::count;
use crate::write::{Done, Planned};

const ROUNDS: u32 = 30;

pub struct Exchange<'a> {
    share: &'a Share,
    repository: &'a SyncRepository,
    request: &'a Request,
    confirm: &'a dyn Fn(&Question) -> Result<()>,
    outcome: Exchanged,
    /// What a dry run would write.
    changes: Option<Vec<Planned>>,
    /// What the user has been asked about.
    agreed: BTreeSet<(Concern, String)>,
    /// How often a push on top of each commit was turned down.
    refusals: BTreeMap<Option<String>, u32>,
}

impl<'a> Exchange<'a> {
    pub fn new(
        share: &'a Share,
        repository: &'a SyncRepository,
        request: &'a Request,
        confirm: &'a dyn Fn(&Question) -> Result<()>,
    ) -> Self {
        let (outcome, changes, agreed, refusals) = Default::default();
        Self { share, repository, request, confirm, outcome, changes, agreed, refusals }
    }

    pub fn run(mut self) -> Result<Done<Exchanged>> {
        for round in 1..=ROUNDS {
            if self.round()? {
                return Ok(Done { report: self.outcome, changes: self.changes });
            }
            // Rivals that all waited equally long would meet again.
            let jitter =
                crate::store::hash(&[std::process::id(), round].map(u32::to_le_bytes).concat());
            std::thread::sleep(Duration::from_millis(jitter % (40 * u64::from(round))));
        }
        let message = format!("the remote or the folder changed during each of {ROUNDS} tries");
        Err(Error::new(ErrorKind::Changed, message).with_hint("nothing is lost; sync again"))
    }

    /// Whether the work is done.
    fn round(&mut self) -> Result<bool> {
        let (Share { context, remote, .. }, repository) = (self.share, self.repository);
        let tip = self.fetch()?;
        let theirs = self.their_tree(&tip)?;
        let ours = Folder::read(context, repository)?;
        let (last_operation, last_sync) = self.last_sync();
        let trail = Journal::of(&context.env, &context.scope).trail(&context.scope, last_operation);
        let mut blobs = Blobs::new(repository);
        let mut base = BaseFinder { repository, ours: &ours, theirs: &theirs }
            .base(tip.commit.as_ref(), &mut blobs)?;
        self.check_for_accidents(&mut base, &ours, &trail, last_sync, &mut blobs)?;
        let sides = Sides { context, base: &base, ours: &ours, theirs: &theirs, trail: &trail };
        let mut plan = sides.plan(&mut blobs)?;
        self.hold_back(&mut plan, &theirs, &mut blobs)?;
        log::debug!(
            "sync: {} files come in, {} go out and {} conflict; the footing is {:?}",
            plan.incoming.len(),
            plan.outgoing.len(),
            plan.conflicts.len(),
            base.footing
        );
        let skipped = std::mem::take(&mut plan.skipped).into_iter();
        self.outcome.skipped = skipped.map(|(name, reason)| NotShared { name, reason }).collect();
        let outgoing: BTreeSet<PathBuf> = plan.outgoing.keys().map(|it| self.place(it)).collect();

        if base.is_first() {
            self.ask(Concern::FirstPush, plan.outgoing.keys().collect())?;
        } else if let Some(gone) =
            plan.mass_deletion(&base.files, shared_folder::log_path(context).as_ref())
        {
            self.ask(Concern::MassDeletion, gone)?;
        }
        let writes = !context.flags.dry_run;
        let has_news = tip.commit.is_none() || !plan.outgoing.is_empty();
        let sent = (writes && has_news).then(|| self.commit(&tip, &mut plan)).transpose()?;
        if self.outcome.offline {
            self.outcome.waiting = outgoing;
            self.changes = (!writes).then(Vec::new);
            return Ok(true);
        }

        let watermark = Watermark::new(tip.commit.clone(), sent.clone(), &theirs, &plan.base);
        if !self.pull(&ours, &plan, &base, &tip, &watermark)? {
            return Ok(false);
        }
        if writes {
            self.record(&tip, sent.as_ref(), &plan)?;
            if sent.is_some() {
                if let Err(cause) = repository.push(remote, &tip.branch)? {
                    return self.refused(tip, &cause).map(|()| false);
                }
                repository.point(BASE, PENDING)?;
            }
            self.note_the_time(ours.last_operation)?;
            if has_news || !plan.incoming.is_empty() {
                repository.tidy();
            }
        }
        self.outcome.pushed = outgoing;
        Ok(true)
    }

    fn place(&self, name: &str) -> PathBuf {
        shared_folder::place(&self.share.context, name)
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
                (self.outcome.offline, self.outcome.offline_cause) = (true, Some(cause));
                Ok(Tip { branch: String::new(), commit: self.repository.resolve(FETCHED)? })
            }
        }
    }

    fn their_tree(&self, tip: &Tip) -> Result<Tree> {
        let Some(commit) = &tip.commit else { return Ok(Tree::new()) };
        let Share { context, remote, .. } = self.share;
        let tree = self.repository.tree(commit)?;
        let mode = Manifest::read(self.repository, &tree, remote)?.mode;
        if mode == context.scope.layout.mode {
            return Ok(tree);
        }
        Err(Error::new(
            ErrorKind::Config,
            format!("{} is shared in {} mode", remote.shown, mode.name()),
        )
        .with_hint("`agent-notes memory sync --remote URL` pins that mode to this directory"))
    }

    /// Holds the id of the newest operation in the undo history when the last sync read the folder.
    fn last_sync_file(&self) -> PathBuf {
        manifest::state_folder(&self.share.context).join("last-sync")
    }

    /// That id, and when that sync ended.
    fn last_sync(&self) -> (u64, Option<SystemTime>) {
        let place = self.last_sync_file();
        let id = std::fs::read_to_string(&place).ok().and_then(|text| text.parse().ok());
        (id.unwrap_or(0), place.metadata().and_then(|about| about.modified()).ok())
    }

    fn note_the_time(&self, last_operation: u64) -> Result<()> {
        let place = self.last_sync_file();
        file::replace_private(&place, &[last_operation.to_string().as_bytes()]).at("write", &place)
    }

    /// Asks before an accident is shared, or with `--restore` has it taken back.
    fn check_for_accidents(
        &mut self,
        base: &mut Base,
        ours: &Folder,
        trail: &Trail,
        last_sync: Option<SystemTime>,
        blobs: &mut Blobs,
    ) -> Result<()> {
        let (context, is_thorough) = (&self.share.context, self.request.restore);
        let accidents =
            Inquiry { context, base, ours, trail, last_sync, is_thorough }.run(blobs)?;
        if !self.request.restore {
            self.ask(Concern::CutShort, accidents.cut_files())?;
            return self.ask(Concern::PutBack, accidents.put_back_files());
        }
        base.deletes_nothing = true;
        if !accidents.put_back_files().is_empty() {
            base.overlap = Overlap::Possible;
        }
        accidents.take_back(base, blobs)
    }

    fn hold_back(&mut self, plan: &mut RoundPlan, theirs: &Tree, blobs: &mut Blobs) -> Result<()> {
        let env = &self.share.context.env;
        let is_vouched_for = |name: &String| {
            let place = file::real_path(&self.place(name));
            let names_it =
                |given: &String| given == name || file::real_path(&env.absolute(given)) == place;
            let given = self.request.keep_secrets.as_ref();
            given.is_some_and(|files| files.is_empty() || files.iter().any(names_it))
        };
        let mut held = Vec::new();
        for Suspect { name, line, suspicion } in held::suspects(plan, theirs, blobs)? {
            let path = self.place(&name);
            match suspicion {
                Suspicion::Secret if is_vouched_for(&name) => {}
                Suspicion::ConflictMarkers if self.request.sends_markers => {
                    env.warn(format!(
                        "{}:{line} is shared with its conflict markers",
                        path.display()
                    ));
                }
                reason => {
                    plan.hold_back(&name);
                    held.push(Held { path, line, reason });
                }
            }
        }
        self.outcome.held = held;
        Ok(())
    }

    /// Where nothing is pushed yet, in a dry run or offline, the question is only announced.
    fn ask(&mut self, concern: Concern, files: Vec<&String>) -> Result<()> {
        let files: Vec<String> = files.into_iter().cloned().collect();
        let known = self.agreed.len();
        self.agreed.extend(files.iter().map(|file| (concern, file.clone())));
        let Share { context, remote, .. } = self.share;
        if self.agreed.len() == known {
            return Ok(());
        }
        if !context.flags.dry_run && !self.outcome.offline {
            return (self.confirm)(&Question { concern, remote: remote.shown.clone(), files });
        }
        let what = match concern {
            Concern::FirstPush => return Ok(()),
            Concern::MassDeletion => "missing here",
            Concern::CutShort => "emptied or cut short here",
            Concern::PutBack => "older here than at the last sync",
        };
        context
            .env
            .warn(format!("sync will ask before it pushes what is {what}: {}", files.join(", ")));
        Ok(())
    }

    /// Unpushed commits are replaced, not built on, so what was taken out of the folder in the
    /// meantime does not reach the remote through the history.
    fn commit(&self, tip: &Tip, plan: &mut RoundPlan) -> Result<Id> {
        let context = &self.share.context;
        let message = match tip.commit {
            Some(_) => format!("Sync {}\n", count(plan.outgoing.len(), "file")),
            None => format!("Share {}\n", context.scope.project.name),
        };
        if tip.commit.is_none() {
            let manifest = [Manifest::of(context).text()];
            let id = self.repository.store(manifest.iter())?.pop();
            plan.outgoing.insert(MANIFEST.to_owned(), id);
        }
        let project =
            context.scope.repository.as_ref().map_or(&context.env.cwd, |it| &it.work_tree);
        self.repository.commit(project, tip.commit.as_deref(), &message, &plan.outgoing)
    }

    /// Applies what comes in. `false`, with nothing written, if the folder has changed meanwhile.
    fn pull(
        &mut self,
        ours: &Folder,
        plan: &RoundPlan,
        base: &Base,
        tip: &Tip,
        watermark: &Watermark,
    ) -> Result<bool> {
        let context = &self.share.context;
        let authors = match tip.commit.as_ref().filter(|_| !plan.incoming.is_empty()) {
            Some(tip) => self.repository.authors(base.commit.as_ref(), tip)?,
            None => Vec::new(),
        };
        let pull = Pull { authors, also_pushed: !plan.outgoing.is_empty() };
        let saved = self.share.save()?;
        let applied = ours.apply(context, plan, &pull, watermark)?;
        let Some(fills_trash) = applied.report else { return Ok(false) };
        self.changes = applied.changes.map(|own| own.into_iter().chain(saved).collect());

        let place = |name: &String| shared_folder::place(context, name);
        let outcome = &mut self.outcome;
        outcome.pulled.extend(plan.incoming.keys().map(place));
        outcome.conflicts.extend(plan.conflicts.iter().map(|it| Unmerged {
            path: place(&it.name),
            copy: place(&it.copy),
            kind: it.kind,
        }));
        outcome.followed.extend(
            plan.followed.iter().map(|(from, to)| Followed { from: place(from), path: place(to) }),
        );
        outcome.revived.extend(plan.revived.iter().map(place));
        outcome.caught_up |= base.footing == Footing::PutBack && !plan.incoming.is_empty();
        if fills_trash {
            outcome.trash = Some(Store::trash(&context.scope));
        }
        Ok(true)
    }

    fn record(&self, tip: &Tip, sent: Option<&Id>, plan: &RoundPlan) -> Result<()> {
        let pushed = plan.pushed_base();
        let base = tip.commit.as_deref().map(|commit| (BASE, commit, &plan.base));
        let pending =
            sent.or(tip.commit.as_ref()).map(|commit| (PENDING, commit.as_str(), &pushed));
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
            format!("{} refused the push: {cause}", self.share.remote.shown),
        )
        .with_hint("your notes are committed here; check that you may push, then sync again"))
    }
}

pub fn unreachable(remote: &Remote, cause: &str) -> Error {
    Error::new(ErrorKind::Source, format!("cannot read {}: {cause}", remote.shown))
        .with_hint("check the address and your git credentials; `git ls-remote URL` must work")
}
