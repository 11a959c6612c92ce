//! The smallest files of Office 97 that hold "10", a raised "6" and a bold " rows".

use super::*;

fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(std::io::Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in streams {
        file.create_stream(name).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

fn shorts(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn longs(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

#[test]
fn word_97_keeps_an_exponent_and_not_hidden_text() {
    let mut main = vec![0; 2048];
    let mut place = |at: usize, bytes: &[u8]| main[at..at + bytes.len()].copy_from_slice(bytes);
    // The header: its signature, where the text lies, its length, and where the list of pages lies.
    place(0, &shorts(&[0xa5ec]));
    place(0x18, &longs(&[1024, 1034]));
    place(0x4c, &longs(&[10]));
    place(0xfa, &longs(&[0, 12]));
    place(1024, b"106 rowsx\r");
    // A page of four runs: their bounds, where their properties lie, and those.
    place(1536, &[longs(&[1024, 1026, 1027, 1032, 1033]), vec![0, 100, 102, 104]].concat());
    place(1536 + 200, &[3, 0x48, 0x2a, 1, 3, 0x35, 0x08, 1, 3, 0x3c, 0x08, 1]);
    place(2047, &[4]);
    let file = compound(&[("WordDocument", &main), ("0Table", &longs(&[1024, 1034, 3]))]);
    scan("a.doc", file).is("10⁶ rows", &["hidden text (1 word)"]);
}

#[test]
fn powerpoint_97_keeps_an_exponent_and_says_what_it_cannot_keep() {
    let record = |kind: u16, body: &[u8]| {
        [shorts(&[0, kind]), longs(&[body.len() as u32]), body.into()].concat()
    };
    let paragraph = [longs(&[9]), shorts(&[0]), longs(&[0])].concat();
    let runs = [longs(&[2, 0, 1, 0x8_0000]), shorts(&[30]), longs(&[6, 1]), shorts(&[1])].concat();
    let records = [
        record(0xf9f, &longs(&[4])),
        record(0xfa8, b"106 rows"),
        record(0xfa1, &[paragraph, runs].concat()),
    ];
    scan("a.ppt", compound(&[("PowerPoint Document", &records.concat())])).is(
        "10⁶ rows",
        &["any list numbers, link addresses, formulas and table columns: PPTX keeps those"],
    );
}

#[test]
fn excel_97_keeps_an_exponent() {
    let record =
        |kind: u16, body: &[u8]| [shorts(&[kind, body.len() as u16]), body.into()].concat();
    let font = |script: u16| record(0x31, &shorts(&[200, 0, 0, 400, script, 0, 0, 0]));
    // The string goes on in a second record, with wider characters.
    let start = [longs(&[1, 1]), shorts(&[8]), vec![8], shorts(&[2]), b"106 row".into()].concat();
    let end = [vec![1], shorts(&[b's'.into(), 2, 1, 3, 0])].concat();
    let globals = |sheet_at: usize| {
        let sheet = record(0x85, &[longs(&[sheet_at as u32]), vec![0, 0, 1, 0, b'A']].concat());
        [
            record(0x809, &shorts(&[0x600, 5])),
            font(0),
            font(1),
            sheet,
            record(0xfc, &start),
            record(0x3c, &end),
            record(0xa, &[]),
        ]
        .concat()
    };
    let sheet =
        [record(0x809, &shorts(&[0x600, 0x10])), record(0xfd, &shorts(&[0; 5])), record(0xa, &[])]
            .concat();
    scan("a.xls", compound(&[("Workbook", &[globals(globals(0).len()), sheet].concat())]))
        .is("10⁶ rows", &[]);
}
