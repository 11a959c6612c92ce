use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::look_alikes::LOOK_ALIKES;
use super::*;
use crate::note::Note;
use crate::note::emit::Field;

const NOISE: &str = "q7Zr2LmX9vTb4KcW8nYd3HsF6jPg5RaE1uNo";

/// `§` marks the place of the secret.
const PLACES: &[(&str, &str)] = &[
    ("export DB_PASSWORD=§ # prod", "tulip-4471"),
    ("export DB_PASSWORD=§\n", "k,<jQ}qvh7+E|]5"),
    ("DB_PASSWORD=§", "Password1"),
    ("password: §\n", "hello[123]"),
    (r#""password": "§","#, ")H4/r|bvVkOBi{;D"),
    ("PGPASSWORD=§ psql -v name = 'a'", "swordfish"),
    ("db:\n  password: §\n", "swordfish"),
    ("The staging password: §.", "hunter2"),
    ("The admin password is §.", "Tr0ub4dor&3xK9"),
    ("My passphrase for the VPN is `§`, so use it", "tulip-4471"),
    ("CREATE USER app WITH PASSWORD '§';", "tulip"),
    ("ALTER USER app IDENTIFIED BY '§';", "tulip"),
    ("| password | § |", "tulip-4471"),
    ("**Password:** §", "tulip-4471"),
    (r#"{"clientSecret": "§", "id": 4}"#, "tulip-4471"),
    (r#""{\"password\":\"§\"}""#, "tulip"),
    ("const API_KEY: &str = \"§\";", "0123456789abcdef0123456789abcdef"),
    ("config['password'] = '§'", "größe(9"),
    (":password => '§'", "tulip"),
    ("password := \"§\"", "tulip"),
    ("mysql --password=§ shop", "tulip"),
    ("mysql -u root -p§ shop", "tulip"),
    ("psql --password § shop", "tulip-4471"),
    ("curl -s -u admin:§ host", "tulip"),
    ("- name: DB_PASSWORD\n  value: §\n", "tulip"),
    ("ENV DB_PASSWORD §\n", "tulip"),
    ("define('DB_PASSWORD', '§');", "tulip"),
    ("<password>§</password>", "tulip"),
    ("password: |\n  §\n", "tulip"),
    ("https://host/x?sig=§&page=2", NOISE),
    ("postgres://app:§@db.internal/shop", "p@ss-41"),
    ("https://host/x?access_token=§&page=2", NOISE),
    ("curl -H 'Authorization: Bearer §' host", NOISE),
    ("Use the API token: §", "550e8400-e29b-41d4-a716-446655440000"),
    ("Authorization: Basic §", "YWxhZGRpbjpvcGVu"),
    ("aws_secret_access_key = §", "/q7Zr2LmX9vTb4KcW8nYd3HsF6jPg5RaE1uNo+ab"),
];

const INNOCENT: &str = r#"commit 3f786850e387550fdab836ed7e6dc881de23001b
id: 550e8400-e29b-41d4-a716-446655440000
Retry with the idempotency token: 550e8400-e29b-41d4-a716-446655440000.
The secret was removed in 3f786850e387550fdab836ed7e6dc881de23001b, key d41d8cd98f00b204e9800998ecf8427e
sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
DB_PASSWORD=${DB_PASSWORD} API_TOKEN=$TOKEN SECRET=changeme API_KEY=xxx DB_PASSWORD=<token>
password = get_password()
password = self.password2
password = os.environ["DB_PASSWORD"]
fn next(token: Token, password: &str, secret: Option<Base64>, api_key: Ed25519Key) {}
  password: string
connect(password=password, token=token)
the token: it expires after an hour, and the password: nobody knows it
Authorization: Bearer <token>, or Authorization: Bearer tokens
if password == "" || token::Kind::Utf8 {}
token = "identifier"
"password": "Enter your password"
url = "token=" + name1 + "&x"
max_tokens: 4096
token = self._fp.read(1)[0]
fn run(token: WasmSimd128) { TYPE_PASS = 0x100, user_pass = '%s:%s' }
PRIVATE_KEY=/etc/ssl/site1.key
postgres://user:password@localhost:5432/db and http://localhost:8080/@scope
task-management-and-other-long-hyphenated-words
const HEAD = "-----BEGIN PRIVATE KEY-----"; const FOOT = "-----END PRIVATE KEY-----";"#;

#[test]
fn a_value_in_a_telling_place_is_replaced_and_nothing_else() {
    for (place, secret) in PLACES {
        let text = place.replace('§', secret);
        let redacted = redact(&text);
        assert_eq!((&*redacted.text, redacted.count), (&*place.replace('§', MARK), 1));
    }
}

#[test]
fn service_tokens_are_found_anywhere() {
    let tokens = ["ghp_", "sk-ant-api03-", "sk_live_", "xoxb-12-", "npm_", "hf_", "AIza", "glpat-"]
        .map(|prefix| format!("{prefix}{NOISE}"));
    let others =
        [format!("AKIA{}", NOISE[..16].to_uppercase()), format!("eyJ{NOISE}.eyJ{NOISE}.a")];
    for token in tokens.iter().chain(&others) {
        assert_eq!(redact(&format!("é {token}, then")).text, "é REDACTED, then");
    }
    assert_eq!(redact(&format!("ghp_{}", "x".repeat(36))).count, 0);
}

#[test]
fn code_prose_hashes_and_placeholders_are_left_alone() {
    assert_eq!(redact(INNOCENT).text, INNOCENT);
}

#[test]
fn a_secret_is_found_at_the_end_of_a_line_crowded_with_names() {
    let crowd = "token=".repeat(50_000);
    let text = format!("{crowd}; DB_PASSWORD=tulip-4471");
    assert!(redact(&text).text.ends_with("token=; DB_PASSWORD=REDACTED"));
}

#[test]
fn a_private_key_goes_and_its_lines_stay() {
    let edge = |word: &str| format!("-----{word} RSA PRIVATE KEY-----");
    let (begin, end) = (edge("BEGIN"), edge("END"));
    assert_eq!(
        redact(&format!("a\n{begin}\n{NOISE}\nAb==\n{end}\nb")).text,
        "a\nREDACTED\n\n\n\nb"
    );
    assert_eq!(redact(&format!("\"{begin}\\n{NOISE}\\n{end}\"")).text, "\"REDACTED\"");
    assert_eq!(redact(&format!("{begin}\n{NOISE}\ncut off")).text, "REDACTED\n\ncut off");
}

#[test]
fn any_mix_of_fragments_keeps_its_lines_and_is_redacted_once() {
    let mut lines: Vec<String> = INNOCENT.lines().map(str::to_owned).collect();
    lines.extend(PLACES.iter().map(|(place, secret)| place.replace('§', secret)));
    let mut seed = 7_usize;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 8) % limit
    };
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..4 {
            let line = &lines[below(lines.len())];
            text.push_str(&line[..line.floor_char_boundary(below(2 * line.len()))]);
            text.push_str(["\n", " ", "\r\n", " é "][below(4)]);
        }
        let once = redact(&text).text;
        assert_eq!(once.matches('\n').count(), text.matches('\n').count());
        assert_eq!(redact(&once).text, once, "{text:?}");
    }
}

