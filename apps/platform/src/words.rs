//! The words that visitors see, in the exhibit's language. With no session driver they are English.

use core::fmt::{self, Display};

use tockade_abi::Driver::Session;
use tockade_abi::driver::session::{ALLOW_RECALLED, LANGUAGE, WORD};
pub use tockade_abi::text::Language;
pub use tockade_abi::text::words::*;

use crate::syscall::{command, share_mut};

pub fn language() -> Language {
    Language::from_number(command(Session, LANGUAGE, 0, 0).unwrap_or_default())
}

pub fn translate(word: Word, buffer: &mut [u8; MAX_BYTES]) -> &str {
    let ask = || command::<u32>(Session, WORD, word.number() as u32, 0);
    let len = share_mut(Session, ALLOW_RECALLED, buffer, ask).ok();
    // SAFETY: the driver has copied the whole of a `str`. To check would cost each game 360 bytes.
    #[allow(unsafe_code)]
    let own = len
        .and_then(|len| buffer.get(..len as usize))
        .map(|it| unsafe { str::from_utf8_unchecked(it) });
    own.unwrap_or(word.english())
}

/// Displays a word as the exhibit has it.
#[derive(Clone, Copy, Debug)]
pub struct Local(pub Word);

impl Display for Local {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(translate(self.0, &mut [0; _]))
    }
}

/// The same for one line of a word that has several, counting from 0.
#[derive(Clone, Copy, Debug)]
pub struct LocalLine(pub Word, pub usize);

impl Display for LocalLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(translate(self.0, &mut [0; _]).split('\n').nth(self.1).unwrap_or(""))
    }
}
