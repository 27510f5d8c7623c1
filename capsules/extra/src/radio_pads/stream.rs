//! The main node's end of the stream protocol.

use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Instant, Micros};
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

impl<S: Serial> Capsule<Exhibit> for StreamPad<'_, S> {
    fn service(&mut self, context: &mut Context) {
        self.xbee.service(context);
        let now = context.now();
        self.xbee.drain(|byte| {
            let Sample { x, fire } = Sample::decode(byte);
            if fire && !self.pad.latest().is_down {
                self.pad.press(context);
            }
            self.pad.hear(x, fire);
            self.lost_at = now + Micros::from_millis(SILENCE_MS);
        });
        if now < self.lost_at {
            context.wake_at(self.lost_at)
        } else {
            self.pad.lose()
        }
        self.absence.watch(self.pad, self.xbee.is_trusted(), context);
    }
}
