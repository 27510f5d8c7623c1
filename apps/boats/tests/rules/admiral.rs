//! The admiral by itself.

use boats::STEP_MS;
use boats::admiral::{Admiral, Awaited, MATCH_MS, Phase};
use boats::message::{Message, Node, Order, Standing, Team};

use crate::{BLUE_KEY, RED_KEY, Sent, from};

#[derive(Default)]
struct Rig(Admiral, Sent);

impl Rig {
    fn run(&mut self, ms: u32) -> Vec<(u16, [u8; 3])> {
        (0..ms / STEP_MS).for_each(|_| self.0.step([0; 2], None, &mut self.1));
        std::mem::take(&mut self.1.0)
    }

    fn press(&mut self, keys: &str) {
        keys.bytes().for_each(|key| self.0.step([0; 2], Some(key), &mut self.1));
    }

    fn pair_both_teams(&mut self) {
        for (helm, key) in [(1, RED_KEY), (2, BLUE_KEY)] {
            self.0.hear(from(Node::Helm(helm), Message::Key(key)));
            self.0.hear(from(Node::Helm(helm), Message::Standing(Standing::Paired { with: helm })));
        }
    }

    fn pour(&mut self, pulses: [u32; 2]) {
        self.0.step(pulses, None, &mut self.1);
    }
}

#[test]
fn each_key_gives_its_order() {
    let cases = [
        ("s", 0xFFFF, 0x02),
        ("e", 0xFFFF, 0x04),
        ("b", 0xFFFF, 0x08),
        ("R", 0xFFFF, 0x10),
        ("o", 0xFFFF, 0x20),
        ("h", 0xFFFF, 0x40),
        ("p", 0xFFFF, 0x80),
        ("d5", 0xAF05, 0x01),
        ("d b", 0xAF0B, 0x01),
        ("dC", 0xAF0C, 0x01),
        ("d0e", 0xFFFF, 0x04),
    ];
    for (keys, to, code) in cases {
        let mut rig = Rig::default();
        rig.run(20);
        rig.press(keys);
        assert_eq!(rig.run(180)[0], (to, [0x04, 0x00, code]), "{keys}");
    }
}

#[test]
fn an_order_goes_each_beat_until_all_have_answered_and_five_times_at_most() {
    let count =
        |sent: Vec<_>| sent.into_iter().filter(|&(_, bytes)| bytes == [0x04, 0x00, 0x20]).count();
    for (answerers, more) in [(&[1, 2][..], 0), (&[1, 1, 3], 3)] {
        let mut rig = Rig::default();
        rig.press("p");
        rig.pair_both_teams();
        rig.press("o");
        assert_eq!(count(rig.run(380)), 2);
        for &helm in answerers {
            rig.0.hear(from(Node::Helm(helm), Message::Order(Order::SoftReset).ack()));
        }
        assert_eq!(count(rig.run(3000)), more);
    }
}

#[test]
fn water_in_the_open_goal_scores_for_the_team_attacking_it() {
    let mut rig = Rig::default();
    rig.pour([3; 2]);
    rig.press("s");
    rig.pour([3; 2]);
    assert_eq!((rig.0.state.scores, rig.0.state.leader()), ([3, 0], Some(Team::Red)));
    rig.run(30_000 - 40);
    assert_eq!(rig.0.state.phase, Phase::Playing { ms_left: 150_020, goal: Team::Blue });
    rig.run(20);
    rig.pour([3; 2]);
    assert_eq!((rig.0.state.scores, rig.0.state.leader()), ([3, 3], None));
}

#[test]
fn it_leaves_starting_and_resetting_to_a_referee_for_a_minute() {
    let mut rig = Rig::default();
    rig.press("p");
    rig.run(59_000);
    rig.pair_both_teams();
    rig.run(980);
    assert_eq!(rig.0.state.phase, Phase::Gathering);
    assert_eq!(rig.0.state.awaited(), Some(Awaited::Referee { ms_left: 20 }));
    rig.run(20);
    assert_eq!(rig.0.state.phase, Phase::Playing { ms_left: MATCH_MS, goal: Team::Blue });
    rig.press("e");
    rig.run(59_000);
    assert!(matches!(rig.0.state.phase, Phase::Over { .. }));
    rig.run(1000);
    assert_eq!(rig.0.state.phase, Phase::Gathering);
}

#[test]
fn a_match_that_is_reset_or_in_which_nobody_scores_has_no_result() {
    for (pulses, last_key, has_no_result) in [(0, "e", true), (3, "h", true), (3, "e", false)] {
        let mut rig = Rig::default();
        rig.press("s");
        rig.pour([pulses; 2]);
        rig.press(last_key);
        assert!(!matches!(rig.0.state.phase, Phase::Playing { .. }));
        assert_eq!(rig.0.state.has_no_result(), has_no_result, "{pulses} and {last_key}");
    }
}
