// How a note looks once it is open.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { draw, launch, reading, visit } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const opened = (t, files) => visit(t, browser, `${draw(t, files).url}#a.md`);
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

test("properties and aliases are shown, searched and followed", async (t) => {
  const a = '---\naliases: [Replicants]\ndirector: "[[Scott]]"\nrating: 7\nseen:\n---\n';
  const { page } = await opened(t, { "a.md": a, "Scott.md": "Made one about replicants. [[x]] [[y]]", "x.md": "", "y.md": "" });
  assert.equal(oneLine(await page.innerText("#properties dl")), "aliases Replicants director Scott rating 7 seen");
  await page.fill("#search", "replicants");
  assert.deepEqual(await page.getByRole("option").allTextContents(), ["a", "Scott"]);
  await page.fill("#search", "rating: 7");
  assert.deepEqual(await page.getByRole("option").allTextContents(), ["a"]);
  await page.fill("#search", "");
  await page.click("#properties a");
  await reading(page, "Scott");
  assert.ok(await page.isHidden("#properties"));
});

test("a callout has its title and colour, and a folded one opens", async (t) => {
  const { page } = await opened(t, { "a.md": "> [!warning]\n> Hot\n\n> [!tip]- More\n> Inside" });
  assert.equal(oneLine(await page.innerText("#text")), "Warning Hot More");
  const grounds = await page.locator("[data-callout]").evaluateAll((all) => all.map((one) => getComputedStyle(one).backgroundColor));
  assert.notEqual(grounds[0], grounds[1]);
  await page.getByText("More", { exact: true }).click();
  assert.ok(await page.getByText("Inside").isVisible());
});

test("a note, a section and a block are embedded", async (t) => {
  const b = "# B\n\nLead\n\n## One\n\nFirst[^n] ^p\n\n### Deep\n\nBelow\n\n## Two\n\n- x\n- y ^item\n\n> Said\n\n^said\n\n[^n]: Foot";
  const cases = {
    "![[c]]": "All of c",
    "![[b#One]]": "One First1 Deep Below 1 Foot",
    "![[b#One#Deep]]": "Deep Below",
    "![](b.md#Deep)": "Deep Below",
    "![[b#^p]]": "First1 1 Foot",
    "![[b#^item]]": "y",
    "![[b#^said]]": "Said",
    "![[b#Gone]]": "B has no “Gone”.",
  };
  const { page, troubles } = await opened(t, { "a.md": Object.keys(cases).join("\n\n"), "b.md": b, "c.md": "All of c" });
  assert.deepEqual((await page.locator(".embedded").allInnerTexts()).map(oneLine), Object.values(cases));
  assert.deepEqual(troubles, []);
});

test("notes that embed each other come to an end", async (t) => {
  const { page } = await opened(t, { "a.md": "Ay ![[b]]", "b.md": "Bee ![[a]] ![[b]]" });
  assert.equal(oneLine(await page.innerText("#text")), "Ay b Bee a b");
});

test("an image is shown at its width, and runs and fetches nothing", async (t) => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="alert(1)">
    <script>alert(2)</script><image href="beside.png"/></svg>`;
  const { page, troubles } = await opened(t, { "a.md": "![[shape.svg|A shape|200]]", "files/shape.svg": svg });
  const image = page.getByRole("img", { name: "A shape" });
  await image.evaluate((element) => element.decode());
  const { width, height } = await image.boundingBox();
  assert.deepEqual([width, height], [200, 100]);
  assert.deepEqual(troubles, []);
});

test("highlights, tasks, line breaks, bare addresses, footnotes and math look as they should", async (t) => {
  const text = "==lit== one<br>two https://example.invalid/a x^[Aside]\n\n- [x] done\n- [ ] open\n\n$a*d-b*c$ $$\\frac{1}{2}$$";
  const { page, troubles } = await opened(t, { "a.md": `${text}\n\n${"More.\n\n".repeat(60)}` });
  assert.equal(await page.textContent("mark"), "lit");
  assert.match(await page.innerText("#text"), /one\ntwo/);
  assert.equal(await page.getAttribute("#text a[target]", "href"), "https://example.invalid/a");
  assert.deepEqual(await page.getByRole("checkbox").evaluateAll((boxes) => boxes.map((box) => box.checked)), [true, false]);
  assert.equal(await page.locator("math").first().textContent(), "a∗d−b∗c");
  const [above, below] = await page.locator("mfrac mn").evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().top));
  assert.ok(above < below);
  await page.click(".footnote-reference a");
  assert.ok((await page.getByText("Aside").boundingBox()).y < 800);
  assert.deepEqual(troubles, []);
});

const outside = process.env.AGENT_NOTES_SHARED;

test("no note of a real vault that has properties opens blank", { skip: !outside && "needs AGENT_NOTES_SHARED" }, async (t) => {
  const vault = join(outside, "obsidian/kepano-vault");
  const paths = readdirSync(vault, { recursive: true }).filter((path) => path.endsWith(".md"));
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(vault, path), "utf8")]));
  const { page, troubles } = await visit(t, browser, draw(t, files).url);
  const withProperties = paths.filter((path) => /^---\r?\n\w/.test(files[path]));
  assert.ok(withProperties.length > 40);
  for (const path of withProperties) {
    await page.evaluate((hash) => (location.hash = hash), path.split("/").map(encodeURIComponent).join("/"));
    await page.locator("#path").getByText(path, { exact: true }).waitFor();
    assert.notEqual((await page.locator("#tags, #properties dl").allInnerTexts()).join(""), "", path);
  }
  assert.deepEqual(troubles, []);
});
