// The ways back to a draft: when two devices disagree, just after it is replaced, and later.
import { element } from "../api.js";

const byId = (id) => document.getElementById(id);
const MOST_SHOWN = 1500;
const shown = (text) => (text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text);

export class EarlierDrafts {
  /** `restore(text)` makes a text the draft, and `chosen()` is told when a clash has ended. */
  constructor(draft, { restore, chosen }) {
    Object.assign(this, { draft, restore });
    for (const [id, takesTheirs] of [["take-theirs", true], ["keep-ours", false]]) {
      byId(id).addEventListener("click", () => {
        byId("clash").hidden = true;
        byId("earlier").hidden = false;
        draft.choose(takesTheirs);
        chosen(takesTheirs);
      });
    }
    byId("undo").addEventListener("click", () => restore(this.replaced));
    byId("earlier").addEventListener("toggle", () => byId("earlier").open && this.list());
  }

  clash({ text }) {
    byId("clash").querySelector("pre").textContent = shown(text) || "(empty)";
    byId("clash").hidden = false;
  }

  /** Offer back a draft that has just been replaced. */
  offer(text) {
    this.replaced = text;
    byId("replaced").hidden = text === null;
    if (text !== null) Object.assign(byId("earlier"), { hidden: false, open: false });
  }

  async list() {
    const item = (text) => {
      const button = element("button", { type: "button", class: "small" }, "Restore this draft");
      button.addEventListener("click", () => this.restore(text));
      return element("li", {}, element("pre", {}, shown(text)), button);
    };
    const items = await this.draft.earlier().then((texts) => texts.map(item), (error) => [element("li", {}, error.message)]);
    byId("earlier").querySelector("ul").replaceChildren(...(items.length ? items : [element("li", {}, "There is none but the present one.")]));
  }
}
