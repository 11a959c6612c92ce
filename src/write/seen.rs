//! A note as it was before slow work, such as a model call, which must not overwrite a newer text.

use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::vault::Vault;
use crate::vault_path::VaultPathBuf;

/// A note as it was read, to be replaced only if it is still so.
pub struct Seen {
    pub path: VaultPathBuf,
    pub bytes: Vec<u8>,
}

impl Seen {
    pub fn read(context: &Context, name: &str) -> Result<Self> {
        let vault = Vault::open(context)?;
        let path = vault.find(name)?.path.clone();
        Ok(Self { bytes: vault.bytes(&path)?, path })
    }

    pub fn check(&self, draft: &crate::write::Draft) -> Result<()> {
        if draft.bytes(&self.path)? == self.bytes {
            return Ok(());
        }
        let message = format!(
            "{} was changed by something else meanwhile",
            draft.vault.absolute(&self.path).display()
        );
        Err(Error::new(ErrorKind::Changed, message)
            .with_hint("that change is kept and nothing was written; read the note again"))
    }
}
