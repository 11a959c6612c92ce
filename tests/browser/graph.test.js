import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { after, test } from "node:test";
import { draw, launch, manyNotes, note, painted, reading, spot, visit } from "./harness.js";

const browser = await launch();
after(() => browser.close());

// One note to a type, so that a colour tells where a note is.
const SHOP = {
  "cents.md": note("decision", "Prices are cents", `Floats **drift**.\n\n${"More.\n\n".repeat(80)}## Rounding\n\nPer line.`),
  "Café & co/refund?.md": note("pattern", "Refund in café", "See [[cents|the rule]] and [[cents#Rounding]]."),
  "twice.md": note("mistake", "Charged twice", "Against [it](cents.md), with a zebra."),
  "stack.md": note("context", "The stack", "[[cents]]"),
};
const shop = (t, options) => visit(t, browser, draw(t, SHOP).url, options);
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const span = async (page) => apart(await spot(page, "decision"), await spot(page, "pattern"));

test("a note with more links is drawn larger", async (t) => {
  const { page } = await shop(t);
  assert.ok((await spot(page, "decision")).area > 1.3 * (await spot(page, "pattern")).area);
});

test("the legend hides a type and brings it back", async (t) => {
  const { page } = await shop(t);
  const button = page.getByRole("button", { name: "mistake" });
  await button.click();
  assert.equal(await spot(page, "mistake"), null);
  assert.ok(await spot(page, "pattern"));
  assert.equal(await page.textContent("#counts"), "3 of 4 notes · 2 links");
  await page.fill("#search", "zebra");
  assert.equal(await page.textContent("#summary"), "No note shown matches · 1 matching note hidden in the legend");
  await button.click();
  assert.ok(await spot(page, "mistake"));
});

test("search reads titles and text, dims the rest, and opens a result", async (t) => {
  const { page } = await shop(t);
  await page.keyboard.type("/CAFE refund");
  assert.deepEqual(await page.getByRole("option").allTextContents(), ["Refund in café"]);
  assert.ok(await spot(page, "pattern"));
  assert.equal(await spot(page, "mistake"), null);
  await page.keyboard.press("Enter");
  await reading(page, "Refund in café");
  await page.fill("#search", "zebra");
  await page.getByRole("option").click();
  await reading(page, "Charged twice");
});

test("dragging pans and opens nothing", async (t) => {
  const { page } = await shop(t);
  const { x, y } = await spot(page, "decision");
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 120, y - 40, { steps: 4 });
  await page.mouse.up();
  assert.ok(apart(await spot(page, "decision"), { x: x + 120, y: y - 40 }) < 2);
  assert.ok(await page.isHidden("#reader"));
});

test("the wheel zooms about the pointer, and the button fits again", async (t) => {
  const { page } = await shop(t, { reducedMotion: "reduce" });
  const [before, under] = [await span(page), await spot(page, "pattern")];
  await page.mouse.move(under.x, under.y);
  await page.mouse.wheel(0, -120);
  await painted(page);
  assert.ok((await span(page)) > 1.2 * before);
  assert.ok(apart(await spot(page, "pattern"), under) < 2);
  await page.getByRole("button", { name: "Fit the graph" }).click();
  assert.ok(Math.abs((await span(page)) - before) < 2);
});

test("a click opens the note, and its links, backlinks and Back lead on", async (t) => {
  const { page, troubles } = await shop(t);
  const { x, y } = await spot(page, "pattern");
  await page.mouse.click(x, y);
  await reading(page, "Refund in café");
  const address = new URL(await page.getByRole("link", { name: "Open in Obsidian" }).getAttribute("href"));
  assert.equal(address.protocol, "obsidian:");
  assert.deepEqual(Object.fromEntries(address.searchParams), { vault: "shop", file: "Café & co/refund?.md" });
  await page.getByRole("link", { name: "the rule" }).click();
  await reading(page, "Prices are cents");
  assert.equal(await page.textContent("#text strong"), "drift");
  assert.deepEqual(await page.locator("#backlinks a").allTextContents(), ["Refund in café", "The stack", "Charged twice"]);
  await page.locator("#backlinks a").last().click();
  await reading(page, "Charged twice");
  await page.goBack();
  await reading(page, "Prices are cents");
  assert.deepEqual(troubles, []);
});

