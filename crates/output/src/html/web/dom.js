// Makes elements. Text goes in as text nodes, and never as markup.

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {...(Child | Child[])} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/** @param {string} id @param {string} title @param {...(Child | Child[])} children */
export const section = (id, title, ...children) => make("section", { id }, make("h2", {}, title), ...children);

/** A plain word where there is no data. @param {string} text */
export const missing = (text) => make("p", "missing", text);

/**
 * A heading that starts with `<` is of a column aligned left.
 * @param {(string | HTMLTableCellElement)[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const side = headings.map((heading) =>
    typeof heading !== "string" ? heading.className : heading.startsWith("<") ? "text" : "",
  );
  const head = headings.map((heading, column) =>
    typeof heading === "string" ? make("th", side[column], heading.replace(/^</, "")) : heading,
  );
  const body = rows.map((cells) =>
    make(
      "tr",
      {},
      cells.map((cell, column) => make("td", side[column], cell)),
    ),
  );
  return make(
    "div",
    "card scrolls",
    make("table", {}, make("thead", {}, make("tr", {}, head)), make("tbody", {}, body)),
  );
}

/** A figure on a bar of that share of its cell. @param {number} share @param {string} text */
export function bar(share, text) {
  const element = make("span", "bar", text);
  element.style.setProperty("--share", `${Math.min(share, 1) * 100}%`);
  return element;
}

/** @param {string} label @param {string} value @param {string} detail @param {string} [href] */
export const tile = (label, value, detail, href) =>
  make(
    href ? "a" : "div",
    { className: "card tile", ...(href && { href }) },
    make("span", "faint", label),
    make("strong", {}, value),
    make("span", "faint", detail),
  );
