//! Every rule that finds a secret. Each works alone, so their order means nothing.
//!
//! In an example, `«…»` is what the rule hides, and `#` within that stands for forty random letters
//! and digits. A test runs each example against its own rule.

use super::cue::Cued;
use super::named::{After, FindNames};
use super::verdict::Holds;
use super::{column, command_line, sentence, token, web};

pub struct SecretRule {
    pub name: &'static str,
    /// Each has at least three bytes.
    pub cues: &'static [&'static str],
    pub reader: Reader,
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for people, and for the tests"))]
    pub example: &'static str,
}

/// How a rule gets from its cue to the secret.
#[derive(Clone, Copy)]
pub enum Reader {
    /// The cue starts the secret. At least `length` letters, digits and characters of `also` follow.
    Token { also: &'static str, length: usize },
    /// The cue ends a name, and the secret is that name's value, in any of `following::WAYS`.
    Name { after: After, holds: Holds },
    /// The cue is a command, and the secret is the value of one of these options.
    Option(&'static str),
    /// The cue is a command, and the secret is the argument at this place, options aside.
    Argument(usize),
    /// A form of its own, which the function describes.
    One(for<'a> fn(Cued<'a>) -> Option<&'a str>),
    /// The same, for a form that may have several secrets.
    Several(for<'a> fn(Cued<'a>) -> Vec<&'a str>),
    /// The name comes after the secret. It is one that a [`Reader::Name`] knows.
    NamedLater(for<'a> fn(Cued<'a>, FindNames) -> Option<&'a str>),
    /// The secrets stand below such a name.
    Titled(for<'a> fn(Cued<'a>, FindNames) -> Vec<&'a str>),
}

const fn prefix(length: usize, also: &'static str) -> Reader {
    Reader::Token { also, length }
}

const fn name(after: After, holds: Holds) -> Reader {
    Reader::Name { after, holds }
}

const fn rule(
    name: &'static str,
    cues: &'static [&'static str],
    reader: Reader,
    example: &'static str,
) -> SecretRule {
    SecretRule { name, cues, reader, example }
}

const ACCOUNTS: After = After::OneOf(
    "admin auth database db ftp key ldap login mail master mongo mysql pg postgres proxy redis \
     require root smtp sql ssh store user vpn wifi",
);
const SECRET_KEYS: After = After::OneOf(
    "access account admin api app application auth client consumer deploy encryption hmac license \
     master private recovery secret service shared signing subscription",
);

#[rustfmt::skip]
pub const RULES: &[SecretRule] = {
    use After::{AnyWord, Anything, User};
    use Holds::{Key, MaybeKey, Password, Secret, Unknown};
    use Reader::{Argument, NamedLater, One, Option, Several, Titled};
    &[
    // Known by the name before it.
    rule("password", &["password", "passwd", "passphrase", "passcode", "pwd", "_pw", " pw", "\npw", "bindpw", "rootpw", "psk"],
        name(Anything, Password), "DB_PASSWORD=«Summer(2024)»"),
    rule("password-translated",
        &["passwort", "kennwort", "wachtwoord", "mot de passe", "contraseña", "senha", "пароль",
          "Пароль", "密码", "パスワード", "비밀번호"],
        name(Anything, Password), "Passwort: «tulpe-4471»"),
    rule("account-pass", &["pass"], name(ACCOUNTS, Password), "smtp_pass: «swordfish»"),
    rule("user-and-pass", &["pass"], name(User, Password), "{ user: 'ann', pass: '«tulip»' }"),
    rule("other-pass", &["pass"], name(AnyWord, Secret), "GRAFANA_PASS=«swordfish»"),
    rule("secret", &["secret", "secret_key"], name(Anything, Secret), "JWT_SECRET=«swordfish»"),
    rule("token", &["token", "credential", "credentials", "creds", "jsessionid", "phpsessid"],
        name(Anything, Key), "Use the API token: «#»"),
    rule("secret-key", &["key"], name(SECRET_KEYS, Key), "the api key is «#»"),
    rule("other-key", &["key", "auth", "_pat"], name(AnyWord, MaybeKey), "STRIPE_KEY=«#»"),
    rule("bare-key", &["key", "auth"], name(Anything, Unknown), "\"auth\": \"«#»\""),
    rule("signed-url", &["?key", "&key", "?sig", "&sig", "?signature", "&signature", "amz-signature",
          "goog-signature"],
        name(Anything, MaybeKey), "https://host/a.zip?sig=«#»&page=2"),
    rule("table-column", &["--\n", "-|\n", "- |\n", ":|\n", ": |\n", "--\r", "-|\r", "- |\r", ":|\r", ": |\r"],
        Titled(column::of_table), "| user | password |\n|---|---|\n| ann | «tulip-4471» |"),
    rule("csv-column", &[",password", "password,", ",secret", ",token"], Titled(column::of_csv), "user,password\nann,«tulip-4471»"),
    rule("name-after", &[" as the ", " as your ", " is the ", " is my "], NamedLater(sentence::before_its_name),
        "Use «tulip-4471» as the admin password."),
    rule("account", &["login", "credentials", "creds"], One(sentence::after_a_user), "The login is ann / «hunter2»."),

    // In a URL or a header.
    rule("url-password", &["://"], One(web::url_password), "postgres://app:«tulip»@db.internal/shop"),
    rule("dsn-password", &["@tcp(", "@unix("], One(web::dsn_password), "app:«tulip»@tcp(db:3306)/shop"),
    rule("oracle-password", &["oracle:thin:", "sqlplus "], One(web::oracle_password), "sqlplus app/«tulip»@db"),
    rule("authorization", &["authorization"], One(web::authorization), "Authorization: Basic «#»"),
    rule("bearer", &["bearer "], One(web::bearer), "send Bearer «#» with it"),
    rule("cookie", &["cookie", " -b"], Several(web::cookies), "Cookie: theme=dark; sid=«#»"),
    rule("session-cookie", &["sessionid=", "connect.sid=", "_session="], One(web::session), "sessionid=«#»"),

    // In a command or a call.
    rule("mysql", &["mysql", "mariadb", "7z "], One(command_line::joined_option), "mysql -u root -p«tulip» shop"),
    rule("login", &["login ", "sshpass ", "mongo", "mongosh "], Option("-p"), "docker login -u me -p «tulip»"),
    rule("redis", &["redis-cli ", "valkey-cli "], Option("-a"), "redis-cli -h cache -a «tulip» ping"),
    rule("capital-p", &["sqlcmd ", "bcp ", "zip ", "unzip ", "mosquitto_", "ipmitool "], Option("-P"),
        "sqlcmd -S db -U sa -P «tulip»"),
    rule("ldap", &["ldap"], Option("-w"), "ldapsearch -D cn=admin -w «tulip»"),
    rule("ci-secret", &["secret set "], Option("-b --body --value"), "gh secret set DEPLOY --body «tulip»"),
    rule("user-option", &["curl ", "http ", "smbclient "], One(command_line::user_option),
        "curl -s -u admin:«tulip» host"),
    rule("after-user", &[" -u "], One(command_line::after_user), "twine upload -u ann -p «tulip-4471»"),
    rule("openssl", &[" pass:"], One(command_line::joined), "openssl rsa -passin pass:«tulip»"),
    rule("first-argument", &["cargo login ", "ConvertTo-SecureString "], Argument(0), "cargo login «#»"),
    rule("second-argument", &["net user ", "rabbitmqctl add_user ", "rabbitmqctl change_password "],
        Argument(1), "net user ann «tulip-4471» /add"),
    rule("htpasswd", &["htpasswd "], One(command_line::htpasswd), "htpasswd -b users ann «tulip»"),
    rule("piped", &["echo ", "printf "], One(command_line::piped),
        "echo «tulip» | docker login -u me --password-stdin"),
    rule("sql", &["identified ", "create user ", "alter user ", "create role ", "alter role "],
        One(command_line::sql), "CREATE USER app WITH PASSWORD '«tulip»';"),
    rule("login-call", &["auth(", "auth=(", "login(", "credential(", "credentials(", "authenticate("],
        One(command_line::login_call), "get(url, auth=(\"ann\", \"«tulip-4471»\"))"),

    // Known by its own shape.
    rule("private-key", &["-----BEGIN "], One(token::private_key), "«-----BEGIN PRIVATE KEY-----\n#»"),
    rule("web-token", &["eyJ"], One(token::web_token), "«eyJ#.eyJ#.#»"),
    rule("aws", &["AKIA", "ASIA"], One(token::aws_key), concat!("«AKIA", "Q3ZL7TR5WXK2M9PD»")),
    rule("age", &["AGE-SECRET-KEY-1"], prefix(50, ""), "«AGE-SECRET-KEY-1##»"),
    rule("anthropic", &["sk-ant-"], prefix(20, "_-"), "«sk-ant-api03-#»"),
    rule("atlassian", &["ATATT3", "ATCTT3"], prefix(40, "_-="), "«ATATT3#»"),
    rule("databricks", &["dapi"], prefix(32, ""), "«dapi#»"),
    rule("digitalocean", &["dop_v1_", "doo_v1_", "dor_v1_"], prefix(64, ""), "«dop_v1_##»"),
    rule("discord-webhook", &["discord.com/api/webhooks/"], prefix(40, "_-/"),
        "https://«discord.com/api/webhooks/12/#»"),
    rule("docker", &["dckr_pat_"], prefix(24, "_-"), "«dckr_pat_#»"),
    rule("doppler", &["dp.pt.", "dp.st."], prefix(40, "_."), "«dp.pt.#»"),
    rule("figma", &["figd_"], prefix(38, "_-"), "«figd_#»"),
    rule("github", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], prefix(30, ""), "«ghp_#»"),
    rule("github-fine-grained", &["github_pat_"], prefix(30, "_"), "«github_pat_#_#»"),
    rule("gitlab", &["glpat-", "glrt-", "gldt-", "glptt-", "gloas-"], prefix(20, "_-."), "«glpat-#»"),
    rule("google", &["AIza"], prefix(35, "_-"), "«AIza#»"),
    rule("google-oauth", &["GOCSPX-", "ya29."], prefix(24, "_-."), "«GOCSPX-#»"),
    rule("grafana", &["glsa_", "glc_"], prefix(32, "_+/="), "«glsa_#»"),
    rule("hashicorp-vault", &["hvs.", "hvb."], prefix(24, "_-"), "«hvs.#»"),
    rule("linear", &["lin_api_"], prefix(32, ""), "«lin_api_#»"),
    rule("model-tools", &["lsv2_pt_", "lsv2_sk_", "nvapi-", "pcsk_", "wandb_v1_"], prefix(40, "_-"), "«nvapi-#»"),
    rule("model-hosts", &["hf_", "gsk_", "xai-", "pplx-", "r8_"], prefix(30, ""), "«hf_#»"),
    rule("new-relic", &["NRAK-"], prefix(27, ""), "«NRAK-#»"),
    rule("notion", &["ntn_"], prefix(40, ""), "«ntn_#»"),
    rule("npm", &["npm_"], prefix(36, ""), "«npm_#»"),
    rule("openai", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-"], prefix(20, "_-"), "«sk-proj-#»"),
    rule("openai-old", &["sk-"], prefix(32, ""), "«sk-#»"),
    rule("planetscale", &["pscale_tkn_", "pscale_pw_"], prefix(32, "_-"), "«pscale_pw_#»"),
    rule("postman", &["PMAK-"], prefix(50, "-"), "«PMAK-#-#»"),
    rule("pulumi", &["pul-"], prefix(40, ""), "«pul-#»"),
    rule("pypi", &["pypi-AgE"], prefix(40, "_-"), "«pypi-AgE#»"),
    rule("rubygems", &["rubygems_"], prefix(48, ""), "«rubygems_##»"),
    rule("sendgrid", &["SG."], prefix(50, "_-."), "«SG.#.#»"),
    rule("sentry", &["sntrys_", "sntryu_"], prefix(40, "_+/="), "«sntryu_#»"),
    rule("shopify", &["shpat_", "shpca_", "shppa_", "shpss_"], prefix(32, ""), "«shpat_#»"),
    rule("slack", &["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], prefix(16, "-"),
        "«xoxb-12-#»"),
    rule("slack-webhook", &["hooks.slack.com/services/"], prefix(30, "/"),
        "https://«hooks.slack.com/services/T1/B2/#»"),
    rule("square", &["sq0atp-", "sq0csp-"], prefix(22, "_-"), "«sq0atp-#»"),
    rule("stripe", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], prefix(16, ""), "«sk_live_#»"),
    rule("supabase", &["sbp_", "sb_secret_"], prefix(30, "_-"), "«sbp_#»"),
    rule("tailscale", &["tskey-"], prefix(30, "-"), "«tskey-auth-#»"),
    rule("telegram", &[":AA"], One(token::telegram), "1234567890:«AA#»"),
    ]
};