test("a neighbourhood opens on its note, and a link to a heading scrolls there", async (t) => {
  const { page } = await visit(t, browser, draw(t, SHOP, "Refund in café").url);
  assert.equal(await page.textContent("#counts"), "2 notes · 1 link");
  await page.getByRole("link", { name: "cents › Rounding" }).click();
  await reading(page, "Prices are cents");
  assert.ok((await page.getByRole("heading", { name: "Rounding" }).boundingBox()).y < 800);
});

test("the keys alone pan, zoom, open and close", async (t) => {
  const { page } = await shop(t);
  const [before, start] = [await span(page), await spot(page, "decision")];
  await page.focus("#graph");
  await page.keyboard.press("ArrowLeft");
  assert.ok(apart(await spot(page, "decision"), { x: start.x + 60, y: start.y }) < 2);
  await page.keyboard.press("-");
  assert.ok((await span(page)) < 0.8 * before);
  await page.keyboard.press("Enter");
  await page.locator("#reader:focus").waitFor();
  await page.keyboard.press("Escape");
  await page.locator("#graph:focus").waitFor();
  assert.ok(await page.isHidden("#reader"));
});

test("on a phone a pinch zooms and a tap opens", async (t) => {
  const { page } = await shop(t, { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });
  const before = await span(page);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...xs) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 420, id })) });
  await touch("touchStart", 95, 295);
  await touch("touchMove", 135, 255);
  await touch("touchEnd");
  assert.ok((await span(page)) < 0.7 * before);
  const { x, y } = await spot(page, "mistake");
  await page.touchscreen.tap(x, y);
  await reading(page, "Charged twice");
});

