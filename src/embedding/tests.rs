//! The encoder on a tiny random model, and on the real one where it is at hand.
#![expect(clippy::disallowed_methods, reason = "tests damage files and read their own variable")]

#[path = "../../tests/it/tiny_model.rs"]
mod tiny_model;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::local::{LocalModel, MAX_TOKENS};
use super::model_file::{CONFIG, FILES, POOLING, TOKENIZER, WEIGHTS};
use crate::env::{Env, Silent};
use crate::error::{ErrorKind, Result};
use crate::store::cache::Cache;

fn tiny(seed: u64) -> TempDir {
    let folder = TempDir::new().unwrap();
    tiny_model::write(folder.path(), seed);
    folder
}

fn try_load(folder: &Path) -> Result<LocalModel> {
    let env = Env::read(std::sync::Arc::new(Silent))?;
    LocalModel::load(folder, &Cache::of(&env, folder, false), env.system_time())
}

fn load(folder: &TempDir) -> LocalModel {
    try_load(folder.path()).unwrap()
}

fn edit(folder: &TempDir, file: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let path = folder.path().join(file);
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[track_caller]
fn assert_refused(folder: &TempDir, words: &str) {
    let error = try_load(folder.path()).err().expect("the model is refused");
    assert!(error.message.contains(words), "{error}");
    assert_eq!(error.kind, ErrorKind::Model);
    assert!(error.hint().is_some());
}

#[track_caller]
fn assert_starts_with(vector: &[f32], expected: [f32; 4]) {
    // The figures were computed in 32 bits.
    let close = vector.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() < 0.01);
    assert!(close, "{:?} is not {expected:?}", &vector[..4]);
}

#[test]
fn the_forward_pass_agrees_with_numpy() {
    let vector = load(&tiny(1)).embed("cacheing is 中文!").unwrap();
    assert_starts_with(&vector, [0.24879, 0.4198, 0.01232, -0.27335]);
}

