//! A passive buzzer, whose pitch a timer sets.

use tockade_abi::{
    Driver,
    driver::buzzer,
    menu::{Call, Item},
};

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buzzer {
    pub pin: Pin,
    pub timer: u8,
    /// From 1.
    pub channel: u8,
}

impl Part for Buzzer {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let (pin, (timer, channel)) = claims.tone_pin(&keys.required("pin")?, "a buzzer")?;
        Some(Self { pin, timer, channel })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        // Each tone is cut short by the next command.
        let tones = [1000, 2000, 4000].map(|hz| Call(buzzer::TONE_NOW, hz, 1000));
        let stop = Call(buzzer::STOP, 0, 0);
        Some(Item::commands("buzzer", Driver::Buzzer, 400, tones, stop).obeying_volume())
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::buzzer::Buzzer<chip::pwm::TonePin>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let (pin, timer) = (take(self.pin), ports::timer_variant(self.timer));
        let pin = format!("chip::pwm::TonePin::new({pin}, {timer}, {})", self.channel);
        code.device("buzzer", index, &format!("capsules::buzzer::Buzzer::new({pin})"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "tone", self.pin, "the buzzer module's input; 10 kOhm to ground");
        sheet.part(1, "passive buzzer module for 3.3 V, with a transistor that is on when high");
        sheet.resting_resistor();
    }
}
