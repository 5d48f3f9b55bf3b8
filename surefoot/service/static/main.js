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
