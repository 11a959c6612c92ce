"""Measures how many words of real web pages and PDFs survive `ingest`.

The documents come from Debian's documentation packages, and are chosen by a hash of their path.
The reference is pandoc's text of a page's main content, or pdftotext's text of a PDF.
Needs apt-get, dpkg, pandoc and pdftotext. Exits 1 if a document keeps too little without a warning.
"""

import argparse
import gzip
import hashlib
import json
import re
import statistics
import subprocess
import tempfile
import unicodedata
from collections import Counter
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

TARGET = 0.97
PAGES_PER_PACKAGE = 3
PDFS_PER_PACKAGE = 2
PAGE_BYTES = range(8_000, 600_000)


@dataclass(frozen=True)
class Site:
    package: str
    generator: str
    main: str = "body"
    """The element that holds the content: a tag, `#id` or `.class`. Without it, the body."""
    furniture: tuple[str, ...] = ()
    """Elements within it that are not content."""


DOCBOOK_BARS = (".navheader", ".navfooter")
SITES = {
    "first": [
        Site("python3.11-doc", "Sphinx", ".body"),
        Site("python-mpmath-doc", "Sphinx, with formulas", ".body"),
        Site("postgresql-doc-15", "DocBook", furniture=DOCBOOK_BARS),
        Site("git-doc", "AsciiDoc", "#content"),
        Site("libjsoncpp-doc", "Doxygen", ".contents"),
        Site("r-doc-html", "Texinfo"),
        Site("rust-doc", "rustdoc and mdBook", "main"),
        Site("libcommons-lang3-java-doc", "Javadoc", "main"),
        Site("libglib2.0-doc", "GTK-Doc", furniture=(".navigation", ".footer")),
        Site("mkdocs-doc", "MkDocs", ".col-md-9"),
        Site("nodejs-doc", "Node.js's own", "#apicontent"),
        Site("sqlite3-doc", "SQLite's own", furniture=(".nosearch",)),
        Site("apache2-doc", "Apache's own", "#page-content"),
    ],
    "second": [
        Site("python-django-doc", "Sphinx", "#yui-main"),
        Site("cmake-doc", "Sphinx", ".body"),
        Site("debian-handbook", "Publican", furniture=(".docnav", "#banner", "#title")),
        Site("libeigen3-doc", "Doxygen", ".contents"),
        Site("cargo-doc", "rustdoc and mdBook", "main"),
        Site("maxima-doc", "Texinfo, with formulas"),
        Site("erlang-doc", "Erlang's own", "#content"),
        Site("postfix-doc", "none"),
        Site("libgtk-4-doc", "GI-DocGen", "#main"),
        Site("camlidl-doc", "HeVeA"),
        Site("fop-doc", "Javadoc", "main"),
        Site("povray-doc", "POV-Ray's own", ".Content"),
    ],
}
PDF_PACKAGES = {
    "first": [
        "asymptote-doc",
        "bash-doc",
        "bzip2-doc",
        "debian-policy",
        "debian-refcard",
        "debian-reference-en",
        "glpk-doc",
        "gnuplot-doc",
        "graphviz-doc",
        "groff",
        "maint-guide-ja",
        "r-doc-pdf",
    ],
    "second": [
        "auctex",
        "dblatex-doc",
        "debian-history",
        "developers-reference",
        "erlang-doc",
        "fontconfig",
        "nettle-dev",
        "octave-doc",
        "packaging-tutorial",
        "pari-doc",
        "valgrind",
        "xfig-doc",
        "zsh-doc",
    ],
}