#[test]
fn credential_files_are_told_from_their_samples() {
    for path in [".env", "app/.env.production", "id_rsa", "tls/site.KEY", ".kube/config"] {
        assert!(is_credential_file(Path::new(path)), "{path}");
    }
    for path in [".env.example", "id_rsa.pub", "src/env.rs", "secrets.md", "config", "key"] {
        assert!(!is_credential_file(Path::new(path)), "{path}");
    }
}

#[test]
fn what_describes_a_password_is_none() {
    for text in [
        "Each row is identified by 'user_id' in the table.",
        "Login fails with password 'expired' message.",
        "print('Enter PASSWORD '+ user +' now')",
        "The hash for the password is argon2id.",
        "The password is base64, so decode it first.",
        "The encoding of the password is UTF-8.",
        "The password is AES256-encrypted and stored in the vault.",
        "The password for the DB is `DB_PASSWORD_V2`.",
        "The password for the DB is `vault/s3/creds`.",
        "| password | VARCHAR(255) |",
        "| password | SHA-256 |",
    ] {
        assert_eq!(redact(text).text, text);
    }
}

/// A rule's example, as typed and as it should come out.
fn example(rule: &SecretRule) -> (String, String) {
    let (before, rest) = rule.example.split_once('«').unwrap();
    let (secret, after) = rest.split_once('»').unwrap();
    let secret = secret.replace('#', &format!("{NOISE}4kTz"));
    ([before, &secret, after].concat(), secret)
}

