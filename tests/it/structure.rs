//! The code keeps to the map and the rules of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

use crate::harness::snapshot;

/// A module or an item, from the crate's root: `["note", "link", "Link"]`.
type Name = Vec<String>;

/// One file of `src/`, without its tests.
struct Module {
    source: String,
    items: Vec<Item>,
}

fn modules() -> BTreeMap<Name, Module> {
    let mut all = BTreeMap::new();
    for (file, bytes) in snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let name: Name = file
            .trim_end_matches(".rs")
            .split('/')
            .filter(|part| *part != "mod")
            .map(String::from)
            .collect();
        if name.iter().any(|part| ["lib", "main", "tests"].contains(&part.as_str())) {
            continue;
        }
        let whole = String::from_utf8(bytes).unwrap();
        let mut items = syn::parse_file(&whole).unwrap().items;
        items.retain(|item| !matches!(item, Item::Mod(inner) if inner.ident == "tests"));
        let source = whole.split("mod tests {").next().unwrap().to_owned();
        all.insert(name, Module { source, items });
    }
    all
}

/// Every path that is written in a file, in a `use` or elsewhere.
#[derive(Default)]
struct Paths(Vec<Name>);

impl Paths {
    fn add_tree(&mut self, mut start: Name, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => {
                start.push(path.ident.to_string());
                self.add_tree(start, &path.tree);
            }
            UseTree::Group(group) => {
                group.items.iter().for_each(|it| self.add_tree(start.clone(), it))
            }
            UseTree::Name(syn::UseName { ident })
            | UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push([start, vec![ident.to_string()]].concat());
            }
            UseTree::Glob(_) => self.0.push(start),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Name::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A macro's arguments are read as expressions where they can be.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let parser = syn::punctuated::Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
        call.parse_body_with(parser)
            .iter()
            .flatten()
            .for_each(|argument| self.visit_expr(argument));
    }
}

/// `path`, as written in `module`, from the crate's root. `None` for a local name or another crate's.
fn absolute(all: &BTreeMap<Name, Module>, module: &Name, path: &[String]) -> Option<Name> {
    let ups = path.iter().take_while(|part| *part == "super").count();
    match path.first()?.as_str() {
        "crate" => Some(path[1..].to_vec()),
        "self" => Some([module, &path[1..]].concat()),
        "super" => Some([&module[..module.len() - ups], &path[ups..]].concat()),
        _ => (path.len() > 1 && all.contains_key(&[module, &path[..1]].concat()))
            .then(|| [module, path].concat()),
    }
}

/// Each module with each other that it uses. A name that a parent hands on counts for its home.
fn uses(all: &BTreeMap<Name, Module>) -> BTreeSet<(Name, Name)> {
    let mut homes: BTreeMap<Name, Name> = BTreeMap::new();
    let mut named = Vec::new();
    for (name, module) in all {
        for item in &module.items {
            let mut paths = Paths::default();
            paths.visit_item(item);
            for path in paths.0.iter().filter_map(|path| absolute(all, name, path)) {
                if let (Item::Use(_), Some(last)) = (item, path.last()) {
                    homes.insert([name.clone(), vec![last.clone()]].concat(), path.clone());
                }
                named.push((name.clone(), path));
            }
        }
    }
    let module_of =
        |path: &Name| (1..=path.len()).rev().find(|&length| all.contains_key(&path[..length]));
    let resolve = |(user, mut path): (Name, Name)| {
        while let Some(home) = path.get(..module_of(&path)? + 1).and_then(|item| homes.get(item)) {
            path = home.clone();
        }
        Some((user, path[..module_of(&path)?].to_vec()))
    };
    named.into_iter().filter_map(resolve).collect()
}

