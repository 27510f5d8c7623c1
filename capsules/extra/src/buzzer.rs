//! Tock's buzzer driver, on a timer's channel.

use tockade_abi::driver::{EXISTS, buzzer};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::TonePin;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};

use crate::owner_watch::OwnerWatch;

#[derive(Clone, Copy)]
struct Tone {
    /// 0 for a rest.
    hz: u32,
    length: Micros,
}

impl Tone {
    fn new([hz, millis]: [u32; 2]) -> Result<Self, ErrorCode> {
        let length = Micros::from_millis(millis.min(buzzer::LONGEST_MS));
        (hz == 0 || buzzer::HZ.contains(&hz))
            .then_some(Self { hz, length })
            .ok_or(ErrorCode::Invalid)
    }
}

struct Playing {
    process: ProcessId,
    until: Instant,
    next: Option<Tone>,
}

pub struct Buzzer<P> {
    pin: P,
    playing: Option<Playing>,
    owner_watch: OwnerWatch,
}

impl<P: TonePin> Buzzer<P> {
    pub fn new(pin: P) -> Self {
        Self { pin, playing: None, owner_watch: OwnerWatch::default() }
    }

    fn start(&mut self, process: ProcessId, tone: Tone, context: &mut Context) {
        // A narrower pulse is quieter, which is all the volume control that a pin has.
        let duty_percent =
            u32::from(context.shared.adjustments().volume_percent.min(100)).div_ceil(2);
        if tone.hz == 0 || duty_percent == 0 {
            self.pin.silence();
        } else {
            self.pin.play(tone.hz, duty_percent);
        }
        let until = context.now() + tone.length;
        self.playing = Some(Playing { process, until, next: None });
        context.wake_at(until);
    }

    /// Ends the tone that is playing, and begins any that waits.
    fn move_on(&mut self, context: &mut Context) {
        let Some(Playing { process, next, .. }) = self.playing.take() else { return };
        context.upcall(process, Driver::Buzzer, buzzer::UPCALL_DONE, [0; 3]);
        match next {
            Some(tone) => self.start(process, tone, context),
            None => self.pin.silence(),
        }
    }

    /// Every tone has its upcall, even one that never sounded.
    fn stop(&mut self, context: &mut Context) {
        let Some(Playing { process, next, .. }) = self.playing.take() else { return };
        self.pin.silence();
        for _ in 0..=usize::from(next.is_some()) {
            context.upcall(process, Driver::Buzzer, buzzer::UPCALL_DONE, [0; 3]);
        }
    }
}

impl<P: TonePin> Capsule<Exhibit> for Buzzer<P> {
    fn drivers(&self) -> DriverSet {
        Driver::Buzzer.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments, .. } = command;
        let owned = context.shared.require_foreground(caller);
        match (number, &mut self.playing) {
            (EXISTS, _) => {}
            (buzzer::TONE, Some(Playing { next: Some(_), .. })) => {
                owned.and(Err(ErrorCode::Busy))?
            }
            (buzzer::TONE, Some(playing)) => playing.next = Some(owned.and(Tone::new(arguments))?),
            (buzzer::TONE | buzzer::TONE_NOW, _) => {
                self.start(caller, owned.and(Tone::new(arguments))?, context);
            }
            (buzzer::STOP, None) => owned.and(Err(ErrorCode::Off))?,
            (buzzer::STOP, Some(_)) => owned.map(|()| self.stop(context))?,
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if self.owner_watch.has_lost_owner(context) {
            self.stop(context);
        }
        match &self.playing {
            Some(playing) if context.now() < playing.until => context.wake_at(playing.until),
            _ => self.move_on(context),
        }
    }
}
