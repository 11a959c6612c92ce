//! Skills, the agent and the plugin: who owns a file, and what the texts ask of the agent.

use super::super::skills::{AGENT, SKILLS};
use super::*;

const INGEST: &str = "home/.claude/skills/ingest/SKILL.md";
const SHARED: &str = "home/.agents/skills/ingest/SKILL.md";

#[test]
fn an_edited_skill_and_the_users_own_are_kept() {
    let machine = Machine::new();
    let own = "home/.claude/skills/remember/SKILL.md";
    machine.write(own, "mine\n");
    assert!(mentions(&machine.install(&[Host::Claude]), "is yours"));
    let edited = machine.read(INGEST).replace("# Ingest", "# Digest");
    machine.write(INGEST, &edited);
    assert_eq!(machine.install(&[Host::Claude]).edits, []);
    assert!(mentions(&machine.uninstall(&[Host::Claude]), "has your edits"));
    assert_eq!((machine.read(INGEST), machine.read(own)), (edited, "mine\n".into()));
    assert!(!machine.path("home/.claude/skills/consolidate").exists());
}

#[test]
fn other_line_ends_are_not_an_edit() {
    let machine = Machine::new();
    machine.install(&[Host::Claude]);
    machine.write(INGEST, &machine.read(INGEST).replace('\n', "\r\n"));
    assert_eq!(machine.install(&[Host::Claude]).edits, []);
    machine.uninstall(&[Host::Claude]);
    assert!(!machine.path(INGEST).exists());
}

#[test]
fn an_override_replaces_an_untouched_skill() {
    let machine = Machine::new();
    machine.install(&[Host::Claude]);
    machine.write("config/templates/skills/ingest/SKILL.md", "Our way.");
    assert_eq!(machine.install(&[Host::Claude]).edits.len(), 1);
    assert!(machine.read(INGEST).starts_with("Our way.\n"));
}

#[test]
fn shared_skills_go_with_the_last_host_that_reads_them() {
    let machine = Machine::new();
    let first = machine.snapshot();
    machine.install(&[Host::Claude, Host::Codex]);
    machine.install(&[Host::Gemini]);
    assert!(mentions(&machine.uninstall(&[Host::Codex]), "for Gemini CLI"));
    assert!(machine.path(SHARED).exists());
    machine.uninstall(&[Host::Gemini]);
    assert!(!machine.path(SHARED).exists() && machine.path(INGEST).exists());
    machine.uninstall(&[Host::Claude]);
    assert_eq!(machine.snapshot(), first);
}

#[cfg(unix)]
#[test]
fn skill_folders_that_are_one_through_a_link_are_written_once() {
    let machine = Machine::new();
    machine.write("home/.agents/skills/other/SKILL.md", "");
    machine.link("home/.claude/skills", "home/.agents/skills");
    machine.link("home/.agents/skills/ingest", "gone");
    machine.install(&[Host::Claude, Host::Codex]);
    machine.uninstall(&[Host::Claude]);
    assert!(machine.path(SHARED).exists());
}

#[cfg(unix)]
#[test]
fn the_python_tools_links_are_replaced_and_never_written_through() {
    let machine = Machine::new();
    machine.write("venv/agent_notes/ingest/SKILL.md", "python");
    machine.write("dotfiles/remember/SKILL.md", "mine");
    machine.link("home/.claude/skills/ingest", "venv/agent_notes/ingest");
    machine.link("home/.agents/skills/ingest", "venv/agent_notes/ingest");
    machine.link("home/.claude/agents/wiki-compiler.md", "gone/wiki-compiler.md");
    machine.link("home/.claude/skills/remember", "dotfiles/remember");
    machine.install(&Host::ALL);
    assert!(
        machine.read(INGEST).contains("--analysis") && machine.read(SHARED).contains("--analysis")
    );
    assert!(machine.read("home/.claude/agents/wiki-compiler.md").contains("--confidence"));
    assert_eq!(machine.read("venv/agent_notes/ingest/SKILL.md"), "python");
    assert_eq!(machine.read("home/.claude/skills/remember/SKILL.md"), "mine");
}

#[test]
fn the_plugin_names_the_binary_as_a_string() {
    let mut machine = Machine::new();
    machine.binary = r#"C:\My "Tools"\agent-notes.exe"#.into();
    machine.install(&[Host::Opencode]);
    let plugin = machine.read("home/.config/opencode/plugins/agent-notes.js");
    assert!(plugin.contains(r#"const BINARY = "C:\\My \"Tools\"\\agent-notes.exe";"#));
}

#[test]
fn only_commands_that_rewrite_or_remove_notes_need_approval() {
    let machine = Machine::new();
    machine.install(&[Host::Claude]);
    let settings = machine.value(SETTINGS);
    let mut asking = Vec::new();
    for (name, template) in
        SKILLS.iter().map(|(name, text)| (*name, text)).chain([("wiki-compiler", &AGENT)])
    {
        assert!(template.text.starts_with(&format!("---\nname: {name}\ndescription: ")));
        for block in template.text.split("```sh\n").skip(1) {
            let block = block.split("```").next().unwrap();
            let command = block.lines().next().unwrap();
            assert!(!block.contains('{'), "{block}");
            assert!(
                block.lines().count() == 1
                    || command.ends_with("<<'EOF'") && block.ends_with("\nEOF\n")
            );
            if !merged_settings::runs_unasked(&settings, command) {
                asking.push(command.split(' ').nth(2).unwrap());
            }
        }
    }
    assert_eq!(asking, ["edit", "rm", "consolidate", "consolidate"]);
}
