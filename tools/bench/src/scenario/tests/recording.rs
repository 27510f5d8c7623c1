//! What the recorder writes reads back as what was done.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use tockade_sound::{Card, Track};

use super::*;
use crate::devices::{key_rom, touch_key};

fn saved(exhibit: Exhibit) -> Saved {
    let flash = exhibit.nodes.iter().map(|it| Patch::whole(&it.name, it.name.clone().into()));
    Saved { flash: flash.collect(), cards: Cards::read(&exhibit).unwrap(), exhibit }
}

fn two_nodes() -> Recorder {
    Recorder::starting_from(&saved(Exhibit::parse("two", TWO_NODES).unwrap()))
}

fn read_back(text: &str) -> Result<Scenario, Error> {
    Scenario::parse(text, Path::new("/nowhere"))
}

fn any_action() -> impl Strategy<Value = Action> {
    let bounce = (0..3u64).prop_map(|thirds| ms(thirds) / 3);
    prop_oneof![
        any::<bool>().prop_map(Action::Power),
        (1..=u32::MAX, any::<u32>())
            .prop_map(|(operation, seed)| Action::CutPower { operation, seed }),
        "hung|panic".prop_map(|is| Action::Fault { device: "chip".into(), is }),
        (-2047..=2047i16).prop_map(|to| Action::set("tilt", to)),
        "none|unplugged".prop_map(|is| Action::Fault { device: "tilt".into(), is }),
        (0.0..=1.0).prop_map(|loss| Action::Air(Air {
            loss,
            duplication: 1.0,
            corruption: loss / 1e9
        })),
        (0..2, bounce).prop_map(|(to, bounce)| Action::Set { device: "user".into(), to, bounce }),
        prop::collection::vec(any::<u8>(), 1..9).prop_map(Action::console),
        "[a-c\"'\\\\\n\r\x15é ]{0,6}\r".prop_map(Action::console),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_recording_reads_back_exactly(
        actions in prop::collection::vec((0..2_000_000_000_000u64, any::<bool>(), any_action()), 0..30),
    ) {
        let mut recorder = two_nodes();
        let (mut at, mut done) = (Duration::ZERO, Vec::new());
        for (pause_ns, on_pad, action) in actions {
            at += Duration::from_nanos(pause_ns);
            let node = if on_pad { "pad" } else { "main" };
            recorder.record(at, node, &action);
            done.push(Step { at, node: node.into(), verb: Verb::Do(action) });
        }
        recorder.end_at(at + ms(7));
        let scenario = read_back(&recorder.text()).unwrap();
        prop_assert_eq!((scenario.steps, scenario.until), (done, at + ms(7)));
    }
}

#[test]
fn a_recording_carries_its_exhibit_its_flash_and_its_sounds() {
    let folder = folder();
    let sounds = folder.path().join("mine/sounds/10");
    fs::create_dir_all(&sounds).unwrap();
    fs::write(sounds.join("1 My Tune.tune"), "# \"\"\" ''' \\\r\nvoice v square\r\nv c5").unwrap();
    let speech = include_bytes!("../../../../sound/tests/sound/files/tone.mp3");
    fs::write(sounds.join("2 Hello.mp3"), speech).unwrap();
    let stock = include_str!("../../../../../kernel-config/smacman.toml");
    let text = format!("{stock}[nodes.main.apps.mine]\r\npath = 'mine'");
    fs::write(folder.path().join("My.Foyer.toml"), &text).unwrap();
    let saved = saved(Exhibit::load(folder.path().join("My.Foyer.toml")).unwrap());
    folder.close().unwrap();

    let recording = Recorder::starting_from(&saved).text();
    let step = "steps = [{ at_ms = 0, node = 'music', expect_streamed = '10/001' },";
    let scenario = read_back(&recording.replacen("steps = [", step, 1)).unwrap();
    assert_eq!(
        (scenario.exhibit.name.as_str(), scenario.exhibit.document.text()),
        ("My.Foyer", &*text.replace('\r', ""))
    );
    assert!(scenario.exhibit.main_node().devices == saved.exhibit.main_node().devices);
    assert!(scenario.patches == saved.flash);
    let tunes = |cards: Cards| {
        let tune = |it: &Track| (it.name(), it.text().map(str::to_owned), it.duration);
        let tunes = |card: &Card| card.tracks().iter().map(tune).collect();
        [tunes(&cards.modules["main"]), tunes(&cards.socket)]
    };
    let read: [Vec<_>; 2] = tunes(scenario.cards.unwrap());
    assert!(read.iter().all(|card| card.last().unwrap().0 == "10/002-hello"));
    assert_eq!(read, tunes(saved.cards));
    read_back(&recording.replace('\n', "\r\n")).unwrap();
}

#[test]
fn what_cannot_go_with_a_saved_run_is_refused() {
    let text = two_nodes().text();
    for (changed, mistake) in [
        (format!("{text}restart = 'never'"), "`restart` cannot go with"),
        (format!("{text}saved.mp3.pad = {{}}"), "`pad` is not a node with an MP3 module"),
        (format!("{text}saved.sd_card.'02/001-a' = 'la'"), "02/001-a.tune has a mistake"),
        (text.replace("  { node = \"pad\"", "#"), "all of the flash of node `pad`"),
        (text.replace("hub75", "hub57"), "hub57"),
    ] {
        let error = format!("{:?}", read_back(&changed).map(drop).unwrap_err());
        assert!(error.contains(mistake), "{mistake}");
    }
}

#[test]
fn a_recording_holds_keys_rowing_and_bots() {
    let mut recorder = Recorder::starting_from(&saved(Exhibit::load("helm").unwrap()));
    let actions = [
        Action::Operate(touch_key("key", Some(key_rom(7)), ms(30))),
        Action::Operate(touch_key("key", None, ms(0))),
        Action::Row { left: 4, right: -4 },
        Action::set("bot", 1),
    ];
    actions.iter().for_each(|action| recorder.record(ms(1), "helm2", action));
    let text = recorder.text();
    // Without what is saved, the steps play on a fresh build.
    for text in [&text, text.split("saved.").next().unwrap()] {
        let verbs: Vec<_> = read_back(text).unwrap().steps.into_iter().map(|it| it.verb).collect();
        assert_eq!(verbs, actions.clone().map(Verb::Do));
    }
}

#[test]
fn a_recording_ends_where_it_would_outgrow_a_scenario() {
    let mut recorder = two_nodes();
    for at in 1..=3 {
        assert_eq!(recorder.is_full(), at == 3);
        recorder.record(ms(at), "main", &Action::console(vec![0; 600_000]));
    }
    recorder.end_at(ms(9));
    let scenario = read_back(&recorder.text()).unwrap();
    assert_eq!((scenario.steps.len(), scenario.until), (1, ms(2)));
}

#[test]
fn a_recording_from_before_they_were_self_contained_is_still_read() {
    let text = r#"exhibit = "./two.toml"
flash = [
  { node = "pad", address = 0x08100000, data = "eJxjYAAAAAIAAQ==" },
]
steps = [
  { at_ms = 10, node = "pad", set = "fire", to = 1 },
]
until_ms = 20
"#;
    let (scenario, mut flash) = (Scenario::parse(text, folder().path()).unwrap(), Vec::new());
    scenario.patches[0].apply(&mut flash);
    assert_eq!((&flash[0xF_FFFF..][..4], scenario.steps.len()), (&[0xFF, 0, 0, 0xFF][..], 1));
}
