//! The `sound` driver, on a YX5300 or DFPlayer module.
//!
//! A system call only changes the [`DesiredState`]. The [`Player`] then sends the module whatever
//! commands reach that state, at the module's own pace. So there is no backlog, and nothing to
//! replay after a fault.

mod desired;
pub mod frame;
mod link;
mod missing;
mod player;

use tockade_abi::driver::{EXISTS, sound};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};

use self::desired::{DesiredState, Voice};
use self::frame::{Decoder, Track};
use self::player::Player;

pub struct Mp3<S> {
    /// The technician's volume setting, as of the last service.
    allowed_percent: u8,
    settings: settings::Mp3,
    serial: S,
    owner: Option<ProcessId>,
    decoder: Decoder,
    player: Player,
    desired: DesiredState,
    /// The player has nothing to do before this time, unless a request or a report comes.
    due: Instant,
}

impl<S: Serial> Mp3<S> {
    pub fn new(serial: S, settings: settings::Mp3) -> Self {
        let (decoder, owner, allowed_percent, due) = Default::default();
        Self {
            serial,
            settings,
            decoder,
            player: Player::new(),
            owner,
            desired: DesiredState::new(),
            allowed_percent,
            due,
        }
    }

    fn follow_foreground(&mut self, context: &Context) {
        let foreground = context.shared.foreground();
        if self.owner != foreground {
            (self.owner, self.desired, self.due) = (foreground, DesiredState::new(), Instant(0));
            self.player.invalidate_track();
        }
    }

    fn attend(&mut self, mut heard: Option<u8>, context: &mut Context) {
        self.allowed_percent = context.shared.adjustments().volume_percent;
        self.desired.set_loudest(self.settings.volume, self.allowed_percent);
        self.player.note_garbled(self.serial.take_reception().garbled);
        while let Some(byte) = heard {
            if let Some(report) = self.decoder.push(byte) {
                self.player.hear(report, &mut self.desired, context);
            }
            heard = self.serial.receive();
        }
        let dropped = self.decoder.take_dropped().saturating_add(self.serial.take_losses());
        context.shared.count("mp3 bytes dropped", dropped);

        // Each command is sent before the next is due, so the port always has room.
        let order;
        (order, self.due) = self.player.next_order(&mut self.desired, context);
        if let Some(order) = order {
            self.serial.send(&order.encode(self.settings.module));
        }
    }
}

impl<S: Serial> Capsule<Exhibit> for Mp3<S> {
    fn drivers(&self) -> DriverSet {
        Driver::Sound.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [first, second], .. } = command;
        if number == EXISTS {
            return Ok(Reply::Done);
        }
        context.shared.require_foreground(caller)?;
        self.follow_foreground(context);
        let (now, track) = (context.now(), Track::new(first).ok_or(ErrorCode::Invalid));
        match number {
            sound::PLAY_MUSIC => self.desired.set_music(Some(track?)),
            sound::STOP_MUSIC => self.desired.set_music(None),
            sound::PLAY_EFFECT if self.desired.voice().is_some() => {
                return track.map(|_| Reply::Done);
            }
            sound::PLAY_EFFECT => {
                let music_at = (second != 0).then(|| now + Micros::from_millis(second));
                self.desired.set_effect(track?, music_at);
                self.player.invalidate_track();
            }
            sound::PLAY_VOICE => {
                self.desired.set_voice(Voice::new(track?, second, now));
                self.player.invalidate_track();
            }
            sound::STOP_VOICE => self.desired.drop_voice(),
            sound::IS_SPEAKING => return Ok(Reply::One(self.desired.voice().is_some().into())),
            sound::SET_VOLUME => self.desired.set_volume(first),
            _ => return Err(ErrorCode::NoSupport),
        }
        self.due = Instant(0);
        context.wake_at(self.due);
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        self.follow_foreground(context);
        let heard = self.serial.receive();
        if heard.is_some()
            || context.now() >= self.due
            || context.shared.adjustments().volume_percent != self.allowed_percent
        {
            self.attend(heard, context);
        }
        context.wake_at(self.due);
    }
}
