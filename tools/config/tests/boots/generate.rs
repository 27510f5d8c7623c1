//! Makes exhibit files that go up to the limits. It knows none of them: it proposes one device
//! after another, and keeps each one that `tockade check` accepts.

use fastrand::Rng;
use tockade_config::{Exhibit, Kind, Pin, fmc, nucleo};

/// A kind is given up after this many refusals in a row.
const TRIES: usize = 6;
const MOVED_CONSOLE: &str = "console = { tx = 'PB10', rx = 'PB11' }";
const SCREENS: [&str; 3] = ["hub75", "nt35510", "max7219"];
/// Each takes a pin or names other devices, so these go in after the kinds with few pins to choose.
const PLENTIFUL: [&str; 11] = [
    "servo",
    "pwm",
    "analog",
    "light-sensor",
    "slider",
    "radio-pad",
    "beam",
    "button",
    "output",
    "nes-pad",
    "gamepad",
];

/// A node named `main` with random kinds, counts, pins and settings.
pub fn exhibit(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let screen = SCREENS[rng.usize(..SCREENS.len())];
    let is_scarce = |kind: &&str| !SCREENS.contains(kind) && !PLENTIFUL.contains(kind);
    let mut scarce: Vec<_> = Kind::names().filter(is_scarce).collect();
    rng.shuffle(&mut scarce);
    // Half of the exhibits ask for every kind.
    let appetite = if rng.bool() { 1.0 } else { rng.f32() };
    let mut kinds = [&[screen, "i2c"][..], &scarce, &PLENTIFUL].concat();
    kinds.retain(|_| rng.f32() < appetite);
    // Then some kinds are added until there is no room for more.
    let floods: Vec<_> =
        (0..rng.u32(..4)).filter_map(|_| rng.choice(Kind::names().collect::<Vec<_>>())).collect();
    let floods = [floods, rng.choice(PLENTIFUL).into_iter().collect()].concat();

    let console = if screen == "nt35510" || rng.u8(..8) == 0 { MOVED_CONSOLE } else { "" };
    let mut draft = Draft { rng, console, devices: Vec::new() };
    kinds.iter().for_each(|kind| _ = draft.add(kind));
    floods.iter().for_each(|kind| while draft.add(kind) {});
    draft.shuffle();
    draft.text()
}

/// Nodes that fill the kernel's RAM. The first has a panel, four serial ports and 27 capsules, and
/// nearly fills DMA RAM. The others have a TFT or a wide display, and as many joypads and outputs as
/// will go. The last is also networked.
pub fn fullest() -> [String; 4] {
    const WITH_PANEL: &str = "\
        panel = { kind = 'hub75', port = 'E', clock = 'PC6', latch = 'fm6126a' }
        strip = { kind = 'ws2812', pin = 'PB15', leds = 300 }
        card = { kind = 'sd-card', sck = 'PC10', miso = 'PC11', mosi = 'PC12', select = 'PD2' }
        xbee = { kind = 'xbee', tx = 'PG14', rx = 'PG9', mode = 'api' }
        mp3 = { kind = 'mp3', tx = 'PF7', rx = 'PF6' }
        key = { kind = 'ibutton', pin = 'PA0' }
        port = { kind = 'serial', rx = 'PD6', baud = 115200 }
        bus = { kind = 'i2c', scl = 'PB8', sda = 'PB9' }
        tilt = { kind = 'mma8452q', bus = 'bus' }
        digits = { kind = 'ht16k33', bus = 'bus' }
        arm = { kind = 'servo', pin = 'PD12' }
        motor = { kind = 'pwm', pin = 'PD13', hz = 50 }
        buzzer = { kind = 'buzzer', pin = 'PC7' }
        horn = { kind = 'output', pin = 'PF0' }
        light = { kind = 'light-sensor', pin = 'PF3' }
        joypad = { kind = 'nes-pad', latch = 'PG0', clock = 'PG1', data = 'PG2' }";
    const WITH_TFT: &str = "\
        tft = { kind = 'nt35510', select = 'PD7', rs = 'PD11', reset = 'PG2', backlight = 'PG3' }
        decoder = { kind = 'vs1053', sck = 'PD3', miso = 'PC2', mosi = 'PC3', \
            xcs = 'PF4', xdcs = 'PF5', dreq = 'PF8', reset = 'PF9' }
        xbee = { kind = 'xbee', tx = 'PG14', rx = 'PG9' }
        blue = { kind = 'radio-pad', radio = 'xbee', protocol = 'polled' }";
    const WITH_WIDE_DISPLAY: &str = "\
        panel = { kind = 'hub75', port = 'E', clock = 'PC6', chain = [2, 1], driver = 'dp3246' }
        strip = { kind = 'ws2812', pin = 'PB15', leds = 300 }
        mp3 = { kind = 'mp3', tx = 'PF7', rx = 'PF6' }";
    let networked = format!(
        "{WITH_WIDE_DISPLAY}
        net = {{ kind = 'ethernet', broker = '10.0.2.2' }}"
    );
    [("", WITH_PANEL), (MOVED_CONSOLE, WITH_TFT), ("", WITH_WIDE_DISPLAY), ("", &networked)].map(
        |(console, lines)| {
            let devices = lines.lines().map(|line| line.trim().into()).collect();
            let mut draft = Draft { rng: Rng::with_seed(0), console, devices };
            ["nes-pad", "button", "output"].iter().for_each(|kind| while draft.add(kind) {});
            draft.text()
        },
    )
}

