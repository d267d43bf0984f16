// Uses a report in Chromium. Arguments: the browser, a report of `Plant shapes` with a baseline, a report whose names
// are markup, and the number of pauses in that one.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, planted, hostile, pauses] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
const faults = [];
page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
page.on("pageerror", (error) => faults.push(String(error)));
page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
const text = (selector) => page.locator(selector).first().innerText();
const methods = () => page.locator("#methods tbody td:first-child").allInnerTexts();

await page.goto(pathToFileURL(planted).href);
assert.match(await text("#findings"), /megamorphic-call\s+Plant::areas\s+Plant.java:\d+/);
assert.match(await text("#changes"), /New findings\s+warning\s+megamorphic-call/);
await page.getByText("Open the method").first().click();
await page.waitForSelector("#inlining");
assert.match(await text("#inlining"), /Plant\$Shape::area\s*virtual call/);
assert.match(await text("#bytecode"), /sum \+= shape.area\(\)[^]*invokeinterface/);
await page.reload();
assert.match(await text("main:not([hidden]) h1"), /Plant::areas/);
await page.keyboard.press("Escape");

assert.match((await methods())[0], /^Plant/);
await page.keyboard.press("/");
await page.keyboard.type("plant.rep");
assert.deepEqual(await methods(), ["Plant::repeat(int, IntUnaryOperator)"]);
await page.locator("#methods tbody a").click();
await page.getByText("Fold all", { exact: true }).click();
assert.equal(await page.locator(".tree details[open]").count(), 0);
await page.locator(".tree summary .faint").first().click();
assert.equal(await page.locator(".tree details[open]").count(), 1);
await page.goBack();
await page.fill("#search", "");
await page.click("#sort-name");
const sorted = await methods();
assert.deepEqual(
  sorted,
  sorted.toSorted((a, b) => a.localeCompare(b)),
);

await page.goto(pathToFileURL(hostile).href);
assert.equal(await text("h1"), "<b>Shop<!--<script>");
await page.fill("#search", "onerror");
assert.match((await methods())[0], /<img src=x onerror=alert>/);
await page.fill("#search", "");
const counts = async () => [Number(await text("#gc .tile strong")), parseInt((await text("#shown")).split(" of ")[1])];
const all = await counts();
assert.equal(all[0], Number(pauses));
const chart = page.locator(".u-over").nth(1);
await chart.evaluate((element) => element.scrollIntoView({ block: "center" }));
const box = await chart.boundingBox();
await page.mouse.move(box.x + box.width * 0.4, box.y + 20);
await page.mouse.down();
await page.mouse.move(box.x + box.width * 0.7, box.y + 20, { steps: 4 });
await page.mouse.up();
assert.match(page.url(), /from=0\.\d+&to=1\.\d+/);
const some = await counts();
assert.ok(
  some.every((count, index) => count > 0 && count < all[index]),
  `${some} of ${all}`,
);
await page.reload();
assert.deepEqual(await counts(), some);
await page.keyboard.press("0");
assert.deepEqual(await counts(), all);
await page.keyboard.press("+");
assert.ok(await page.isVisible("#range"));

const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const light = await background();
await page.keyboard.press("t");
assert.notEqual(await background(), light);
assert.deepEqual(faults, []);
await browser.close();
