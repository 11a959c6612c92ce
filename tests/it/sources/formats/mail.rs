use super::*;

#[test]
fn a_message_is_decoded_and_its_other_attachments_are_named() {
    let message = "From: Ana <ana@shop.test>\nSubject: =?UTF-8?Q?Gr=C3=B6=C3=9Fe?=\nMIME-Version: 1.0\n\
        Content-Type: multipart/mixed; boundary=a\n\n\
        --a\nContent-Type: multipart/alternative; boundary=b\n\n\
        --b\nContent-Type: text/plain\n\nCap 106.\n\
        --b\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n\
        <p>Caf=E9: 10<su=\np>6</sup>.\n--b--\n\
        --a\nContent-Type: text/plain; name=list.txt\nContent-Transfer-Encoding: base64\n\nT25lLg==\n\
        --a\nContent-Type: text/plain; name=.env\n\nA=1\n\
        --a\nContent-Type: image/png\nContent-Disposition: attachment; filename=plan.png\n\nx\n--a--\n";
    for name in ["a.eml", "1700000000"] {
        scan(name, message).is(
            "# Größe\n\nFrom: Ana <ana@shop.test>\n\nCafé: 10⁶.\n\nAttachment: list.txt\n\nOne.",
            &["attachments (.env, plan.png)"],
        );
    }
}

#[test]
fn a_mailbox_gives_each_message() {
    let mailbox = "From a Mon Jan 1\nSubject: One\n\nGröße.\nFrom here on, text.\n\nFrom b Mon Jan 1\nSubject: Two\n\nMore.\n";
    scan("a.mbox", mailbox).is("# One\n\nGröße.\nFrom here on, text.\n\n# Two\n\nMore.", &[]);
}
