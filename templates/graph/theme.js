// Light or dark: as the system is, until the reader chooses. The browser remembers the choice.
import { byId } from "./elements.js";

const THEME_KEY = "agent-notes-theme";

/** @type {string | null} */
let chosenTheme = null;

/** @param {() => void} changed */
export function listenForTheme(changed) {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (chosenTheme ? chosenTheme === "dark" : systemIsDark.matches);
  const apply = () => {
    document.documentElement.classList.toggle("dark", isDark());
    byId("theme").setAttribute("aria-pressed", String(isDark()));
    changed();
  };
  withStorage((storage) => (chosenTheme = storage.getItem(THEME_KEY)));
  systemIsDark.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    chosenTheme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    apply();
  });
  apply();
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may refuse a local file its storage. The choice then lasts until a reload.
  }
}
