//! The long form of the random calls.

#[path = "host/board.rs"]
mod board;
#[path = "host/random.rs"]
mod random;

#[test]
fn a_million_random_calls_reach_every_command_and_harm_only_their_caller() {
    let reach = random::call_at_random(1_000_000);
    println!("{reach}");
    assert!(reach.commands_missed().is_empty() && reach.upcalls_missed().is_empty(), "{reach}");
}
