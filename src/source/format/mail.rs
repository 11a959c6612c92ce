//! Mail, mailboxes and pages saved as MHTML: the main headers and the decoded text.

use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::{Document, Unreadable, html};
use crate::secrets::is_credential_file;
use crate::text::one_line;

const SHOWN_HEADERS: [&str; 4] = ["From", "To", "Cc", "Date"];

/// Whether text opens with the headers of a message, of which at least `needed` are well known.
pub fn has_headers(text: &str, needed: usize) -> bool {
    const KNOWN: &str = "from to subject date message-id mime-version content-type received";
    let lines = text.lines().take_while(|line| !line.is_empty());
    let mut known = 0;
    for line in lines.filter(|line| !line.starts_with([' ', '\t']) && !line.starts_with("From ")) {
        match line.split_once(':').filter(|(name, _)| !name.contains(' ')) {
            Some((name, _)) => {
                known += KNOWN.split(' ').filter(|it| it.eq_ignore_ascii_case(name)).count()
            }
            None => break,
        }
    }
    known >= needed
}

/// Whether text is a message in MIME, whatever its file is called.
pub fn is_encoded(text: &str) -> bool {
    has_headers(text, 3) && text.to_ascii_lowercase().contains("mime-version:")
}

pub fn read(bytes: &[u8]) -> Result<Document, Unreadable> {
    let mut reader = Reader::default();
    for message in messages(bytes) {
        reader.message(message, 0)?;
    }
    let mut document = Document::prose(reader.parts.join("\n\n"), None);
    document.left_out = reader.left_out;
    if !reader.attachments.is_empty() {
        document.left_out.push(format!("attachments ({})", reader.attachments.join(", ")));
    }
    Ok(document)
}

/// In a mailbox, each message follows a line that starts with `From `.
fn messages(bytes: &[u8]) -> Vec<&[u8]> {
    if !bytes.starts_with(b"From ") {
        return vec![bytes];
    }
    let opens_message = |&at: &usize| {
        has_headers(&String::from_utf8_lossy(&bytes[at..bytes.len().min(at + super::HEAD)]), 1)
    };
    let later = memchr::memmem::find_iter(bytes, b"\nFrom ").map(|at| at + 1).filter(opens_message);
    let bounds: Vec<usize> = [0].into_iter().chain(later).chain([bytes.len()]).collect();
    let whole = bounds.windows(2).map(|bounds| &bytes[bounds[0]..bounds[1]]);
    whole.filter_map(|message| message.splitn(2, |&byte| byte == b'\n').nth(1)).collect()
}

#[derive(Default)]
struct Reader {
    parts: Vec<String>,
    left_out: Vec<String>,
    attachments: Vec<String>,
}

impl Reader {
    /// `depth` counts the messages that this one was forwarded in.
    fn message(&mut self, bytes: &[u8], depth: usize) -> Result<(), Unreadable> {
        let mail =
            mailparse::parse_mail(bytes).map_err(|cause| Unreadable::damaged("mail", cause))?;
        let header = |name: &str| mail.headers.get_first_value(name).map(|value| one_line(&value));
        let level = "#".repeat(depth.min(5) + 1);
        self.parts.extend(header("Subject").map(|subject| format!("{level} {subject}")));
        let lines =
            SHOWN_HEADERS.iter().filter_map(|name| Some(format!("{name}: {}", header(name)?)));
        self.parts.extend(lines.reduce(|a, b| a + "\n" + &b));
        self.part(&mail, depth)
    }

    fn part(&mut self, part: &ParsedMail, depth: usize) -> Result<(), Unreadable> {
        let kind = part.ctype.mimetype.as_str();
        let disposition = part.get_content_disposition();
        let name = disposition.params.get("filename").or(part.ctype.params.get("name"));
        let is_attached = disposition.disposition == DispositionType::Attachment;
        if kind == "multipart/alternative"
            && let Some(best) = best_alternative(&part.subparts)
        {
            return self.part(best, depth);
        } else if !part.subparts.is_empty() {
            return part.subparts.iter().try_for_each(|part| self.part(part, depth));
        } else if kind == "message/rfc822"
            && let Ok(inner) = part.get_body_raw()
        {
            return self.message(&inner, depth + 1);
        } else if kind.ends_with("-signature") || (kind == "text/css" && !is_attached) {
            return Ok(());
        }
        let is_secret = name.is_some_and(|name| is_credential_file(name.as_ref()));
        let is_text = (kind.starts_with("text/") || kind.starts_with("multipart/")) && !is_secret;
        let Some(body) = is_text.then(|| text(part)).flatten() else {
            self.attachments.push(one_line(name.map_or(kind, String::as_str)));
            return Ok(());
        };
        self.parts.extend(name.map(|name| format!("Attachment: {}", one_line(name))));
        if kind == "text/html" {
            let fragment = html::fragment(&body)?;
            self.left_out.extend(fragment.left_out);
            self.parts.push(fragment.text);
        } else {
            self.parts.push(body.trim_end().to_owned());
        }
        Ok(())
    }
}

/// Many messages name no charset, which by the standard would mean ASCII.
fn text(part: &ParsedMail) -> Option<String> {
    if part.ctype.charset.eq_ignore_ascii_case("us-ascii") {
        return part.get_body_raw().ok().map(|bytes| super::decode(bytes, None));
    }
    part.get_body().ok()
}

/// The plain text, unless the HTML says something that plain text cannot.
fn best_alternative<'a>(parts: &'a [ParsedMail<'a>]) -> Option<&'a ParsedMail<'a>> {
    const TELLING: [&str; 9] = [
        "<sup",
        "<sub",
        "<del",
        "<s>",
        "<strike",
        "line-through",
        "vertical-align",
        "<table",
        "href=",
    ];
    let says_more = |part: &ParsedMail| {
        let mut pages =
            part.parts().filter(|part| part.ctype.mimetype == "text/html").filter_map(text);
        pages.any(|page| TELLING.iter().any(|sign| page.to_lowercase().contains(sign)))
    };
    let is_plain = |part: &&ParsedMail| {
        part.ctype.mimetype == "text/plain"
            && text(part).is_some_and(|text| !text.trim().is_empty())
    };
    parts.iter().find(|part| says_more(part)).or(parts.iter().find(is_plain)).or(parts.last())
}
