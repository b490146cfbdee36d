// A file that is the answer in place of the editor's text. It is uploaded once, and then named.
import { api } from "../api.js";

export class ChosenFile {
  #uploading = null;

  /** With the `blob` from this device, or the `digest` of one that the server has. */
  constructor(url, { name, blob = null, digest = null }) {
    Object.assign(this, { url, name, blob, digest });
    // Whether a preview has read it, has done so with the present activations, and gave text to edit.
    Object.assign(this, { isRead: false, isCurrent: false, hasText: false });
  }

  /** Send it with `fields`, by `send(body)`. */
  async post(send, fields) {
    await this.#upload();
    try {
      return await send({ stored: this.digest, ...fields });
    } catch (error) {
      if (!error.fields?.stored || !this.blob) throw error;
      this.digest = null; // another tab has chosen a file since
      await this.#upload();
      return send({ stored: this.digest, ...fields });
    }
  }

  async #upload() {
    if (this.digest) return;
    const data = new FormData();
    data.append("file", this.blob);
    this.#uploading ??= api("PUT", this.url, data).finally(() => (this.#uploading = null));
    this.digest = (await this.#uploading).stored;
  }
}
