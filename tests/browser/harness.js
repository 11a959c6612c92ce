// Makes pages with the binary, under a temporary HOME, and reads them as a person would: by what is on the screen.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = ["chromium", "chromium-browser"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
  assert.ok(executablePath, "there is no chromium on PATH: install it with your package manager");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** The address of the graph page of a folder that holds `files`. */
export function draw(t, files, ...args) {
  assert.ok(process.env.AGENT_NOTES_BINARY, "set AGENT_NOTES_BINARY to the agent-notes binary");
  const binary = resolve(process.env.INIT_CWD ?? ".", process.env.AGENT_NOTES_BINARY);
  const home = mkdtempSync(join(tmpdir(), "agent-notes-"));
  t.after(() => rmSync(home, { recursive: true }));
  const [vault, output] = [join(home, "shop"), join(home, "graph.html")];
  mkdirSync(vault);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(vault, path)), { recursive: true });
    writeFileSync(join(vault, path), text);
  }
  const command = ["memory", "graph", "--dir", vault, "--format", "html", "--output", output, ...args];
  const start = performance.now();
  execFileSync(binary, command, { cwd: home, env: { HOME: home }, stdio: "pipe" });
  return { url: pathToFileURL(output).href, output, milliseconds: performance.now() - start };
}

/** Opens `url`. `troubles` gathers every request, error and dialog. */
export async function visit(t, browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  t.after(() => context.close());
  const page = await context.newPage();
  const troubles = [];
  context.on("request", (request) => request.url() === url.split("#")[0] || troubles.push(`request: ${request.url()}`));
  page.on("pageerror", (error) => troubles.push(`error: ${error.message}`));
  page.on("console", (message) => message.type() === "error" && troubles.push(`console: ${message.text()}`));
  page.on("dialog", (dialog) => troubles.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  await painted(page);
  return { page, troubles };
}

export const note = (type, title, text) => `---\ntype: ${type}\n---\n# ${title}\n\n${text}\n`;

export const reading = (page, name) => page.getByRole("heading", { level: 2, name, exact: true }).waitFor();

export const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The middle and area of what the canvas shows in the legend's colour for `type`, or null. */
export async function spot(page, type) {
  await painted(page);
  return page.locator("#legend button", { hasText: type }).evaluate((button) => {
    const hex = button.querySelector(".dot").style.getPropertyValue("--colour");
    const colour = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)).concat(255);
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [x, y, area] = [0, 0, 0];
    for (let at = 0; at < data.length / 4; at++) {
      if (data[4 * at + 3] && colour.every((value, part) => data[4 * at + part] === value)) {
        [x, y, area] = [x + (at % canvas.width), y + Math.floor(at / canvas.width), area + 1];
      }
    }
    const { left, top } = canvas.getBoundingClientRect();
    return area ? { x: left + x / area, y: top + y / area, area } : null;
  });
}

/** Notes in topics of fifty, each with three links, of which one in ten leaves its topic. */
export function manyNotes(count) {
  const types = ["decision", "pattern", "mistake", "context", "session"];
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const prose = "The worker retries a failed delivery with backoff, and **gives up** after a day. ".repeat(6);
  const numbered = (_, at) => {
    const target = () => (below(10) ? at - (at % 50) + below(1 + below(50)) : below(count));
    const links = [target(), target(), target()].map((to) => `- [[note-${to}]]\n`).join("");
    return [`note-${at}.md`, `---\ntype: ${types[below(5)]}\n---\n# Note ${at}\n\n${prose}\n\n${links}`];
  };
  return Object.fromEntries(Array.from({ length: count }, numbered));
}
