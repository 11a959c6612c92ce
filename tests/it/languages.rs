//! `query` in other languages than English, and what it does not guess.

use crate::harness::{World, column};

const NONE: [&str; 0] = [];

/// A note in each language, and another form of one of its words.
const NOTES: [(&str, &str, &str); 20] = [
    ("ar", "نحفظ الفاتورة في القاعدة", "فاتورة"),
    ("de", "Die Rechnungen werden im Archiv abgelegt.", "Rechnung"),
    ("el", "Οι τιμές αποθηκεύονται σε λεπτά.", "τιμή"),
    ("en", "The contracts are archived.", "contract"),
    ("es", "Guardamos los precios en la base de datos.", "guardar"),
    ("fa", "اين كتاب است", "کتاب"),
    ("fi", "Hinnat ovat sentteinä, ja ne ovat tietokannassa.", "tietokanta"),
    ("fr", "Les fonctions sont développées dans une branche.", "développer"),
    ("hi", "लड़कों ने काम किया", "लड़का"),
    ("hr", "Pogreške su u zapisnicima, ali će biti ispravljene.", "pogreška"),
    ("hu", "A számlák az adatbázisban vannak, és nem törölhetők.", "adatbázis"),
    ("id", "Kami akan menyimpan harga itu dengan benar.", "simpan"),
    ("it", "Le fatture sono nella cartella degli ordini.", "fattura"),
    ("nl", "De bestellingen worden niet verwijderd.", "bestelling"),
    ("pl", "Błędy są zapisywane w dziennikach.", "dziennik"),
    ("pt", "As configurações não são copiadas.", "copiar"),
    ("ru", "Мы храним цены в копейках.", "цена"),
    ("sr", "Грешке су у извештајима који ће стићи.", "извештаји"),
    ("sv", "Fakturorna är sparade och kan inte ändras.", "ändra"),
    ("tr", "Faturalar ve siparişler veritabanında saklanır.", "sipariş"),
];

fn all_languages() -> World {
    let world = World::plain(&[]);
    NOTES.iter().for_each(|(code, text, _)| world.write(format!("{code}.md"), text));
    world
}

#[test]
fn another_form_of_a_word_finds_its_note_in_every_language_of_a_vault() {
    let world = all_languages();
    for (code, _, word) in NOTES {
        let report = world.json(&["query", word]);
        assert!(column(&report["results"], "title").contains(&code.to_owned()), "{word}");
        assert!(report["corrections"].is_null(), "{word} was guessed");
        assert_ne!(report["results"][0]["highlights"][0], serde_json::Value::Null, "{word}");
    }
}

#[test]
fn one_query_may_mix_languages_and_leave_out_accents() {
    let world = all_languages();
    let mut found = world.found(&["contract цена Rechnung developpees"]);
    found.sort();
    assert_eq!(found, ["de", "en", "fr", "ru"]);
}

#[test]
fn stop_words_follow_the_language_of_the_note() {
    let world = World::plain(&[
        ("de.md", "Die Rechnungen werden mit der Post geschickt."),
        ("prices.md", "Die Preise sind in Cent."),
        ("en.md", "Workers die when the queue is empty."),
        ("ru.md", "Мы храним это в копейках."),
    ]);
    assert_eq!(world.found(&["die Preise"]), ["prices", "en"]);
    assert_eq!(world.found(&["мы Preise"]), ["prices"]);
    assert_eq!(world.found(&["werden"]), ["de"]);
    assert_eq!(world.found(&["\"mit der Post\""]), ["de"]);
}

#[test]
fn english_words_keep_their_forms_in_a_note_of_another_language() {
    let world = World::plain(&[
        ("de.md", "Wir haben das mit den Retries und dem Caching gelöst."),
        ("ru.md", "Мы добавили retries и caching."),
    ]);
    assert_eq!((world.found(&["retry"]).len(), world.found(&["cached"]).len()), (2, 2));
}

#[test]
fn a_real_word_that_no_note_has_is_not_swapped_for_another() {
    let world =
        World::plain(&[("a.md", "Rewarding work: a stale cargo database, never a ledger.")]);
    for word in ["regarding", "stable", "newer", "car", "LED"] {
        assert_eq!(world.found(&[word]), NONE, "{word}");
    }
    assert_eq!(world.found(&["databse"]), ["a"]);
}

#[test]
fn an_acronym_is_no_verb_form() {
    let world = World::plain(&[("lamp.md", "Two LEDs, and one LED."), ("team.md", "Ann led it.")]);
    assert_eq!(world.found(&["LED"]), ["lamp"]);
    assert_eq!(world.found(&["lead"]), ["team"]);
    assert_eq!(world.found(&["led"]).len(), 2);
}

#[test]
fn a_correction_shows_a_word_wherever_the_note_has_it() {
    let filler = "Other things were said here.\n\n".repeat(6);
    for note in [
        format!("A zebra.\n\n{filler}Photography."),
        "---\ntags: [photography]\n---\nA zebra.".to_owned(),
        "A zebra, and `loadPhotography`.".to_owned(),
    ] {
        let world = World::plain(&[("a.md", &note)]);
        let corrections = &world.json(&["query", "zebra photogrp photogr"])["corrections"];
        assert!(
            column(corrections, "searched").contains(&"photography".to_owned()),
            "{corrections}"
        );
    }
}
