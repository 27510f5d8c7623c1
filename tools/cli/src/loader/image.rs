//! Image files, as `tockade build` writes them.

use std::{fs::File, io::Read, path::Path};

use miette::{Context, IntoDiagnostic, ensure};
use tockade_abi::{
    Span,
    map::{APP_FLASH, FLASH, FLASH_BANK_1},
};

/// Bank 1, or all of flash.
pub struct Image(pub Vec<u8>);

impl Image {
    pub fn read(path: &Path) -> miette::Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(u64::from(FLASH.len) + 1).read_to_end(&mut bytes))
            .into_diagnostic()
            .with_context(|| format!("cannot read {}", path.display()))?;
        let image = Self(bytes);
        // The kernel's attributes end where the apps begin.
        let is_whole = [FLASH_BANK_1.len, FLASH.len].contains(&(image.0.len() as u32));
        ensure!(
            is_whole && image.part(Span::new(APP_FLASH.start - 4, 4)) == b"TOCK",
            help = "`tockade build` writes one for each node, such as main.bin",
            "{} is not an image of a board's flash",
            path.display()
        );
        Ok(image)
    }

    pub fn part(&self, span: Span) -> &[u8] {
        &self.0[(span.start - FLASH.start) as usize..][..span.len as usize]
    }
}
