//! Reads the text of a tune. docs/sound.md describes it.

use std::ops::RangeInclusive;

use tockade_config::{
    document::{Mistake, Place, mistake},
    names,
};

use crate::tune::{Note, STEPS_PER_BEAT, Tune, Voice, Wave};

pub const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_SECONDS: u32 = 180;
const MAX_VOICES: usize = 8;
const TEMPOS: RangeInclusive<u32> = 20..=3000;

const WAVES: [(&str, Wave); 6] = [
    ("square", Wave::Square),
    ("pulse", Wave::Pulse),
    ("saw", Wave::Saw),
    ("triangle", Wave::Triangle),
    ("sine", Wave::Sine),
    ("noise", Wave::Noise),
];
const SEMITONES: [(char, u8); 7] =
    [('c', 0), ('d', 2), ('e', 4), ('f', 5), ('g', 7), ('a', 9), ('b', 11)];

type Result<T, E = Box<Mistake>> = std::result::Result<T, E>;

/// Gives the first mistake of every line that has one.
pub fn read(text: &str) -> Result<Tune, Vec<Mistake>> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(vec![Mistake::new(format!("it is over {} KiB", MAX_TEXT_BYTES >> 10))]);
    }
    let text = text.to_ascii_lowercase();
    let tune = Tune { beats_per_minute: 120, voices: Vec::new() };
    let mut reader = Reader { tune, is_tempo_fixed: false, bar_steps: None };
    let (mut found, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        found.extend(reader.line(&words(line, start)).err().map(|mistake| *mistake));
        start += line.len();
    }
    let mut notes = reader.tune.voices.iter().flat_map(|voice| &voice.notes);
    if found.is_empty() && notes.all(|note| note.keys.is_none()) {
        let help = "try the line `voice lead square`, and then `lead c5 e5 g5`";
        found.push(Mistake::new("it has no notes").with_help(help));
    }
    if found.is_empty() { Ok(reader.tune) } else { Err(found) }
}

#[derive(Clone)]
struct Word<'a> {
    text: &'a str,
    place: Place,
}

/// Brackets and bar lines need no space round them, and `#` is a sharp only after a note's letter.
fn words(line: &str, line_start: usize) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() && !rest.starts_with('#') {
        let mut pairs = rest.chars().zip(rest.char_indices().skip(1));
        let end = pairs.find(|&(before, (_, next))| {
            let is_comment = next == '#' && !matches!(before, 'a'..='g');
            "[|".contains(before) || "[]|".contains(next) || next.is_whitespace() || is_comment
        });
        let (text, after) = rest.split_at(end.map_or(rest.len(), |(_, (index, _))| index));
        let start = line_start + line.len() - rest.len();
        words.push(Word { text, place: start..start + text.len() });
        rest = after.trim_start();
    }
    words
}

impl Word<'_> {
    fn refuse(&self, message: impl Into<String>, help: impl Into<String>) -> Box<Mistake> {
        Box::new(mistake(self.place.clone(), message).with_help(help))
    }

    fn unknown<'a>(&self, what: &str, known: impl IntoIterator<Item = &'a str>) -> Box<Mistake> {
        let message = format!("unknown {what} `{}`", self.text.escape_debug());
        self.refuse(message, names::suggest(self.text, known))
    }

    fn number(&self, what: &str, digits: &str, range: RangeInclusive<u32>) -> Result<u32> {
        digits.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let help = format!("use a whole number from {} to {}", range.start(), range.end());
            self.refuse(format!("{what} cannot be `{}`", digits.escape_debug()), help)
        })
    }
}

struct Reader {
    tune: Tune,
    is_tempo_fixed: bool,
    /// Where the tune's first bar line is.
    bar_steps: Option<u32>,
}

impl Reader {
    fn line(&mut self, words: &[Word]) -> Result<()> {
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        match first.text {
            "tempo" => self.tempo(first, rest),
            "voice" => self.voice(first, rest),
            name => {
                let voices = || self.tune.voices.iter().map(|voice| voice.name.as_str());
                let voice = voices().position(|known| known == name);
                let known = voices().chain(["tempo", "voice"]);
                let voice = voice.ok_or_else(|| first.unknown("voice", known))?;
                self.is_tempo_fixed = true;
                let outcome = self.notes(voice, rest);
                if outcome.is_err() {
                    // Or every later bar line of this voice would be blamed too.
                    self.tune.voices[voice].steps = 0;
                    self.tune.voices[voice].notes.clear();
                }
                outcome
            }
        }
    }

    fn tempo(&mut self, keyword: &Word, rest: &[Word]) -> Result<()> {
        if std::mem::replace(&mut self.is_tempo_fixed, true) {
            return Err(keyword.refuse("a tune has one tempo", "give it once, before any notes"));
        }
        let [number] = rest else {
            return Err(keyword.refuse("`tempo` takes one number", "write it like `tempo 120`"));
        };
        self.tune.beats_per_minute = number.number("the tempo", number.text, TEMPOS)?;
        Ok(())
    }