#[test]
fn each_rule_finds_the_secret_in_its_example() {
    for rule in RULES {
        let (text, secret) = example(rule);
        let mut found = Vec::new();
        visit(&text, |cued, place| {
            if cued.name == rule.name {
                found.extend(read(cued, place));
            }
        });
        found.dedup();
        assert_eq!(found, [secret], "{}", rule.name);
    }
}

#[test]
fn each_cue_is_found_and_each_rule_has_a_name_of_its_own() {
    for rule in RULES {
        assert_eq!(RULES.iter().filter(|other| other.name == rule.name).count(), 1);
        for text in rule.cues {
            let mut is_found = false;
            visit(text, |cued, _| is_found |= cued.name == rule.name);
            assert!(is_found, "{text:?} of {}", rule.name);
        }
    }
}

#[test]
fn each_look_alike_keeps_its_example() {
    for row in LOOK_ALIKES {
        let kept = look_alikes::find(row.example, looks::of(row.example), Written::Loosely);
        assert_eq!(kept.map(|kept| kept.name), Some(row.name));
    }
}

#[test]
fn a_text_made_of_any_one_cue_is_read_to_its_end() {
    for text in RULES.iter().flat_map(|rule| rule.cues) {
        let crowd = format!("{text}=").repeat(100) + "\nDB_PASSWORD=tulip-4471";
        assert!(redact(&crowd).text.ends_with("\nDB_PASSWORD=REDACTED"), "{text:?}");
    }
}

#[test]
fn links_paths_and_ids_beside_a_telling_word_stay() {
    for text in [
        "[[Wifi password 2ndFloor]] and [[../Keys/The token is Revoked2027|why]]",
        "Reset password  Decisions/2027-02-09_reset-v2.md:12",
        "Reset password  2027-02-09_7c41e0",
        "- Admin password (Context/admin2.md): [[Vault-2027]]",
        "api_key: [first-2027, second-2027]",
        "password:\nsession: 550e8400-e29b-41d4-a716-446655440000",
    ] {
        assert_eq!(redact(text).text, text);
    }
    assert_eq!(redact("[[a|The password is hunter2]]").text, "[[a|The password is REDACTED]]");
}

/// The start of some example, and something that means much to YAML.
fn fragment() -> impl Strategy<Value = String> {
    let ends = prop::sample::select(&["", "\"", "'", "\\", ", ", ": ", "]", " #", "\n"][..]);
    (0..RULES.len(), 0..120_usize, ends).prop_map(|(rule, length, end)| {
        let (text, _) = example(&RULES[rule]);
        [&text[..text.floor_char_boundary(length)], end].concat()
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn frontmatter_keeps_its_shape(title in fragment(), tags in prop::collection::vec(fragment(), 2)) {
        let own = "session: 2027-02-09_7c41e0\nsource_hash: d41d8cd98f00b204e9800998ecf8427e\n";
        let text = Note::parse("# A\n").set_property("description", &Field::Text(title)).unwrap();
        let text = Note::parse(&text).set_property("files", &Field::List(tags)).unwrap();
        let text = text.replace("---\n# A", &format!("{own}---\n# A"));
        let clean = redact(&text).text;
        let (before, after) = (Note::parse(&text), Note::parse(&clean));
        prop_assert!(after.front.broken.is_none() && clean.contains(own), "{clean}");
        prop_assert_eq!(after.front.properties.list("files").len(), before.front.properties.list("files").len());
    }
}
