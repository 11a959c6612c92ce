//! A file or folder on this machine that is no longer what was ingested, so that the pages that
//! were written from it may be wrong. A source that is not on this machine is passed over.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::lint::{Finding, Survey};
use crate::note::keys;
use crate::platform::Stamp;
use crate::secrets::{is_credential_file, redact};
use crate::source::{self, ListedFolder, Options, Source, VersionHash};
use crate::store::{self, file};
use crate::text::{count, distinct, some_of};
use crate::vault::raw::{self, Original};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

/// An original, with its raw file.
type Stored<'v> = (&'v VaultPath, &'v Original);

pub const NAME: &str = "changed-source";

pub fn check(survey: &Survey) -> Vec<Finding> {
    survey.notes().filter_map(|page| finding(survey, page)).collect()
}

fn finding(survey: &Survey, page: &Entry) -> Option<Finding> {
    let vault = survey.vault;
    let (ingested, origin) = (page.property(keys::SOURCE_HASH)?, page.property(keys::ORIGIN)?);
    let place = place_of(vault, origin)?;
    let today = Today::of(vault, &place).filter(|today| today.version != ingested)?;
    let mut stored = vault.originals_of(page);
    stored.retain(|(_, original)| original.is_in_chunk() || raw::is_text(origin));
    let (mut changed, mut what) = (stored.clone(), Vec::new());
    if stored.iter().any(|(_, original)| original.is_in_chunk()) {
        let added;
        (changed, added) = today.compare(vault, &place, stored)?;
        if place.is_dir() && !changed.is_empty() {
            let names = distinct(changed.iter().map(|(_, original)| original.name.clone()));
            what.push(format!("{} changed or went", some_of(&names)));
        }
        what.extend((added > 0).then(|| count(added, "new file")));
    }
    let pages = written_from(survey, page, &changed);
    what.extend((!pages.is_empty()).then(|| format!("this bears on {}", pages.join(", "))));
    let what = if what.is_empty() { "" } else { &format!(": {}", what.join("; ")) };
    let message = format!("{origin} has changed since it was ingested{what}");
    let help = format!("run `agent-notes memory ingest` on {}", place.display());
    Some(Finding::at(&page.path, 1, message, help))
}

/// Where the source lies. A page may come from anyone, so a confined command reads only the
/// repository and `raw/`.
fn place_of(vault: &Vault, origin: &str) -> Option<PathBuf> {
    let (context, scope) = (vault.context, &vault.context.scope);
    let work_tree = scope.repository.as_ref().map(|repository| &repository.work_tree);
    let place = match origin.split_once('/').unwrap_or((origin, "")) {
        ("raw", _) => vault.absolute(vault.raw_file_at(origin)?),
        (".", inner) => work_tree?.join(inner),
        ("~", inner) => context.env.home.join(inner),
        _ => Some(PathBuf::from(origin)).filter(|place| place.is_absolute())?,
    };
    let within = |top: &Path| file::real_path(&place).starts_with(file::real_path(top));
    let is_allowed = !context.flags.confined
        || origin.starts_with("raw/")
        || within(work_tree.unwrap_or(&context.env.cwd));
    (is_allowed && place.exists()).then_some(place)
}

/// The notes that rest on the `changed` originals of a source. Without `raw/`, those are all the
/// notes that its ingest wrote.
fn written_from(survey: &Survey, source: &Entry, changed: &[Stored]) -> Vec<String> {
    let vault = survey.vault;
    let mut files: HashSet<&VaultPath> = changed.iter().map(|(file, _)| *file).collect();
    let dropped = source.property(keys::ORIGIN).and_then(|origin| vault.raw_file_at(origin));
    files.extend(dropped);
    let is_changed = |file: &VaultPath, own: Option<&Original>| match own {
        Some(own) => changed.iter().any(|(other, it)| *other == file && it.id == own.id),
        None => files.contains(file),
    };
    let rests_on_them = |page: &&Entry| {
        if vault.scope.layout.raw().is_none() {
            let links = page.outline().links.iter();
            let mut opened =
                links.filter_map(|it| vault.resolver().resolve(&page.path, &it.target));
            return page.property(keys::TEXT_HASH).is_some()
                && page.path != source.path
                && opened.any(|to| source.path == to);
        }
        vault.may_rest_on(page, &files) && {
            let text = survey.text(&page.path);
            vault.grounds(page, &text).iter().any(|it| is_changed(&it.file, it.original))
        }
    };
    survey.notes().filter(rests_on_them).map(|page| vault.describe(page)).collect()
}