    fn voice(&mut self, keyword: &Word, rest: &[Word]) -> Result<()> {
        let [name, wave, options @ ..] = rest else {
            let help = "write it like `voice lead square`";
            return Err(keyword.refuse("a voice needs a name and a wave", help));
        };
        let voices = &mut self.tune.voices;
        if ["tempo", "voice"].contains(&name.text) || voices.iter().any(|it| it.name == name.text) {
            return Err(name.refuse("that name is taken", "choose another"));
        }
        if voices.len() == MAX_VOICES {
            let message = format!("a tune can have {MAX_VOICES} voices");
            return Err(name.refuse(message, "let two parts take turns with one voice"));
        }
        // Kept even if the rest of the line is wrong, so that its notes are still checked.
        let voice = voices.push_mut(Voice {
            name: name.text.to_owned(),
            wave: Wave::Square,
            level_percent: 100,
            attack_ms: 0,
            decay_ms: 0,
            vibrato_cents: 0,
            notes: Vec::new(),
            steps: 0,
        });
        let known = WAVES.iter().find(|(name, _)| *name == wave.text);
        voice.wave = known.ok_or_else(|| wave.unknown("wave", WAVES.map(|(name, _)| name)))?.1;

        for pair in options.chunks(2) {
            let (key, value) = (&pair[0], pair.get(1));
            let (setting, range) = match key.text {
                "level" => (&mut voice.level_percent, 1..=100),
                "attack" => (&mut voice.attack_ms, 0..=10_000),
                "decay" => (&mut voice.decay_ms, 10..=60_000),
                "vibrato" => (&mut voice.vibrato_cents, 0..=1200),
                _ => return Err(key.unknown("setting", ["level", "attack", "decay", "vibrato"])),
            };
            let what = format!("`{}`", key.text);
            let refusal = || key.refuse(format!("{what} needs a number"), "put one after it");
            let value = value.ok_or_else(refusal)?;
            *setting = value.number(&what, value.text, range)?;
        }
        Ok(())
    }

    fn notes(&mut self, voice: usize, words: &[Word]) -> Result<()> {
        let max_steps = MAX_SECONDS * self.tune.beats_per_minute * STEPS_PER_BEAT / 60;
        let Voice { notes, steps, .. } = &mut self.tune.voices[voice];
        let mut open_repeats = Vec::new();
        for word in words {
            let step = *steps;
            let mut lengthen = |more: u32| {
                *steps += more;
                let message = || format!("a tune can last {MAX_SECONDS} seconds");
                let refusal = || word.refuse(message(), "shorten it; music repeats by itself");
                (*steps <= max_steps).then_some(()).ok_or_else(refusal)
            };
            match word.text {
                "[" => open_repeats.push((word, notes.len())),
                "|" if step == 0 => {}
                "|" => {
                    let bar = *self.bar_steps.get_or_insert(step);
                    if let over @ 1.. = step % bar {
                        let message = format!("this bar line falls after step {over} of a bar");
                        return Err(word.refuse(message, format!("the first bar has {bar} steps")));
                    }
                }
                "-" => {
                    let floor = open_repeats.last().map_or(0, |&(_, start)| start);
                    let refusal = || word.refuse("there is no note to hold", "put one before it");
                    notes[floor..].last_mut().ok_or_else(refusal)?.steps += 1;
                    lengthen(1)?;
                }
                text if text.starts_with(']') => {
                    let help = "write a repeat on one line, like `[c5 e5]x4`";
                    let (_, start) =
                        open_repeats.pop().ok_or_else(|| word.refuse("`]` has no `[`", help))?;
                    let times = text.strip_prefix("]x");
                    let times = times.ok_or_else(|| word.refuse("how many times?", help))?;
                    let more = word.number("a repeat", times, 1..=256)? - 1;
                    lengthen(more * notes[start..].iter().map(|note| note.steps).sum::<u32>())?;
                    notes.extend(notes[start..].repeat(more as usize));
                }
                _ => lengthen(notes.push_mut(note(word)?).steps)?,
            }
        }
        let help = "close it on this line, like `[c5 e5]x4`";
        open_repeats.pop().map_or(Ok(()), |(open, _)| Err(open.refuse("`[` has no `]`", help)))
    }
}

fn note(word: &Word) -> Result<Note> {
    let (sound, steps) = word.text.split_once(':').unwrap_or((word.text, "1"));
    let (from, to) = sound.split_once('>').unwrap_or((sound, sound));
    let keys = key(from).zip(key(to)).map(<[u8; 2]>::from);
    if keys.is_none() && sound != "." {
        let help = "write notes like `c4`, `f#5:2`, `bb3` or `c4>g4`, in octaves 1 to 8";
        return Err(word.refuse(format!("`{}` is not a note", word.text.escape_debug()), help));
    }
    Ok(Note { keys, steps: word.number("a length", steps, 1..=1024)? })
}

/// Middle C is `c4`, and key 60.
fn key(name: &str) -> Option<u8> {
    let (rest, semitone) = SEMITONES
        .iter()
        .find_map(|&(letter, semitone)| Some((name.strip_prefix(letter)?, semitone)))?;
    let (shift, octave) = match *rest.as_bytes() {
        [octave] => (0, octave),
        [b'#', octave] => (1, octave),
        [b'b', octave] => (-1, octave),
        _ => return None,
    };
    matches!(octave, b'1'..=b'8')
        .then(|| (12 * (octave - b'0' + 1) + semitone).wrapping_add_signed(shift))
}
