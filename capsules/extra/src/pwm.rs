//! Motors, pumps and dimmed lamps, behind Tock's PWM driver. An output stops when its process ends,
//! or when the process has not set the output again within its timeout.

use tockade_abi::driver::{EXISTS, pwm};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::PwmPin;
use tockade_kernel::{Capsule, Command, Instant, Micros, Triggers};

use crate::owner_watch::OwnerWatch;

const NS_PER_SECOND: u32 = 1_000_000_000;

pub struct PwmOutput<P> {
    pin: P,
    settings: settings::Pwm,
    /// When the output times out. `None` while the output is stopped.
    runs_until: Option<Instant>,
}

impl<P: PwmPin> PwmOutput<P> {
    pub fn new(pin: P, settings: settings::Pwm) -> Self {
        Self { pin, settings, runs_until: None }
    }

    fn start(&mut self, duty: u32, context: &mut Context) {
        let share = u64::from(duty) * u64::from(self.settings.max_duty_percent);
        let high_ns = u64::from(self.pin.period_ns()) * share / u64::from(pwm::FULL_DUTY * 100);
        self.pin.set_high_ns(high_ns as u32);
        let deadline = match self.settings.timeout_s {
            0 => Instant::NEVER,
            seconds => context.now() + Micros::from_millis(1000 * u32::from(seconds)),
        };
        context.wake_at(*self.runs_until.insert(deadline));
    }

    fn stop(&mut self) {
        self.pin.set_high_ns(0);
        self.runs_until = None;
    }
}

pub struct PwmOutputs<P, const N: usize> {
    outputs: [PwmOutput<P>; N],
    owner_watch: OwnerWatch,
}

impl<P, const N: usize> PwmOutputs<P, N> {
    pub fn new(outputs: [PwmOutput<P>; N]) -> Self {
        Self { outputs, owner_watch: OwnerWatch::default() }
    }
}

impl<P: PwmPin, const N: usize> Capsule<Exhibit> for PwmOutputs<P, N> {
    fn drivers(&self) -> DriverSet {
        Driver::Pwm.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let [first, _] = command.arguments;
        let (index, duty) =
            if command.number == pwm::START { (first & 0xFFFF, first >> 16) } else { (first, 0) };
        let output = self.outputs.get_mut(index as usize).ok_or(ErrorCode::Invalid);
        let owned = context.shared.require_foreground(command.caller);
        match command.number {
            EXISTS => {}
            pwm::COUNT => return Ok(Reply::One(N as u32)),
            pwm::MAX_FREQUENCY => return Ok(Reply::One(NS_PER_SECOND / output?.pin.period_ns())),
            pwm::START if duty > pwm::FULL_DUTY => return Err(ErrorCode::Invalid),
            pwm::START => owned.and(output)?.start(duty, context),
            pwm::STOP => Some(owned.and(output)?)
                .filter(|it| it.runs_until.is_some())
                .ok_or(ErrorCode::Off)?
                .stop(),
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        let (has_lost_owner, now) = (self.owner_watch.has_lost_owner(context), context.now());
        for output in &mut self.outputs {
            match output.runs_until {
                Some(deadline) if has_lost_owner || now >= deadline => output.stop(),
                Some(deadline) => context.wake_at(deadline),
                None => {}
            }
        }
    }
}