struct Draft {
    rng: Rng,
    console: &'static str,
    /// A line of the file for each.
    devices: Vec<String>,
}

impl Draft {
    fn text(&self) -> String {
        format!(
            "[nodes.main]\n{}\n[nodes.main.devices]\n{}\n",
            self.console,
            self.devices.join("\n")
        )
    }

    fn is_accepted(&self) -> bool {
        Exhibit::parse("generated", &self.text()).is_ok()
    }

    /// Says whether there was room for one more of this kind.
    fn add(&mut self, kind: &str) -> bool {
        (0..TRIES).any(|_| {
            let Some(keys) = self.keys(kind) else { return false };
            let name = format!("{kind}-{:0>1$}", self.devices.len(), self.edge(1, 31 - kind.len()));
            self.devices.push(format!("{name} = {{ {keys}kind = '{kind}' }}"));
            let is_accepted = self.is_accepted();
            self.devices.pop_if(|_| !is_accepted);
            is_accepted
        })
    }

    /// Timers are handed out in the file's order, so not every order will do.
    fn shuffle(&mut self) {
        let before = self.devices.clone();
        self.rng.shuffle(&mut self.devices);
        if !self.is_accepted() {
            self.devices = before;
        }
    }

    /// `None` if the pins or the devices that it needs have run out.
    fn keys(&mut self, kind: &str) -> Option<String> {
        let keys = match kind {
            "analog" | "light-sensor" | "slider" => vec![self.pin("pin", Pin::analog)?.0],
            "beam" | "button" | "coin" | "output" => self.any_pins(&["pin"])?,
            "ethernet" => Vec::new(),
            "buzzer" | "servo" => vec![self.pin("pin", |pin| pin.timers().next())?.0],
            "pwm" => vec![
                self.pin("pin", |pin| pin.timers().next())?.0,
                self.one_of("hz", &["50", "20000", "100000"]),
            ],
            "encoder" => vec![
                self.pin("a", |pin| pin.timers().find(|it| it.1 == 1))?.0,
                self.pin("b", |pin| pin.timers().find(|it| it.1 == 2))?.0,
                self.number("counts_per_turn", 4, 10_000),
            ],
            "gamepad" => {
                let links = [("x", "analog"), ("up", "button"), ("a", "button"), ("b", "button")];
                let links = links.map(|(key, kind)| self.link(key, kind));
                links.into_iter().flatten().chain(["invert_x = true".into()]).collect()
            }
            "ds3231" | "ht16k33" | "mma8452q" => vec![self.link("bus", "i2c")?],
            "hub75" => vec![
                self.one_of("port", &["'E'", "'F'"]),
                self.pin("clock", Pin::pacer)?.0,
                self.one_of("size", &["'64x64'", "'64x32'"]),
                self.one_of("latch", &["'level'", "'edge'", "'fm6126a'"]),
                self.number("clock_mhz", 6, 21),
            ],
            "i2c" => self.unit(&[("scl", Pin::i2c_clock), ("sda", Pin::i2c_data)])?,
            "ibutton" => self.unit(&[("pin", Pin::uart_tx)])?,
            "max7219" => [
                self.unit(&[("data", Pin::spi_data), ("clock", Pin::spi_clock)])?,
                self.any_pins(&["load"])?,
                vec![self.number("modules", 1, 8)],
            ]
            .concat(),
            "mp3" => self.unit(&UART)?,
            "nes-pad" => self.any_pins(&["latch", "clock", "data"])?,
            "nt35510" => [
                vec![self.pin("select", fmc::bank)?.0, self.pin("rs", fmc::address_line)?.0],
                self.any_pins(&["reset", "backlight"])?,
            ]
            .concat(),
            "radio-pad" => {
                vec![
                    self.link("radio", "xbee")?,
                    self.one_of("protocol", &["'polled'", "'stream'"]),
                ]
            }
            "sd-card" => [self.unit(&SPI)?, self.any_pins(&["select"])?].concat(),
            "serial" => vec![self.pin("rx", Pin::uart_rx)?.0, self.number("baud", 2400, 115_200)],
            "vs1053" => {
                [self.unit(&SPI)?, self.any_pins(&["xcs", "xdcs", "dreq", "reset"])?].concat()
            }
            "ws2812" => vec![self.pin("pin", Pin::spi_data)?.0, self.number("leds", 1, 300)],
            "xbee" => {
                let mode = self.one_of("mode", &["'transparent'", "'transparent'", "'api'"]);
                [self.unit(&UART)?, vec![mode, self.one_of("baud", &["9600", "57600"])]].concat()
            }
            _ => panic!("the generator needs the keys of a `{kind}`"),
        };
        Some(keys.into_iter().map(|key| key + ", ").collect())
    }

