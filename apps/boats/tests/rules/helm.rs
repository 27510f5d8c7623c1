//! A helm by itself.

use boats::STEP_MS;
use boats::helm::{Controls, Helm, State};
use boats::message::{Address, Heard, Message, Node, Order, Team};

use crate::{BLUE_KEY, RED_KEY, Sent, from, ordered};

const CRAFT: Node = Node::Craft(5);
const NO_ACTION: (u16, [u8; 3]) = (0xAF05, [0x02, 0x88, 0x00]);

struct Rig {
    helm: Helm,
    controls: Controls,
    sent: Sent,
}

impl Rig {
    fn new() -> Self {
        Self {
            helm: Helm::new(3, State::default()),
            controls: Controls::default(),
            sent: Sent::default(),
        }
    }

    fn playing() -> Self {
        let mut rig = Self::new();
        rig.helm.state = State::WaitPair { serial: RED_KEY };
        rig.hear(from(CRAFT, Message::Matched));
        rig.hear(ordered(Order::Start));
        rig.run(200);
        rig
    }

    fn hear(&mut self, heard: Heard) {
        self.helm.hear(heard, &mut self.sent);
    }

    fn run(&mut self, ms: u32) -> Vec<(u16, [u8; 3])> {
        (0..ms / STEP_MS).for_each(|_| self.helm.step(self.controls, &mut self.sent));
        std::mem::take(&mut self.sent.0)
    }

    fn tap(&mut self, controls: Controls) {
        self.helm.step(Controls { backs: self.controls.backs, ..controls }, &mut Sent::default());
        self.run(STEP_MS);
    }

    fn drum(&mut self, strikes: [usize; 2]) {
        for strike in 0..strikes[0].max(strikes[1]) {
            self.tap(Controls {
                drums: strikes.map(|count| strike < count),
                ..Controls::default()
            });
        }
    }

    /// The last two bytes of the next beat's NAV.
    fn nav(&mut self) -> [u8; 2] {
        let (_, [_, motion, extras]) =
            self.run(200).into_iter().rfind(|(_, bytes)| bytes[0] == 0x02).unwrap();
        [motion, extras]
    }

    fn display(&self) -> String {
        self.helm.state.to_string()
    }
}

#[test]
fn it_broadcasts_its_key_each_beat_until_matched_and_then_waits_for_the_start() {
    let mut rig = Rig::new();
    rig.hear(from(CRAFT, Message::Matched));
    assert_eq!((rig.run(1000), rig.display()), (vec![], "TOUCH KEY".into()));
    rig.tap(Controls { key: Some(RED_KEY), ..Controls::default() });
    assert_eq!(
        (rig.run(1000), rig.display()),
        (vec![(0xFFFF, [0x01, 0x12, 0x35]); 5], "PAIRING".into())
    );
    rig.hear(from(CRAFT, Message::Matched));
    rig.hear(from(Node::Craft(6), Message::Matched));
    rig.drum([3, 0]);
    assert_eq!((rig.run(400), rig.display()), (vec![NO_ACTION; 2], "READY 5".into()));
    assert_eq!(rig.helm.state.lamps(), (Some(Team::Red), None, false));
}

#[test]
fn another_key_replaces_its_own_until_the_match_starts() {
    let touch = |rig: &mut Rig, key| rig.tap(Controls { key: Some(key), ..Controls::default() });
    let mut rig = Rig::new();
    [BLUE_KEY, RED_KEY].into_iter().for_each(|key| touch(&mut rig, key));
    assert_eq!(rig.run(200), [(0xFFFF, [0x01, 0x12, 0x35])]);

    rig.hear(from(CRAFT, Message::Matched));
    touch(&mut rig, RED_KEY);
    assert_eq!(rig.display(), "READY 5");
    touch(&mut rig, BLUE_KEY);
    assert_eq!(rig.helm.state, State::WaitPair { serial: BLUE_KEY });

    let mut rig = Rig::playing();
    touch(&mut rig, BLUE_KEY);
    assert_eq!((rig.display(), rig.helm.state.lamps().0), ("GO 5".into(), Some(Team::Red)));
}

#[test]
fn a_goal_lamp_is_lit_only_during_a_match() {
    let mut rig = Rig::new();
    rig.helm.state = State::WaitPair { serial: RED_KEY };
    rig.hear(from(CRAFT, Message::Matched));
    let lamps = [Order::BlueGoal, Order::Start, Order::End].map(|order| {
        rig.hear(ordered(order));
        rig.helm.state.lamps().1
    });
    assert_eq!(lamps, [None, Some(Team::Blue), None]);
}

