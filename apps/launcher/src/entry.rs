//! What the menu shows for an app, whatever its author did or did not put in it.

use heapless::String;
use tockade_platform::abi::label::{HAS_DEMO, ICON_SIDE};
use tockade_platform::launcher::Description;
use tockade_sdk::embedded_graphics::pixelcolor::RgbColor;
use tockade_sdk::embedded_graphics::pixelcolor::raw::RawU16;
use tockade_sdk::{Colour, Random, mix, rgb};

/// 16 letters of Latin-1 and Latin Extended-A.
type Title = String<32>;
type Pixels = [[Colour; ICON_SIDE]; ICON_SIDE];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The kernel's number for it.
    pub app: u32,
    /// Never blank.
    pub title: Title,
    /// Never all black.
    pub icon: Pixels,
    /// The icon's main colour.
    pub accent: Colour,
    pub has_demo: bool,
}

impl Entry {
    pub fn new(app: u32, description @ Description { name, label }: &Description) -> Self {
        let decode = |bytes| Colour::from(RawU16::new(u16::from_be_bytes(bytes)));
        let mut icon = core::array::from_fn(|row| label.icon[row].map(decode));
        if icon.as_flattened().iter().all(|&pixel| pixel == Colour::BLACK) {
            draw_creature(&mut icon, name.as_str());
        }
        Self {
            app,
            title: title_of(description),
            accent: accent(&icon),
            icon,
            has_demo: label.flags & HAS_DEMO != 0,
        }
    }
}

/// The app's own title, or else its name.
pub fn title_of(Description { name, label }: &Description) -> Title {
    let spaced = |letter| if matches!(letter, '-' | '_') { ' ' } else { letter };
    let title = printable(label.title()).or_else(|| printable(name.as_str().chars().map(spaced)));
    title.unwrap_or_else(|| "?".chars().collect())
}

/// One line that is safe on the panel and on the console, unless it would be blank.
fn printable(text: impl Iterator<Item = char>) -> Option<Title> {
    const NO_BREAK_SPACE: char = '\u{A0}';
    let text = text.map(|letter| if letter == NO_BREAK_SPACE { ' ' } else { letter });
    let text = text.take_while(|&letter| letter != '\0').skip_while(|&letter| letter == ' ');
    let safe =
        text.map(|letter| if matches!(letter, ' '..='~' | '¡'..='ſ') { letter } else { '?' });
    let mut line: Title = safe.take(16).collect();
    line.truncate(line.trim_ascii_end().len());
    (!line.is_empty()).then_some(line)
}

/// A symmetrical creature, which is always the same for the same name.
fn draw_creature(icon: &mut Pixels, name: &str) {
    const HIDES: [Colour; 6] =
        [rgb(0xFF5040), rgb(0xFFB020), rgb(0x50E850), rgb(0x20D0F0), rgb(0x8878FF), rgb(0xFF60C8)];
    let seed =
        name.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let mut random = Random::new(seed);
    let hide = HIDES[random.between(0, HIDES.len() as i32 - 1) as usize];
    // Seven cells each way, of two pixels each. Columns count inward, to the middle one.
    for (row, column) in (0..7).flat_map(|row| (0..4).map(move |column| (row, column))) {
        let colour = match (row, column) {
            (2, 2) => Colour::WHITE,
            (1..=3, 1..) | (4, 2..) => hide,
            _ if random.coin() => mix(hide, Colour::BLACK, 8),
            _ => continue,
        };
        for line in &mut icon[1 + 2 * row..][..2] {
            line[1 + 2 * column..][..2].fill(colour);
            line[13 - 2 * column..][..2].fill(colour);
        }
    }
}

/// The colour that gives the icon most of its hue. One in greys gets a blue.
fn accent(icon: &Pixels) -> Colour {
    let pixels = icon.as_flattened();
    let weight = |colour: Colour| {
        let (red, green, blue) = (colour.r(), colour.g() / 2, colour.b());
        let vividness = red.max(green).max(blue) - red.min(green).min(blue);
        usize::from(vividness) * pixels.iter().filter(|&&pixel| pixel == colour).count()
    };
    // A sample is enough, and keeps the start quick.
    let sample = pixels.iter().copied().step_by(7).map(|colour| (weight(colour), colour));
    let best = sample.filter(|&(weight, _)| weight > 0).max_by_key(|&(weight, _)| weight);
    best.map_or(rgb(0x6080FF), |(_, colour)| colour)
}
