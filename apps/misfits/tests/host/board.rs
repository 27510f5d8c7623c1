//! A fake board with a capsule for every driver, a suspect in the foreground and a bystander.

#[path = "../../../../capsules/extra/tests/music/bus.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod bus;
#[path = "../../../../capsules/extra/tests/music/card.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod card;
#[path = "../../../../capsules/extra/tests/music/decoder.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod decoder;
#[path = "../../../../capsules/extra/tests/parts/fakes.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod fakes;
#[path = "../../../../capsules/extra/tests/parts/mac.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod mac;
#[path = "../../../../capsules/extra/tests/radio/module.rs"]
#[allow(dead_code, reason = "the capsules' own tests use the rest")]
mod module;

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use tockade_abi::boot::Boot;
use tockade_abi::manifest::{AppSetting, Manifest, Name, NamedPolicy, Policy, Restart, Role};
use tockade_abi::map::STORAGE_FLASH;
use tockade_abi::text::{Language, Wording, words};
use tockade_abi::{Driver, settings};
use tockade_capsules_core::{Adc, Alarm, Buttons, Console, Launcher, Leds, Rng, Session, Switch};
use tockade_capsules_extra::buzzer::Buzzer;
use tockade_capsules_extra::coin::CoinAcceptor;
use tockade_capsules_extra::encoder::{Encoder, Encoders};
use tockade_capsules_extra::ethernet::Ethernet;
use tockade_capsules_extra::gamepad::{Gamepads, Pad, WiredPad};
use tockade_capsules_extra::ht16k33::Ht16k33;
use tockade_capsules_extra::ibutton::IButton;
use tockade_capsules_extra::matrix::{Matrix, Tuner};
use tockade_capsules_extra::mma8452q::Mma8452q;
use tockade_capsules_extra::mp3::Mp3;
use tockade_capsules_extra::output::{Output, Outputs};
use tockade_capsules_extra::pwm::{PwmOutput, PwmOutputs};
use tockade_capsules_extra::radio::Radio;
use tockade_capsules_extra::sd_card::{self, SdCard};
use tockade_capsules_extra::sensors::{Sensor, Sensors};
use tockade_capsules_extra::serial::SerialPort;
use tockade_capsules_extra::servo::{Servo, Servos};
use tockade_capsules_extra::vs1053::{self, Vs1053};
use tockade_capsules_extra::ws2812::{self, Ws2812};
use tockade_capsules_extra::xbee::Xbee;
use tockade_capsules_storage::{Ledger, Parts, Storage};
use tockade_harness::fake::{Analog, Entropy, Pin, Serial};
use tockade_harness::flash::FakeFlash;
use tockade_harness::scan::FakeScan;
use tockade_harness::{App, Clock, Harness, InterruptLine, Setup};
use tockade_hil::{I2cDevice, I2cError, TonePin};
use tockade_kernel::{Instant, Micros};

use self::bus::Bus;
use self::card::{Card, Kind};
use self::decoder::Decoder;
use self::fakes::{Counter, Pwm, Spi};
use self::mac::Mac;
use self::module::Module;

/// Of a device and of a setting. A buffer of one such byte looks them up.
pub const NAME: &str = "n";
/// An API frame with a packet of one byte.
const PACKET: [u8; 10] = [0x7E, 0, 6, 0x81, 0, 2, 40, 0, 0x33, 0x21];
const RADIO_SET_UP_MS: u32 = 4000;

