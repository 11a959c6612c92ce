//! Has the model command write a few notes from a conversation. Its answer is untrusted: a note
//! counts only if its quote is found in the conversation, and it can change no note of a person's.

mod allowance;
mod excerpt;
mod keep;
mod known;
mod proposals;

pub use allowance::{calls_left, take_call};
pub use excerpt::{Excerpt, PartFile};
pub use keep::{Distilled, keep};

use self::proposals::Proposal;
use crate::error::Result;
use crate::llm;
use crate::vault::Vault;

/// What the model made of one conversation.
pub struct Distillate {
    /// The id of its session.
    session: String,
    excerpt: Excerpt,
    proposals: Vec<Proposal>,
}

/// Makes one call. `vault` must be confined. `earlier` are distillates that will be kept with this one,
/// and before it.
pub fn read(
    vault: &Vault,
    session: &str,
    excerpt: Excerpt,
    earlier: &[Distillate],
) -> Result<Distillate> {
    let context = vault.context;
    let task = llm::task(context, "distil", include_str!("../../templates/prompts/distil.md"))?;
    let conversation = excerpt.text();
    let pending = earlier.iter().flat_map(|distillate| &distillate.proposals);
    let pending: Vec<_> =
        pending.map(|it| (it.kind, it.title.as_str(), it.body.as_str())).collect();
    let known = known::nearest(vault, &conversation, &pending)?;
    let data =
        format!("# Existing notes\n\n{}\n\n# Conversation\n\n{conversation}", known::list(&known));
    let proposals = proposals::parse(&llm::ask(context, &task, &data)?, &excerpt, &known)?;
    log::debug!("distil: {} notes from session {session}", proposals.len());
    Ok(Distillate { session: session.to_owned(), excerpt, proposals })
}
