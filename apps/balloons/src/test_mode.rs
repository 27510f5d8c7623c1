//! The technician's keys.

use crate::{Balloon, Game, Shown};

/// What a key asks of the hardware or the console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    RetakeBaselines,
    PrintBeam,
    PrintSensors,
    PrintBalloons,
}

impl Game {
    pub(crate) fn obey(&mut self, key: u8) -> Option<Request> {
        self.idle_ms = 0;
        let [first, second, third] = &mut self.balloons;
        match key {
            b'1' => return Some(Request::RetakeBaselines),
            b'2' => return Some(Request::PrintBeam),
            b'a' => return Some(Request::PrintSensors),
            b'd' => return Some(Request::PrintBalloons),
            b'3' => self.balloons.iter_mut().for_each(Balloon::send_to_top),
            b'8' | b'q' => first.is_rising = key == b'8',
            b'9' | b'w' => second.is_rising = key == b'9',
            b'f' | b'e' => third.is_rising = key == b'f',
            // The test pulse is the shortest that the servo may be given.
            b'm' => first.send_to_top(),
            b'g' => self.dispense(),
            b'l' => self.shown = Shown::Welcome,
            _ => {}
        }
        None
    }
}
