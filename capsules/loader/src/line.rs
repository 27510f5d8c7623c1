//! How the loader hears from its clients.

use core::fmt;

use tockade_exhibit::{Context, Exhibit};

/// A [`Port`](crate::Port), or a port and a gallery that take turns. The methods that have defaults
/// are for a gallery, so they cost nothing in a kernel that has none.
pub trait Line {
    /// Whether a client has the line.
    fn is_taken(&self) -> bool;

    fn set_taken(&self, is_taken: bool);

    /// How many bytes can be sent now.
    fn room(&self) -> usize;

    fn send(&self, bytes: &[u8]);

    fn receive(&self) -> Option<u8>;

    /// Hands back a byte that was for the console.
    fn pass_on(&self, byte: u8);

    /// Whether the client is far away, with nobody at the exhibit to see what it does.
    fn is_remote(&self) -> bool {
        false
    }

    /// Whether the client may suspend the apps now. If not, the line keeps its reason for
    /// [`objection`](Self::objection).
    fn may_interrupt(&self, _: &Exhibit) -> bool {
        true
    }

    fn objection(&self) -> &'static str {
        ""
    }

    /// Called after each spell of the loader's work. `is_idle` means that the loader has answered
    /// all that it has received.
    fn tend(&self, _is_idle: bool, _: &mut Context) {}
}

pub(crate) struct Printer<'a, L>(pub &'a L);

impl<L: Line> fmt::Write for Printer<'_, L> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.send(text.as_bytes());
        Ok(())
    }

    /// The loader prints only ASCII, so no UTF-8 encoding is needed.
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.0.send(&[character as u8]);
        Ok(())
    }
}
