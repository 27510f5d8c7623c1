// Lint rules for the front panel's page, the gallery's, and the tests that drive them.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  { files: ["**/page/**", "**/browser/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/browser/**"], languageOptions: { globals: globals.node } },
];
