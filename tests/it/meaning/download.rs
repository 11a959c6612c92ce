//! When and how the model is fetched.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::web::{Request, Server, response};
use crate::harness::{World, put, snapshot};
use crate::tiny_model;

const DEFAULT: &str = "sentence-transformers--all-MiniLM-L6-v2";
const WORDS_ALONE: &str = "searching by words alone";

/// Two notes, a model called `test/tiny`, and the folder that holds it for a hub to serve.
fn world() -> (World, PathBuf) {
    let world = World::plain(&[("a.md", "zebra"), ("b.md", "otter")]);
    world.run(&["config", "set", "search.model", "test/tiny"]).ok();
    let model = world.top.join("model");
    tiny_model::write(&model, 1);
    (world, model)
}

fn file_of(model: &Path, request: &Request) -> Option<Vec<u8>> {
    fs::read(model.join(request.path.splitn(6, '/').nth(5)?)).ok()
}

fn serve(model: &Path, request: &Request) -> Vec<u8> {
    let Some(bytes) = file_of(model, request) else { return response("404 Not Found", b"") };
    let etag = format!("ETag: \"{}\"", bytes.iter().map(|byte| u64::from(*byte)).sum::<u64>());
    let Some(range) = request.headers.get("range") else {
        return response(&format!("200 OK\r\n{etag}"), &bytes);
    };
    let start: usize = range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
    let range = format!("Content-Range: bytes {start}-{}/{}", bytes.len() - 1, bytes.len());
    response(&format!("206 Partial Content\r\n{etag}\r\n{range}"), &bytes[start..])
}

fn hub(world: &mut World, model: &Path) -> Server {
    let model = model.to_owned();
    let server = Server::start(move |request| serve(&model, request));
    world.set("HF_ENDPOINT", &server.url);
    server
}

fn weights_asked(hub: &Server) -> Vec<Request> {
    hub.requests().into_iter().filter(|it| it.path.ends_with("model.safetensors")).collect()
}

fn warnings(world: &World) -> String {
    world.memory(&["query", "zebra", "--semantic"]).ok().err
}

#[test]
fn the_model_is_fetched_once_and_only_when_asked_for() {
    let (mut world, model) = world();
    let hub = hub(&mut world, &model);
    world.found(&["zebra"]);
    world.run(&["config", "set", "search.semantic", "true"]).ok();
    let unasked = world.memory(&["query", "zebra"]).ok();
    assert!(unasked.err.contains("index --embed") && unasked.out.contains("(1 found)"));
    world.memory(&["index"]).ok();
    world.memory(&["index", "--embed", "--dry-run"]).ok();
    world.run(&["doctor"]).fails(1, "is not downloaded yet");
    assert!(hub.requests().is_empty());

    let first = world.memory(&["query", "zebra", "--semantic", "--json"]).ok();
    assert_eq!((first.err.as_str(), &first.json()["results"][0]["title"]), ("", &"a".into()));
    assert_eq!(world.json(&["query", "zebra"]), first.json());
    assert_eq!(world.json(&["query", "zebra", "--no-cache"]), first.json());
    assert_eq!(hub.requests().len(), 4);
    assert_eq!(hub.requests()[0].path, "/test/tiny/resolve/main/config.json");

    world.write("c.md", "zebra zebra");
    assert_eq!(world.json(&["index", "--embed"])["vectors"]["whole"], 3);
    assert_eq!(world.json(&["query", "zebra"]), world.json(&["query", "zebra", "--no-cache"]));
    assert_eq!(hub.requests().len(), 4);
}

#[test]
fn install_fetches_it_with_semantic_and_not_with_yes_alone() {
    let (mut world, model) = world();
    world.folder = world.top.join("unused");
    let hub = hub(&mut world, &model);
    let is_on = || world.run(&["config", "get", "search.semantic"]).ok().out == "true\n";
    world.run(&["install", "--yes"]).ok();
    world.run(&["install", "--semantic", "--dry-run"]).ok();
    assert!(!is_on() && hub.requests().is_empty());
    assert_eq!(world.run(&["install", "--semantic"]).ok().err, "");
    assert!(is_on() && weights_asked(&hub).len() == 1);
    world.run(&["install", "--yes"]).ok();
    assert!(is_on());
}

#[test]
fn install_goes_on_without_the_model_and_says_so() {
    let mut world = World::bare();
    let ran = world.set("HF_HUB_OFFLINE", "1").run(&["install", "--semantic", "--yes"]).ok();
    assert!(ran.err.contains("by words until the model is here"), "{}", ran.err);
}

