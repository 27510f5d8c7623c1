//! Spells text as base letters and marks, so that a font needs no glyph for each accented letter.

use core::fmt::{self, Display, Write};

/// An accent. Those from Unicode's first row of combining marks are in its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(u8);

impl Mark {
    pub const NONE: Self = Self(0);
    pub const CEDILLA: Self = Self(14);
    pub const OGONEK: Self = Self(15);
    pub const STROKE: Self = Self(16);
    /// Takes the dot off an i.
    pub const DOTLESS: Self = Self(17);
    /// How many there are from the grave accent to the ogonek, which a font has shapes for.
    pub const SHAPES: usize = 15;
    /// How [`LATIN`] writes each: grave, acute, circumflex, tilde, macron, overline, breve, dot,
    /// diaeresis, hook, ring, double acute, caron, cedilla, ogonek, stroke and no dot.
    const SIGNS: &[u8] = b"_`'^~-\"(.:?*=<,;/!";

    pub fn is_above(self) -> bool {
        (1..Self::CEDILLA.0).contains(&self.0)
    }

    /// Its entry in a font's table of marks.
    pub fn shape<T>(self, shapes: &[T; Self::SHAPES]) -> Option<&T> {
        shapes.get(usize::from(self.0).wrapping_sub(1))
    }
}

/// What takes one place on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Letter {
    /// Printable ASCII, or the Latin-1 code of a symbol such as `¿`.
    pub base: u8,
    pub mark: Mark,
}

impl From<u8> for Letter {
    fn from(base: u8) -> Self {
        Self { base, mark: Mark::NONE }
    }
}

/// U+00C0 to U+017F. Each is a letter and the [sign](Mark::SIGNS) of its mark, or two letters.
const LATIN: [&str; 12] = [
    "A` A' A^ A~ A: A* AE C, E` E' E^ E: I` I' I^ I: ", // ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ
    "D/ N~ O` O' O^ O~ O: ×_ O/ U` U' U^ U: Y' Þ_ ss ", // ÐÑÒÓÔÕÖ×ØÙÚÛÜÝÞß
    "a` a' a^ a~ a: a* ae c, e` e' e^ e: i` i' i^ i: ", // àáâãäåæçèéêëìíîï
    "d/ n~ o` o' o^ o~ o: ÷_ o/ u` u' u^ u: y' Þ_ y: ", // ðñòóôõö÷øùúûüýþÿ
    "A- a- A( a( A; a; C' c' C^ c^ C. c. C< c< D< d< ", // ĀāĂăĄąĆćĈĉĊċČčĎď
    "D/ d/ E- e- E( e( E. e. E; e; E< e< G^ g^ G( g( ", // ĐđĒēĔĕĖėĘęĚěĜĝĞğ
    "G. g. G, g, H^ h^ H/ h/ I~ i~ I- i- I( i( I; i; ", // ĠġĢģĤĥĦħĨĩĪīĬĭĮį
    "I. i! IJ ij J^ j^ K, k, k_ L' l' L, l, L< l< L· ", // İıĲĳĴĵĶķĸĹĺĻļĽľĿ
    "l· L/ l/ N' n' N, n, N< n< 'n N; n; O- o- O( o( ", // ŀŁłŃńŅņŇňŉŊŋŌōŎŏ
    "O= o= OE oe R' r' R, r, R< r< S' s' S^ s^ S, s, ", // ŐőŒœŔŕŖŗŘřŚśŜŝŞş
    "S< s< T, t, T< t< T/ t/ U~ u~ U- u- U( u( U* u* ", // ŠšŢţŤťŦŧŨũŪūŬŭŮů
    "U= u= U; u; W^ w^ Y^ y^ Y: Z' z' Z. z. Z< z< s_ ", // ŰűŲųŴŵŶŷŸŹźŻżŽžſ
];

/// [`LATIN`] in Latin-1, with a mark's number in place of its sign.
static PAIRS: [[u8; 2]; 192] = {
    let (mut pairs, mut i) = ([[0; 2]; 192], 0);
    let mut rest: &[u8] = &[];
    while i < pairs.len() * 3 {
        if rest.is_empty() {
            rest = LATIN[i / 48].as_bytes();
        }
        let code;
        (code, rest) = split_first_char(rest);
        match i % 3 {
            0 => pairs[i / 3][0] = code as u8,
            1 => pairs[i / 3][1] = mark_or_letter(code as u8),
            _ => {}
        }
        i += 1;
    }
    pairs
};

const fn mark_or_letter(code: u8) -> u8 {
    let mut mark = 0;
    while mark < Mark::SIGNS.len() {
        if Mark::SIGNS[mark] == code {
            return mark as u8;
        }
        mark += 1;
    }
    code
}

/// Signs that are too fine for a glyph, and what keyboards and word processors add to Latin text.
static OTHERS: [(u16, [u8; 3]); 9] = [
    ('©' as u16, *b"(C)"),
    ('®' as u16, *b"(R)"),
    ('¼' as u16, *b"1/4"),
    ('½' as u16, *b"1/2"),
    ('¾' as u16, *b"3/4"),
    ('…' as u16, *b"..."),
    ('ẞ' as u16, *b"SS\0"),
    ('€' as u16, [b'C', Mark::STROKE.0, 0]),
    // A soft hyphen shows only where a line is broken.
    (0xAD, [0; 3]),
];

