// Figures in human units, as the terminal has them. Whatever is unknown is "?".

/** @typedef {number | null | undefined} Figure */

/** @param {number} value */
const rounded = (value) =>
  String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toFixed(Math.abs(value) >= 10 ? 1 : 2)));

/** @param {Figure} value */
export const count = (value) => (value == null ? "?" : Math.round(value).toLocaleString("en-US"));

/** @param {Figure} share */
export const percent = (share) =>
  share == null ? "?" : share > 0 && share < 0.0001 ? "<0.01%" : `${rounded(share * 100)}%`;

/** @param {Figure} seconds */
export const uptime = (seconds) => (seconds == null ? "?" : `${seconds.toFixed(3)} s`);

/** @param {Figure} millis */
export function duration(millis) {
  if (millis == null) return "?";
  const seconds = Math.round(millis / 1000);
  if (millis > 0 && millis < 1) return `${rounded(millis * 1000)} µs`;
  if (millis < 1000) return `${rounded(millis)} ms`;
  if (seconds < 120) return `${rounded(millis / 1000)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** The compile log's clock steps by a millisecond. @param {Figure} millis */
export const compileTime = (millis) => (millis === 0 ? "<1 ms" : duration(millis));

/** @param {Figure} value @returns {string} */
export function bytes(value) {
  if (value == null) return "?";
  if (value < 0) return `-${bytes(-value)}`;
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), 4);
  return `${rounded(value / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {Figure} value */
export const rate = (value) => (value == null ? "?" : `${bytes(value)}/s`);

/** A class or a method without its package and a hidden class's address. @param {string} name */
export const short = (name) => name.replace(/\/(0x)?[0-9a-f]+/, "").replace(/^[^:]*\./, "");
