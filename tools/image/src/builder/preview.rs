//! A panel game as a WebAssembly module, for a page to play.

use tockade_abi::label::{Label, NO_CANVAS};
use tockade_abi::need::Need;
use tockade_config::AppSource;
use zerocopy::{FromBytes, TryFromBytes};

use super::Builder;
use crate::{Error, Game};

#[derive(Clone, Debug)]
pub struct Preview {
    pub module: Vec<u8>,
    /// As a launcher would show it.
    pub title: String,
    pub canvas: [u32; 2],
    pub needs: Vec<Need>,
    /// The compiler's, as it renders them.
    pub warnings: String,
}

impl Builder {
    pub fn preview_of_game(&self, game: &Game) -> Result<Preview, Error> {
        let (module, warnings) = self.compiler.game_for_browser(game)?;
        Preview::of(&game.name, module, warnings)
    }

    pub fn preview_of_app(&self, app: &AppSource) -> Result<Preview, Error> {
        Preview::of(&app.name, self.compiler.app_for_browser(app)?, String::new())
    }
}

impl Preview {
    fn of(name: &str, module: Vec<u8>, warnings: String) -> Result<Self, Error> {
        let found = || {
            custom_section(&module, ".preview")?;
            let (label, needs) = Label::ref_from_prefix(custom_section(&module, ".label")?).ok()?;
            let needs = <[Need]>::try_ref_from_bytes(needs).ok()?.to_vec();
            (label.flags & NO_CANVAS == 0).then_some((label, needs))
        };
        let (label, needs) = found().ok_or_else(|| Error::NoPreview(name.to_owned()))?;
        let (title, canvas) = (String::from_iter(label.title()), label.canvas());
        let title = if title.trim().is_empty() { name.to_owned() } else { title };
        Ok(Self { module, title, canvas, needs, warnings })
    }
}

/// Where the linker puts a static that has a `link_section`.
fn custom_section<'a>(module: &'a [u8], name: &str) -> Option<&'a [u8]> {
    const HEADER_BYTES: usize = 8;
    const CUSTOM: u8 = 0;
    let mut rest = module.get(HEADER_BYTES..)?;
    loop {
        let id = *rest.split_off_first()?;
        let mut section = take_counted(&mut rest)?;
        if id == CUSTOM && take_counted(&mut section)? == name.as_bytes() {
            return Some(section);
        }
    }
}

/// Takes a length in LEB128, and that many bytes.
fn take_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let digits = bytes.split_off(..=bytes.iter().position(|byte| byte & 0x80 == 0)?)?;
    let len = digits.iter().rfold(0, |len, digit| len << 7 | usize::from(digit & 0x7F));
    bytes.split_off(..len)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_section_is_found_behind_others_unless_it_is_cut_short(
            code in prop::collection::vec(any::<u8>(), 0..400),
            wanted in prop::collection::vec(any::<u8>(), 0..400),
            cut in any::<prop::sample::Index>(),
        ) {
            let section = |id, parts: &[&[u8]]| {
                let len = parts.concat().len();
                [vec![id, len as u8 | 0x80, (len >> 7) as u8], parts.concat()].concat()
            };
            let module = [
                b"\0asm\x01\0\0\0".to_vec(),
                section(10, &[b"\x02.b", &code]),
                section(0, &[b"\x02.a", &code]),
                section(0, &[b"\x02.b", &wanted]),
            ]
            .concat();
            prop_assert_eq!(custom_section(&module, ".b"), Some(&wanted[..]));
            prop_assert_eq!(custom_section(&module[..cut.index(module.len())], ".b"), None);
        }
    }
}
