// Starts the scripts. Each looks for its own part of the page, and does nothing without it.

import { startAddress } from "./address.js";
import { startCarrying } from "./carrying.js";
import { startCompletion } from "./completion.js";
import { startContent } from "./content.js";
import { startContext } from "./context.js";
import { startCopying } from "./copying.js";
import { startDiff } from "./diff.js";
import { startDock, startSymbolPage } from "./dock.js";
import { startDocument } from "./document.js";
import { startFind } from "./find.js";
import { startFinder } from "./finder.js";
import { startFolding } from "./folding.js";
import { startHits } from "./hits.js";
import { startKeys } from "./keys.js";
import { startLongFile } from "./long-file.js";
import { startMarks } from "./marks.js";
import { startMenus } from "./menus.js";
import { startNames } from "./names.js";
import { startOutline } from "./outline.js";
import { startPicks } from "./picks.js";
import { startPosition } from "./position.js";
import { startPreferences } from "./preferences.js";
import { startProjectPicker } from "./project-picker.js";
import { startScrollbar } from "./scrollbar.js";
import { startHeaderSearch, startSearch } from "./search.js";
import { startSelection } from "./selection.js";
import { startStepping } from "./stepping.js";
import { startTree } from "./tree.js";
import { startWaiting } from "./waiting.js";
import { startWayBack } from "./way-back.js";

startAddress();
startPreferences();
startKeys();
startMenus();
startCompletion();
startSearch();
startHeaderSearch();
startWaiting();
startWayBack();
startProjectPicker();
startContext();
startFinder();
startTree();
startStepping();
startSymbolPage();
startHits();
startPicks();
startDiff();
startCopying();
startDocument();

const code = document.querySelector(".code");
if (code instanceof HTMLElement) {
  startLongFile(code);
  startFolding(code);
  startSelection(code);
  startPosition(code);
  startCarrying(code);
  startContent();
  startFind(code);
  startScrollbar(code);
  startOutline(code);
  startMarks(code);
  startNames(code);
  startDock();
}
