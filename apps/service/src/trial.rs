//! The test of one output: what it is sent at each moment. Every test is gentle, and ends by itself.

use tockade_platform::Driver;
use tockade_platform::abi::driver::servo;
use tockade_platform::abi::menu::{Call, Item, Method};

use crate::{Device, Exhibit, Order};

pub const PATTERN_MS: u32 = 1500;
pub const PANEL_PATTERNS: u32 = 7;
const STRIPES: [u8; 3] = [0xFF, 0xAA, 0x55];
const STRIPE_MS: u32 = 1000;
const JINGLE_MS: u32 = 2000;
/// Slow enough to watch, and to stop before something is caught.
const SERVO_NS_PER_MS: u32 = 600;

pub struct Trial {
    driver: Driver,
    item: Item,
    pub elapsed_ms: u32,
    servo_ns: [u32; 3],
    sent: Option<u32>,
}

impl Trial {
    pub fn new(device: &Device, exhibit: &dyn Exhibit) -> Option<Self> {
        let &Device { driver, index, method, .. } = device;
        let servo_ns = if method == Method::Sweep { exhibit.servo_ns(index) } else { [0; 3] };
        Some(Self { driver, item: exhibit.item(device)?, elapsed_ms: 0, servo_ns, sent: None })
    }

    /// The panel's patterns are drawn, not sent.
    pub fn is_of_panel(&self) -> bool {
        self.item.method == Method::Patterns
    }

    pub fn is_over(&self) -> bool {
        self.position().is_none()
    }

    /// Moves the test on by `step_ms`. Returns an order if the output must change.
    pub fn step(&mut self, step_ms: u32) -> Option<Order> {
        let position = self.position()?;
        self.elapsed_ms += step_ms;
        if self.sent.replace(position) == Some(position) {
            return None;
        }
        Some(match self.item.method {
            Method::Commands => Order::Send(self.driver, self.item.steps()[position as usize]),
            Method::Sweep => {
                Order::Send(self.driver, Call(servo::SET_PULSE_NS, self.item.role.index, position))
            }
            Method::Stripes => Order::Fill(Some(STRIPES[position as usize])),
            Method::Jingle => Order::PlayJingle,
            _ => return None,
        })
    }

    /// The order that puts the output back at rest, if it needs one.
    pub fn last_order(&self) -> Option<Order> {
        Some(match self.item.method {
            Method::Commands => Order::Rest(self.driver, self.item.rest),
            Method::Sweep => Order::Rest(self.driver, Call(servo::PARK, self.item.role.index, 0)),
            Method::Stripes => Order::Fill(None),
            _ => return None,
        })
    }

    /// The number of the current step, or a sweep's pulse width. `None` once the test is over.
    fn position(&self) -> Option<u32> {
        let (steps, step_ms) = match self.item.method {
            Method::Sweep => return self.sweep(),
            Method::Patterns => (PANEL_PATTERNS, PATTERN_MS),
            Method::Stripes => (STRIPES.len() as u32, STRIPE_MS),
            Method::Jingle => (1, JINGLE_MS),
            _ => (self.item.steps().len() as u32, self.item.step_ms),
        };
        self.elapsed_ms.checked_div(step_ms).filter(|&step| step < steps)
    }

    /// The pulse width on the way from the start to one end, to the other end, and back.
    fn sweep(&self) -> Option<u32> {
        let [start, low, high] = self.servo_ns;
        let (mut from, mut way) = (start, self.elapsed_ms * SERVO_NS_PER_MS);
        for to in [low, high, start] {
            match way.checked_sub(from.abs_diff(to)) {
                Some(rest) => (from, way) = (to, rest),
                None => return Some(if to > from { from + way } else { from - way }),
            }
        }
        None
    }
}
