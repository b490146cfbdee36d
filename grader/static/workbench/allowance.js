// What handing in would mean changes at the due date and at closing, also on a page left open.
import { refresh } from "./following.js";

const SPREAD_MS = 60000; // so that a class's open pages do not all ask at the closing second

export function watchAllowance(url) {
  const firstSeen = new WeakMap();
  const look = () => {
    for (const later of document.querySelectorAll("#allowance [data-in]")) {
      if (!firstSeen.has(later)) firstSeen.set(later, Date.now());
      if (Date.now() - firstSeen.get(later) < 1000 * later.dataset.in) continue;
      delete later.dataset.in;
      later.hidden = false;
      if ("alone" in later.dataset) later.parentElement.replaceChildren(later);
      setTimeout(() => refresh(url).catch(() => {}), SPREAD_MS * Math.random()); // staff may have moved the date
    }
  };
  look();
  setInterval(look, 500);
}
