//! Whole matches, on air that loses packets.

use boats::STEP_MS;
use boats::admiral::{Admiral, Awaited, Phase};
use boats::craft::{self, Craft};
use boats::helm::{self, Controls, Helm, Stage};
use boats::message::{Address, Heard, Node, Serial, Team};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tockade_platform::exhibit::RECOVERY_BYTES;
use tockade_sdk::Random;

use crate::{BLUE_KEY, RED_KEY, Sent};

struct Pond {
    admiral: Admiral,
    helms: Vec<Helm>,
    craft: Vec<Craft>,
    in_air: Vec<(Node, Sent)>,
    random: Random,
    loss_percent: i32,
    /// Hears nothing.
    deaf: Option<Node>,
}

impl Pond {
    fn new(players: u8, loss_percent: i32, seed: u64) -> Self {
        Self {
            admiral: Admiral::default(),
            helms: (1..=players).map(|number| Helm::new(number, helm::State::default())).collect(),
            craft: (1..=players)
                .map(|number| Craft::new(number, craft::State::default()))
                .collect(),
            in_air: Vec::new(),
            random: Random::new(seed),
            loss_percent,
            deaf: None,
        }
    }

    /// Odd players are red.
    fn touch(&mut self, player: usize) {
        self.touch_helm(player, Serial(player as u16));
        self.touch_craft(player, Serial(player as u16));
    }

    fn touch_helm(&mut self, number: usize, key: Serial) {
        let controls = Controls { key: Some(key), ..Controls::default() };
        self.helms[number - 1].step(controls, &mut Sent::default());
    }

    fn touch_craft(&mut self, number: usize, key: Serial) {
        self.craft[number - 1].step(Some(key), &mut Sent::default());
    }

    fn run(&mut self, ms: u32) {
        for _ in 0..ms / STEP_MS {
            let in_air = std::mem::take(&mut self.in_air);
            let mut heard_by = |node: Node| -> Vec<Heard> {
                let packets = in_air
                    .iter()
                    .flat_map(|(sender, sent)| sent.0.iter().map(move |it| (*sender, it)));
                let mine = packets.filter(|&(sender, (to, _))| {
                    sender != node
                        && self.deaf != Some(node)
                        && [0xFFFF, Address::from(node).0].contains(to)
                });
                let arrived = mine.filter(|_| self.random.between(0, 99) >= self.loss_percent);
                arrived
                    .filter_map(|(sender, (_, bytes))| Heard::new(sender.into(), bytes))
                    .collect()
            };
            for ((number, helm), craft) in (1..).zip(&mut self.helms).zip(&mut self.craft) {
                let (mut by_helm, mut by_craft) = (Sent::default(), Sent::default());
                heard_by(Node::Helm(number))
                    .into_iter()
                    .for_each(|heard| helm.hear(heard, &mut by_helm));
                heard_by(Node::Craft(number))
                    .into_iter()
                    .for_each(|heard| craft.hear(heard, &mut by_craft));
                helm.step(Controls { horn: true, ..Controls::default() }, &mut by_helm);
                craft.step(None, &mut by_craft);
                self.in_air
                    .extend([(Node::Helm(number), by_helm), (Node::Craft(number), by_craft)]);
            }
            let mut sent = Sent::default();
            heard_by(Node::Admiral).into_iter().for_each(|heard| self.admiral.hear(heard));
            self.admiral.step([0; 2], None, &mut sent);
            self.in_air.push((Node::Admiral, sent));
        }
    }

    /// Every player's horn is held, and sounds only in a match.
    fn are_all_playing(&self) -> bool {
        self.craft.iter().all(|craft| craft.nav.horn)
    }

    fn ms_left(&self) -> u32 {
        let Phase::Playing { ms_left, .. } = self.admiral.state.phase else { panic!("no match") };
        ms_left
    }
}

fn through_a_crash<T: Serialize + DeserializeOwned>(state: &T) -> T {
    postcard::from_bytes(postcard::to_slice(state, &mut [0; RECOVERY_BYTES]).unwrap()).unwrap()
}

#[test]
fn twelve_players_get_through_a_whole_match_with_no_referee_and_a_fifth_of_packets_lost() {
    for seed in 0..5 {
        let mut pond = Pond::new(12, 20, seed);
        [1, 3].into_iter().for_each(|player| pond.touch(player));
        pond.run(5000);
        assert_eq!(pond.admiral.state.phase, Phase::Gathering, "one team is no match");
        pond.touch(2);
        pond.run(5000);
        (4..=12).for_each(|latecomer| pond.touch(latecomer));
        pond.run(12_000);
        assert!(pond.are_all_playing());
        assert_eq!(
            [Team::Red, Team::Blue].map(|team| pond.admiral.state.roster.boats(team)),
            [6, 6]
        );

        pond.run(pond.ms_left() - 1000);
        assert!(pond.helms.iter().all(|helm| helm.state.lamps().1 == Some(Team::Red)));
        assert!(pond.helms.iter().all(|helm| helm.state.is_in_match()));
        assert!(pond.craft.iter().all(|craft| !craft.takes_key()));
        pond.run(2400);
        assert!(pond.helms.iter().all(|helm| !helm.state.is_in_match()));
        assert!(pond.helms.iter().all(|helm| helm.state.stage() == Some(Stage::Ended)));
        pond.run(20_000);
        assert!(pond.helms.iter().all(|helm| helm.state == helm::State::WaitKey));
        assert!(pond.craft.iter().all(|craft| craft.state == craft::State::WaitKey));
        assert_eq!(pond.admiral.state.phase, Phase::Gathering);
    }
}

