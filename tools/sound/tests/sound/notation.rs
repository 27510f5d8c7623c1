//! Reading a tune's text.

use proptest::{collection::vec, prelude::*, sample::select};
use tockade_sound::{Error, Tune};

use crate::{seeded, tune};

/// Each mistake's message, and the text that it points at.
fn mistakes(text: &str) -> Vec<(String, &str)> {
    let Err(Error::Mistakes(mistakes)) = Tune::parse("test.tune", text) else { return Vec::new() };
    let found = mistakes.all.into_iter().map(|mistake| {
        let mut places = mistake.labels.iter().flatten();
        let culprit = places.next().map_or("", |place| &text[place.offset()..][..place.len()]);
        (mistake.message, culprit)
    });
    found.collect()
}

fn notes(notes: &str) -> Tune {
    tune(&format!("voice v square\nv {notes}"))
}

#[test]
fn there_are_several_ways_to_write_the_same_notes() {
    for (one, other) in [
        ("c4 - - . -", "c4:3 .:2"),
        ("c#4 cb4 e#4 bb4", "db4 b3 f4 a#4"),
        ("[c4 [d4]x2]x2 e4", "c4 d4 d4 c4 d4 d4 e4"),
        ("|c4 d4|e4:2|", "c4 d4\nv e4:2"),
        ("c4# a comment", "c4 #d4"),
    ] {
        assert_eq!(notes(one), notes(other), "{one}");
    }
}

#[test]
fn a_file_saved_by_any_editor_reads_the_same() {
    let clean = "# A tune\ntempo 90\nvoice lead saw decay 200\nlead [bb4 c#5:2]x2\n";
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.to_uppercase(),
        clean.replace(' ', " \t\u{a0}"),
    ] {
        assert_eq!(tune(&saved), tune(clean), "{saved:?}");
    }
}

#[test]
fn a_mistake_is_named_and_pointed_at() {
    for (line, message, culprit) in [
        ("v c4 H4", "`h4` is not a note", "H4"),
        ("v c9", "`c9` is not a note", "c9"),
        ("v c4>", "`c4>` is not a note", "c4>"),
        ("v c♯4", "`c♯4` is not a note", "c♯4"),
        ("v c4:0", "a length cannot be `0`", "c4:0"),
        ("v - c4", "there is no note to hold", "-"),
        ("v c4 [- d4]x2", "there is no note to hold", "-"),
        ("v [c4 d4", "`[` has no `]`", "["),
        ("v c4]x2", "`]` has no `[`", "]x2"),
        ("v [c4]", "how many times?", "]"),
        ("v [c4]x0", "a repeat cannot be `0`", "]x0"),
        ("v c4:4 | c4:3 |", "this bar line falls after step 3 of a bar", "|"),
        ("v [[[c4:1024]x1]x256]x256", "a tune can last 180 seconds", "]x256"),
        ("w c4", "unknown voice `w`", "w"),
        ("voice w", "a voice needs a name and a wave", "voice"),
        ("voice V saw", "that name is taken", "V"),
        ("voice w sqare", "unknown wave `sqare`", "sqare"),
        ("voice w saw loud 3", "unknown setting `loud`", "loud"),
        ("voice w saw level 101", "`level` cannot be `101`", "101"),
        ("voice w saw decay", "`decay` needs a number", "decay"),
        ("tempo 0", "the tempo cannot be `0`", "0"),
        ("tempo", "`tempo` takes one number", "tempo"),
        ("v c4\ntempo 90", "a tune has one tempo", "tempo"),
        ("v . .", "it has no notes", ""),
    ] {
        let text = format!("voice v square\n{line}");
        assert_eq!(mistakes(&text), [(message.to_owned(), culprit)], "{line}");
    }
}

#[test]
fn every_wrong_line_is_reported_and_no_right_one() {
    let text = "voice v sqr\nv c4:4 |\nv c4:3 | c4:4 |\nv c4:4 |\nv x";
    let culprits: Vec<_> = mistakes(text).into_iter().map(|(_, culprit)| culprit).collect();
    assert_eq!(culprits, ["sqr", "|", "x"]);
}

#[test]
fn size_length_and_voices_are_limited() {
    assert_eq!(mistakes(&"#".repeat(65_537))[0].0, "it is over 64 KiB");
    assert_eq!(notes("c4:720 c4:720").duration().as_secs(), 180);
    assert_eq!(mistakes("voice v saw\nv c4:720 c4:720 -")[0].1, "-");
    let voices: String = (1..=9).map(|n| format!("voice v{n} saw\n")).collect();
    assert_eq!(mistakes(&voices), [("a tune can have 8 voices".to_owned(), "v9")]);
}

const PIECES: [&str; 20] = [
    "\nv ", "\ntempo ", "\nvoice ", " ", " ", "c4", "b#8", "cb1", ">", ":", "9", "1024", "[", "]x",
    "]x256", "|", "-", ".", "#", "é",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_is_a_tune_within_the_limits_or_has_mistakes_within_the_text(
        pieces in vec(select(&PIECES[..]), 0..24),
    ) {
        let text = format!("voice v saw\nv c4 {}", pieces.concat());
        if mistakes(&text).is_empty() {
            prop_assert!(tune(&text).duration().as_millis() <= 180_000);
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_tune_has_its_written_length_and_silent_ends_and_does_not_clip(
        tempo in 400..=3000usize,
        voice in "(square|pulse|saw|triangle|sine|noise)( decay 10| attack 9999| vibrato 1200)?",
        notes in vec(("[a-g][#b]?[1-8](>[a-g][1-8])?", 1..4usize), 1..6),
    ) {
        let line: String = notes.iter().map(|(note, steps)| format!(" {note}:{steps}")).collect();
        let samples = tune(&format!("tempo {tempo}\nvoice v {voice}\nv{line}")).samples();
        let steps: usize = notes.iter().map(|(_, steps)| steps).sum();
        prop_assert_eq!(samples.len(), steps * 44_100 * 15 / tempo);
        prop_assert_eq!((samples[0], samples[samples.len() - 1]), (0, 0));
        prop_assert!((1000..30_000).contains(&crate::measure::peak(&samples)));
    }
}

#[test]
fn the_manuals_example_is_two_bars_long() {
    let manual = include_str!("../../../../docs/sound.md");
    let example = manual.split("```").find_map(|block| block.strip_prefix("tune")).unwrap();
    assert_eq!(tune(example).duration().as_millis(), 8 * 60_000 / 140);
}
