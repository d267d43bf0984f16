import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "crates/output/src/html/uplot"] },
  js.configs.recommended,
  { files: ["crates/output/**"], languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } } },
  { files: ["crates/lab/**"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