/// Base letters and marks' numbers, from the low byte up, with zeros after the last.
const fn spelling(code: u32) -> Option<u32> {
    let mut other = 0;
    while code > 0x7E && other < OTHERS.len() {
        let (known, [first, second, third]) = OTHERS[other];
        if known as u32 == code {
            return Some(u32::from_le_bytes([first, second, third, 0]));
        }
        other += 1;
    }
    Some(match code {
        0x20..=0x7E | 0xA1..=0xBF => code,
        0xC0..=0x17F => pair(code),
        // Romanian's comma below is drawn as the cedilla of Ş, ş, Ţ and ţ.
        0x218..=0x21B => pair('Ş' as u32 + (code & 1) + (code & 2) * 2),
        // Combining marks.
        0x300..=0x30C => code - 0x2FF,
        0x326 | 0x327 => Mark::CEDILLA.0 as u32,
        0x328 => Mark::OGONEK.0 as u32,
        // Spaces that do not break, dashes and curly quotes.
        0xA0 | 0x202F => ' ' as u32,
        0x2010..=0x2015 => '-' as u32,
        0x2018..=0x201B => '\'' as u32,
        0x201C..=0x201F => '"' as u32,
        _ => return None,
    })
}

const fn pair(code: u32) -> u32 {
    let index = code as usize - 0xC0;
    // It always is, but to index blindly would link a panic's message into every game.
    if index < PAIRS.len() { u16::from_le_bytes(PAIRS[index]) as u32 } else { 0 }
}

/// Whether the fonts can show it. Any other character shows as `?`.
pub fn is_covered(character: char) -> bool {
    spelling(character.into()).is_some()
}

/// The text as characters up to U+017F, padded with zeros, with each combining mark joined to its
/// letter. `None` if it cannot be written so, or if it takes more than `N` places on a line.
pub const fn compose<const N: usize>(text: &str) -> Option<[u16; N]> {
    let (mut composed, mut len, mut places) = ([0; N], 0, 0);
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let code;
        (code, rest) = split_first_char(rest);
        let Some(mut codes) = spelling(code) else { return None };
        let is_kept = code <= 0x17F && codes != 0;
        while codes != 0 {
            let (part, is_mark) = (codes & 0xFF, codes & 0xFF < ' ' as u32);
            codes >>= 8;
            places += !is_mark as usize;
            if places > N || (is_mark && places == 0) {
                return None;
            } else if is_kept {
                // It stands for all of its parts.
                if codes == 0 {
                    (composed[len], len) = (code as u16, len + 1);
                }
            } else if is_mark {
                let Some(joined) = join(composed[len - 1], part) else { return None };
                composed[len - 1] = joined;
            } else {
                (composed[len], len) = (part as u16, len + 1);
            }
        }
    }
    Some(composed)
}

const fn join(base: u16, mark: u32) -> Option<u16> {
    let mut code = 0xC0;
    while code <= 0x17F {
        if pair(code) == base as u32 | mark << 8 {
            return Some(code as u16);
        }
        code += 1;
    }
    None
}

/// `str::chars` is not available while compiling.
const fn split_first_char(utf8: &[u8]) -> (u32, &[u8]) {
    let ones = utf8[0].leading_ones() as usize;
    let (mut code, mut len) = ((utf8[0] & 0x7F >> ones) as u32, 1);
    while len < ones {
        (code, len) = (code << 6 | (utf8[len] & 0x3F) as u32, len + 1);
    }
    (code, utf8.split_at(len).1)
}

/// A combining mark joins the letter before it, so `n\u{303}` is the same as `ñ`.
pub fn for_each_letter(text: &dyn Display, visit: &mut dyn FnMut(Letter)) {
    let mut speller = Speller { last: 0.into(), visit };
    // Only the caller's own `Display` can fail, and what it wrote by then has been visited.
    let _ = write!(speller, "{text}");
    speller.begin(0);
}

/// How many places the text takes on a line.
pub fn letter_count(text: &dyn Display) -> usize {
    let mut count = 0;
    for_each_letter(text, &mut |_| count += 1);
    count
}

struct Speller<'a> {
    /// Held back, since a mark may follow. Its base is 0 at the start.
    last: Letter,
    visit: &'a mut dyn FnMut(Letter),
}

impl Speller<'_> {
    fn begin(&mut self, base: u8) {
        let finished = core::mem::replace(&mut self.last, base.into());
        if finished.base != 0 {
            (self.visit)(finished);
        }
    }
}

impl Write for Speller<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        piece.chars().try_for_each(|character| self.write_char(character))
    }

    fn write_char(&mut self, character: char) -> fmt::Result {
        let mut codes = spelling(character.into()).unwrap_or(b'?'.into());
        while codes != 0 {
            match codes as u8 {
                base @ b' '.. => self.begin(base),
                mark => self.last.mark = Mark(mark),
            }
            codes >>= 8;
        }
        Ok(())
    }
}
