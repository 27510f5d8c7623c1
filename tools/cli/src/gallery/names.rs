//! Finds the boards that a command names.

use miette::bail;
use tockade_gallery::view::{Id, Summary};

use crate::printable;

/// Any shorter, and a mistyped name could be taken for the start of an id.
const SHORTEST_PREFIX: usize = 4;

/// Each name is an exhibit's title, a node, `TITLE/NODE` or the start of an id, and must fit just one
/// board.
pub fn find(names: &[String], boards: &[Summary]) -> miette::Result<Vec<Id>> {
    let one = |name: &String| match boards.iter().filter(|it| fits(name, it)).collect::<Vec<_>>()[..]
    {
        [board] => Ok(board.id),
        [] => {
            bail!(help = "`tockade gallery list` shows the boards", "no board is called {name:?}")
        }
        ref several => {
            let lines: String =
                several.iter().map(|it| format!("\n  {}  {}", it.id, title(it))).collect();
            bail!(
                help = "name one as TITLE/NODE, or by its id",
                "{name:?} fits several boards:{lines}"
            )
        }
    };
    names.iter().map(one).collect()
}

pub fn title(board: &Summary) -> String {
    printable(&format!("{}/{}", board.exhibit, board.node))
}

fn fits(name: &str, board: &Summary) -> bool {
    let name = plain(name);
    let (exhibit, node) = (plain(&board.exhibit), plain(&board.node));
    let is_id = name.len() >= SHORTEST_PREFIX && board.id.to_string().starts_with(&name);
    is_id || (!name.is_empty() && [format!("{exhibit}/{node}"), exhibit, node].contains(&name))
}

/// So that `laser-balloons` is `Laser Balloons`.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}
