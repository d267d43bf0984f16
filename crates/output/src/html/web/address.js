// The view lives in the address's fragment, so that a link keeps it and the back button works.

/** @typedef {Partial<Record<"run" | "from" | "to" | "search" | "sort" | "method" | "at", string | number | null>>} Changes */

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {keyof Changes} name */
export const get = (name) => parameters().get(name);

/** The chosen stretch of time, in seconds. @returns {[number, number] | null} */
export function range() {
  const [from, to] = [parseFloat(get("from") ?? ""), parseFloat(get("to") ?? "")];
  return from < to ? [from, to] : null;
}

/** Whether a moment is within the chosen stretch. @returns {(seconds: number | null) => boolean} */
export function within() {
  const chosen = range();
  return (seconds) => !chosen || (seconds !== null && chosen[0] <= seconds && seconds <= chosen[1]);
}

/** The present view with some changes. `at` names a section to scroll to. @param {Changes} changes */
export function link(changes) {
  const next = parameters();
  for (const [name, value] of Object.entries({ at: null, ...changes })) {
    if (value === null || value === "") next.delete(name);
    else next.set(name, String(typeof value === "number" ? Number(value.toFixed(4)) : value));
  }
  return `#${next}`;
}

/** A small step is not kept for the back button. @param {Changes} changes */
export function go(changes, isSmallStep = false) {
  history[isSmallStep ? "replaceState" : "pushState"](null, "", link(changes));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The properties of a link, whose address follows the view as that changes. @param {Changes} changes @returns {Partial<HTMLAnchorElement>} */
export const leadsTo = (changes) => ({
  href: link(changes),
  onpointerdown: (event) => Object.assign(event.currentTarget ?? {}, { href: link(changes) }),
  onfocus: (event) => Object.assign(event.currentTarget ?? {}, { href: link(changes) }),
});