class Elements(HTMLParser):
    """Finds where the outermost elements that match a selector start and end."""

    def __init__(self, page: str, selector: str) -> None:
        super().__init__()
        self.selector = selector
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", page))]
        self.spans: list[tuple[int, int]] = []
        self.tag = ""
        self.start = 0
        self.depth = 0
        self.feed(page)

    def place(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        classes = [f".{name}" for name in (given.get("class") or "").split()]
        if self.depth:
            self.depth += tag == self.tag
        elif self.selector in [tag, f"#{given.get('id')}", *classes]:
            self.tag, self.start, self.depth = tag, self.place(), 1

    def handle_endtag(self, tag: str) -> None:
        if self.depth and tag == self.tag:
            self.depth -= 1
            if not self.depth:
                self.spans.append((self.start, self.place() + len(f"</{tag}>")))


def output(command: list[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def page_reference(file: Path, site: Site) -> str:
    data = file.read_bytes()
    declared = re.search(rb"charset=[\"']?([\w-]+)", data[:4000])
    page = data.decode(declared[1].decode() if declared else "utf-8", errors="replace")
    for start, end in Elements(page, site.main).spans[:1]:
        page = page[start:end]
    for selector in site.furniture:
        for start, end in reversed(Elements(page, selector).spans):
            page = page[:start] + page[end:]
    return output(["pandoc", "-f", "html", "-t", "plain", "--wrap=none", "--columns=9999"], page)


def words(text: str) -> Counter[str]:
    """Runs of letters and digits. In scripts without spaces, each character is a word."""
    text = unicodedata.normalize("NFKC", text).casefold()
    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    return Counter(re.findall(f"[{unspaced}]|[^\\W_{unspaced}]+", text))


def unpacked(package: str, cache: Path) -> Path:
    folder = cache / package
    if not folder.is_dir():
        with tempfile.TemporaryDirectory() as download:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=download, check=True)
            subprocess.run(["dpkg", "-x", next(Path(download).iterdir()), folder], check=True)
    return folder


def chosen(folder: Path, files: list[Path], count: int) -> list[Path]:
    def order(file: Path) -> bytes:
        return hashlib.sha256(str(file.relative_to(folder)).encode()).digest()

    return sorted((file for file in files if not file.is_symlink()), key=order)[:count]


def pages(name: str, cache: Path) -> list[tuple[Path, str]]:
    found = []
    for site in SITES[name]:
        folder = unpacked(site.package, cache)
        files = [f for f in folder.rglob("*.html") if f.lstat().st_size in PAGE_BYTES]
        for file in chosen(folder, files, PAGES_PER_PACKAGE):
            found.append((file, page_reference(file, site)))
    return found


def pdfs(name: str, cache: Path) -> list[tuple[Path, str]]:
    found = []
    for package in PDF_PACKAGES[name]:
        folder = unpacked(package, cache)
        for packed in list(folder.rglob("*.pdf.gz")):
            if not packed.is_symlink():
                packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
                packed.unlink()
        for file in chosen(folder, list(folder.rglob("*.pdf")), PDFS_PER_PACKAGE):
            found.append((file, output(["pdftotext", file, "-"])))
    return found


def ingested(binary: Path, file: Path) -> tuple[str, list[str]]:
    """Return the text, and what the program said it left out."""
    with tempfile.TemporaryDirectory() as home:
        scan = ["memory", "ingest", "--scan", str(file), "--budget", "1000000000"]
        done = subprocess.run(
            [binary, *scan, "--json", "--keep-secrets"],
            cwd=home,
            env={"HOME": home},
            capture_output=True,
            check=False,
        )
    report = json.loads(done.stdout)
    if "error" in report:
        return "", [report["error"]["message"]]
    return report["text"], [entry["what"] for entry in report.get("left_out", [])]


def measure(kind: str, documents: list[tuple[Path, str]], args: argparse.Namespace) -> bool:
    """Print a line for each document and one for all. Return whether each met the target."""
    shares, warned, silent = [], 0, 0
    for file, reference in documents:
        wanted = words(reference)
        if not wanted:
            continue
        text, warnings = ingested(args.binary, file)
        lost = wanted - words(text)
        share = 1 - lost.total() / wanted.total()
        shares.append(share)
        warned += bool(warnings)
        silent += share < TARGET and not warnings
        print(f"{share:6.1%} {wanted.total():7} {file.relative_to(args.cache)}", *warnings)
        if share < TARGET:
            print(" " * 15 + "lost most:", lost.most_common(12))
    met = sum(share >= TARGET for share in shares)
    print(
        f"{len(shares)} {kind}: {met} keep {TARGET:.0%}, {warned} warn, {silent} do neither; "
        f"median {statistics.median(shares):.1%}, least {min(shares):.1%}\n"
    )
    return not silent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/agent-notes"))
    parser.add_argument("--cache", type=Path, default=Path("target/debian-docs"))
    parser.add_argument("--set", choices=list(SITES), default="first")
    parser.add_argument("--only", choices=["pages", "pdfs"])
    args = parser.parse_args()
    args.binary, args.cache = args.binary.resolve(), args.cache.resolve()
    args.cache.mkdir(parents=True, exist_ok=True)
    held = [
        measure(kind, find(args.set, args.cache), args)
        for kind, find in [("pages", pages), ("pdfs", pdfs)]
        if args.only in (None, kind)
    ]
    raise SystemExit(not all(held))


if __name__ == "__main__":
    main()
