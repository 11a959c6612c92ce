//! Writes rows of cells as a markdown table, with every value in its own column.

/// The first row is the header. Rows and columns without any text are dropped.
pub fn table(mut rows: Vec<Vec<String>>) -> String {
    rows.retain(|row| row.iter().any(|cell| !cell.trim().is_empty()));
    let mut is_used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (used, cell) in is_used.iter_mut().zip(row) {
            *used |= !cell.trim().is_empty();
        }
    }
    let columns: Vec<usize> = (0..is_used.len()).filter(|&column| is_used[column]).collect();
    let mut lines = Vec::new();
    for row in &rows {
        let cells =
            columns.iter().map(|&column| row.get(column).map_or(String::new(), |text| cell(text)));
        lines.push(format!("| {} |", cells.collect::<Vec<_>>().join(" | ")));
        if lines.len() == 1 {
            lines.push(format!("|{}", " --- |".repeat(columns.len())));
        }
    }
    lines.join("\n")
}

fn cell(text: &str) -> String {
    text.trim().replace('|', "\\|").replace('\n', "<br>")
}
