//! The main node's end of the stream protocol.

use tockade_kernel::hil::Serial;
use tockade_kernel::{Capsule, Instant, Micros, System};
use tockade_pad_wire::stream::{SILENCE_MS, Sample};

use super::{Absence, RadioPad};
use crate::xbee::Xbee;

pub struct StreamPad<'a, S> {
    xbee: Xbee<S>,
    pad: &'a RadioPad,
    lost_at: Instant,
    absence: Absence,
}

impl<'a, S: Serial> StreamPad<'a, S> {
    pub fn new(mut xbee: Xbee<S>, pad: &'a RadioPad) -> Self {
        xbee.listen();
        Self { xbee, pad, lost_at: Instant(0), absence: Absence::new("radio-pad") }
    }
}

impl<S: Serial> Capsule for StreamPad<'_, S> {
    fn service(&mut self, system: &mut System) {
        self.xbee.service(system);
        let now = system.now();
        self.xbee.drain(|byte| {
            let Sample { x, fire } = Sample::decode(byte);
            if fire && !self.pad.latest().is_down {
                self.pad.press(system);
            }
            self.pad.hear(x, fire);
            self.lost_at = now + Micros::from_millis(SILENCE_MS);
        });
        if now < self.lost_at {
            system.wake_at(self.lost_at)
        } else {
            self.pad.lose()
        }
        self.absence.watch(self.pad, self.xbee.is_trusted(), system);
    }
}
