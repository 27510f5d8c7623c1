//! The line being typed at the prompt, and the lines typed before it.

use core::mem;

use heapless::{String, Vec};

use super::keys::Key;
use super::terminal::Text;

const LINE_BYTES: usize = 80;
const HISTORY_LINES: usize = 10;

pub type Line = String<LINE_BYTES, u8>;

#[derive(Default)]
pub struct Editor {
    /// Keys were lost, so the line is not what the typist meant.
    overflowed: bool,
    /// How many lines back the arrows have gone.
    recalled: usize,
    line: Line,
    /// Oldest first.
    history: Vec<Line, HISTORY_LINES>,
}

impl Editor {
    pub fn show(&self, text: &mut Text) {
        if !text.is_at_prompt() {
            text.prompt(&self.line);
        }
    }

    /// Echoes a key, and returns the line if the key ends it. A cancelled line is returned empty.
    pub fn press(&mut self, key: Key, text: &mut Text) -> Option<Line> {
        self.show(text);
        match key {
            Key::Character(bytes) => self.add(str::from_utf8(&bytes).ok()?, text),
            Key::Backspace => self.erase(1, text),
            Key::EraseLine => self.erase(LINE_BYTES, text),
            Key::Up => self.recall(self.recalled + 1, text),
            Key::Down => self.recall(self.recalled.checked_sub(1)?, text),
            Key::Cancel => {
                text.print(format_args!("^C"));
                self.line.clear();
                self.overflowed = false;
                return Some(self.finish(text));
            }
            Key::Enter => return Some(self.finish(text)),
        }
        None
    }

    fn add(&mut self, typed: &str, text: &mut Text) {
        match self.line.push_str(typed) {
            Ok(()) => text.print(format_args!("{typed}")),
            Err(_) => self.overflowed = true,
        }
    }

    fn erase(&mut self, characters: usize, text: &mut Text) {
        for _ in 0..characters {
            let Some(last_byte) = self.line.len().checked_sub(1) else { break };
            self.line.truncate(self.line.floor_char_boundary(last_byte));
            text.erase_character();
        }
        self.overflowed = false;
    }

    fn recall(&mut self, lines_back: usize, text: &mut Text) {
        let Some(index) = self.history.len().checked_sub(lines_back) else { return };
        self.recalled = lines_back;
        self.erase(LINE_BYTES, text);
        if let Some(line) = self.history.get(index).cloned() {
            self.add(&line, text);
        }
    }

    fn finish(&mut self, text: &mut Text) -> Line {
        text.end_line();
        self.recalled = 0;
        let line = mem::take(&mut self.line);
        if mem::take(&mut self.overflowed) {
            text.line(format_args!("that line is longer than {LINE_BYTES} bytes"));
            return Line::new();
        }
        if !line.trim_ascii().is_empty()
            && self.history.last().is_none_or(|last| last.as_str() != line.as_str())
        {
            if self.history.is_full() {
                self.history.remove(0);
            }
            // The history has room now, so this cannot fail.
            let _ = self.history.push(line.clone());
        }
        line
    }
}