test("the theme follows the system, and the button overrides it", async (t) => {
  const { page } = await shop(t, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  const picture = () => painted(page).then(() => page.locator("canvas").evaluate((canvas) => canvas.toDataURL()));
  assert.ok((await red()) < 50);
  const dark = await picture();
  await page.getByRole("button", { name: "Dark theme" }).click();
  assert.ok((await red()) > 200);
  assert.ok((await picture()) !== dark);
});

test("a hostile note stays text and fetches nothing", async (t) => {
  const shown = [
    "</script><script>alert(1)</script>",
    "<!-- <script> -->",
    '<img src="picture.png" onerror="alert(2)">',
    "Inline <b onclick=alert(3)>bold</b> {{data}} {{nonce}}",
    "[a](javascript:alert(4)) [b](JaVa&#83;cript:alert(5)) <javascript:alert(6)> ![c](data:image/svg+xml,x)",
  ];
  const rest = '![far](https://example.invalid/a.png) [[#"><img src=x>|<u>self</u>]] x[^graph]\n\n[^graph]: foot';
  const title = "<img src=x onerror=alert(7)>";
  const text = note('"<img src=y>"', title, [...shown, rest].join("\n\n"));
  const { page, troubles } = await visit(t, browser, draw(t, { "bad.md": text }, "bad").url);
  await reading(page, title);
  await page.fill("#search", "alert");
  const read = await page.textContent("#text");
  for (const part of shown) assert.ok(read.includes(part), part);
  assert.equal(await page.locator("img, b, u, #text script, #text #graph").count(), 0);
  const protocols = await page.locator("#text a").evaluateAll((links) => links.map((link) => link.protocol));
  assert.deepEqual([...new Set(protocols)], ["https:", "file:"]);
  assert.deepEqual(troubles, []);
});

test("the page's policy stops requests and scripts that are not its own", async (t) => {
  const { page } = await shop(t);
  const blocked = await page.evaluate(async () => {
    const seen = new Set();
    document.addEventListener("securitypolicyviolation", (event) => seen.add(event.effectiveDirective));
    document.body.insertAdjacentHTML("beforeend", '<img src="picture.png" onerror="alert(1)">');
    await fetch("data:,text").catch(() => {});
    for (let tries = 0; seen.size < 3 && tries < 100; tries++) await new Promise(requestAnimationFrame);
    return [...seen].toSorted();
  });
  assert.deepEqual(blocked, ["connect-src", "img-src", "script-src-attr"]);
});

test("a double click on a dot opens that note, and it stays open", async (t) => {
  for (const [type, title] of [["pattern", "Refund in café"], ["mistake", "Charged twice"], ["context", "The stack"]]) {
    const { page } = await shop(t);
    const { x, y } = await spot(page, type);
    await page.mouse.dblclick(x, y, { delay: 40 });
    await painted(page);
    assert.equal(await page.innerText("#reader:visible #title"), title);
  }
});

test("a click on a label opens its note", async (t) => {
  const { page } = await shop(t);
  const { x, y } = await spot(page, "mistake");
  await page.mouse.click(x + 30, y + 16);
  await reading(page, "Charged twice");
});

test("a note opened among 2,000 has its neighbours in view", async (t) => {
  const far = [10, 510, 1010, 1510];
  const files = { ...manyNotes(2000), "hub.md": note("entity", "Hub", far.map((at) => `[[note-${at}]]`).join(" ")) };
  const types = ["concept", "source", "synthesis", "feedback"];
  for (const [own, at] of far.entries()) {
    files[`note-${at}.md`] = files[`note-${at}.md`].replace(/type: \w+/, `type: ${types[own]}`);
  }
  const { page } = await visit(t, browser, `${draw(t, files).url}#hub.md`, { reducedMotion: "reduce" });
  for (const type of ["entity", ...types]) assert.ok(await spot(page, type), type);
});

test("a filtered page says that some notes are hidden", async (t) => {
  const { page } = await visit(t, browser, `${draw(t, SHOP, "--type", "decision").url}#cents.md`);
  assert.equal(await page.textContent("#backlinks h3"), "Backlinks · 0, and 3 hidden by this page's filter");
  await page.fill("#search", "zebra");
  assert.match(await page.textContent("#summary"), /3 notes hidden by this page's filter/);
});

test("Back returns to the place in the note, and a new visit starts at its top", async (t) => {
  const files = { "long.md": note("decision", "Long", `${"More.\n\n".repeat(80)}[[end]]`), "end.md": note("pattern", "End", "") };
  const { page } = await visit(t, browser, draw(t, files, "long").url);
  const scrolled = () => page.locator("#reader").evaluate((reader) => reader.scrollTop);
  await page.locator("#text a").scrollIntoViewIfNeeded();
  const place = await scrolled();
  assert.ok(place > 1000);
  await page.click("#text a");
  await reading(page, "End");
  await page.goBack();
  await reading(page, "Long");
  assert.equal(await scrolled(), place);
  await page.goForward();
  await page.click("#backlinks a");
  await reading(page, "Long");
  assert.equal(await scrolled(), 0);
});

test("Fit fills the view with the types that are shown", async (t) => {
  const { page } = await shop(t, { reducedMotion: "reduce" });
  for (const name of ["decision", "pattern", "context"]) await page.getByRole("button", { name }).click();
  await page.getByRole("button", { name: "Fit the graph" }).click();
  const canvas = await page.locator("canvas").boundingBox();
  const middle = { x: canvas.x + canvas.width / 2, y: canvas.y + canvas.height / 2 };
  assert.ok(apart(await spot(page, "mistake"), middle) < 3);
});

test("the zoom keys work at once, but not in the search box", async (t) => {
  const { page } = await shop(t, { reducedMotion: "reduce" });
  const before = await span(page);
  await page.keyboard.press("+");
  assert.ok((await span(page)) > 1.3 * before);
  await page.keyboard.press("0");
  assert.ok(Math.abs((await span(page)) - before) < 2);
  await page.keyboard.type("/0+");
  assert.equal(await page.inputValue("#search"), "0+");
});

test("without types, folders give the colours, and tell namesakes apart", async (t) => {
  const files = { "all/Books/Dune.md": "", "all/Books/Emma.md": "", "all/Films/old/Dune.md": "", "all/Top.md": "" };
  const { page } = await visit(t, browser, draw(t, files).url);
  assert.deepEqual(await page.locator("#legend button").allTextContents(), ["Books/2", "Films/1", "no type1"]);
  const colours = await page.locator("#legend .dot").evaluateAll((dots) => dots.map((dot) => dot.style.cssText));
  assert.equal(new Set(colours).size, 3);
  await page.fill("#search", "dune");
  const rows = await page.getByRole("option").allTextContents();
  assert.deepEqual(rows, ["Dune all/Books/Dune.md", "Dune all/Films/old/Dune.md"]);
});

test("the backlinks of a long note are one click away", async (t) => {
  const { page } = await visit(t, browser, `${draw(t, SHOP).url}#cents.md`);
  const top = async () => (await page.locator("#backlinks").boundingBox()).y;
  assert.ok((await top()) > 800);
  await page.getByRole("button", { name: "3 backlinks" }).click();
  assert.ok((await top()) < 700);
});

test("on a phone on its side a note has the screen", async (t) => {
  for (const viewport of [{ width: 667, height: 375 }, { width: 844, height: 390 }]) {
    const { page } = await visit(t, browser, `${draw(t, SHOP).url}#cents.md`, { viewport, hasTouch: true, isMobile: true });
    const { width, height } = await page.locator("#reader").boundingBox();
    assert.ok(width === viewport.width && height > 0.8 * viewport.height, `${width} × ${height}`);
  }
});

test("the chosen theme outlasts a reload", async (t) => {
  const { page } = await shop(t, { colorScheme: "light" });
  await page.getByRole("button", { name: "Dark theme" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Dark theme", pressed: true }).waitFor();
});

test("an empty graph says what to do", async (t) => {
  const { page, troubles } = await visit(t, browser, draw(t, {}).url);
  assert.ok(await page.getByText("No notes to draw").isVisible());
  assert.deepEqual(troubles, []);
});

test("5,000 notes can be panned, zoomed and searched", async (t) => {
  const { url, output, milliseconds } = draw(t, manyNotes(5000));
  const { page, troubles } = await visit(t, browser, url);
  const counts = await page.textContent("#counts");
  assert.match(counts, /^5,000 notes/);
  const loaded = await page.evaluate(() => Math.round(performance.now()));
  const megabytes = (statSync(output).size / 1e6).toFixed(1);
  t.diagnostic(`${counts}: written in ${Math.round(milliseconds)} ms, ${megabytes} MB, shown in ${loaded} ms`);

  for (const gesture of ["pan", "zoom"]) {
    const before = await spot(page, "mistake");
    const times = await page.evaluate(async (gesture) => {
      const canvas = document.querySelector("canvas");
      const times = [];
      let last = await new Promise(requestAnimationFrame);
      // The frames after the movement hold the repainting at rest.
      for (let frame = 0; frame < 150; frame++) {
        const event =
          gesture === "pan"
            ? new KeyboardEvent("keydown", { key: frame === 0 || frame % 8 > 3 ? "ArrowLeft" : "ArrowRight" })
            : new WheelEvent("wheel", { deltaY: -6, clientX: 600, clientY: 400 });
        if (frame < 120) canvas.dispatchEvent(event);
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    }, gesture);
    const moving = times.slice(0, 120).toSorted((a, b) => a - b);
    const [median, high, rest] = [moving[60], moving[114], Math.max(...times.slice(120))].map((time) => time.toFixed(1));
    t.diagnostic(`${gesture}: median frame ${median} ms, 95th percentile ${high} ms, repaint at rest ${rest} ms`);
    assert.notDeepEqual(await spot(page, "mistake"), before);
  }
  await page.fill("#search", "note 4321");
  await page.keyboard.press("Enter");
  await reading(page, "Note 4321");
  assert.deepEqual(troubles, []);
});
