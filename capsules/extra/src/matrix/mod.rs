//! A chain of HUB75 LED panels, behind Tock's screen driver and the paced `frames` driver.
//!
//! Apps draw on a canvas in kernel RAM. A finished canvas is encoded into the idle frame buffer and
//! swapped in between refreshes, so whatever an app does, and however it ends, the panel shows
//! its last whole frame.

mod chips;
mod current;
mod monitor;
mod presenter;
mod test_picture;
mod tuner;
mod waveform;

use tockade_abi::driver::screen::{ROTATION, UPCALL_DONE};
use tockade_abi::driver::{EXISTS, frames};
use tockade_abi::panel::Panel;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Banner, Context, Exhibit};
use tockade_hil::Scanner;
use tockade_kernel::{Capsule, Command, Grant, Instant, ProcessId};
use tockade_pixels::Curve;

use self::presenter::{Appearance, Presenter};
pub use self::tuner::Tuner;
pub use self::waveform::Waveform;
use crate::display::banner;
use crate::display::canvas::Canvas;
use crate::display::pace::{Pace, Showing};
use crate::display::screen::{Screen, confirm_rotation_query};

#[derive(Default)]
struct Client {
    screen: Screen,
    /// `None` until the process first calls `show`. Until then, every change is shown as a frame.
    pace: Option<Pace>,
    showing: Option<Showing>,
}

/// What the capsule has been told to show.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Orders {
    settings: Panel,
    /// The console is trying the settings out, so the test picture is shown in place of any other.
    is_trial: bool,
    banner: Option<Banner>,
}

pub struct Matrix<'a, S> {
    tuner: &'a Tuner,
    /// `None` until the scan has been started.
    orders: Option<Orders>,
    canvas: Canvas<'a>,
    /// The process whose drawing is on the canvas.
    painter: Option<ProcessId>,
    /// Set while the canvas holds a finished frame that the presenter has not taken yet.
    finished: Option<Appearance>,
    is_test_picture_due: bool,
    presenter: Presenter<S>,
    clients: Grant<Client>,
}

impl<'a, S: Scanner> Matrix<'a, S> {
    /// `canvas` is [`Panel::canvas_words`] long.
    pub fn new(scanner: S, canvas: &'a mut [u32], tuner: &'a Tuner) -> Self {
        Self {
            tuner,
            orders: None,
            canvas: Canvas::new(canvas, tuner.kept()),
            painter: None,
            finished: None,
            is_test_picture_due: false,
            presenter: Presenter::new(scanner, &tuner.kept()),
            clients: Grant::default(),
        }
    }

    fn screen_command(
        &mut self,
        command: Command,
        context: &mut Context,
    ) -> Result<Reply, ErrorCode> {
        let Command { caller, number, .. } = command;
        if let Some(answer) = self.clients.enter(caller).screen.query(command, &self.canvas) {
            if number == ROTATION {
                confirm_rotation_query(caller, context);
            }
            return answer;
        }

        self.take_canvas(caller, context)?;
        let client = self.clients.enter(caller);
        if client.screen.change(command, &mut self.canvas, context)? && client.pace.is_none() {
            self.finish_frame(caller, context);
        }
        context.upcall(caller, Driver::Screen, UPCALL_DONE, [0; 3]);
        Ok(Reply::Done)
    }

    fn show(
        &mut self,
        caller: ProcessId,
        period_us: u32,
        context: &mut Context,
    ) -> Result<Reply, ErrorCode> {
        if period_us > frames::MAX_PERIOD_US {
            return Err(ErrorCode::Invalid);
        }
        self.take_canvas(caller, context)?;
        let client = self.clients.enter(caller);
        client.showing = Some(client.pace.get_or_insert_default().next(context.now(), period_us));
        self.finish_frame(caller, context);
        Ok(Reply::Done)
    }

