// Writing an answer: its mathematics typeset as it is typed, and its photographs.
import { api, element } from "../api.js";

const LONGEST_SIDE = 2400;
const LARGE_BYTES = 1_500_000;
const timers = new WeakMap();

export function showProse(area) {
  const shown = area.closest("label").nextElementSibling;
  clearTimeout(timers.get(area));
  timers.set(area, setTimeout(async () => {
    const text = area.value;
    const reply = text.trim() && (await api("POST", area.dataset.prose, { text }).catch(() => null));
    if (area.value !== text) return;
    shown.innerHTML = reply?.html ?? "";
    shown.hidden = !reply;
  }, 900));
}

document.addEventListener("input", ({ target }) => target.dataset.prose && showProse(target));
document.querySelectorAll("[data-prose]").forEach(showProse);

/** A large photograph as a JPEG that is still easy to read. Any other file is left as it is. */
export async function smaller(file) {
  const picture = file.size > LARGE_BYTES && (await createImageBitmap(file).catch(() => null));
  if (!picture) return file;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const canvas = element("canvas", { width: Math.round(picture.width * scale), height: Math.round(picture.height * scale) });
  const paper = canvas.getContext("2d");
  paper.fillStyle = "#fff";
  paper.fillRect(0, 0, canvas.width, canvas.height);
  paper.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const made = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
  return made ? new File([made], file.name, { type: made.type }) : file;
}

/** The files of a quiz's answer. Each is saved as soon as it is chosen. */
export class Scans {
  sending = 0;

  constructor(box, changed) {
    Object.assign(this, { box, changed, url: box.dataset.files, count: Number(box.dataset.count) });
    const input = box.querySelector("input");
    input.addEventListener("input", (event) => event.stopPropagation());
    input.addEventListener("change", async () => {
      const chosen = [...input.files];
      input.value = "";
      for (const file of chosen) if (!(await this.#ask(() => this.#upload(file), `${file.name} is not saved.`))) break;
    });
    if (this.count) this.#ask(() => api("GET", this.url), "");
  }

  async #upload(file) {
    const body = new FormData();
    body.append("files", await smaller(file));
    return api("POST", this.url, body);
  }

  async #ask(request, failed) {
    const status = this.box.querySelector(".sending");
    Object.assign(status, { className: "sending muted", textContent: failed && "Saving…" });
    this.sending += 1;
    try {
      this.#show(await request());
      status.textContent = this.count ? `✓ ${this.count} file${this.count > 1 ? "s" : ""} saved` : "";
      return true;
    } catch (error) {
      Object.assign(status, { className: "sending notice bad", textContent: `${failed} ${error.message}` });
    } finally {
      this.sending -= 1;
      this.changed();
    }
  }

  #show(files) {
    this.count = files.length;
    this.box.querySelector("ul").replaceChildren(...files.map((file, at) => {
      const name = `File ${at + 1}`;
      const face = file.media_type.startsWith("image/") ? element("img", { src: file.url, alt: name }) : `${name} (PDF)`;
      const remove = element("button", { type: "button", class: "small", "aria-label": `Remove ${name}` }, "Remove");
      remove.addEventListener("click", () => this.#ask(() => api("DELETE", `${this.url}${file.id}/`), `${name} is not removed.`));
      return element("li", {}, element("a", { href: file.url, target: "_blank" }, face), remove);
    }));
  }
}
