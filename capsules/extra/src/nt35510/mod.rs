//! A 480x800 NT35510 TFT, behind Tock's screen driver and the paced `frames` driver.
//!
//! A process starts at 64x64, and draws on a canvas as it would for an LED panel. A process can ask
//! for the full size instead. A full-size frame does not fit in RAM, so that drawing goes straight
//! to the TFT, and the process is told whenever it must redraw everything.

mod area;
mod client;
mod controller;
mod magnifier;
mod setup;

use core::mem;

use tockade_abi::driver::screen::{ALLOW_PIXELS, ROTATION, UPCALL_DONE};
use tockade_abi::driver::{EXISTS, frames};
use tockade_abi::panel::Panel;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Banner, Context, Exhibit};
use tockade_hil::{DisplayBus, OutputPin};
use tockade_kernel::{Capsule, Command, Grant, Instant, Micros, ProcessId};
use tockade_pixels::{Pixels, copy_as_words};

use self::area::Area;
use self::client::{Client, Effect, Stroke};
use self::controller::{BLACK, Controller};
use self::magnifier::{Magnifier, SCALE, SIDE};
use crate::display::banner;
use crate::display::canvas::Canvas;
use crate::display::pace::Showing;
use crate::display::screen::{Screen, confirm_rotation_query};
use crate::wait::reach;

/// The length of the bus's buffer.
pub const BUFFER_PIXELS: usize = 4096;
/// The length of the magnifier's copy of the canvas.
pub const COPY_PIXELS: usize = SIDE * SIDE;

const _: () = assert!(SIDE * SCALE * SCALE <= BUFFER_PIXELS, "a magnified row is one run");

/// Nearly one refresh of the TFT. Without this minimum, a late frame would be replaced almost at
/// once, and flicker. It also limits the time spent comparing frames if an app shows every pixel.
const SHORTEST_FRAME: Micros = Micros::from_millis(15);

/// Where the TFT's picture comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Canvas,
    Strokes,
}

pub struct Nt35510<'a, B, P> {
    controller: Controller<B, P>,
    canvas: Canvas<'a>,
    magnifier: Magnifier<'a>,
    clients: Grant<Client>,
    banner: Option<Banner>,
    /// The process that drew last, and its screen settings.
    painter: Option<ProcessId>,
    look: Screen,
    source: Source,
    /// The TFT holds a picture from another source or another process.
    must_clear: bool,
    /// The canvas is a whole frame that the magnifier has not taken yet.
    has_frame: bool,
    next_frame: Instant,
    /// The full-size write or fill that is waiting for its upcall.
    stroke: Option<Stroke>,
    /// The TFT has lost drawing that the process believes is still there.
    is_lost: bool,
}

impl<'a, B: DisplayBus, P: OutputPin> Nt35510<'a, B, P> {
    /// The bus's buffer is [`BUFFER_PIXELS`] long, and `copy` is [`COPY_PIXELS`]. `canvas` is as for
    /// the default LED panel.
    pub fn new(bus: B, reset: P, backlight: P, canvas: &'a mut [u32], copy: &'a mut [u16]) -> Self {
        Self {
            controller: Controller::new(bus, reset, backlight),
            canvas: Canvas::new(canvas, Panel::default()),
            magnifier: Magnifier::new(copy),
            clients: Grant::default(),
            banner: None,
            painter: None,
            look: Screen::default(),
            source: Source::Canvas,
            must_clear: false,
            has_frame: false,
            next_frame: Instant(0),
            stroke: None,
            is_lost: false,
        }
    }

    fn change(&mut self, command: Command, context: &mut Context) -> Result<(), ErrorCode> {
        self.admit(command.caller, context)?;
        let client = self.clients.enter(command.caller);
        let effect = client.change(command, &mut self.canvas, context)?;
        self.look = client.screen;
        match effect {
            Effect::None => {}
            Effect::Frame => self.finish_frame(),
            Effect::Resized if client.window.is_some() => {
                self.begin_strokes();
                self.is_lost = false;
            }
            Effect::Resized => {
                self.canvas.clear();
                self.finish_frame();
            }
            Effect::Paint(stroke) => self.stroke = Some(stroke),
        }
        if self.stroke.is_none() {
            context.upcall(command.caller, Driver::Screen, UPCALL_DONE, [0; 3]);
        }
        Ok(())
    }

    fn show(
        &mut self,
        caller: ProcessId,
        period_us: u32,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        if period_us > frames::MAX_PERIOD_US {
            return Err(ErrorCode::Invalid);
        }
        self.admit(caller, context)?;
        let client = self.clients.enter(caller);
        client.showing = Some(client.pace.get_or_insert_default().next(context.now(), period_us));
        self.look = client.screen;
        if client.window.is_none() {
            self.finish_frame();
        }
        Ok(())
    }

