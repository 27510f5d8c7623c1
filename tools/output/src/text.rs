//! Keeps text from a board or a file from commanding a terminal or a spreadsheet.

/// The text with whatever does not print spelt out, as in `\u{1b}`.
pub fn printable(text: &str) -> String {
    let show = |it: char| match it {
        '\'' | '"' | '\\' => it.to_string(),
        _ => it.escape_debug().to_string(),
    };
    text.chars().map(show).collect()
}

/// A line of CSV, in which each cell is [`printable`] and none is a formula.
pub fn csv_row(cells: impl IntoIterator<Item: AsRef<str>>) -> String {
    let cells = cells.into_iter().map(|cell| csv_cell(&printable(cell.as_ref())));
    cells.collect::<Vec<_>>().join(",") + "\r\n"
}

fn csv_cell(text: &str) -> String {
    // In some languages a spreadsheet starts a cell after each semicolon.
    let defused = text.split(';').map(|part| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    });
    let text = defused.collect::<Vec<_>>().join(";");
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
