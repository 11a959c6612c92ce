use crate::harness::{World, finish, put, snapshot};

#[path = "../../../examples/chat.rs"]
#[allow(dead_code, unfulfilled_lint_expectations)]
mod chat;

/// The library reads this process's environment, so the test runs itself again inside a world.
#[test]
fn the_chat_example_shares_its_notes_with_the_command_and_leaves_the_config_alone() {
    if let Some(vault) = std::env::var_os("CHAT_VAULT") {
        let [ann, bob] = chat::prompts(vault.as_ref()).unwrap();
        assert!(ann.ends_with("this user:\n- Her name is Ann\n- Wants to ship a game in Rust\n"));
        assert_eq!(bob, "You are a patient tutor.\n");
        let memory = agent_notes::Memory::open(&vault, "support").unwrap();
        assert!(memory.remember("bob", "Fact", "goal", 9).unwrap_err().hint().is_some());
        let refused = agent_notes::Memory::open(&vault, "a/b").err().unwrap();
        assert_eq!(refused.kind(), agent_notes::ErrorKind::Usage);
        if cfg!(unix) {
            let found = memory.remember_from("bob", "I bake", r#"echo '[{"content": "Bakes"}]'"#);
            assert_eq!(found.unwrap(), ["Bakes"]);
        }
        return;
    }
    let world = World::new("obsidian");
    let config = world.home.join(".config");
    put(config.join("agent-notes/templates/notes/note.md"), "{{ not a template");
    let before = snapshot(&config);
    let mut again = world.program(std::env::current_exe().unwrap());
    again.arg("continuity::library::the_chat_example").env("CHAT_VAULT", &world.vault);
    finish(again, b"").ok();
    assert_eq!(snapshot(&config), before);
    let recalled = world.says("--project support recall --user ann@example.com --persona tutor");
    super::in_order(&recalled, &["Her name is Ann"]);
}
