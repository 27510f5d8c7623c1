//! Every driver at once on the host, under an app that calls at random or dies at the worst moment.

mod board;
mod killed;
mod random;

#[test]
fn random_calls_reach_deep_and_harm_only_their_caller() {
    let reach = random::call_at_random(250_000);
    assert!(reach.commands_missed().len() < 5 && reach.upcalls_missed().len() < 3, "{reach}");
}
