//! What has become of a branch, and what the current one has changed. A *trunk* is a branch that
//! others are merged into, and that is itself never finished.

use super::Repository;

/// The trunks, besides the one that a remote's `HEAD` names.
const USUAL_TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];
/// How the reflog's lines start for work that was done on a branch itself.
const OWN_WORK: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
/// More files would not fit on a command line.
const MOST_FILES: usize = 200;

/// How a branch has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// With the time of its last commit, in seconds since 1970.
    Merged(i64),
    Gone,
}

/// The local and remote branches of a repository.
pub struct Branches<'a> {
    git: &'a Repository,
    refs: Vec<Reference>,
    /// The branches that the remotes' `HEAD` name.
    defaults: Vec<String>,
}

struct Reference {
    /// `refs/heads/NAME` or `refs/remotes/REMOTE/NAME`.
    full: String,
    /// The reference that it stands for, as a remote's `HEAD` does.
    target: String,
    is_upstream_gone: bool,
    time: i64,
}

impl Reference {
    fn is_local(&self) -> bool {
        self.full.starts_with("refs/heads/")
    }
}

fn short_name(full: &str) -> &str {
    let remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    full.strip_prefix("refs/heads/").or_else(remote).unwrap_or_default()
}

impl<'a> Branches<'a> {
    /// `None` if git cannot tell.
    pub fn of(git: &'a Repository) -> Option<Self> {
        let format = "--format=%(refname)\t%(symref)\t%(upstream:track)\t%(committerdate:unix)";
        let listing = git.ask(&["for-each-ref", format, "refs/heads", "refs/remotes"])?;
        let parse = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
            [full, target, track, time] => Some(Reference {
                full: full.to_owned(),
                target: target.to_owned(),
                is_upstream_gone: track == "[gone]",
                time: time.parse().unwrap_or_default(),
            }),
            _ => None,
        };
        let refs: Vec<Reference> = listing.lines().filter_map(parse).collect();
        let targets = refs.iter().filter(|it| !it.target.is_empty());
        let defaults = targets.map(|it| short_name(&it.target).to_owned()).collect();
        Some(Self { git, refs, defaults })
    }

    pub fn is_trunk(&self, name: &str) -> bool {
        USUAL_TRUNKS.contains(&name) || self.defaults.iter().any(|default| default == name)
    }

    /// Their full names.
    fn trunks(&self) -> Vec<&str> {
        let names = self.refs.iter().map(|it| it.full.as_str());
        names.filter(|full| self.is_trunk(short_name(full))).collect()
    }

    /// `None` while work on the branch may go on.
    pub fn fate(&self, name: &str) -> Option<Fate> {
        if self.is_trunk(name) {
            return None;
        }
        // The local branch sorts first.
        let Some(branch) = self.refs.iter().find(|it| short_name(&it.full) == name) else {
            // A branch has no reference before its first commit.
            return (self.git.branch().as_deref() != Some(name)).then_some(Fate::Gone);
        };
        let is_in = |trunk: &str| self.is_merged(branch, trunk);
        if self.trunks().into_iter().any(is_in) {
            return Some(Fate::Merged(branch.time));
        }
        branch.is_upstream_gone.then_some(Fate::Gone)
    }

    fn is_merged(&self, branch: &Reference, trunk: &str) -> bool {
        if self.git.ask(&["merge-base", "--is-ancestor", &branch.full, trunk]).is_some() {
            // A branch that was only just made is in the trunk too.
            return self.has_own_work(branch);
        }
        // After a squash or a rebase, the trunk has what the branch made of its files.
        let files = self.files_since(trunk, &branch.full);
        let mut same = vec!["--literal-pathspecs", "diff-tree", "-r", "--quiet", trunk];
        same.extend([branch.full.as_str(), "--"]);
        same.extend(files.iter().map(String::as_str));
        (1..=MOST_FILES).contains(&files.len()) && self.git.ask(&same).is_some()
    }

    fn has_own_work(&self, branch: &Reference) -> bool {
        if !branch.is_local() {
            return true;
        }
        let log = self.git.ask(&["reflog", "show", "--format=%gs", &branch.full, "--"]);
        let log = log.unwrap_or_default();
        let fetched = format!("/{}", short_name(&branch.full));
        let is_work = |line: &str| {
            OWN_WORK.iter().any(|start| line.starts_with(start))
                || (line.starts_with("branch: Created from") && line.ends_with(&fetched))
        };
        // Git drops the lines of a branch that has long been idle.
        log.is_empty() || log.lines().any(is_work)
    }

    /// The files that `tip` has changed since it left `trunk`.
    fn files_since(&self, trunk: &str, tip: &str) -> Vec<String> {
        let range = format!("{trunk}...{tip}");
        let listing = self.git.ask(&["diff", "--name-only", "--no-renames", "-z", &range, "--"]);
        listing.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// What is not committed, and then what the current branch has committed, from the top of the work tree.
    pub fn changed_files(&self) -> Vec<String> {
        let status =
            ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall"];
        let listing = self.git.ask(&status).unwrap_or_default();
        let rows = listing.split_terminator('\0');
        let mut files: Vec<String> =
            rows.filter_map(|row| Some(row.get(3..)?.to_owned())).collect();
        if self.git.branch().is_none_or(|name| !self.is_trunk(&name)) {
            // It has the least to show against the trunk that it started from.
            let committed = self.trunks().into_iter().map(|trunk| self.files_since(trunk, "HEAD"));
            files.extend(committed.min_by_key(Vec::len).unwrap_or_default());
        }
        files
    }
}
