//! A graph in the languages of Graphviz and Mermaid. A title stays text in both.

use super::Graph;
use crate::guard;

impl Graph<'_> {
    pub(super) fn dot(&self) -> String {
        let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
        let nodes = self.notes.iter().enumerate().map(|(at, node)| {
            format!("  n{at} [label=\"{}\"];\n", quoted(&guard::outgoing(node.title())))
        });
        let edges = self.links.iter().map(|(from, to)| format!("  n{from} -> n{to};\n"));
        format!(
            "digraph notes {{\n  node [shape=box];\n{}}}\n",
            nodes.chain(edges).collect::<String>()
        )
    }

    pub(super) fn mermaid(&self) -> String {
        let escape = |c: char| {
            if c.is_ascii_punctuation() && !",.-'/?!".contains(c) {
                format!("#{};", c as u32)
            } else {
                c.to_string()
            }
        };
        let nodes = self.notes.iter().enumerate().map(|(at, node)| {
            format!(
                "  n{at}[\"{}\"]\n",
                guard::outgoing(node.title()).chars().map(escape).collect::<String>()
            )
        });
        let edges = self.links.iter().map(|(from, to)| format!("  n{from} --> n{to}\n"));
        format!("graph LR\n{}", nodes.chain(edges).collect::<String>())
    }
}
