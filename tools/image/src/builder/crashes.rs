//! Finds the source line of a crash in a board's log.

use crc::{CRC_32_ISO_HDLC, Crc};
use tockade_abi::{Span, map::KERNEL_FLASH};

use super::{Builder, NodeImage};
use crate::{Symbols, symbols::Program};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

impl Builder {
    /// Such as `src/main.rs:9`, but only from the very code that crashed, whose CRC-32 is `build`.
    ///
    /// An app's code is looked for in all that this computer has built. `None` is the kernel, whose
    /// code is looked for in `images`. This reads files, and builds nothing.
    pub fn locate_crash(
        &self,
        app: Option<&str>,
        pc: u32,
        build: u32,
        images: &[NodeImage],
    ) -> Option<String> {
        let is_it = |code: &[u8]| CRC.checksum(code) == build;
        let Some(app) = app else {
            let image = images.iter().find(|it| is_it(&it.flash[..KERNEL_FLASH.len as usize]))?;
            return image.symbols.locate(pc).filter(|_| KERNEL_FLASH.contains(Span::new(pc, 1)));
        };
        let mut builds = self.compiler.past_builds(app);
        let tbf = builds.find_map(|it| it.variant_round(pc).filter(|tbf| is_it(tbf.code())))?;
        let program = Program::of_app(Span::new(tbf.flash_start?, tbf.flash_bytes()), tbf.elf?)?;
        Symbols::new(&self.compiler, vec![program]).locate(pc)
    }
}
