// Keeping a receipt up to date until its result is in.
import { api, drawnFor } from "../api.js";

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Replace each part marked `data-refresh` with the server's latest. */
export async function refresh(url) {
  const response = await fetch(url, { redirect: "error", headers: { "X-Drawn-For": drawnFor } });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of fresh.querySelectorAll("[data-refresh]")) {
    document.getElementById(part.id).replaceChildren(...part.childNodes);
  }
}

let following = 0;

/** Resolves once no receipt on the page is pending, to false if a newer call has taken over. */
export async function follow(url) {
  const turn = ++following;
  for (let pause = 200; turn === following; pause = Math.min(pause * 1.4, 5000)) {
    const pending = document.querySelector("[data-pending]");
    if (!pending) return true;
    await sleep(pause);
    try {
      const { status, place_in_queue: place } = await api("GET", `${pending.dataset.pending}?detail=summary`);
      const shown = pending.querySelector("[data-place]");
      if (place && shown) shown.textContent = place;
      else if (status !== "running" || shown) await refresh(url);
      // In a long queue, asking often would take the processor from the checks.
      pause = Math.max(pause, place * 15);
    } catch {
      // Offline for now. The answer is stored, so keep asking.
    }
  }
  return false;
}
