//! Brings the link up and watches it. After any trouble, both the controller and the PHY are reset.

use tockade_exhibit::Context;
use tockade_hil::{EthernetMac, LinkMode, MacAddress};
use tockade_kernel::{Instant, Micros};

use super::phy;
use crate::health::{Health, Symptom, Trouble};

const STEP: Micros = Micros::from_millis(100);
/// The datasheet allows the PHY half a second for its reset.
const RESET_STEPS: u8 = 6;
/// A switch can take three seconds to negotiate. A shorter break is not worth a report.
const PATIENCE: Micros = Micros::from_millis(5000);

const NO_CLOCK: Trouble = Trouble("the PHY gives no clock; the Nucleo may be damaged");
const NO_PHY: Trouble = Trouble("the PHY does not answer; the Nucleo may be damaged");
const NO_LINK: Trouble = Trouble("no link; check the cable and the switch");

#[derive(Clone, Copy)]
enum State {
    /// The controller has had a step's time to finish any frame.
    Stopped,
    ResettingMac,
    ResettingPhy {
        steps_left: u8,
    },
    Negotiating,
    Up(LinkMode),
}

pub struct Link<M> {
    mac: M,
    address: MacAddress,
    state: State,
    next_step: Instant,
    /// A frame was given to the controller since the last step.
    has_sent: bool,
    /// What has kept the link from coming up.
    obstacle: Trouble,
    outage: Symptom,
    health: Health,
}

impl<M: EthernetMac> Link<M> {
    pub fn new(mac: M, address: MacAddress) -> Self {
        Self {
            mac,
            address,
            state: State::Stopped,
            next_step: Instant(0),
            has_sent: false,
            obstacle: NO_LINK,
            outage: Symptom::default(),
            health: Health::new("ethernet"),
        }
    }

    pub fn address(&self) -> MacAddress {
        self.address
    }

    /// 0 while the link is down.
    pub fn megabits(&self) -> u32 {
        match self.state {
            State::Up(LinkMode { is_100_mbit: true, .. }) => 100,
            State::Up(_) => 10,
            _ => 0,
        }
    }

    /// The controller, while the link is up.
    pub fn mac(&mut self) -> Option<&mut M> {
        matches!(self.state, State::Up(_)).then_some(&mut self.mac)
    }

    /// The link must be up, and the controller not sending.
    pub fn send(&mut self, frame: &[u8]) {
        self.has_sent = true;
        self.mac.send(frame);
    }

    pub fn service(&mut self, context: &mut Context) {
        let now = context.now();
        if now >= self.next_step {
            self.next_step = now + STEP;
            let was_up = matches!(self.state, State::Up(_));
            self.state = self.step();
            let is_down = !matches!(self.state, State::Up(_));
            // A link that keeps coming back is never down for long enough to be reported.
            context.shared.count("ethernet link drops", (was_up && is_down).into());
            if self.outage.persists(is_down, PATIENCE, now) || !is_down {
                self.health.set(is_down.then_some(self.obstacle), context);
            }
        }
        context.wake_at(self.next_step);
    }

    fn step(&mut self) -> State {
        let mac = &mut self.mac;
        match self.state {
            State::Stopped => {
                mac.reset();
                State::ResettingMac
            }
            State::ResettingMac => {
                if !mac.has_reset() {
                    return self.held_up(NO_CLOCK, State::ResettingMac);
                }
                if !phy::is_present(mac) {
                    return self.held_up(NO_PHY, State::ResettingMac);
                }
                phy::reset(mac);
                State::ResettingPhy { steps_left: RESET_STEPS }
            }
            State::ResettingPhy { steps_left: 0 } => self.held_up(NO_PHY, State::Stopped),
            State::ResettingPhy { steps_left } => {
                if !phy::has_reset(mac) {
                    return State::ResettingPhy { steps_left: steps_left - 1 };
                }
                phy::negotiate(mac);
                State::Negotiating
            }
            State::Negotiating => match phy::has_link(mac) {
                None => self.held_up(NO_PHY, State::Stopped),
                Some(false) => self.held_up(NO_LINK, State::Negotiating),
                Some(true) => phy::mode(mac).map_or(State::Negotiating, |mode| {
                    mac.start(self.address, mode);
                    State::Up(mode)
                }),
            },
            State::Up(_) => {
                // Even at 10 Mbit/s, a frame leaves in little over a millisecond.
                let is_stuck = !core::mem::take(&mut self.has_sent) && mac.is_sending();
                if phy::has_link(mac) == Some(true) && !is_stuck && !mac.has_failed() {
                    return self.state;
                }
                mac.stop();
                State::Stopped
            }
        }
    }

    fn held_up(&mut self, obstacle: Trouble, next: State) -> State {
        if core::mem::replace(&mut self.obstacle, obstacle) != obstacle {
            // Each obstacle is reported only once it has lasted.
            self.outage = Symptom::default();
        }
        next
    }
}
