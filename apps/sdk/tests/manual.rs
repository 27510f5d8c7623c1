//! Every Rust example in the docs must be part of some code that the tests compile. This file
//! holds the examples that are part of nothing else.
#![allow(dead_code, unused_variables, reason = "the examples are only compiled")]

use std::fs;
use std::path::{Path, PathBuf};

use tockade_sdk::devices::{CoinSlot, Encoder, Fare, Switch};
use tockade_sdk::*;

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| match path.is_dir() {
        true if !path.ends_with("node_modules") => files_in(&path, extension),
        _ => Vec::from_iter(Some(path).filter(|it| it.extension() == Some(extension.as_ref()))),
    });
    found.collect()
}

/// Without its comments and spacing, which differ between a page and a source file.
fn bare(code: &str) -> String {
    code.lines().flat_map(|line| line.split("//").next().unwrap().split_whitespace()).collect()
}

#[test]
fn every_rust_example_in_the_docs_is_compiled() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let sources = ["apps", "tools"].iter().flat_map(|it| files_in(&root.join(it), "rs"));
    let compiled: String = sources.map(|path| bare(&read(&path))).collect();

    let (mut count, mut strays) = (0, Vec::new());
    for page in files_in(&root.join("docs"), "md").into_iter().chain([root.join("README.md")]) {
        for example in read(&page).split("```rust\n").skip(1).flat_map(|it| it.split("```").next())
        {
            count += 1;
            if !compiled.contains(&bare(example)) {
                strays.push(format!("{}:\n{example}", page.display()));
            }
        }
    }
    assert!(count > 10 && strays.is_empty(), "{}", strays.join("\n"));
}

struct Flight {
    tick: i32,
    y: i32,
    speed: i32,
    score: i32,
    is_over: bool,
    has_just_won: bool,
    random: Random,
}

const HERO: Sprite = png!("art/bat.png");
const COIN: Sprite = sprite!(&[('o', rgb(0xFFD000))], ".o.", "ooo", ".o.");

impl Game for Flight {
    const HIGH_SCORES: bool = true;

    fn final_scores(&self) -> [Option<u32>; 2] {
        [self.is_over.then_some(self.score as u32), None]
    }

    fn new(random: Random) -> Self {
        Self { tick: 0, y: 0, speed: 0, score: 0, is_over: false, has_just_won: false, random }
    }

    fn update(&mut self, input: &Input) {
        let hero = HERO.at(12, self.y / 16);
        let is_near = hero.overlaps(COIN.at(40, 30));
        let is_hit = HERO.touches((hero.x, hero.y), COIN, (40, 30));
        let next = hero.moved(input.pads[0].dx(), 0).kept_within(Canvas::AREA);

        let x = self.random.between(0, 63);
        let is_golden = self.random.one_in(10);
        let step = self.random.pick(&[-1, 1]);

        log!("speed {}", self.speed);
    }

    #[rustfmt::skip]
    fn draw(&self, canvas: &mut Canvas) {
        canvas.legend(40, self.tick, &[["", "CATCH THE COINS"], ["STICK", "TO RUN"], ["A", "TO JUMP"]]);

        canvas.sprite(12, 30, HERO.frame(self.score).mirrored(self.speed > 0));
        canvas.sprite(40, 30, COIN);

        canvas.text(1, 58, rgb(0xFFFFFF), format_args!("SCORE {}", self.score));
        canvas.centred_big_text(12, Ink::of(rgb(0xFF4040)), "FLAP");
    }

    fn music(&self) -> Option<Sound> {
        (!self.is_over).then_some(Sound::ACTION_MUSIC)
    }

    fn voice(&self) -> Option<Sound> {
        self.has_just_won.then_some(Sound::new(10, 1))
    }
}

impl WindowedGame for Flight {
    const PAPER: Colour = rgb(0x80C8FF);

    fn list(&self, scene: &mut Scene) {
        scene.fill(Rect::new(0, 760, 480, 40), rgb(0x30A030));
        scene.disc(120, self.y * 3 / 4 + 48, 16, rgb(0xFFD000));
        scene.centred_text(40, Font::PLAIN.times(3), rgb(0xFFFFFF), self.score);
    }
}

mod wide {
    use tockade_sdk::{CanvasOf, Game, Input, Language, Random};

    struct Flight {
        greeting: &'static str,
    }

    type Canvas = CanvasOf<128, 64>;

    impl Game<Canvas> for Flight {
        fn new(_: Random) -> Self {
            Self { greeting: "" }
        }

        fn update(&mut self, input: &Input) {
            self.greeting = match input.language {
                Language::Spanish => "¡Ánimo, niño!",
                Language::French => "À toi de jouer",
                _ => "Your turn",
            };
        }
    }
}

tockade_sdk::devices! {
    struct Inputs { spinner: Encoder, slot: CoinSlot, start: Switch }
    struct Outputs { fare: Fare }
}

#[derive(Default)]
struct Ride {
    angle: i32,
    is_playing: bool,
}

impl Game<Canvas, Inputs> for Ride {
    fn new(_: Random) -> Self {
        Self::default()
    }

    fn update(&mut self, input: &Input<Inputs>) {
        self.angle += input.devices.spinner.counts();

        if input.devices.slot.credits >= 1 && input.devices.start.pressed() {
            self.is_playing = true;
        }
    }

    fn set_outputs(&self, outputs: &mut Outputs) {
        outputs.fare = Fare(if self.is_playing { 1 } else { 0 });
    }
}