    /// A key that names an unused pin with this function, and what the function says of that pin.
    fn pin<T>(&mut self, key: &str, function: impl Fn(Pin) -> Option<T>) -> Option<(String, T)> {
        let text = self.text();
        let has_bus = |pin: Pin| match (text.contains("'nt35510'"), (2..=14).contains(&pin.number))
        {
            (true, _) => fmc::DATA.contains(&pin),
            (_, is_panels) => is_panels && text.contains(&format!("port = '{}'", pin.port)),
        };
        let able =
            Pin::all().filter(|&pin| function(pin).is_some() && nucleo::use_of(pin).is_none());
        let unused = able.filter(|&pin| !has_bus(pin) && !text.contains(&format!("'{pin}'")));
        let pin = self.rng.choice(unused.collect::<Vec<_>>())?;
        Some((format!("{key} = '{pin}'"), function(pin)?))
    }

    fn any_pins(&mut self, keys: &[&str]) -> Option<Vec<String>> {
        keys.iter().map(|key| Some(self.pin(key, Some)?.0)).collect()
    }

    /// Pins of one serial port, I2C unit or SPI unit.
    fn unit(&mut self, signals: &[Signal]) -> Option<Vec<String>> {
        let mut chosen = None;
        let keys = signals.iter().map(|&(key, unit_of)| {
            let suits = |unit: &u8| chosen.is_none_or(|chosen| chosen == *unit);
            let (key, unit) = self.pin(key, |pin| unit_of(pin).filter(suits))?;
            chosen = Some(unit);
            Some(key)
        });
        keys.collect()
    }

    fn link(&mut self, key: &str, kind: &str) -> Option<String> {
        let lines = self.devices.iter().filter(|line| line.contains(&format!("kind = '{kind}'")));
        let (name, _) = self.rng.choice(lines.collect::<Vec<_>>())?.split_once(' ')?;
        Some(format!("{key} = '{name}'"))
    }

    fn one_of(&mut self, key: &str, values: &[&str]) -> String {
        format!("{key} = {}", values[self.rng.usize(..values.len())])
    }

    fn number(&mut self, key: &str, least: usize, most: usize) -> String {
        format!("{key} = {}", self.edge(least, most))
    }

    /// Mostly one end of the range.
    fn edge(&mut self, least: usize, most: usize) -> usize {
        [least, most, most, self.rng.usize(least..=most)][self.rng.usize(..4)]
    }
}

/// A key, and the unit that has this signal on a pin.
type Signal = (&'static str, fn(Pin) -> Option<u8>);

const UART: [Signal; 2] = [("tx", Pin::uart_tx), ("rx", Pin::uart_rx)];
const SPI: [Signal; 3] =
    [("mosi", Pin::spi_data), ("sck", Pin::spi_clock), ("miso", Pin::spi_input)];
