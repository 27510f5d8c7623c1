//! The menu on the console: numbered rows out, lines of words in.

use core::fmt::{self, Write};

use heapless::String;

use crate::command::LINE_BYTES;
use crate::{Exhibit, Menu, Page, Request, Row};

const PROMPT: &str = "service> ";
const CTRL_C: u8 = 0x03;
const CTRL_U: u8 = 0x15;

#[derive(Default)]
pub struct Terminal {
    line: String<LINE_BYTES>,
    is_too_long: bool,
    last_key: u8,
    /// The prompt, and the line so far, are the last thing printed.
    is_at_prompt: bool,
    request: Option<Request>,
}

impl Terminal {
    #[inline(never)] // As `Display::show`.
    pub fn hear(
        &mut self,
        key: u8,
        menu: &mut Menu,
        exhibit: &mut dyn Exhibit,
        out: &mut dyn Write,
    ) -> fmt::Result {
        match (core::mem::replace(&mut self.last_key, key), key) {
            // The second may be the end of the line that opened the menu.
            (b'\r' | 0, b'\n') => {}
            (_, b'\r' | b'\n') => {
                self.leave_prompt(out)?;
                self.obey(menu, exhibit);
            }
            (_, CTRL_C | CTRL_U) => {
                self.leave_prompt(out)?;
                (self.line, self.is_too_long) = Default::default();
            }
            (_, 0x08 | 0x7F) if self.line.pop().is_some() => out.write_str("\x08 \x08")?,
            (_, b'\t' | b' '..=b'~') => {
                let letter = char::from(key.max(b' '));
                match self.line.push(letter) {
                    Ok(()) => out.write_char(letter)?,
                    Err(_) => self.is_too_long = true,
                }
            }
            _ => {}
        }
        // The answer to a request comes before the next prompt.
        if self.request.is_some() { Ok(()) } else { self.catch_up(menu, out) }
    }

    /// What `tockade selftest` has just asked for, which the caller must answer.
    pub fn take_request(&mut self) -> Option<Request> {
        self.request.take()
    }

    /// Prints whatever has happened in the menu, by whichever means.
    pub fn catch_up(&mut self, menu: &mut Menu, out: &mut dyn Write) -> fmt::Result {
        if core::mem::take(&mut menu.has_new_page) && menu.is_open() {
            self.leave_prompt(out)?;
            page(menu, out)?;
        }
        for row in &mut menu.sheet.rows {
            if core::mem::take(&mut row.is_news) {
                self.leave_prompt(out)?;
                write!(out, "{}: {}\r\n", row.label, row.value)?;
            }
        }
        if core::mem::take(&mut menu.has_new_notice) {
            self.leave_prompt(out)?;
            write!(out, "{}\r\n", menu.notice)?;
        }
        if !menu.is_open() {
            self.leave_prompt(out)?;
        } else if !core::mem::replace(&mut self.is_at_prompt, true) {
            write!(out, "{PROMPT}{}", self.line)?;
        }
        Ok(())
    }

    fn obey(&mut self, menu: &mut Menu, exhibit: &mut dyn Exhibit) {
        let line = core::mem::take(&mut self.line);
        if core::mem::take(&mut self.is_too_long) {
            return menu.say(format_args!("a line has at most {LINE_BYTES} letters"));
        }
        if matches!(line.trim_ascii(), "" | "?") || line.trim_ascii().eq_ignore_ascii_case("help") {
            menu.idle_ms = 0;
            return menu.show(menu.page, menu.cursor, exhibit);
        }
        self.request = Request::parse(&line);
        match self.request {
            Some(_) => menu.hold_for_test(exhibit),
            None => menu.obey(&line, exhibit),
        }
    }

    fn leave_prompt(&mut self, out: &mut dyn Write) -> fmt::Result {
        if core::mem::take(&mut self.is_at_prompt) { out.write_str("\r\n") } else { Ok(()) }
    }
}

fn page(menu: &Menu, out: &mut dyn Write) -> fmt::Result {
    if let Page::Level(level) = menu.page {
        let (name, percent, least) = (level.name(), menu.levels[level as usize], level.least());
        return write!(out, "{name} is {percent}%. Type {least} to 100, or back\r\n");
    }
    write!(out, "\r\n== {} ==\r\n", menu.sheet.title)?;
    if let (Page::Reset(_), [_, yes]) = (menu.page, menu.rows()) {
        return write!(out, "Type `yes` to erase the scores of {}, or `no`\r\n", yes.value);
    }
    let width = menu.rows().iter().map(|row| row.label.len()).max().unwrap_or(0);
    for (number, row @ Row { label, value, .. }) in (1_u32..).zip(menu.rows()) {
        if row.can_be_chosen() {
            write!(out, "{number:2}")?;
        } else {
            out.write_str("  ")?;
        }
        match value.as_str() {
            "" => write!(out, "  {label}\r\n")?,
            value => write!(out, "  {:width$}  {value}\r\n", label.as_str())?,
        }
    }
    match menu.page {
        Page::Top => out.write_str("Type a number or a word, or several, as in `audits wear`\r\n"),
        _ => Ok(()),
    }
}