/// What an ingest of a source would store now.
#[derive(Serialize, Deserialize)]
struct Today {
    /// Stands for the stamps of its files.
    stamps: u64,
    version: String,
    /// The name of each original, by its [`raw::identity`].
    originals: Vec<(u64, String)>,
}

impl Today {
    /// The source is read only if one of its files has another stamp than the last time.
    fn of(vault: &Vault, place: &Path) -> Option<Self> {
        let (context, name) = (vault.context, place.to_string_lossy());
        let options = Options { is_offline: true, ..Options::of(context) };
        let mut files = vec![place.to_owned()];
        if place.is_dir() {
            files = ListedFolder::list(place, &options)
                .ok()?
                .names()
                .map(|it| place.join(it))
                .collect();
        }
        let (mut seen, mut is_settled, now) = (Vec::new(), true, context.env.system_time());
        for (file, metadata) in files.iter().filter_map(|it| Some((it, it.metadata().ok()?))) {
            let stamp = Stamp::of(&metadata);
            is_settled &= stamp.is_settled(now);
            seen.extend(file.as_os_str().as_encoded_bytes());
            seen.extend(stamp.numbers().map(u64::to_le_bytes).as_flattened());
        }
        let stamps = store::hash(&seen);
        let cache = format!("source-{:016x}", store::hash(name.as_bytes()));
        let cached =
            vault.cache.load(&cache).and_then(|it| postcard::from_bytes(it.section(0)?).ok());
        if let Some(today) = cached.filter(|today: &Self| today.stamps == stamps) {
            return Some(today);
        }
        log::debug!("lint: {name} is read, to compare it with what was ingested");
        let source = if place.is_dir() { Source::Folder } else { Source::File }(place.to_owned());
        let (mut version, mut originals) = (VersionHash::default(), Vec::new());
        let read = source::read(&context.env.silent(), &source, &options, |part| {
            let name = redact(&part.name).text;
            version.add(&name, &part.text);
            let identity =
                |(line, text)| (raw::identity(&name, line, text), raw::stored_name(&name));
            originals.extend(raw::runs(&part.text).map(identity));
            Ok(())
        });
        read.inspect_err(|error| log::debug!("lint: {error}")).ok()?;
        let today = Self { stamps, version: version.hash(), originals };
        if is_settled && let Ok(bytes) = postcard::to_stdvec(&today) {
            vault.cache.save(&cache, &[bytes]);
        }
        Some(today)
    }

    /// The `stored` originals that have changed or gone, and the number of new files. `None` if
    /// there is neither, or if this is another folder of the same name.
    fn compare<'v>(
        &self,
        vault: &Vault,
        place: &Path,
        mut stored: Vec<Stored<'v>>,
    ) -> Option<(Vec<Stored<'v>>, usize)> {
        let (now, names): (HashSet<u64>, HashSet<&String>) =
            self.originals.iter().map(|(hash, name)| (*hash, name)).unzip();
        let known: HashSet<&String> = stored.iter().map(|(_, original)| &original.name).collect();
        let added = names.difference(&known).count();
        // An ingest with `--keep-secrets` has stored more than is read here.
        let differs_in_secrets = |file: &VaultPath, it: &Original| {
            if !names.contains(&it.name) {
                let file = place.join(&it.name);
                return is_credential_file(&file) && file.exists();
            }
            let text = vault.or_warn(vault.original_text(file, it)).unwrap_or_default();
            now.contains(&raw::identity(&it.name, it.first_line, &redact(&text).text))
        };
        stored.retain(|(file, it)| !now.contains(&it.hash) && !differs_in_secrets(file, it));
        let is_another = place.is_dir() && added == names.len();
        (!is_another && (added > 0 || !stored.is_empty())).then_some((stored, added))
    }
}
