//! The output of the `audit` command, which is meant for a program to read.
//!
//! Each line starts with the command as it was typed. No app can see that command, so a client that
//! puts a random word in it can tell these lines from anything that an app prints.

use core::task::Poll;

use tockade_exhibit::{Audits, Context};
use tockade_kernel::Micros;

use super::terminal::Text;

const ERASE_POLL_PERIOD: Micros = Micros::from_millis(10);

/// Prints one line, and returns the position to continue from. Each line gives its own position and
/// the next, so a client notices a lost line.
pub fn print_from(
    place: usize,
    command: &str,
    audits: Option<&dyn Audits>,
    text: &mut Text,
    context: &mut Context,
) -> Option<usize> {
    let found = audits.map_or(Poll::Ready(None), |audits| audits.entry_from(place, context));
    let Poll::Ready(found) = found else {
        context.wake_at(context.now() + ERASE_POLL_PERIOD);
        return Some(place);
    };
    let next = found.as_ref().map(|(at, _)| at + 1);
    text.end_line();
    text.print(format_args!("{command}:"));
    let mut print = |word: u32| text.print(format_args!(" {word:x}"));
    print(place as u32);
    print(next.unwrap_or(0) as u32);
    if let Some((_, entry)) = &found {
        entry.to_line().iter().for_each(|&word| print(word));
    }
    text.line(format_args!(""));
    next
}
