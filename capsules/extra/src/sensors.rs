//! Light sensors and sliders. The kernel scans and filters them, so an app sees clean values.

mod light;
mod stuck;

use tockade_abi::driver::{EXISTS, sensors};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Control, Exhibit};
use tockade_hil::AnalogInput;
use tockade_kernel::{Capsule, Command, Instant, Micros, Triggers};

use self::light::{Light, Room};
use self::stuck::StuckWatch;

const SCANS_PER_SECOND: u32 = 100;
const FULL_SCALE: u16 = 4095;
/// A slider within this many counts of an end is treated as being at that end.
const END_STOP: u16 = 3;

pub struct Sensor<A> {
    input: A,
    counts: u16,
    role: Role,
}

enum Role {
    Light(Light, StuckWatch),
    Slider { dead_band: u16, accepted: Option<u16> },
}

impl<A: AnalogInput> Sensor<A> {
    pub fn light(input: A, settings: settings::LightSensor) -> Self {
        Self {
            input,
            counts: 0,
            role: Role::Light(Light::new(settings), StuckWatch::new(settings)),
        }
    }

    pub fn slider(input: A, settings: settings::Slider) -> Self {
        Self {
            input,
            counts: 0,
            role: Role::Slider { dead_band: settings.dead_band, accepted: None },
        }
    }

    /// Reads every sensor. If the converter does not answer, the values stay as they were.
    fn scan(&mut self) {
        let Some(counts) = self.input.sample() else { return };
        self.counts = counts;
        match &mut self.role {
            Role::Light(light, _) => light.see(counts),
            Role::Slider { accepted, .. } if counts <= END_STOP => *accepted = Some(0),
            Role::Slider { accepted, .. } if counts >= FULL_SCALE - END_STOP => {
                *accepted = Some(FULL_SCALE)
            }
            Role::Slider { accepted, dead_band } => {
                *accepted =
                    accepted.filter(|last| last.abs_diff(counts) < *dead_band).or(Some(counts));
            }
        }
    }

    fn value(&self) -> u32 {
        match &self.role {
            Role::Light(light, _) => light.is_lit().into(),
            Role::Slider { accepted, .. } => accepted.unwrap_or_default().into(),
        }
    }

    fn as_light(&mut self) -> Option<&mut Light> {
        if let Role::Light(light, _) = &mut self.role { Some(light) } else { None }
    }
}

pub struct Sensors<A, const N: usize> {
    sensors: [Sensor<A>; N],
    room: Room,
    next_scan: Instant,
}

impl<A: AnalogInput, const N: usize> Sensors<A, N> {
    pub fn new(sensors: [Sensor<A>; N]) -> Self {
        Self { sensors, room: Room::default(), next_scan: Instant(0) }
    }

    fn scan(&mut self, context: &mut Context) {
        let before = self.sensors.each_ref().map(Sensor::value);
        self.sensors.iter_mut().for_each(Sensor::scan);
        let mut lights: heapless::Vec<_, N> =
            self.sensors.iter_mut().filter_map(Sensor::as_light).collect();
        self.room.follow(&mut lights);
        drop(lights);
        self.report_stuck_lights(context);

        let listener = context.shared.foreground();
        let listener = listener
            .filter(|&it| context.is_subscribed(it, Driver::Sensors, sensors::UPCALL_CHANGED));
        for ((index, sensor), before) in (0..).zip(&self.sensors).zip(before) {
            if sensor.value() != before {
                context.shared.inputs.note(Control::Other, context.now());
                if let Some(listener) = listener {
                    context.upcall(
                        listener,
                        Driver::Sensors,
                        sensors::UPCALL_CHANGED,
                        [index, sensor.value(), 0],
                    );
                }
            }
        }
    }

    fn report_stuck_lights(&mut self, context: &mut Context) {
        let lights = self.sensors.iter().filter(|it| matches!(it.role, Role::Light(..)));
        let brightest = lights.map(|it| it.counts).max().unwrap_or_default();
        for (index, sensor) in (0..).zip(&mut self.sensors) {
            let Role::Light(light, watch) = &mut sensor.role else { continue };
            let was = watch.trouble();
            watch.see(light, sensor.counts, brightest);
            if watch.trouble() != was {
                let name = context.shared.device_name(Driver::Sensors, index);
                let name = name.unwrap_or(Driver::Sensors.name());
                context.shared.report_health(name, was, watch.trouble());
            }
        }
    }
}

impl<A: AnalogInput, const N: usize> Capsule<Exhibit> for Sensors<A, N> {
    fn drivers(&self) -> DriverSet {
        Driver::Sensors.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => Ok(Reply::Done),
            sensors::COUNT => Ok(Reply::One(N as u32)),
            sensors::READ => {
                context.shared.require_foreground(command.caller)?;
                let sensor = self
                    .sensors
                    .get_mut(command.arguments[0] as usize)
                    .ok_or(ErrorCode::Invalid)?;
                let baseline = sensor.as_light().map_or(0, |light| light.baseline());
                Ok(Reply::Three(sensor.value(), sensor.counts.into(), baseline.into()))
            }
            sensors::RETAKE_BASELINES => {
                context.shared.require_foreground(command.caller)?;
                self.sensors
                    .iter_mut()
                    .filter_map(Sensor::as_light)
                    .for_each(Light::retake_baseline);
                Ok(Reply::Done)
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn service(&mut self, context: &mut Context) {
        let now = context.now();
        if now >= self.next_scan {
            self.next_scan = now + Micros::from_millis(1000 / SCANS_PER_SECOND);
            self.scan(context);
        }
        context.wake_at(self.next_scan);
    }
}
