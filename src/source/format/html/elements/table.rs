//! HTML tables: those that hold data, with their merged cells, and those that only arrange a page.

use anydoc::model::{Block, Cell, CellSlot, Table};
use dom_query::{NodeRef, Selection};

use super::{Flow, Inherited, Walker, whole_number};

const WIDEST_SPAN: usize = 1000;

impl Walker {
    pub(super) fn table(&mut self, node: &NodeRef, from: Inherited, flow: &mut Flow) {
        flow.end_paragraph();
        if is_for_layout(node) {
            return self.children(node, from, flow);
        }
        let mut groups = node.element_children();
        groups.sort_by_key(|group| {
            ["caption", "thead", "tbody", "tfoot"].iter().position(|it| group.has_name(it))
        });
        let mut grid = Vec::new();
        for group in groups {
            match self.enter(&group, from) {
                Some(from) if group.has_name("caption") => self.element(&group, from, flow),
                Some(from) => self.rows(&group, from, &mut grid),
                None => {}
            }
        }
        flow.block(Block::Table(Table { grid, ..Table::default() }));
    }

    /// Adds the rows of a `<tbody>` or the like. No cell reaches beyond it.
    fn rows(&mut self, group: &NodeRef, from: Inherited, grid: &mut Vec<Vec<CellSlot>>) {
        // For each column, the cell that last covered it, and the row before which that cell ends.
        let mut covering: Vec<(CellSlot, usize)> = Vec::new();
        for row in group.element_children() {
            let Some(from) = self.enter(&row, from) else { continue };
            let (y, mut slots) = (grid.len(), Vec::new());
            let covered = |covering: &[(CellSlot, usize)], x: usize| {
                covering.get(x).filter(|(_, end)| y < *end).map(|(slot, _)| slot.clone())
            };
            for cell in row.element_children() {
                let Some(from) = self.enter(&cell, from) else { continue };
                while let Some(slot) = covered(&covering, slots.len()) {
                    slots.push(slot);
                }
                let width = whole_number(&cell, "colspan").unwrap_or(1).clamp(1, WIDEST_SPAN);
                let end = match whole_number(&cell, "rowspan") {
                    Some(0) => usize::MAX,
                    height => y.saturating_add(height.unwrap_or(1)),
                };
                let (x, cover) =
                    (slots.len(), CellSlot::Covered { origin_row: y, origin_col: slots.len() });
                covering.resize(covering.len().max(x + width), (cover.clone(), 0));
                covering[x..x + width].fill((cover.clone(), end));
                slots.push(CellSlot::Origin(Cell::new(self.content(&cell, from))));
                slots.resize(x + width, cover);
            }
            for x in slots.len()..covering.len() {
                slots.push(covered(&covering, x).unwrap_or(CellSlot::Origin(Cell::default())));
            }
            grid.push(slots);
        }
    }
}

/// Whether a table only arranges the page. Its cells are then read one after the other.
fn is_for_layout(table: &NodeRef) -> bool {
    let within = Selection::from(*table);
    let rows: Vec<NodeRef> =
        table.element_children().iter().flat_map(NodeRef::element_children).collect();
    let cells: Vec<NodeRef> = rows.iter().flat_map(NodeRef::element_children).collect();
    let wraps_table = |cell: &NodeRef| {
        Selection::from(*cell).select_single("table").exists()
            && cell.text().len() * 2 > table.text().len()
    };
    let has_header = cells.iter().any(|cell| cell.has_name("th"));
    &*table.attr_or("role", "") == "presentation"
        || (!has_header
            && (cells.len() <= rows.len()
                || within.select_single("h1, h2, h3").exists()
                || cells.iter().any(wraps_table)
                || (rows.len() == 1 && within.select_single("pre, p, ul, ol").exists())))
}
