//! The logs' tables as CSV: what was read on every line.

use std::io::{self, Write};

use super::csv::as_text;
use crate::log::split_tag;
use crate::trace::Trace;

pub fn write_table(trace: &Trace, out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record([
        "file", "line", "time", "node", "level", "tag", "kind", "shape", "template",
    ])?;
    let templates = &trace.views.templates;
    for log in trace.logs() {
        let table = log.table;
        for (row, is_folded) in log.outline.folded(table.len()) {
            let (shape, template) =
                (table.shape(row), templates.text(templates.of_row(log.index, row)));
            let kind = if is_folded { "dump".into() } else { format!("{:?}", shape.manner.look) };
            let cells = [
                &log.source.name,
                &table.line(row).to_string(),
                &table.written_time(row).unwrap_or_default(),
                table.node_name(table.node(row)).unwrap_or_default(),
                &shape
                    .manner
                    .level
                    .map(|level| format!("{level:?}").to_lowercase())
                    .unwrap_or_default(),
                split_tag(template).0,
                &kind.to_lowercase(),
                &templates.family_text(templates.family(log.index, table.shape_id(row))),
                template,
            ];
            writer.write_record(cells.map(as_text))?;
        }
    }
    writer.flush()
}