    /// Gives the canvas to the foreground process, and clears it for a new process.
    fn take_canvas(&mut self, caller: ProcessId, context: &Context) -> Result<(), ErrorCode> {
        context.shared.require_foreground(caller)?;
        if self.clients.enter(caller).showing.is_some() {
            return Err(ErrorCode::Busy);
        }
        if self.painter.replace(caller) != Some(caller) {
            self.finished = None;
            self.canvas.clear();
        }
        Ok(())
    }

    fn finish_frame(&mut self, caller: ProcessId, context: &mut Context) {
        let screen = self.clients.enter(caller).screen;
        self.finished =
            Some(self.appearance(screen.brightness_percent(), screen.is_inverted(), context));
        context.wake_at(Instant(0));
    }

    /// An app's brightness is a share of the exhibit's, so it can never ask for more.
    fn appearance(&self, percent: u8, inverted: bool, context: &Context) -> Appearance {
        let Panel { brightness_percent, linear, .. } = self.tuner.kept();
        let shares = [percent, brightness_percent, context.shared.adjustments().brightness_percent];
        let brightness = shares.map(|it| usize::from(it.min(100))).iter().product::<usize>();
        Appearance {
            curve: Curve { off: brightness == 0, inverted, linear },
            brightness: brightness / 100,
        }
    }

    /// Follows the kernel's banner and the console's `panel` command. With neither a banner nor a
    /// trial, a change leaves the panel black until an app draws.
    fn take_orders(&mut self, context: &Context) {
        let (trial, banner) = (self.tuner.trial(context.now()), context.shared.banner());
        let settings = trial.unwrap_or(self.tuner.kept());
        let orders = Orders { settings, is_trial: trial.is_some(), banner };
        let old = self.orders.replace(orders);
        if old != Some(orders) {
            self.canvas.rearrange(settings);
            if old.is_none_or(|old| old.settings != settings) {
                self.presenter.start(&settings, context);
            }
            if let Some(banner) = banner {
                banner::paint(banner, context.shared.banner_words(), &mut self.canvas);
            }
            (self.painter, self.finished) = (None, Some(self.appearance(100, false, context)));
            self.is_test_picture_due = orders.is_trial;
        }
        self.tuner.refresh_hz.set(self.presenter.refresh_hz());
    }

    /// During a trial, apps go on drawing, but none of their frames is shown.
    fn present(&mut self, context: &mut Context) {
        if self.orders.is_some_and(|orders| orders.is_trial) {
            self.finished = None;
        }
        if self.is_test_picture_due && self.presenter.is_ready(context) {
            test_picture::paint(&mut self.canvas);
            let appearance = self.appearance(test_picture::BRIGHTNESS_PERCENT, false, context);
            self.presenter.present(&mut self.canvas, appearance);
            self.is_test_picture_due = false;
        } else if let Some(appearance) = self.finished.take_if(|_| self.presenter.is_ready(context))
        {
            self.presenter.present(&mut self.canvas, appearance);
        }
    }

    /// Completes each `show` whose period is over.
    fn complete_shows(&mut self, context: &mut Context) {
        let now = context.now();
        self.clients.each(context, |process, client, context| {
            let Some(Showing { beat, missed }) = client.showing else { return };
            if now < beat {
                context.wake_at(beat);
            } else {
                client.showing = None;
                context.upcall(process, Driver::Frames, frames::UPCALL_SHOWN, [0, missed, 0]);
            }
        });
    }
}

impl<S: Scanner> Capsule<Exhibit> for Matrix<'_, S> {
    fn drivers(&self) -> DriverSet {
        Driver::Screen | Driver::Frames
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match (command.driver, command.number) {
            (Driver::Screen, _) => self.screen_command(command, context),
            (_, EXISTS) => Ok(Reply::Done),
            (_, frames::SHOW) => self.show(command.caller, command.arguments[0], context),
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        // The console's orders can wait for the scan's next check.
        let is_banner_new = self.orders.is_none_or(|it| it.banner != context.shared.banner());
        if is_banner_new || self.presenter.is_check_due(context.now()) {
            self.take_orders(context);
        }
        self.presenter.poll(context);
        self.present(context);
        if self.finished.is_none() && self.presenter.is_lit() {
            self.complete_shows(context);
        }
    }
}
