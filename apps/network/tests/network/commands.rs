//! Commands on their way to the kernel, and outcomes and the loader's replies on their way back.

use tockade_abi::driver::gallery::MAX_LOADER_REPLY_BYTES;
use tockade_gallery_wire::command::{self, Verdict};
use tockade_gallery_wire::message::Outcome;

use crate::samples::outcome;
use crate::stand_ins::NOW_MS;
use crate::world::World;

fn submit(world: &mut World, command: &[u8]) {
    world.client().publish("command", command);
    world.run_until(5, |world| world.kernel().commands.last().is_some_and(|it| it == command));
}

#[test]
fn every_verdict_is_published_and_none_is_retained() {
    let mut world = World::connected();
    for verdict in Verdict::ALL {
        submit(&mut world, &[verdict as u8]);
        world.judge(verdict);
        assert_eq!(world.hear_until("outcome").last::<Outcome<String>>("outcome").verdict, verdict);
    }
    assert!(!world.broker().retained().contains_key("outcome"));
}

#[test]
fn a_round_trip_of_the_longest_command_and_reply_waits_for_no_timer() {
    let mut world = World::connected();
    let start_ms = NOW_MS.get();
    for round in 0..130 {
        submit(&mut world, &[round; command::MAX_BYTES]);
        world.judge(Verdict::Done);
        world.kernel().loader_replies.push_back(vec![round; MAX_LOADER_REPLY_BYTES]);
        let heard = world.hear_until("loader");
        assert_eq!(heard.topics(), ["command", "outcome", "loader"]);
        assert_eq!(heard.on("loader"), [[round; MAX_LOADER_REPLY_BYTES]]);
    }
    assert_eq!(NOW_MS.get(), start_ms);
}

#[test]
fn a_long_run_of_replies_comes_whole_and_in_order() {
    let mut world = World::connected();
    let replies: Vec<_> = (1..=200).map(|nth| vec![nth; 3 * usize::from(nth)]).collect();
    world.kernel().loader_replies = replies.clone().into();
    assert_eq!(world.hear_for(10).on("loader"), replies);
}

#[test]
fn commands_that_come_together_are_taken_in_turn() {
    let mut world = World::connected();
    (0..20).for_each(|nth| world.client().publish("command", &[nth; 200]));
    for nth in 0..20 {
        world.run_for(1);
        assert_eq!(world.kernel().commands.pop(), Some(vec![nth; 200]));
        world.judge(Verdict::BadSignature);
    }
    assert_eq!(world.hear_for(1).on("outcome").len(), 20);
}

#[test]
fn a_slow_command_does_not_cost_the_connection() {
    let mut world = World::connected();
    submit(&mut world, b"slow");
    world.client().publish("command", b"impatient");
    world.run_for(30);
    world.judge(Verdict::Done);
    assert_eq!(world.hear_until("outcome").topics(), ["command", "command", "outcome"]);
    assert_eq!(world.kernel().commands, [b"slow"]);
}

#[test]
fn the_gallerys_last_outcome_is_published_again_and_so_is_one_that_was_still_to_come() {
    let mut world = World::connected();
    world.kernel().latest_authentic = Ok(outcome(Verdict::Done));
    submit(&mut world, b"forged");
    world.restart_app(2);
    let next = |world: &mut World| world.hear_until("outcome").last::<Outcome<String>>("outcome");
    assert_eq!(next(&mut world).verdict, Verdict::Done);
    world.judge(Verdict::BadSignature);
    assert_eq!(next(&mut world).verdict, Verdict::BadSignature);
}

#[test]
fn retained_and_oversized_messages_are_ignored_and_cost_no_connection() {
    let mut world = World::new(|_| {});
    world.start_broker("");
    world.client().retain("command", b"left here earlier");
    for topic in ["apps/7", "apps/256", "apps/x", "other/1"] {
        world.client().retain(topic, &[b'x'; 5000]);
    }
    world.client().retain("apps/99999999999999999999", b"x");
    world.hear_until("status");
    world.client().retain("command", b"left here now");
    for len in [network::MAX_INCOMING_BYTES, 100_000] {
        world.client().publish("command", &vec![0; len]);
    }
    submit(&mut world, b"fresh");
    world.run_for(30);
    assert_eq!(world.kernel().commands, [b"fresh"]);
    assert_eq!(world.console().len(), 2);
}

#[test]
fn no_length_of_command_near_the_limit_costs_the_connection() {
    let mut world = World::connected();
    for len in command::MAX_BYTES..=network::MAX_INCOMING_BYTES {
        world.client().publish("command", &vec![0; len]);
        (0..5).for_each(|_| world.step());
        world.judge(Verdict::Malformed);
    }
    submit(&mut world, b"fresh");
    assert_eq!(world.console().len(), 2);
}
