//! Does on the host what a node's generated wiring does on the board.

use std::array;
use std::collections::BTreeMap;
use tockade_abi::panel::Panel;

use tockade_abi::manifest::MAX_DEVICES;
use tockade_capsules_core::Switch;
use tockade_capsules_extra::buzzer::Buzzer;
use tockade_capsules_extra::coin::CoinAcceptor;
use tockade_capsules_extra::encoder::{Encoder, Encoders};
use tockade_capsules_extra::gamepad::{self, Gamepads, Pad, SwitchAxis, WiredPad};
use tockade_capsules_extra::nes_pad::{NesPad, NesReader};
use tockade_capsules_extra::output::Outputs;
use tockade_capsules_extra::pwm::PwmOutputs;
use tockade_capsules_extra::radio::Radio;
use tockade_capsules_extra::radio_pads::{PolledPads, RadioPad, StreamPad};
use tockade_capsules_extra::sensors::{Sensor, Sensors};
use tockade_capsules_extra::servo::{Servo, Servos};
use tockade_config::kinds::{Axis, Link, Protocol};
use tockade_config::{Kind, Node};
use tockade_exhibit::Exhibit;
use tockade_kernel::Capsule;

use crate::board::Board;
use crate::chip::{
    Unwired as X,
    i2c::I2cBus,
    leak,
    pwm::{PwmPin, TonePin},
    shift::ShiftRegister,
};

/// Four timers have four channels each, and the two converters 24 inputs.
const PULSE_PINS: usize = 16;
const ANALOG_PINS: usize = 24;

pub type AnyCapsule = &'static mut dyn Capsule<Exhibit>;

/// The arguments of the board's `run`.
pub struct Devices {
    pub buttons: Vec<&'static Switch<X>>,
    pub analog_inputs: Vec<&'static X>,
    pub capsules: Vec<AnyCapsule>,
}

/// Each field that the wiring's `run` moves out of `pins`.
pub fn pins(code: &str) -> impl Iterator<Item = &str> {
    let (_, run) = code.split_once("fn run(").unwrap();
    run.split("pins.").skip(1).filter_map(|rest| rest.split([',', ')', ']']).next())
}

/// Makes each capsule that the wiring passes to `run`, in its order.
pub fn connect(code: &str, node: &Node, board: &mut Board) -> Devices {
    let (_, arguments) = code.split_once("board.run(").unwrap();
    let mut lines = arguments.lines().skip(1).map(str::trim);
    let [buttons, analog_inputs] = [(); 2].map(|()| places(lines.next().unwrap()));
    let button = |&place: &usize| (place, &*leak(board.button(X, board.settings(place))));
    let mut parts = Parts {
        node,
        buttons: buttons.iter().map(button).collect(),
        joypads: BTreeMap::new(),
        radio_pads: BTreeMap::new(),
    };
    let capsules = lines.skip(1).filter_map(|line| line.strip_prefix("&mut "));
    Devices {
        capsules: capsules.map(|expression| parts.capsule(expression, board)).collect(),
        buttons: parts.buttons.into_values().collect(),
        analog_inputs: vec![&X; analog_inputs.len()],
    }
}

/// The places in the node of the devices that an expression names, as in `servo_12`.
fn places(expression: &str) -> Vec<usize> {
    let words = expression.split(|each: char| !each.is_alphanumeric() && each != '_');
    words.filter_map(|word| word.rsplit_once('_')?.1.parse().ok()).collect()
}

/// A list's length is part of its capsule's type, so here every list is repeated to its longest.
fn filled<T, const N: usize>(places: &[usize], mut make: impl FnMut(usize) -> T) -> [T; N] {
    assert!(places.len() <= N);
    array::from_fn(|index| make(places[index % places.len()]))
}

/// The devices that more than one capsule borrows, by their places.
struct Parts<'a> {
    node: &'a Node,
    buttons: BTreeMap<usize, &'static Switch<X>>,
    joypads: BTreeMap<usize, &'static NesPad>,
    radio_pads: BTreeMap<usize, &'static RadioPad>,
}

