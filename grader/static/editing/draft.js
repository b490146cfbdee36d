// Until it is published, this browser keeps the text, with the version that it was begun from.
import { drawnFor } from "../api.js";

const PLACE = `editing:${drawnFor}:${location.pathname}`;

export const draft = {
  get() {
    try { return JSON.parse(localStorage.getItem(PLACE)); } catch { return null; }
  },
  /** Returns whether it is kept. */
  set(kept) {
    try {
      if (kept) localStorage.setItem(PLACE, JSON.stringify(kept));
      else localStorage.removeItem(PLACE);
      return true;
    } catch { return false; }
  },
};
