//! Where typed bytes go: to the prompt or, after `attach`, to the foreground app.

use core::mem;

use tockade_exhibit::{Audits, Context, Control, DeviceCommand};
use tockade_hil::Serial;
use tockade_kernel::{Instant, ProcessControl};

use super::audit;
use super::commands;
use super::editor::{Editor, Line};
use super::keys::Keys;
use super::readers::Readers;
use super::selftest::{self, SelfTest};
use super::terminal::{Terminal, Text};

/// Ctrl-].
const DETACH: u8 = 0x1D;
/// Limits the echo, to leave room in the kernel's text buffer for an answer and for messages.
const ECHO_BYTES_PER_TURN: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Prompt,
    Attached,
    /// Printing the audits, one line in each turn.
    Auditing {
        next: usize,
    },
    SelfTesting,
    /// Saving the audits before a reset, which will not wait past the deadline.
    Saving {
        deadline: Instant,
    },
    Resetting,
}

pub struct Shell {
    wants_prompt: bool,
    was_in_service: bool,
    was_loading: bool,
    mode: Mode,
    keys: Keys,
    /// The last line that was run.
    command: Line,
    editor: Editor,
}

impl Default for Shell {
    fn default() -> Self {
        Self {
            mode: Mode::Prompt,
            keys: Keys::default(),
            editor: Editor::default(),
            command: Line::new(),
            wants_prompt: true,
            was_in_service: false,
            was_loading: false,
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
        if self.mode == Mode::Prompt && mem::take(&mut self.wants_prompt) {
            self.editor.show(text);
        }
    }

    /// Handles the keys typed at the prompt, up to the end of one command.
    pub fn take_keys(
        &mut self,
        terminal: &mut Terminal<impl Serial>,
        device_command: Option<&dyn DeviceCommand>,
        context: &mut Context,
        control: ProcessControl,
    ) {
        while self.mode == Mode::Prompt
            && terminal.text.len() < ECHO_BYTES_PER_TURN
            && let Some(byte) = terminal.receive()
        {
            let text = &mut terminal.text;
            if let Some(line) = self.keys.decode(byte).and_then(|key| self.editor.press(key, text))
            {
                self.mode = commands::run(&line, device_command, text, context, control);
                self.command = line;
                return self.want_prompt();
            }
        }
    }

    pub fn continue_audit(
        &mut self,
        audits: Option<&dyn Audits>,
        text: &mut Text,
        context: &mut Context,
    ) {
        if let Mode::Auditing { next } = self.mode {
            let next = audit::print_from(next, self.command.trim_ascii(), audits, text, context);
            self.mode = next.map_or(Mode::Prompt, |next| Mode::Auditing { next });
        }
    }

    pub fn answer_self_test(
        &mut self,
        board: Option<&dyn SelfTest>,
        text: &mut Text,
        context: &mut Context,
    ) {
        if self.mode == Mode::SelfTesting {
            selftest::answer(self.command.trim_ascii(), board, text, context);
            self.mode = Mode::Prompt;
        }
    }

    pub fn continue_save(&mut self, audits: Option<&dyn Audits>, context: &mut Context) {
        if let Mode::Saving { deadline } = self.mode
            && (context.now() >= deadline
                || audits.is_none_or(|it| it.save_now(context).is_ready()))
        {
            self.mode = Mode::Resetting;
        }
    }

    /// Whether the shell has something to print or to do, even with no input.
    pub fn wants_turn(&self) -> bool {
        match self.mode {
            Mode::Prompt => self.wants_prompt,
            Mode::Attached => false,
            _ => true,
        }
    }

    /// Redraws the prompt after a load, since the loader has printed its result over the old one.
    pub fn follow_loader(&mut self, text: &mut Text, context: &Context) {
        if mem::replace(&mut self.was_loading, context.shared.is_loading()) && !self.was_loading {
            text.note_new_line();
            self.want_prompt();
        }
    }

    /// Attaches the console to the service app for as long as that app is open.
    pub fn follow_service_app(&mut self, readers: &mut Readers, context: &Context) {
        let is_in_service = context.shared.is_in_service();
        if mem::replace(&mut self.was_in_service, is_in_service) != is_in_service {
            match (is_in_service, self.mode) {
                (true, Mode::Prompt) => self.mode = Mode::Attached,
                (false, Mode::Attached) => self.detach(readers),
                _ => {}
            }
        }
    }

    /// If an app is attached, passes typed bytes to it, up to the key that detaches.
    pub fn forward(
        &mut self,
        terminal: &mut Terminal<impl Serial>,
        readers: &mut Readers,
        context: &mut Context,
    ) {
        while self.mode == Mode::Attached {
            match terminal.receive() {
                None => return readers.deliver(context),
                Some(DETACH) => {
                    readers.deliver(context);
                    self.detach(readers);
                }
                Some(byte) if self.keys.completes_enter(byte) => {}
                Some(byte) => {
                    context.shared.inputs.note(Control::Other, context.now());
                    readers.hold(byte);
                }
            }
        }
    }

    fn detach(&mut self, readers: &mut Readers) {
        readers.discard_held();
        self.keys = Keys::default();
        self.mode = Mode::Prompt;
        self.want_prompt();
    }
}
