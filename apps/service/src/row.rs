//! One row of a page: what it says, what choosing it does, and how it follows an input.

use tockade_platform::coin::Balance;
use tockade_platform::gamepad::{self, A, B, SELECT, START};
use tockade_sdk::Pad;

use crate::{Exhibit, Page, Reading, Text};

/// An analog input has to move by this much to be news.
const LEAST_COUNTS: u32 = 200;

macro_rules! text {
    ($($argument:tt)*) => { $crate::printable(format_args!($($argument)*)) };
}
pub(crate) use text;

/// What choosing a row does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    None,
    Open(Page),
    Back,
    Exit,
    Hide {
        game: u32,
        is_hidden: bool,
    },
    Start(u32),
    Reset(u32),
    ClearCredits,
    /// Tests the device with this place in the exhibit's list.
    Try(usize),
    /// Nothing, but the row follows that device. It holds the last reading that was news.
    Watch(usize, Reading),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub label: Text,
    pub value: Text,
    /// It shows something that is wrong.
    pub is_alarm: bool,
    /// It is an input that changed in the last step.
    pub is_news: bool,
    pub(crate) action: Action,
}

impl Row {
    pub(crate) fn can_be_chosen(&self) -> bool {
        !matches!(self.action, Action::None | Action::Watch(..))
    }

    /// Reads its input again, if it has one.
    pub(crate) fn follow(&mut self, exhibit: &dyn Exhibit) {
        let Action::Watch(device, told) = &mut self.action else { return };
        let reading = exhibit.sense(&exhibit.devices()[*device]);
        let value = describe(reading);
        self.is_news = match (reading, *told) {
            (
                Reading::Counts { counts, is_lit },
                Reading::Counts { counts: was, is_lit: was_lit },
            ) => counts.abs_diff(was) >= LEAST_COUNTS || is_lit != was_lit,
            _ => value != self.value,
        };
        if self.is_news {
            *told = reading;
        }
        (self.value, self.is_alarm) = (value, is_alarming(reading));
    }
}

fn is_alarming(reading: Reading) -> bool {
    matches!(
        reading,
        Reading::Stuck | Reading::Failed | Reading::Pad(gamepad::Reading { lost: 1.., .. })
    )
}

fn describe(reading: Reading) -> Text {
    let word = match reading {
        Reading::Switch { is_down: true } => "DOWN",
        Reading::Switch { is_down: false } => "up",
        Reading::Stuck => "STUCK",
        Reading::Failed => "FAILED",
        Reading::Key(None) => "none",
        Reading::Pad(pad) if pad.lost != 0 => "LOST",
        Reading::Position(counts) => return text!("{counts}"),
        Reading::Credits(Balance { credits, pulses: 0, .. }) => return text!("{credits}"),
        Reading::Credits(Balance { credits, pulses, pulses_per_credit }) => {
            return text!("{credits} {pulses}/{pulses_per_credit}");
        }
        Reading::Key(Some(serial)) => return text!("{serial:04x}"),
        Reading::Counts { counts, is_lit } => {
            return text!("{}{counts}", if is_lit { "LIT " } else { "" });
        }
        Reading::Pad(reading) => {
            let (pad, held) = (Pad::from_reading(reading), |button| reading.held & button != 0);
            let marks = [
                ('L', pad.dx() < 0),
                ('R', pad.dx() > 0),
                ('U', pad.dy() < 0),
                ('D', pad.dy() > 0),
                ('A', held(A)),
                ('B', held(B)),
                ('S', held(START)),
            ];
            let select = (reading.fitted & SELECT != 0).then_some(('E', held(SELECT)));
            let marks = marks.into_iter().chain(select);
            return marks.map(|(mark, is_on)| if is_on { mark } else { '.' }).collect();
        }
    };
    text!("{word}")
}
