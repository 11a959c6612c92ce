//! An embeddings endpoint as the model.

use std::sync::atomic::Ordering;

use super::web::{Server, Thesaurus, response};
use crate::harness::World;

fn world() -> World {
    World::plain(&[("a.md", "# Crossing\n\nTake the ferry.\n"), ("b.md", "# Break\n\nHave tea.\n")])
}

#[test]
fn it_is_asked_as_openai_is_and_never_through_a_proxy() {
    let mut world = world();
    let thesaurus = Thesaurus::start(&world);
    let proxy = Server::start(|_| Vec::new());
    world.set("HTTP_PROXY", &proxy.url);
    for address in ["", "/v1", "/v1/", "/v1/embeddings"] {
        let model = format!("{}{address}#nomic:latest", thesaurus.server.url);
        assert_eq!(
            world.set("AGENT_NOTES_MODEL", &model).found(&["boat", "--semantic"]),
            ["Crossing"]
        );
    }
    for request in thesaurus.server.requests() {
        assert!(request.path == "/v1/embeddings" && request.body.contains("\"nomic:latest\""));
    }
    assert_eq!((thesaurus.windows().len(), proxy.requests().len()), (2, 0));
}

#[test]
fn when_it_is_down_words_still_answer_and_the_output_says_so() {
    let world = world();
    let thesaurus = Thesaurus::start(&world);
    world.memory(&["index", "--embed"]).ok();
    thesaurus.is_down.store(true, Ordering::SeqCst);
    let ran = world.memory(&["query", "ferry"]).ok();
    assert!(
        ran.out.contains("Crossing") && ran.err.contains("by words alone: the embeddings server")
    );
    world.run(&["doctor"]).fails(1, "does not answer");
    world.memory(&["index", "--embed"]).fails(1, "does not answer");
}

#[test]
fn a_bad_answer_is_named() {
    for (head, body, cause) in [
        ("404 Not Found", r#"{"error": "model small not found"}"#, "model small not found"),
        ("200 OK", "<html>", "holds no embeddings"),
        ("200 OK", r#"{"data": []}"#, "gave 0 vectors for 1"),
        ("200 OK", r#"{"data": [{"embedding": [0, 0]}]}"#, "all zeros"),
        ("307 Temporary Redirect\r\nLocation: /again", "", "answered 307"),
    ] {
        let mut world = world();
        let server = Server::start(move |_| response(head, body.as_bytes()));
        world.set("AGENT_NOTES_MODEL", &format!("{}#small", server.url));
        let ran = world.memory(&["query", "ferry", "--semantic"]).ok();
        assert!(ran.err.contains(cause) && ran.out.contains("Crossing"), "{}", ran.err);
    }
}

/// `config set` opens no connection.
#[test]
fn only_an_address_on_this_machine_with_a_model_can_be_set() {
    let world = World::bare();
    for (value, cause) in [
        ("https://models.example/v1#small", "on this machine"),
        ("http://localhost.example/v1#small", "on this machine"),
        ("http://me:tulip@localhost:1/v1#small", "without a user"),
        ("http://localhost:1/v1", "without its model"),
    ] {
        world.run(&["config", "set", "search.model", value]).fails(2, cause);
    }
}

#[test]
fn no_secret_is_sent_to_it() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let world = World::plain(&[("a.md", &format!("# Key {token}\n\nThe ferry takes {token}.\n"))]);
    let thesaurus = Thesaurus::start(&world);
    world.memory(&["query", "--semantic", &token]).ok();
    assert_eq!(thesaurus.windows(), ["Key REDACTED\nThe ferry takes REDACTED."]);
    assert!(thesaurus.server.requests().iter().all(|request| !request.body.contains(&token)));
}