impl Parts<'_> {
    fn capsule(&mut self, expression: &str, board: &mut Board) -> AnyCapsule {
        let places = &places(expression)[..];
        let Some((constructor, _)) = expression.split_once("::new") else {
            return self.lone_capsule(places[0], board);
        };
        let mut xbee = || board.xbee(X, X, X, board.settings(places[0]));
        match constructor.rsplit("::").next().unwrap() {
            "Radio" => leak(Radio::new(xbee())),
            "StreamPad" => leak(StreamPad::new(xbee(), self.radio_pad(places[1]))),
            "PolledPads" => {
                let pads: [_; 2] = filled(&places[1..], |it| self.radio_pad(it));
                leak(PolledPads::new(xbee(), leak(pads)))
            }
            "Gamepads" => {
                let pads: [_; MAX_DEVICES] = filled(places, |it| self.pad(it, board));
                leak(Gamepads::new(leak(pads)))
            }
            "Encoders" => {
                let encoder = |&it: &usize| &*leak(Encoder::new(X, board.settings(it)));
                leak(Encoders::new(Vec::from_iter(places.iter().map(encoder)).leak()))
            }
            "Servos" => {
                let servo = |it| Servo::new(PwmPin::new(X, X, 1, 50), board.settings(it));
                leak(Servos::new(filled::<_, PULSE_PINS>(places, servo)))
            }
            "PwmOutputs" => {
                let motor = |it| board.pwm(X, X, 1, 50, board.settings(it));
                leak(PwmOutputs::new(filled::<_, PULSE_PINS>(places, motor)))
            }
            "Outputs" => {
                let output = |it| board.output(X, board.settings(it));
                leak(Outputs::new(filled::<_, MAX_DEVICES>(places, output)))
            }
            "Sensors" => {
                let sensor = |it: usize| match self.node.devices[it].kind {
                    Kind::Slider(_) => Sensor::slider(X, board.settings(it)),
                    _ => Sensor::light(X, board.settings(it)),
                };
                leak(Sensors::new(filled::<_, ANALOG_PINS>(places, sensor)))
            }
            _ => panic!("this test needs a way to make {expression}"),
        }
    }

    fn lone_capsule(&mut self, it: usize, board: &mut Board) -> AnyCapsule {
        match &self.node.devices[it].kind {
            Kind::Buzzer(_) => leak(Buzzer::new(TonePin::new(X, X, 1))),
            Kind::Coin(_) => leak(CoinAcceptor::new(X, board.settings(it))),
            Kind::Ds3231(_) => leak(board.ds3231(&I2cBus::new(X, X, X))),
            Kind::Ethernet(_) => leak(board.ethernet([X; _])),
            Kind::Ht16k33(_) => leak(board.ht16k33(&I2cBus::new(X, X, X), board.settings(it))),
            Kind::Hub75(panel) => {
                leak(board.hub75([X; _], X, X, canvas(&panel.settings), board.settings(it)))
            }
            Kind::IButton(_) => leak(board.ibutton(X, X)),
            Kind::Max7219(_) => leak(board.max7219(X, X, X, X, board.settings(it))),
            Kind::Mma8452q(_) => leak(board.mma8452q(&I2cBus::new(X, X, X), board.settings(it))),
            Kind::Mp3(_) => leak(board.mp3(X, X, X, board.settings(it))),
            Kind::NesPad(_) => leak(NesReader::new(self.joypad(it), ShiftRegister::new(X, X, X))),
            Kind::Nt35510(_) => {
                leak(board.nt35510([X; _], (X, 1), (X, 0), X, X, canvas(&Panel::DEFAULT)))
            }
            Kind::SdCard(_) => leak(board.sd_card(X, [X; _], X)),
            Kind::Serial(_) => leak(board.serial(X, X, board.settings(it))),
            Kind::Vs1053(_) => leak(board.vs1053(X, [X; _], [X; _], board.settings(it))),
            Kind::Ws2812(_) => leak(board.ws2812(X, X, board.settings(it))),
            other => panic!("this test needs a way to make a `{}`", other.name()),
        }
    }

    fn pad(&mut self, place: usize, board: &Board) -> &'static dyn Pad {
        match &self.node.devices[place].kind {
            Kind::Gamepad(pad) => {
                let button = |link: &Option<Link>| Some(self.buttons[&link.as_ref()?.index] as _);
                let axis = |axis: &Axis| -> &'static dyn gamepad::Axis {
                    match axis {
                        Axis::Analog(_) => &X,
                        Axis::Encoder(it) => leak(Encoder::new(X, board.settings(it.index))),
                        Axis::Switches(both) => leak(SwitchAxis(both.each_ref().map(button))),
                    }
                };
                leak(WiredPad {
                    x: pad.x.as_ref().map(axis),
                    y: pad.y.as_ref().map(axis),
                    a: button(&pad.a),
                    b: button(&pad.b),
                    start: button(&pad.start),
                    settings: board.settings(place),
                })
            }
            Kind::NesPad(_) => self.joypad(place),
            _ => self.radio_pad(place),
        }
    }

    fn joypad(&mut self, place: usize) -> &'static NesPad {
        self.joypads.entry(place).or_insert_with(|| leak(NesPad::default()))
    }

    fn radio_pad(&mut self, place: usize) -> &'static RadioPad {
        let kind = &self.node.devices[place].kind;
        let is_polled = matches!(kind, Kind::RadioPad(pad) if pad.protocol == Protocol::Polled);
        let new = if is_polled { RadioPad::polled } else { RadioPad::stream };
        self.radio_pads.entry(place).or_insert_with(|| leak(new()))
    }
}

fn canvas(panel: &Panel) -> &'static mut [u32] {
    vec![0; panel.canvas_words()].leak()
}
