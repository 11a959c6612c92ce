//! Servers on loopback that stand in for Hugging Face and for an embeddings endpoint.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::World;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gives the bytes that go back, after which the connection is closed.
    pub fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (record, answer) = (requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (record, answer) = (record.clone(), answer.clone());
                std::thread::spawn(move || {
                    if let Some(request) = read(&stream) {
                        record.lock().unwrap().push(request.clone());
                        let _ = stream.write_all(&answer(&request));
                    }
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first()?.split(' ').nth(1)?.to_owned();
    let pairs = head[1..].iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, _> =
        pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body).ok()?;
    Some(Request { path, headers, body })
}

/// `head` is the status, and any headers after it.
pub fn response(head: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head = format!("HTTP/1.1 {head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

/// The words of a row mean the same to [`Thesaurus`], and no other word means anything.
const SUBJECTS: [&str; 4] =
    ["boat ship ferry vessel", "money cents price currency", "crash failure outage", "tea drink"];

/// An embeddings endpoint whose vectors count how often a text names each of a few subjects.
pub struct Thesaurus {
    pub server: Server,
    /// While it is set, no request for several texts is answered. A query asks for one.
    pub is_stalled: Arc<AtomicBool>,
    pub is_down: Arc<AtomicBool>,
    /// The most requests that it has held back at once.
    pub most_stalled: Arc<AtomicUsize>,
}

impl Thesaurus {
    /// Also makes it the model of `world`, and switches meaning on.
    pub fn start(world: &World) -> Self {
        let [is_stalled, is_down] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
        let most_stalled = Arc::new(AtomicUsize::new(0));
        let (stalled, down, count) = (is_stalled.clone(), is_down.clone(), most_stalled.clone());
        let server = Server::start(move |request| {
            if down.load(Ordering::SeqCst) {
                return Vec::new();
            }
            let texts = texts_of(request);
            if texts.len() > 1 && stalled.load(Ordering::SeqCst) {
                count.fetch_add(1, Ordering::SeqCst);
                while stalled.load(Ordering::SeqCst) {
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
            let one = |(index, text): (usize, &String)| json!({ "index": index, "embedding": vector(text) });
            // The order of the answers is not promised.
            let data: Vec<Value> = texts.iter().enumerate().map(one).rev().collect();
            response("200 OK", json!({ "data": data }).to_string().as_bytes())
        });
        world.run(&["config", "set", "search.model", &format!("{}/v1#small", server.url)]).ok();
        world.run(&["config", "set", "search.semantic", "true"]).ok();
        Self { server, is_stalled, is_down, most_stalled }
    }

    /// The windows of notes that it has been sent, in order. They alone have a line break.
    pub fn windows(&self) -> Vec<String> {
        let all = self.server.requests();
        all.iter().flat_map(texts_of).filter(|text| text.contains('\n')).collect()
    }
}

fn texts_of(request: &Request) -> Vec<String> {
    let body: Value = serde_json::from_str(&request.body).unwrap();
    serde_json::from_value(body["input"].clone()).unwrap()
}

fn vector(text: &str) -> Vec<f32> {
    let text = text.to_lowercase();
    let mentions = |subject: &str| {
        let words = text.split(|c: char| !c.is_alphabetic());
        words.filter(|word| subject.split(' ').any(|known| known == *word)).count() as f32
    };
    SUBJECTS.into_iter().map(mentions).chain([0.1]).collect()
}
