//! The parts that every Nucleo-F429ZI has, and its sockets.

use crate::{Pin, Port::*};

/// Active high, and button 0 of the button driver.
pub const USER_BUTTON: (&str, Pin) = ("user", C.pin(13));
/// Active high, in the order of the LED driver.
pub const LEDS: [(&str, Pin); 3] =
    [("led_green", B.pin(0)), ("led_blue", B.pin(7)), ("led_red", B.pin(14))];

/// USART3, 8N1, through the ST-LINK's USB port.
pub const CONSOLE: &str = "console";
pub const CONSOLE_TX: Pin = D.pin(8);
pub const CONSOLE_RX: Pin = D.pin(9);
pub const CONSOLE_BAUD: u32 = 115_200;

/// To the PHY: REF_CLK, MDIO, MDC, CRS_DV, RXD0, RXD1, TX_EN, TXD0 and TXD1.
pub const ETHERNET: [Pin; 9] =
    [A.pin(1), A.pin(2), C.pin(1), A.pin(7), C.pin(4), C.pin(5), G.pin(11), G.pin(13), B.pin(13)];

/// Whether one of the board's own parts has this name.
pub fn has_part(name: &str) -> bool {
    name == CONSOLE || name == USER_BUTTON.0 || LEDS.iter().any(|&(led, _)| led == name)
}

/// What the board already uses a pin for.
pub fn use_of(pin: Pin) -> Option<&'static str> {
    Some(match (pin.port, pin.number) {
        _ if ETHERNET.contains(&pin) => "Ethernet",
        (A, 8..=12) | (G, 6 | 7) => "USB",
        (A, 13 | 14) | (B, 3) => "the debug probe",
        (B, 0) => "the green LED",
        (B, 7) => "the blue LED",
        (B, 14) => "the red LED",
        (C, 13) => "the user button",
        (C, 14 | 15) => "the 32 kHz crystal",
        (D, 8 | 9) => "the ST-LINK's serial port",
        (H, _) => "the 8 MHz clock",
        _ => return None,
    })
}

/// The four Zio sockets, from position 1 on. One ground of each is named, and a dash is any other
/// position that is not a pin of the chip.
const SOCKETS: [(&str, &str); 4] = [
    ("CN7", "PC6 PB8 PB15 PB9 PB13 - PB12 GND PA15 PA5 PC7 PA6 PB5 PA7 PB3 PD14 PA4 PD15 PB4 PF12"),
    ("CN8", "- PC8 - PC9 - PC10 +3V3 PC11 +5V PC12 GND PD2 - PG2 - PG3"),
    (
        "CN9",
        "PA3 PD7 PC0 PD6 PC3 PD5 PF3 PD4 PF5 PD3 PF10 GND - PE2 PA7 PE4 PF2 PE5 PF1 PE6 PF0 PE3 - \
         PF8 PD0 PF7 PD1 PF9 PG0 PG1",
    ),
    (
        "CN10",
        "- PF13 - PE9 - PE11 PB1 PF14 PC2 PE13 PF4 PF15 PB6 PG14 PB2 PG9 - PE8 PD13 PE7 PD12 GND \
         PD11 PE10 PE2 PE12 - PE14 PA0 PE15 PB0 PB10 PE0 PB11",
    ),
];

/// The Zio socket that a pin is on, and its position there.
pub fn socket(pin: Pin) -> Option<(&'static str, usize)> {
    let name = pin.to_string();
    SOCKETS.iter().find_map(|&(socket, pins)| {
        Some((socket, 1 + pins.split(' ').position(|other| other == name)?))
    })
}

/// The morpho connectors: the 72 positions of CN11, and then those of CN12.
pub(crate) const MORPHO: &str = "\
    PC10 PC11 PC12 PD2 - - - GND PF6 - PF7 - PA13 - PA14 +3V3 PA15 +5V \
    GND GND PB7 GND PC13 - PC14 - PC15 PA0 PH0 PA1 PH1 PA4 - PB0 PC2 PC1 \
    PC3 PC0 PD4 PD3 PD5 PG2 PD6 PG3 PD7 PE2 PE3 PE4 GND PE5 PF1 PF2 PF0 PF8 \
    PD1 PF9 PD0 PG1 PG0 GND PE1 PE6 PG9 PG15 PG12 PG10 - PG13 PD9 PG11 GND GND \
    PC9 PC8 PB8 PC6 PB9 PC5 - - GND PD8 PA5 PA12 PA6 PA11 PA7 PB12 PB6 PB11 \
    PC7 GND PA9 PB2 PA8 PB1 PB10 PB15 PB4 PB14 PB5 PB13 PB3 - PA10 PC4 PA2 PF5 \
    PA3 PF4 GND PE8 PD13 PF10 PD12 PE7 PD11 PD14 PE10 PD15 PE12 PF14 PE14 PE9 PE15 GND \
    PE13 PE11 PF13 PF3 PF12 PF15 PG14 PF11 GND PE0 PD10 PG8 PG7 PG5 PG4 PG6 GND GND";
const MORPHO_POSITIONS: usize = 72;

/// Where to find a pin, a rail or ground: on the Zio sockets if it is there, as in "CN9-14".
pub fn positions(name: &str) -> Vec<String> {
    let find = |pins: &str| pins.split(' ').position(|other| other == name);
    let place = |connector, index: usize| format!("{connector}-{}", index + 1);
    let mut zio = SOCKETS.iter().filter_map(|&(socket, pins)| Some(place(socket, find(pins)?)));
    // A pin that is on two sockets needs only one wire, but fast signals need a ground near them.
    if name == "GND" {
        return zio.collect();
    }
    let morpho = |at: usize| place(["CN11", "CN12"][at / MORPHO_POSITIONS], at % MORPHO_POSITIONS);
    Vec::from_iter(zio.next().or_else(|| find(MORPHO).map(morpho)))
}