    /// Gives the screen to the foreground process, and clears it for a new process.
    fn admit(&mut self, caller: ProcessId, context: &mut Context) -> Result<(), ErrorCode> {
        context.shared.require_foreground(caller)?;
        let client = self.clients.enter(caller);
        if client.showing.is_some() || self.painter == Some(caller) && self.stroke.is_some() {
            return Err(ErrorCode::Busy);
        }
        if self.painter != Some(caller) {
            let is_full_size = client.window.is_some();
            self.hand_over(Some(caller), context);
            if is_full_size {
                self.begin_strokes();
                self.is_lost = true;
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, painter: Option<ProcessId>, context: &mut Context) {
        self.end_stroke(context);
        (self.painter, self.has_frame, self.is_lost) = (painter, false, false);
        self.canvas.clear();
    }

    fn finish_frame(&mut self) {
        self.must_clear |= mem::replace(&mut self.source, Source::Canvas) != Source::Canvas;
        (self.has_frame, self.is_lost) = (true, false);
    }

    fn begin_strokes(&mut self) {
        (self.source, self.must_clear, self.has_frame) = (Source::Strokes, true, false);
    }

    /// With no banner, the TFT goes black until an app draws.
    fn show_banner(&mut self, banner: Option<Banner>, context: &mut Context) {
        self.hand_over(None, context);
        (self.banner, self.look) = (banner, Screen::default());
        if let Some(banner) = banner {
            banner::paint(banner, context.shared.banner_words(), &mut self.canvas);
        }
        self.finish_frame();
    }

    /// Keeps the bus busy until the TFT is up to date.
    fn draw(&mut self, context: &mut Context) {
        while self.controller.poll(context).is_ready() {
            if self.controller.take_fresh_start() {
                // No drawing is lost if a clear was already pending.
                self.is_lost |= self.source == Source::Strokes && !mem::take(&mut self.must_clear);
                self.magnifier.start_again();
            }
            if mem::take(&mut self.must_clear) {
                self.controller.fill(Area::GLASS, BLACK);
                self.magnifier.start_again();
            } else if let Some((painter, stroke)) = self.painter.zip(self.stroke) {
                self.paint(painter, stroke, context);
            } else if self.has_frame && reach(self.next_frame, context).is_ready() {
                self.magnifier.take(&self.canvas);
                (self.has_frame, self.next_frame) = (false, context.now() + SHORTEST_FRAME);
            } else if self.source == Source::Strokes
                || !self.magnifier.send_row(&mut self.controller, context)
            {
                return self.settle(context);
            }
        }
    }

    /// Sends the next part of a full-size write or fill.
    fn paint(&mut self, painter: ProcessId, stroke: Stroke, context: &mut Context) {
        // The process may have ended, or taken its buffer back, since the last step.
        let pixels = context.read_only(painter, Driver::Screen, ALLOW_PIXELS).as_chunks().0;
        match stroke {
            Stroke::Fill(area, colour) => {
                self.controller.fill(area, colour);
                self.stroke = Some(Stroke::Sent);
            }
            Stroke::Write { from, to }
                if let Some(pixels @ [_, ..]) = pixels.get(from..to)
                    && let Some(window) = &mut self.clients.enter(painter).window =>
            {
                let (area, count) = window.advance(pixels.len().min(BUFFER_PIXELS));
                self.controller.write(area, count, context, |words| {
                    copy_as_words(Pixels::Rgb565(pixels), words);
                });
                self.stroke = Some(Stroke::Write { from: from + count, to });
            }
            Stroke::Write { .. } | Stroke::Sent => self.end_stroke(context),
        }
    }

    fn end_stroke(&mut self, context: &mut Context) {
        if let Some((painter, stroke)) = self.painter.zip(self.stroke.take()) {
            let is_cut_short = matches!(stroke, Stroke::Write { from, to } if from < to);
            let status = if is_cut_short { ErrorCode::Cancel as u32 } else { 0 };
            context.upcall(painter, Driver::Screen, UPCALL_DONE, [status, 0, 0]);
        }
    }

    /// Called when there is nothing to send. Completes each `show` whose period is over.
    fn settle(&mut self, context: &mut Context) {
        if self.has_frame {
            return;
        }
        let is_lit = self.look.brightness_percent() > 0 && self.banner != Some(Banner::Asleep);
        self.controller.set_look(is_lit, self.look.is_inverted());
        let now = context.now();
        self.clients.each(context, |process, client, context| {
            let Some(Showing { beat, missed }) = client.showing else { return };
            if now < beat {
                return context.wake_at(beat);
            }
            client.showing = None;
            let is_lost = self.painter == Some(process) && mem::take(&mut self.is_lost);
            let flags = if is_lost { frames::REDRAW } else { 0 };
            context.upcall(process, Driver::Frames, frames::UPCALL_SHOWN, [0, missed, flags]);
        });
    }
}

impl<B: DisplayBus, P: OutputPin> Capsule<Exhibit> for Nt35510<'_, B, P> {
    fn drivers(&self) -> DriverSet {
        Driver::Screen | Driver::Frames
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, driver, number, arguments } = command;
        let outcome = match (driver, number) {
            (Driver::Screen, _)
                if let Some(answer) = self.clients.enter(caller).query(command, &self.canvas) =>
            {
                if number == ROTATION {
                    confirm_rotation_query(caller, context);
                }
                return answer;
            }
            (Driver::Screen, _) => self.change(command, context),
            (_, EXISTS) => Ok(()),
            (_, frames::SHOW) => self.show(caller, arguments[0], context),
            _ => Err(ErrorCode::NoSupport),
        };
        self.draw(context);
        outcome.map(|()| Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        let banner = context.shared.banner();
        if banner != self.banner {
            self.show_banner(banner, context);
        }
        self.draw(context);
    }
}
