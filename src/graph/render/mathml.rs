//! Math, from LaTeX to MathML, which browsers draw without a script or a font from us.

use math_core::{LatexToMathML, MathDisplay};

use super::escaped;

/// The converter recurses without a limit of its own. These two keep it within its stack.
const LONGEST_FORMULA: usize = 4000;
const STACK_BYTES: usize = 256 << 20;

/// The HTML for `source`, which has its dollar signs. What cannot be converted is shown as written.
pub fn formula(source: &str) -> String {
    // In a quote or a callout, every line after the first starts with the quote's marks.
    let is_quoted = source.lines().skip(1).all(|line| line.trim_start().starts_with('>'));
    let marks: &[char] = if is_quoted { &['>', ' ', '\t'] } else { &[] };
    let lines: Vec<&str> = source.lines().map(|line| line.trim_start_matches(marks)).collect();
    let source = lines.join("\n");
    converted(&source).unwrap_or_else(|| format!("<code class=math>{}</code>", escaped(&source)))
}

fn converted(source: &str) -> Option<String> {
    let (signs, display) =
        if source.starts_with("$$") { (2, MathDisplay::Block) } else { (1, MathDisplay::Inline) };
    let latex = source.get(signs..source.len().checked_sub(signs)?)?;
    if latex.len() > LONGEST_FORMULA || latex.trim().is_empty() {
        return None;
    }
    let convert = || {
        let converted = LatexToMathML::default().convert_with_local_state(latex, display);
        Some(converted.ok()?.mathml)
    };
    let mathml = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, convert).ok()?.join().ok()?
    })?;
    is_inert(&mathml).then_some(mathml)
}

/// Whether it has MathML's elements alone, and gives none an id or an address. `\label` and `\eqref` would.
fn is_inert(mathml: &str) -> bool {
    const ELEMENTS: [&str; 24] = [
        "math",
        "menclose",
        "mfrac",
        "mi",
        "mmultiscripts",
        "mn",
        "mo",
        "mover",
        "mpadded",
        "mphantom",
        "mprescripts",
        "mroot",
        "mrow",
        "mspace",
        "msqrt",
        "msub",
        "msubsup",
        "msup",
        "mtable",
        "mtd",
        "mtext",
        "mtr",
        "munder",
        "munderover",
    ];
    mathml.split('<').skip(1).all(|rest| {
        let tag = rest.split('>').next().unwrap_or(rest).trim_matches('/');
        let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
        ELEMENTS.contains(&name) && !attributes.contains("id=") && !attributes.contains("href=")
    })
}
