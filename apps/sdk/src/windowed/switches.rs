//! The buttons that a game asks for by name.

use heapless::Vec;
use tockade_platform::ErrorCode;
use tockade_platform::exhibit::Switch;

use crate::dial::Gesture;
use crate::{Button, Control, Pad, Switches};

/// Each switch, with its count of presses when it was last read.
pub struct Bank(Vec<(Switch, u32), { Self::MOST }>);

impl Bank {
    pub const MOST: usize = u8::BITS as usize;

    pub fn find(wanted: &[(&str, Gesture)]) -> Result<Self, ErrorCode> {
        let find = |&(name, _)| Switch::find(name).and_then(|it| Ok((it, it.presses()?)));
        wanted.iter().map(find).collect::<Result<_, _>>().map(Self)
    }

    pub fn read(&mut self) -> Result<Switches, ErrorCode> {
        let mut all = Switches::default();
        for (bit, (switch, seen)) in self.0.iter_mut().enumerate() {
            // The count comes second, so a switch is never seen down before its press is.
            all.held |= u8::from(switch.is_down()?) << bit;
            let presses = switch.presses()?;
            all.pressed |= u8::from(core::mem::replace(seen, presses) != presses) << bit;
        }
        Ok(all)
    }
}

/// The pad that they make for the SDK's own pages.
pub fn as_pad(Switches { held, pressed }: Switches, jobs: &[(&str, Gesture)]) -> Pad {
    let has = |wanted| jobs.iter().any(|&(_, job)| job == wanted);
    // The pages name a way to move only if some switch does that.
    let axes = match (has(Gesture::Left), has(Gesture::Up) || has(Gesture::Down)) {
        (true, true) => [Control::X, Control::Y],
        (true, false) => [Control::X; 2],
        (false, _) => [Control::Y; 2],
    };
    let mut pad = Pad::default().fitted_with(&[axes[0], axes[1], Control::A, Control::B]);
    for (bit, &(_, job)) in jobs.iter().enumerate() {
        let (is_down, is_new) = ((held | pressed) >> bit & 1 != 0, pressed >> bit & 1 != 0);
        match job {
            Gesture::Left | Gesture::Right | Gesture::Tap if is_down => {
                pad.x += job.places() * Pad::FULL;
            }
            Gesture::Up | Gesture::Down if is_down => pad.y += job.places() * Pad::FULL,
            Gesture::Choose if is_new => pad = pad.pressing(Button::A),
            Gesture::Back if is_new => pad = pad.pressing(Button::B),
            _ => {}
        }
    }
    pad
}