#[test]
fn every_node_can_crash_in_mid_match_and_carry_on() {
    let mut pond = Pond::new(12, 0, 0);
    (1..=12).for_each(|player| pond.touch(player));
    pond.run(10_000);
    pond.admiral.state.scores = [900, 900];
    let ms_left = pond.ms_left();
    pond.admiral = Admiral::new(through_a_crash(&pond.admiral.state));
    pond.helms[0] = Helm::new(1, through_a_crash(&pond.helms[0].state));
    pond.craft[1] = Craft::new(2, through_a_crash(&pond.craft[1].state));
    assert!(!pond.are_all_playing());
    pond.run(240);
    assert!(pond.are_all_playing());
    assert_eq!((pond.ms_left(), pond.admiral.state.scores), (ms_left - 240, [900, 900]));
}

#[test]
fn a_node_that_lost_power_rejoins_at_a_touch_of_its_key() {
    let mut pond = Pond::new(2, 0, 0);
    (1..=2).for_each(|player| pond.touch(player));
    pond.run(3000);
    pond.admiral = Admiral::default();
    pond.helms[0] = Helm::new(1, helm::State::default());
    pond.craft[1] = Craft::new(2, craft::State::default());
    pond.run(4000);
    assert!(pond.craft.iter().all(|craft| !craft.nav.horn));
    (1..=2).for_each(|player| pond.touch(player));
    pond.run(3000);
    assert!(pond.are_all_playing());
}

#[test]
fn keys_that_lead_to_no_match_are_forgotten_after_a_minute() {
    let mistakes: [fn(&mut Pond); 2] = [
        |pond| [1, 3].into_iter().for_each(|red| pond.touch(red)),
        |pond| pond.touch_craft(2, Serial(99)),
    ];
    for mistake in mistakes {
        let mut pond = Pond::new(3, 0, 0);
        mistake(&mut pond);
        let has_key =
            |pond: &Pond| pond.craft.iter().any(|craft| craft.state != craft::State::WaitKey);
        pond.run(59_000);
        assert!(has_key(&pond));
        pond.run(4000);
        assert!(!has_key(&pond));
        (1..=3).for_each(|player| pond.touch(player));
        pond.run(3000);
        assert!(pond.are_all_playing());
    }
}

#[test]
fn a_helm_that_is_out_of_reach_for_the_end_or_the_reset_gets_them_later() {
    let mut pond = Pond::new(2, 0, 0);
    (1..=2).for_each(|player| pond.touch(player));
    pond.run(3000);
    pond.run(pond.ms_left() - 100);
    for (deaf_ms, stage) in [(3000, Some(Stage::Ended)), (20_000, None)] {
        let before = pond.helms[0].state.stage();
        pond.deaf = Some(Node::Helm(1));
        pond.run(deaf_ms);
        assert_eq!(pond.helms[0].state.stage(), before);
        pond.deaf = None;
        pond.run(3000);
        assert_eq!(pond.helms[0].state.stage(), stage);
    }
    assert_eq!(pond.admiral.state.roster.boats(Team::Red), 0);
}

#[test]
fn a_wrong_key_on_a_helm_or_a_craft_is_put_right_by_the_next() {
    let mistakes: [fn(&mut Pond); 2] =
        [|pond| pond.touch_helm(2, RED_KEY), |pond| pond.touch_craft(2, RED_KEY)];
    for mistake in mistakes {
        let mut pond = Pond::new(2, 0, 0);
        mistake(&mut pond);
        pond.run(1000);
        (1..=2).for_each(|player| pond.touch(player));
        pond.run(2000);
        assert!(pond.are_all_playing());
    }
}

#[test]
fn two_players_of_one_colour_are_told_so_and_one_can_change_teams() {
    let mut pond = Pond::new(2, 0, 0);
    assert_eq!(pond.admiral.state.awaited(), Some(Awaited::Players));
    pond.touch(1);
    pond.touch_helm(2, RED_KEY);
    pond.touch_craft(2, RED_KEY);
    pond.run(1000);
    assert_eq!(pond.admiral.state.awaited(), Some(Awaited::Boat(Team::Blue)));

    pond.touch_helm(2, BLUE_KEY);
    pond.run(2000);
    assert_eq!(pond.admiral.state.phase, Phase::Gathering, "blue has no boat yet");
    pond.touch_craft(2, BLUE_KEY);
    pond.run(2000);
    assert!(pond.are_all_playing());
}

#[test]
fn an_admiral_that_lost_power_during_the_result_frees_the_helms() {
    let mut pond = Pond::new(2, 0, 0);
    (1..=2).for_each(|player| pond.touch(player));
    pond.run(3000);
    pond.run(pond.ms_left() + 2000);
    pond.admiral = Admiral::default();
    pond.run(3000);
    assert!(pond.helms.iter().all(|helm| helm.state == helm::State::WaitKey));
    (1..=2).for_each(|player| pond.touch(player));
    pond.run(2000);
    assert!(pond.are_all_playing());
}
