//! Tock's screen driver, for one process.

use tockade_abi::driver::{EXISTS, screen};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_exhibit::Context;
use tockade_kernel::{Command, ProcessId};

use super::canvas::{Canvas, Format, View, Window};

/// A process's screen settings, which end with the process.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    format: Format,
    quarter_turns: u8,
    /// `None` for the whole panel.
    window: Option<Window>,
    dimmed_percent: u8,
    off: bool,
    inverted: bool,
}

impl Screen {
    pub fn brightness_percent(&self) -> u8 {
        if self.off { 0 } else { 100 - self.dimmed_percent }
    }

    pub fn is_inverted(&self) -> bool {
        self.inverted
    }

    /// Puts the format, the rotation and the window back as they began.
    pub fn reset_layout(&mut self) {
        (self.format, self.quarter_turns, self.window) = Default::default();
    }

    /// Answers the commands that change nothing. Returns `None` for any other command.
    pub fn query(&self, command: Command, panel_height: usize) -> Option<Result<Reply, ErrorCode>> {
        let [width, height] = self.view(panel_height).size();
        let [index, _] = command.arguments;
        Some(match command.number {
            EXISTS => Ok(Reply::Done),
            screen::IS_CONFIGURABLE | screen::COUNT_RESOLUTIONS => Ok(Reply::One(1)),
            screen::NTH_RESOLUTION if index > 0 => Err(ErrorCode::Invalid),
            screen::NTH_RESOLUTION | screen::RESOLUTION => {
                Ok(Reply::Two(width as u32, height as u32))
            }
            screen::COUNT_FORMATS => Ok(Reply::One(Format::ALL.len() as u32)),
            screen::NTH_FORMAT => Format::ALL
                .get(index as usize)
                .map(|&it| Reply::One(it as u32))
                .ok_or(ErrorCode::Invalid),
            screen::FORMAT => Ok(Reply::One(self.format as u32)),
            screen::ROTATION => Ok(Reply::One(self.quarter_turns.into())),
            _ => return None,
        })
    }

    /// Carries out any other command, and says whether it changed the picture.
    pub fn change(
        &mut self,
        command: Command,
        panel_height: usize,
        canvas: &mut Canvas,
        context: &Context,
    ) -> Result<bool, ErrorCode> {
        let view = self.view(panel_height);
        let [first, second] = command.arguments;
        let pixels = context.read_only(command.caller, Driver::Screen, screen::ALLOW_PIXELS);
        let first_pixel = pixels.get(..self.format.bytes_per_pixel()).ok_or(ErrorCode::NoMemory);
        let window = self.window.get_or_insert(Window::whole(view));
        match command.number {
            screen::WRITE => {
                first_pixel?;
                window.write(canvas, self.format, &pixels[..pixels.len().min(first as usize)]);
            }
            screen::FILL => window.fill(canvas, self.format, first_pixel?),
            screen::SET_POWER => self.off = first == 0,
            screen::SET_BRIGHTNESS => self.dimmed_percent = 100 - first.min(100) as u8,
            screen::INVERT_ON => self.inverted = true,
            screen::INVERT_OFF => self.inverted = false,
            screen::SET_INVERT => self.inverted = first != 0,
            _ => return self.configure(command.number, [first, second], view).map(|()| false),
        }
        Ok(true)
    }

    fn configure(&mut self, number: u32, arguments: [u32; 2], view: View) -> Result<(), ErrorCode> {
        let [first, second] = arguments;
        match number {
            screen::SET_WINDOW => {
                self.window = Some(
                    Window::new(view, halves(first), halves(second)).ok_or(ErrorCode::Invalid)?,
                );
            }
            screen::SET_FORMAT => {
                let format = Format::ALL.iter().find(|&&format| format as u32 == first);
                self.format = *format.ok_or(ErrorCode::Invalid)?;
            }
            screen::SET_ROTATION if first < 4 => {
                (self.quarter_turns, self.window) = (first as u8, None)
            }
            screen::SET_RESOLUTION if [first as usize, second as usize] == view.size() => {}
            screen::SET_ROTATION | screen::SET_RESOLUTION => return Err(ErrorCode::Invalid),
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(())
    }

    fn view(&self, panel_height: usize) -> View {
        View { panel_height, quarter_turns: self.quarter_turns }
    }
}

/// The two numbers in an argument of [`screen::SET_WINDOW`].
pub fn halves(both: u32) -> [usize; 2] {
    [both as usize >> 16, both as usize & 0xFFFF]
}

/// libtock-rs subscribes and waits for an upcall after this one query.
pub fn confirm_rotation_query(caller: ProcessId, context: &mut Context) {
    if context.is_subscribed(caller, Driver::Screen, screen::UPCALL_DONE) {
        context.upcall(caller, Driver::Screen, screen::UPCALL_DONE, [0; 3]);
    }
}