#[test]
fn any_text_gives_a_vector_of_unit_length() {
    let folder = tiny(1);
    let encoder = load(&folder);
    assert_eq!(encoder.dimensions(), tiny_model::DIMENSIONS);
    for text in ["", " \n", "\0\u{301}", "cache", "🙂 привет", &"x".repeat(5000)] {
        let vector = encoder.embed(text).unwrap();
        assert_eq!(vector.len(), encoder.dimensions());
        assert!((vector.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn words_are_folded_and_split_into_the_longest_pieces() {
    let folder = tiny(1);
    let tokenizer = load(&folder).tokenizer;
    let encode = |text| tokenizer.encode(text, MAX_TOKENS);
    assert_eq!(encode("CACHÉ\u{200b}ing\t中文 cacheж"), [2, 4, 5, 6, 7, 1, 3]);
    assert_eq!(encode("a.b—c"), encode("a . b — c"));
    assert_eq!(encode("[SEP]"), encode("[ sep ]"));
    assert_eq!(tokenizer.encode(&"a".repeat(101), MAX_TOKENS), [2, 1, 3]);
}

#[test]
fn only_the_first_256_tokens_count() {
    let folder = tiny(1);
    let encoder = load(&folder);
    let embed = |words: usize, last: &str| encoder.embed(&("a ".repeat(words) + last)).unwrap();
    assert_ne!(embed(253, "b"), embed(253, "c"));
    assert_eq!(embed(254, "b"), embed(9999, "c"));
}

#[test]
fn a_text_has_the_same_vector_alone_and_among_long_ones() {
    let folder = tiny(1);
    let texts = ["one note", &"a long text ".repeat(20), "a third"];
    let alone = texts.map(|text| load(&folder).embed(text).unwrap());
    let model = load(&folder);
    for _ in 0..2 {
        assert_eq!(model.embed_all(&texts).unwrap(), alone);
    }
}

#[test]
fn the_fingerprint_follows_the_weights_and_not_the_folder() {
    let fingerprint = |seed| load(&tiny(seed)).fingerprint();
    assert_eq!(fingerprint(1), fingerprint(1));
    assert_ne!(fingerprint(1), fingerprint(2));
}

#[test]
fn a_missing_or_cut_off_file_is_named() {
    for file in FILES {
        let folder = tiny(1);
        let whole = fs::read(folder.path().join(file)).unwrap().len();
        for length in [whole - 1, whole / 2, 20, 3, 0] {
            edit(&folder, file, |bytes| bytes.truncate(length));
            assert_refused(&folder, &format!("{file} is damaged: it is cut off"));
        }
        fs::remove_file(folder.path().join(file)).unwrap();
        assert_refused(&folder, &format!("{file} is missing"));
    }
}

#[test]
fn an_error_page_in_place_of_a_file_is_named() {
    for file in FILES {
        let folder = tiny(1);
        edit(&folder, file, |bytes| *bytes = b"<html>Not found</html>".into());
        assert_refused(&folder, &format!("{file} is damaged"));
    }
}

#[test]
fn settings_that_cannot_be_run_are_refused() {
    for (file, pointer, value, words) in [
        (CONFIG, "/model_type", json!("mpnet"), "model_type is \"mpnet\""),
        (CONFIG, "/hidden_act", json!("relu"), "hidden_act is \"relu\""),
        (CONFIG, "/num_attention_heads", json!(0), "do not fit together"),
        (CONFIG, "/num_attention_heads", json!(5), "do not fit together"),
        (CONFIG, "/max_position_embeddings", json!(1), "do not fit together"),
        (CONFIG, "/intermediate_size", json!(u32::MAX), "the configuration says"),
        (CONFIG, "/num_hidden_layers", json!(u32::MAX), "no encoder.layer.2."),
        (TOKENIZER, "/model/type", json!("Unigram"), "Unigram in place of WordPiece"),
        (TOKENIZER, "/model/vocab/cache", json!(9999), "more tokens than the model"),
        (TOKENIZER, "/model/unk_token", json!("<unk>"), "no token <unk>"),
    ] {
        let folder = tiny(1);
        edit(&folder, file, |bytes| {
            let mut settings: Value = serde_json::from_slice(bytes).unwrap();
            *settings.pointer_mut(pointer).unwrap() = value;
            *bytes = settings.to_string().into();
        });
        assert_refused(&folder, words);
    }
}

#[test]
fn the_pooling_is_the_models_own_or_else_refused() {
    let folder = tiny(1);
    let path = folder.path().join(POOLING);
    fs::create_dir(path.parent().unwrap()).unwrap();
    let mut seen = Vec::new();
    for mode in ["mean_tokens", "cls_token", "max_tokens"] {
        fs::write(&path, format!(r#"{{"pooling_mode_{mode}": true}}"#)).unwrap();
        let model = load(&folder);
        let (fingerprint, vector) = (model.fingerprint(), model.embed("one note").unwrap());
        assert!(
            seen.iter().all(|(other, its_vector)| *other != fingerprint && *its_vector != vector)
        );
        seen.push((fingerprint, vector));
    }
    fs::write(path, r#"{"pooling_mode_mean_tokens": false}"#).unwrap();
    assert_refused(&folder, "mean pooling");
}

#[test]
fn another_number_type_is_refused() {
    let folder = tiny(1);
    edit(&folder, WEIGHTS, |bytes| {
        let at = bytes.windows(3).position(|window| window == b"F32").unwrap();
        bytes[at] = b'I';
    });
    assert_refused(&folder, "is I32, not F32");
}

#[test]
fn weights_that_are_not_numbers_give_an_error() {
    let folder = tiny(1);
    edit(&folder, WEIGHTS, |bytes| *bytes.last_chunk_mut().unwrap() = f32::NAN.to_le_bytes());
    assert!(load(&folder).embed("a").unwrap_err().message.contains("no usable vector"));
}

#[test]
fn a_file_cut_off_while_in_use_gives_an_error() {
    let folder = tiny(1);
    let encoder = load(&folder);
    edit(&folder, WEIGHTS, Vec::clear);
    assert!(encoder.embed("a").unwrap_err().message.contains("cut off"));
}

/// The figures are from ONNX Runtime and `tokenizers`, on Xenova/all-MiniLM-L6-v2.
#[test]
#[ignore = "needs all-MiniLM-L6-v2 in the folder AGENT_NOTES_TEST_MODEL"]
fn the_real_model_agrees_with_onnx_runtime() {
    let folder = std::env::var_os("AGENT_NOTES_TEST_MODEL").expect("AGENT_NOTES_TEST_MODEL is set");
    let encoder = try_load(folder.as_ref()).unwrap();
    assert_eq!(encoder.dimensions(), 384);
    for (text, expected) in [
        ("Why does the cache go stale after a rename?", [-0.00134, -0.03966, 0.04443, -0.01307]),
        ("Crème brûlée à Zürich, İstanbul’da ΟΔΟΣ", [0.02409, 0.05906, 0.02725, -0.01058]),
        ("数据库连接池已满。キャッシュを消す 한국어", [-0.00324, 0.0874, 0.05755, -0.04]),
        (&"the pool ran out of connections, ".repeat(100), [-0.0043, 0.0351, -0.08324, -0.00601]),
    ] {
        assert_starts_with(&encoder.embed(text).unwrap(), expected);
    }
}
