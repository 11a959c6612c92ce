//! `ingest` and `compile`.

mod bad_input;
mod citations;
mod compile;
mod formats;
mod reading;
mod searching;
#[cfg(unix)]
mod skill;
mod store;
mod versions;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use lopdf::{Object, Stream, dictionary};

use crate::harness::{World, put, snapshot};

const PDF_TEXT: &str = "BT /F 12 Tf 50 700 Td (Parcels are weighed at the depot.) Tj ET";

/// A wiki, with these files in the working directory.
fn wiki(files: &[(&str, &str)]) -> World {
    let world = World::new("wiki");
    files.iter().for_each(|(name, text)| put(world.cwd.join(name), text));
    world
}

/// All that the files below `folder` hold.
fn text_below(folder: &std::path::Path) -> String {
    snapshot(folder).values().map(|bytes| String::from_utf8_lossy(bytes)).collect()
}

fn raw_text(world: &World) -> String {
    text_below(&world.folder.join("raw"))
}

/// A stand-in for the model, which keeps its prompt in `prompt.txt`, runs `also`, and answers.
fn script_model(world: &mut World, also: &str, answer: &str) {
    put(world.top.join("answer.txt"), answer);
    let top = world.top.display().to_string();
    world.set(
        "AGENT_NOTES_LLM",
        &format!("cat > '{top}/prompt.txt'\n{also}\ncat '{top}/answer.txt'"),
    );
}

/// One page that draws `content`, which can call the image `/Scan`.
fn pdf(content: &str, password: Option<&str>) -> Vec<u8> {
    let mut pdf = lopdf::Document::with_version("1.5");
    let pages = pdf.new_object_id();
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let image = pdf.add_object(Stream::new(dictionary! { "Subtype" => "Image" }, vec![0]));
    let contents = pdf.add_object(Stream::new(dictionary! {}, content.into()));
    let page = pdf.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => contents,
        "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        "Resources" => dictionary! {
            "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "Scan" => image },
        },
    });
    let tree = dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 };
    pdf.objects.insert(pages, tree.into());
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    pdf.trailer.set("Root", catalog);
    if let Some(password) = password {
        pdf.trailer.set("ID", vec![Object::string_literal("id"); 2]);
        let version = lopdf::EncryptionVersion::V2 {
            document: &pdf,
            owner_password: "owner",
            user_password: password,
            key_length: 128,
            permissions: lopdf::Permissions::all(),
        };
        let state = version.try_into().unwrap();
        pdf.encrypt(&state).unwrap();
    }
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

/// Serves pages, each a path, a content type and a body, on loopback. `/stall` is never answered.
fn serve(pages: Vec<(&'static str, &'static str, Vec<u8>)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stalled = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let wanted = head[0].split(' ').nth(1).unwrap();
            let (status, kind, body) = match pages.iter().find(|(path, ..)| *path == wanted) {
                Some((_, kind, body)) => ("200 OK", *kind, body.as_slice()),
                None if wanted == "/stall" => {
                    stalled.push(stream);
                    continue;
                }
                None => ("404 Not Found", "text/plain", &b"gone"[..]),
            };
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
            );
            stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        }
    });
    address
}