pub struct Board {
    harness: Harness,
    pub suspect: App,
    pub bystander: App,
    console: Serial,
    port: Serial,
    radio: Module,
    mac: Mac,
    button: Pin,
    analog: Analog,
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl Board {
    /// The suspect may use any driver but the launcher's, whose job is to end other apps.
    pub fn new() -> Self {
        let radio = Module::new(module::factory());
        let clock = &radio.clock.clone();
        let (console, button, analog) =
            (Serial::new(clock, 256), Pin::default(), Analog::default());
        let (port, mac) = (Serial::new(clock, 0), Mac::plugged_in());
        let suspect =
            Policy { drivers: tockade_abi::driver::SERVICE_DRIVERS, restart: Restart::Always };
        let mut manifest = Manifest::new(Policy::default());
        manifest.apps[0] = NamedPolicy { name: Name::new("suspect"), policy: suspect.into() };
        manifest.roles[0] =
            Role { name: Name::new(NAME), driver: Driver::Servo.number(), index: 0 };
        manifest.app_settings[0] = AppSetting { app: 0, name: Name::new(NAME), value: 1 };
        let words = words::ALL.iter().map(|entry| (entry.word, "x"));
        manifest.wording = Wording::new(Language::German, words).unwrap();
        let manifest = &*leak(manifest);

        let [user, control] = [Pin::default(), button.clone()].map(|pin| {
            &*leak(Switch::new(pin, settings::Button { active_high: true, ..Default::default() }))
        });
        let flash = leak(FakeFlash::new(clock));
        let region = flash.region(&vec![0xFF; STORAGE_FLASH.len as usize]);
        let parts = Parts {
            flash,
            region,
            ledger: leak(Ledger::default()),
            manifest,
            button: user,
            control: tockade_harness::PROCESS_CONTROL,
        };
        let stick = &*leak(analog.clone());
        let (x, a, settings) = (Some(stick as _), Some(control as _), Default::default());
        let pad: &dyn Pad = leak(WiredPad { x, y: None, a, b: None, start: None, settings });

        let setup = Setup::new(clock)
            .capsule(Alarm::default())
            .capsule(&*leak(Storage::new(parts, Boot::default(), &[])))
            .capsule(Console::new(
                console.clone(),
                || panic!("the board was reset"),
                tockade_harness::PROCESS_CONTROL,
            ))
            .capsule(Leds::new([Pin::default(), Pin::default()]))
            .capsule(Buttons::new(user, leak([control])))
            .capsule(Adc::new(leak([stick])))
            .capsule(Launcher::new(tockade_harness::PROCESS_CONTROL))
            .capsule(Session::new(manifest))
            .capsule(Rng::new(Entropy::default()))
            .capsule(Gamepads::new(leak([pad])))
            .capsule(Ethernet::new(mac.clone(), [2; 6]))
            .capsule(SerialPort::new(port.clone()));
        let harness = with_devices(with_sound(setup, clock), &radio, &analog)
            .manifest(|own| *own = manifest.clone())
            .apps(&["suspect", "bystander"])
            .boot();
        analog.set(2048);
        console.type_in("attach\r");
        harness.advance(RADIO_SET_UP_MS);
        let [suspect, bystander] = ["suspect", "bystander"].map(|name| harness.app(name));
        Self { harness, suspect, bystander, console, port, radio, mac, button, analog }
    }

    /// Gives every driver that listens something to hear.
    pub fn stir(&self) {
        self.button.set(!self.button.get());
        self.analog.set(if self.button.get() { 3000 } else { 1000 });
        self.console.type_in("typed");
        self.port.type_in("sent");
        self.radio.say(PACKET);
        self.mac.arrive(&[0xFF; 60]);
    }

    /// What has left by the console and by the radio since the last call.
    pub fn take_output(&self) -> Vec<u8> {
        [self.console.take_output(), self.radio.take_sent()].concat()
    }
}

fn with_devices(setup: Setup, radio: &Module, analog: &Analog) -> Setup {
    let (clock, panel) = (&radio.clock, tockade_abi::panel::Panel::default());
    let (mode, module) = (settings::XbeeMode::Api, settings::Mp3Module::Yx5300);
    let xbee =
        settings::Xbee { baud: 57_600, pan_id: 1, address: 1, destination: 2, channel: 12, mode };
    let servo = settings::Servo {
        min_us: 1000,
        max_us: 2000,
        park_us: 1500,
        top_speed_us_per_s: 2000,
        rest_ms: 500,
    };
    let motor = settings::Pwm { max_duty_percent: 50, timeout_s: 1 };
    let strip = settings::Ws2812 { leds: 20, limit_ma: 200 };
    let digits = settings::Ht16k33 { address: 0x70, brightness: 8 };
    let coin = settings::Coin { pulses_per_credit: 1, active_high: true };
    let spinner = Encoder::new(Counter::default(), settings::Encoder { full_counts_per_s: 48 });
    let (scan, canvas) = (FakeScan::new(clock, false), vec![0; panel.canvas_words()].leak());
    setup
        .capsule(Matrix::new(scan, canvas, leak(Tuner::new(panel))))
        .capsule(Radio::new(Xbee::new(radio.clone(), xbee)))
        .capsule(Mp3::new(Serial::new(clock, 256), settings::Mp3 { volume: 20, module }))
        .capsule(Mma8452q::new(I2c(Timer::new(clock))))
        .capsule(Ht16k33::new(I2c(Timer::new(clock)), digits))
        .capsule(Servos::new([Servo::new(Pwm::new(clock, 20_000), servo)]))
        .capsule(PwmOutputs::new([PwmOutput::new(Pwm::new(clock, 1000), motor)]))
        .capsule(Outputs::new([Output::new(Pin::default(), settings::Output::unlimited(true))]))
        .capsule(Sensors::new([Sensor::slider(analog.clone(), settings::Slider { dead_band: 8 })]))
        .capsule(Ws2812::new(Spi::new(clock, ws2812::buffer_bytes(strip)).0, strip))
        .capsule(CoinAcceptor::new(Pin::default(), coin))
        .capsule(Encoders::new(leak([&*leak(spinner)])))
        .capsule(IButton::new(Serial::new(clock, 256)))
}

fn with_sound(setup: Setup, clock: &Clock) -> Setup {
    let card = Rc::new(RefCell::new(Card::new(Kind::High)));
    let card_bus = Bus::new(clock, &card, sd_card::BUFFER_BYTES);
    let select = Card::select(&card_bus);
    let decoder = Rc::new(RefCell::new(Decoder::new(clock, 176_400, None)));
    let bus = Bus::new(clock, &decoder, vs1053::CHUNK_BYTES);
    let (pins, backlog) = (Decoder::pins(&decoder, &bus), vec![0; 8192].leak());
    setup
        .capsule(SdCard::new(card_bus, select))
        .capsule(Vs1053::new(bus, pins, backlog, settings::Vs1053 { volume: 80 }))
        .capsule(Buzzer::new(Unheard))
}

struct Unheard;

impl TonePin for Unheard {
    fn play(&mut self, hz: u32, duty_percent: u32) {
        assert!((20..=20_000).contains(&hz) && duty_percent <= 50);
    }

    fn silence(&mut self) {}
}

/// Hardware that is busy for a while, and then interrupts.
struct Timer {
    clock: Clock,
    line: InterruptLine,
    done_at: Instant,
}

impl Timer {
    const BUSY: Micros = Micros(1600);

    fn new(clock: &Clock) -> Self {
        Self { clock: clock.clone(), line: clock.interrupt_line(), done_at: Instant(0) }
    }

    fn start(&mut self) {
        self.done_at = self.clock.now() + Self::BUSY;
        self.line.raise_at(self.done_at);
    }

    fn is_done(&self) -> bool {
        self.clock.now() >= self.done_at
    }
}

struct I2c(Timer);

impl I2cDevice for I2c {
    fn start(&mut self, _: &[u8], _: usize) -> bool {
        self.0.start();
        true
    }

    fn finish(&mut self, read: &mut [u8]) -> Option<Result<(), I2cError>> {
        // The accelerometer's identity, which as its status says that it has a sample.
        read.fill(0x2A);
        self.0.is_done().then_some(Ok(()))
    }

    fn abort(&mut self) {}
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
