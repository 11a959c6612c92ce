//! What the fuzzer checks. This is a module of the product, compiled only with `--cfg fuzzing`.
//! To add a target, add an arm to [`run`] and a folder of that name in `seeds/`.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use crate::config::{Context, Flags};
use crate::env::{Env, Silent};
use crate::hook::payload;
use crate::note::emit::Field;
use crate::note::{Frontmatter, Note, RELATED, digest};
use crate::search::{Asked, Search};
use crate::store::Walk;
use crate::text::decode;
use crate::vault::Vault;

static ENV: LazyLock<Env> = LazyLock::new(|| Env::read(Arc::new(Silent)).unwrap());

/// A small vault in the fuzzer's own HOME, old enough to be cached.
static CONTEXT: LazyLock<Context> = LazyLock::new(|| {
    let folder = ENV.home.join("vault");
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in [
        ("a.md", "---\ntags: [money]\n---\n# Prices\n\nInteger cents since 9 March. [[b#Retry]]"),
        ("b.md", "# Queue\n\n## Retry\n\nPostgres retries camelCase jobs. 日本語のノート ^id"),
        ("c.md", "Señal, café and cents. [queue](b.md) #ops"),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    std::thread::sleep(std::time::Duration::from_millis(100));
    Context::new(ENV.clone(), Flags { dir: Some(folder), ..Flags::default() }).unwrap()
});

/// Runs one input through the chosen target. A panic is a find.
pub fn run(input: &[u8]) {
    match ENV.var("FUZZ_TARGET").unwrap_or_default() {
        "frontmatter" => frontmatter(&decode(input).0),
        "links" => links(input),
        "query" => query(&String::from_utf8_lossy(input)),
        "cache" => cache(input),
        "hook" => hook(input),
        other => panic!("no target is called {other:?}"),
    }
}

/// An edit of a property is refused, or gives that value and keeps the body. The last line is the value.
fn frontmatter(text: &str) {
    let note = Note::parse(text);
    assert_eq!(Frontmatter::skip(text), note.front.end);
    let value = text.lines().last().unwrap_or_default();
    let keys = note.front.properties.0.iter().map(|(key, _)| key.as_str());
    for key in keys.take(4).chain(["fresh"]) {
        for field in [Field::infer(value), Field::List(vec![value.to_owned()])] {
            if let Ok(edited) = note.set_property(key, &field) {
                let front = Frontmatter::parse(&edited);
                assert_eq!(front.properties.get(key), Some(&field.value()));
                assert_eq!(&edited[front.end..], note.body());
            }
        }
        let others = [note.unset_property(key), note.add_items(key, &[value.to_owned()])];
        others.iter().flatten().for_each(|edited| assert!(edited.ends_with(note.body())));
    }
    digest("", text.as_bytes());
}

/// Links lie where they say, can be pointed elsewhere, and an append discards nothing.
fn links(input: &[u8]) {
    digest("", input);
    let text = decode(input).0;
    let note = Note::parse(&text);
    let mut splices = Vec::new();
    for link in &note.markup.links {
        assert!(text[link.span.clone()].contains('[') || link.property.is_some());
        assert_eq!(link.line, text[..link.span.start].matches('\n').count() + 1);
        let in_table = note.markup.in_table(link.span.start);
        splices.push(link.retarget(&text, "new/Näme", Some("label"), in_table));
    }
    assert_eq!(note.spliced(splices).contains("new/N"), {
        !note.markup.links.is_empty() || text.contains("new/N")
    });
    assert!(note.append("More.").starts_with(&*text));
    assert!(note.append_to_section(RELATED, "- [[x]]").len() > text.len());
    assert!(note.replace_text("New.").starts_with(&text[..note.front.end]));
    note.entries();
    if let Some(heading) = note.markup.headings.last() {
        note.replace_section(heading, "New.");
    }
}

/// A payload counts once it is whole and no sooner, which is how a hook knows when to stop reading.
fn hook(input: &[u8]) {
    if let Some(parsed) = payload::parse(input) {
        let whole = input.trim_ascii_end();
        assert_eq!(payload::parse(whole), Some(parsed));
        assert_eq!(payload::parse(&whole[..whole.len() - 1]), None);
    }
}

fn search(vault: &Vault, asked: Asked) -> Vec<(String, f32)> {
    let search = Search { asked, limit: 5, wanted: &|_| true, boost: &|_| 1.0, meaning: None };
    let matches = search.run(vault).unwrap().matches;
    matches.iter().map(|found| (found.note.path.to_string(), found.score)).collect()
}

/// Any text is a valid query, with scores that can be ordered.
fn query(text: &str) {
    thread_local!(static VAULT: Vault<'static> = Vault::open(&CONTEXT).unwrap());
    VAULT.with(|vault| {
        for asked in [Asked::Words(text), Asked::Like(text)] {
            assert!(search(vault, asked).iter().all(|(_, score)| score.is_finite()));
        }
    });
}

/// No damage to the cache changes an answer. Each four bytes of input are one piece of damage.
fn cache(input: &[u8]) {
    fn answers() -> String {
        let vault = Vault::open(&CONTEXT).unwrap();
        let notes: Vec<_> =
            vault.notes.iter().map(|note| (&note.card, note.summary(), note.outline())).collect();
        format!("{notes:?} {:?}", search(&vault, Asked::Words("cents retry postgers")))
    }
    static SOUND: LazyLock<(String, Vec<(PathBuf, Vec<u8>)>)> = LazyLock::new(|| {
        let expected = answers();
        let (found, _) = Walk { top: &ENV.cache_dir, stamps: false, skip: &|_| false }
            .run(crate::vault_path::VaultPath::TOP);
        let packs = found.iter().filter(|file| !file.path.ends_with("origin"));
        let paths = packs.map(|file| file.path.on_disk(&ENV.cache_dir));
        (expected, paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect())
    });
    let (expected, mut files) = SOUND.clone();
    let count = files.len();
    assert!(count >= 2, "the notes and the index are cached");
    for &[how, low, high, value] in input.as_chunks().0 {
        let bytes = &mut files[usize::from(how >> 2) % count].1;
        let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
        match how & 3 {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, value),
            _ => bytes.get_mut(at).into_iter().for_each(|byte| *byte = value),
        }
    }
    for (path, bytes) in files {
        // Replacing a file by truncation makes some file systems flush it.
        let _ = fs::remove_file(&path);
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(answers(), expected);
}
