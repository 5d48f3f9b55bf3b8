// Which of the page's two halves is shown, and the keys that work in both.

import * as ask from "./ask.js";
import { byId } from "./dom.js";
import * as tabling from "./tabling.js";
import * as viewer from "./viewer.js";

function route() {
  const isTable = location.hash === "#table";
  byId("asking").hidden = isTable;
  byId("tabling").hidden = !isTable;
  byId("to-asking").ariaCurrent = isTable ? null : "page";
  byId("to-table").ariaCurrent = isTable ? "page" : null;
  viewer.close();
}

route();
tabling.start(ask.restored);
addEventListener("hashchange", route);
document.onkeydown = (event) => {
  if (event.key !== "Escape" || event.isComposing || event.defaultPrevented || event.target === byId("filter")) return;
  if (!viewer.close() && !byId("asking").hidden) ask.stop();
};

// The page moves under the first click of a double click, so the second could land on anything.
// A button that `repeats`, such as one that turns pages, stays where it is.
let onButton = false;
document.addEventListener("click", (event) => {
  if (event.detail === 1) onButton = Boolean(event.target.closest("button:not(.repeats)"));
  if (event.detail < 2 || !onButton) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