#[test]
fn a_side_rows_by_its_strikes_in_the_last_second() {
    let cases = [
        ([4, 2], [false; 2], 0xEA),
        ([6, 6], [false; 2], 0xF8),
        ([4, 4], [true; 2], 0x08),
        ([1, 2], [true, false], 0x95),
    ];
    for (strikes, backs, motion) in cases {
        let mut rig = Rig::playing();
        rig.controls.backs = backs;
        rig.drum(strikes);
        assert_eq!(rig.nav(), [motion, 0]);
        rig.run(800);
        assert_eq!(rig.nav(), [0x88, 0]);
    }
    let mut rig = Rig::playing();
    (rig.controls.drums, rig.controls.horn, rig.controls.lamp) = ([true, false], true, true);
    assert_eq!(rig.nav(), [0x99, 0x30], "a held drum is one strike");
}

#[test]
fn the_pump_runs_fifty_beats_from_its_last_press() {
    let mut rig = Rig::playing();
    let press = Controls { pump: true, ..Controls::default() };
    rig.tap(press);
    rig.run(4000);
    rig.controls = press;
    rig.hear(ordered(Order::Start));
    assert_eq!(
        rig.run(12_000).iter().filter(|(_, bytes)| *bytes == [0x02, 0x88, 0x0F]).count(),
        50
    );
}

#[test]
fn a_stand_down_lasts_ten_seconds_however_often_it_is_told_and_ends_the_pump() {
    let mut rig = Rig::playing();
    rig.hear(from(Node::Craft(6), Message::StoodDown));
    assert_eq!((rig.run(200), rig.display()), (vec![NO_ACTION], "GO 5".into()));
    rig.tap(Controls { pump: true, ..Controls::default() });
    for (ms, display) in [(4000, "WAIT 6"), (5980, "WAIT 1")] {
        rig.controls.horn = true;
        rig.hear(from(CRAFT, Message::StoodDown));
        let sent = rig.run(ms);
        assert_eq!((sent[0], rig.display()), ((0xAF05, [0x80, 0x08, 0x01]), display.into()));
        assert!(sent[1..].iter().all(|&it| it == NO_ACTION));
    }
    rig.hear(ordered(Order::BlueGoal));
    rig.hear(ordered(Order::RedGoal));
    assert_eq!(rig.helm.state.lamps(), (Some(Team::Red), Some(Team::Red), true));
    assert_eq!((rig.nav(), rig.helm.state.lamps().2), ([0x88, 0x10], false));
}

#[test]
fn after_the_end_it_only_rows_until_a_hard_reset() {
    for is_stood_down in [false, true] {
        let mut rig = Rig::playing();
        if is_stood_down {
            rig.hear(from(CRAFT, Message::StoodDown));
        }
        [Order::End, Order::Start, Order::SoftReset]
            .into_iter()
            .for_each(|order| rig.hear(ordered(order)));
        (rig.controls.horn, rig.controls.pump) = (true, true);
        rig.drum([1, 1]);
        assert_eq!((rig.nav(), rig.display()), ([0xA8, 0], "GAME OVER".into()));
        rig.hear(ordered(Order::HardReset));
        assert_eq!(
            (rig.run(1000), rig.helm.state),
            (vec![(0xBCFF, [0x80, 0x04, 0x40])], State::WaitKey)
        );
    }
}

#[test]
fn it_answers_the_admiral_from_any_state_at_the_address_that_asked() {
    let pairing = State::WaitPair { serial: RED_KEY };
    for (state, standing) in [
        (State::WaitKey, [0x10, 1, 0]),
        (pairing, [0x10, 2, 0]),
        (Rig::playing().helm.state, [0x10, 4, 5]),
    ] {
        let mut rig = Rig::new();
        rig.helm.state = state;
        rig.hear(Heard::new(Address(0xAFFF), &Message::Ping.encode()).unwrap());
        rig.hear(ordered(Order::SoftReset));
        let answers: Vec<_> =
            rig.run(200).into_iter().filter(|(_, bytes)| bytes[0] >= 0x10).collect();
        assert_eq!(answers, [(0xAFFF, standing), (0xBCFF, [0x80, 0x04, 0x20])]);
    }
}