#[test]
fn no_import_points_up_a_layer() {
    let rows = include_str!("../../docs/architecture.md").lines().filter_map(|line| {
        let mut cells = line.split('|').skip(1).map(str::trim);
        let layer: u8 = cells.next()?.parse().ok()?;
        Some((cells.next()?.trim_matches('`'), layer))
    });
    let layers: BTreeMap<&str, u8> = rows.collect();
    let layer = |name: &Name| {
        *layers.get(&*name[0]).unwrap_or_else(|| panic!("docs/architecture.md lacks `{}`", name[0]))
    };
    let all = modules();
    assert_eq!(
        BTreeSet::from_iter(all.keys().map(|name| &*name[0])),
        layers.keys().copied().collect()
    );
    let uses = uses(&all);
    assert!(uses.len() > 50);
    let upward: Vec<_> = uses.iter().filter(|(user, used)| layer(used) > layer(user)).collect();
    assert!(upward.is_empty(), "these use a higher layer: {upward:?}");
}

#[test]
fn no_modules_use_each_other_in_a_circle_at_any_depth() {
    // A use counts between the two modules in which the names part. A module and its parent are one.
    let siblings = |(user, used): (Name, Name)| {
        let parting = user.iter().zip(&used).position(|(a, b)| a != b)?;
        Some((user[..=parting].join("::"), used[..=parting].join("::")))
    };
    let mut uses: BTreeSet<(String, String)> =
        uses(&modules()).into_iter().filter_map(siblings).collect();
    assert!(
        uses.contains(&("note::markup".into(), "note::link".into())),
        "names that are handed on are followed"
    );
    // What is left after removing every use that leads nowhere, or comes from nowhere, is a circle.
    while let Some(loose) = uses
        .iter()
        .find(|(from, to)| {
            uses.iter().all(|(user, _)| user != to) || uses.iter().all(|(_, used)| used != from)
        })
        .cloned()
    {
        uses.remove(&loose);
    }
    assert_eq!(uses, BTreeSet::new());
}

/// A file of `cli/commands` and its type are named after their command, and so are MCP's tools.
fn is_named_after_a_command(module: &Name) -> bool {
    ["cli::commands::", "mcp::reading", "mcp::writing"]
        .iter()
        .any(|start| module.join("::").starts_with(start))
}

#[test]
fn no_two_modules_or_public_types_share_a_name() {
    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (name, module) in modules().iter().filter(|(name, _)| !is_named_after_a_command(name)) {
        let types = module.items.iter().filter_map(|item| match item {
            Item::Struct(syn::ItemStruct { ident, vis: syn::Visibility::Public(_), .. })
            | Item::Enum(syn::ItemEnum { ident, vis: syn::Visibility::Public(_), .. }) => {
                Some(ident.to_string())
            }
            _ => None,
        });
        // Every use case has these two, and they are always written behind its name.
        for own in
            types.filter(|own| own != "Request" && own != "Report").chain(name.last().cloned())
        {
            homes.entry(own).or_default().push(name.join("::"));
        }
    }
    homes.retain(|_, homes| homes.len() > 1);
    assert_eq!(homes, BTreeMap::new());
}

#[test]
fn each_rule_has_one_home() {
    let rules: [(&str, &[&str]); 7] = [
        (r"Mode::(Local|Obsidian|Wiki)", &["config"]),
        (
            r#"(\.property|properties\s*\.(text|list|get)|\.with|_property|add_items)\(\s*"[a-z]"#,
            &["source"],
        ),
        (r#"\.(set|unset|list_link)\(\s*&?\w+,\s*""#, &[]),
        (r"Parser::new_ext", &["note::blocks", "graph::render"]),
        (r#""(## )?Update ""#, &["note::body"]),
        (r"Clean::keeping_secrets", &["write::compose"]),
        (r"io::stdout\(\)|stream::stdout\(\)", &["cli::output", "hook"]),
    ];
    let all = modules();
    for (pattern, homes) in rules {
        let pattern = regex::Regex::new(pattern).unwrap();
        for (name, module) in &all {
            let name = name.join("::");
            let is_home = homes.iter().any(|home| name.starts_with(home));
            let found = pattern.find(&module.source).map(|found| found.as_str());
            assert!(is_home || found.is_none(), "{name} has {found:?}, which belongs in {homes:?}");
        }
    }
}