#[test]
fn the_default_model_is_pinned_and_another_file_in_its_place_is_discarded() {
    let (mut world, model) = world();
    let hub = hub(&mut world, &model);
    world.run(&["config", "set", "search.model", ""]).ok();
    world.memory(&["index", "--embed"]).fails(1, "checksum");
    let revision = hub.requests()[0].path.split('/').nth(4).unwrap().to_owned();
    assert!(revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let kept = snapshot(&world.home.join(".cache/agent-notes/models").join(DEFAULT));
    assert!(kept.keys().all(|name| name.starts_with('.')), "{:?}", kept.keys());
}

#[test]
fn a_model_that_an_earlier_release_or_another_program_fetched_is_used_as_it_is() {
    let revision = "0123456789012345678901234567890123456789";
    for place in [".cache/agent-notes/models", ".cache/huggingface/hub", "elsewhere/hub"] {
        let (mut world, model) = world();
        let hub = hub(&mut world, &model);
        world.run(&["config", "set", "search.model", ""]).ok();
        let folder = world.home.join(place);
        if place.ends_with("models") {
            tiny_model::write(&folder.join(DEFAULT), 1);
        } else {
            let shared = folder.join(format!("models--{DEFAULT}"));
            put(shared.join("refs/main"), revision);
            tiny_model::write(&shared.join("snapshots").join(revision), 1);
        }
        if place.starts_with("elsewhere") {
            world.set("HF_HOME", folder.parent().unwrap().to_str().unwrap());
        }
        let before = snapshot(&folder);
        assert_eq!(warnings(&world), "", "{place}");
        assert!(hub.requests().is_empty() && snapshot(&folder) == before);
    }
}

#[test]
fn a_download_that_is_cut_off_goes_on_where_it_stopped_unless_the_file_has_changed() {
    for has_changed in [false, true] {
        let (mut world, model) = world();
        let (served, calls) = (model.clone(), Arc::new(AtomicUsize::new(0)));
        let hub = Server::start(move |request| {
            let mut answer = serve(&served, request);
            if request.path.ends_with("safetensors") {
                match calls.fetch_add(1, Ordering::SeqCst) {
                    0 => answer.truncate(answer.len() - 1_000),
                    1 => return response("503 Service Unavailable", b""),
                    _ => {}
                }
            }
            answer
        });
        world.set("HF_ENDPOINT", &hub.url);
        assert!(warnings(&world).contains("503"));
        if has_changed {
            tiny_model::write(&model, 2);
        }
        assert_eq!(warnings(&world), "");
        let weights = fs::read(model.join("model.safetensors")).unwrap();
        let rest = format!("bytes={}-", weights.len() - 1_000);
        let last_range = weights_asked(&hub).pop().unwrap().headers.get("range").cloned();
        assert_eq!(last_range, (!has_changed).then_some(rest));
        let kept = snapshot(&world.home.join(".cache/agent-notes/models/test--tiny"));
        assert!(kept["model.safetensors"] == weights && kept.len() == 4, "{:?}", kept.keys());
    }
}

#[test]
fn a_model_that_failed_is_not_fetched_again_by_every_query() {
    for (file, content, weights) in [
        ("model.safetensors", "<html>Sign in to this network</html>", 1),
        ("config.json", r#"{"model_type": "mpnet"}"#, 0),
    ] {
        let (mut world, model) = world();
        let hub = hub(&mut world, &model);
        put(model.join(file), content);
        let first = warnings(&world);
        let asked = hub.requests().len();
        let second = warnings(&world);
        assert!(first.contains(file) && second.contains(file) && second.contains(WORDS_ALONE));
        assert_eq!((hub.requests().len(), weights_asked(&hub).len()), (asked, weights));

        tiny_model::write(&model, 1);
        world.memory(&["index", "--embed"]).ok();
        assert_eq!(warnings(&world), "");
    }
}

#[test]
fn the_token_goes_to_the_hub_and_not_to_where_it_redirects_nor_into_the_cache() {
    let (mut world, model) = world();
    let files = Server::start(move |request| serve(&model, request));
    let elsewhere = files.url.replace("127.0.0.1", "localhost");
    let hub = Server::start(move |request| match request.headers.get("authorization") {
        Some(token) if token == "Bearer tulip-42" => {
            response(&format!("302 Found\r\nLocation: {elsewhere}{}", request.path), b"")
        }
        _ => response("401 Unauthorized", b""),
    });
    assert!(warnings(world.set("HF_ENDPOINT", &hub.url)).contains("HF_TOKEN"));
    assert_eq!(warnings(world.set("HF_TOKEN", "tulip-42")), "");
    assert!(files.requests().iter().all(|request| !request.headers.contains_key("authorization")));
    let mut cached = snapshot(&world.home).into_values();
    assert!(cached.all(|bytes| !String::from_utf8_lossy(&bytes).contains("tulip-42")));
}

#[test]
fn only_a_true_value_means_offline() {
    for (value, is_offline) in [("1", true), ("TRUE", true), ("false", false), ("0", false)] {
        let (mut world, model) = world();
        let hub = hub(&mut world, &model);
        let said = warnings(world.set("HF_HUB_OFFLINE", value));
        assert_eq!(
            (said.contains(WORDS_ALONE), hub.requests().is_empty()),
            (is_offline, is_offline)
        );
    }
}

#[test]
fn the_pooling_of_a_model_is_fetched_with_it() {
    let cosine = |pooling: Option<&str>| {
        let (mut world, model) = world();
        pooling.inspect(|text| put(model.join("1_Pooling/config.json"), text));
        let _hub = hub(&mut world, &model);
        let report = world.json(&["query", "zebra crossing", "--semantic", "--explain"]);
        report["results"][0]["explanation"]["cosine"].as_f64().unwrap()
    };
    let by_first_token = r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}"#;
    assert_eq!(cosine(None), cosine(Some(r#"{"pooling_mode_mean_tokens": true}"#)));
    assert_ne!(cosine(None), cosine(Some(by_first_token)));
}

#[test]
fn a_socks_proxy_is_refused_in_words() {
    let mut world = World::new("wiki");
    let (site, proxy) = (Server::start(|_| Vec::new()), Server::start(|_| Vec::new()));
    world.set("HF_ENDPOINT", &site.url);
    for scheme in ["socks5", "socks5h", "socks4"] {
        world.set("ALL_PROXY", &proxy.url.replace("http", scheme));
        world.memory(&["index", "--embed"]).fails(1, "SOCKS");
        world.memory(&["ingest", &site.url, "--allow-private"]).fails(1, "SOCKS");
    }
    assert!(site.requests().is_empty());
}
