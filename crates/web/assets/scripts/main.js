// Starts the scripts. Each looks for its own part of the page, and does nothing without it.

import { startCompletion } from "./completion.js";
import { startContext } from "./context.js";
import { startSymbolPage } from "./dock.js";
import { startFinder } from "./finder.js";
import { startFolding } from "./folding.js";
import { startKeys } from "./keys.js";
import { startLongFile } from "./long-file.js";
import { startMarks } from "./marks.js";
import { startMenus } from "./menus.js";
import { startNames } from "./names.js";
import { startOutline } from "./outline.js";
import { startPreferences } from "./preferences.js";
import { startProjectPicker } from "./project-picker.js";
import { startHeaderSearch, startSearch } from "./search.js";
import { startSelection } from "./selection.js";
import { startStepping } from "./stepping.js";
import { startTree } from "./tree.js";
import { startWaiting } from "./waiting.js";

startPreferences();
startKeys();
startMenus();
startCompletion();
startSearch();
startHeaderSearch();
startWaiting();
startProjectPicker();
startContext();
startFinder();
startTree();
startStepping();
startSymbolPage();

const code = document.querySelector(".code");
if (code instanceof HTMLElement) {
  startLongFile(code);
  startFolding(code);
  startSelection(code);
  startOutline(code);
  startMarks(code);
  startNames(code);
}
