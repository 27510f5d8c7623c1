//! Where typed bytes go: to the prompt or, after `attach`, to the foreground app.

use core::mem;

use tockade_kernel::System;
use tockade_kernel::hil::Serial;

use super::commands;
use super::editor::Editor;
use super::keys::Keys;
use super::readers::Readers;
use super::terminal::Text;

/// Ctrl-].
const DETACH: u8 = 0x1D;
/// Leaves the rest of the kernel's text for an answer and for messages.
const ECHO_BYTES_PER_TURN: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Prompt,
    Attached,
    Resetting,
}

pub struct Shell {
    mode: Mode,
    keys: Keys,
    editor: Editor,
    wants_prompt: bool,
}

impl Default for Shell {
    fn default() -> Self {
        Self {
            mode: Mode::Prompt,
            keys: Keys::default(),
            editor: Editor::default(),
            wants_prompt: true,
        }
    }
}

impl Shell {
    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn want_prompt(&mut self) {
        self.wants_prompt = true;
    }

    pub fn prompt_if_wanted(&mut self, text: &mut Text) {
        if mem::take(&mut self.wants_prompt) && self.mode == Mode::Prompt {
            self.editor.show(text);
        }
    }

    /// Takes what has been typed at the prompt, as far as the end of one command.
    pub fn take_keys(&mut self, serial: &mut impl Serial, text: &mut Text, system: &mut System) {
        while self.mode == Mode::Prompt
            && text.len() < ECHO_BYTES_PER_TURN
            && let Some(byte) = serial.receive()
        {
            if let Some(line) = self.keys.decode(byte).and_then(|key| self.editor.press(key, text))
            {
                self.mode = commands::run(&line, text, system);
                return self.want_prompt();
            }
        }
    }

    /// Hands what has been typed to the foreground app, as far as the key that detaches.
    pub fn forward(
        &mut self,
        serial: &mut impl Serial,
        readers: &mut Readers,
        system: &mut System,
    ) {
        loop {
            readers.deliver(system);
            match serial.receive() {
                None => return,
                Some(DETACH) => break,
                Some(byte) if self.keys.completes_enter(byte) => {}
                Some(byte) => {
                    system.note_input();
                    readers.hold(byte);
                }
            }
        }
        readers.discard_held();
        self.keys = Keys::default();
        self.mode = Mode::Prompt;
        self.want_prompt();
    }
}
