// The presenter's screen: one poll at a time, driven by keyboard, clicker or buttons.
import { api, element } from "../api.js";
import { pause } from "../questions/answers.js";
import { askDialog } from "./ask.js";
import { Countdown } from "./countdown.js";

const TIMERS = [null, 30, 60, 120, 300];
const KEYS = {
  o: "open", t: "timer", c: "close", s: "spread", r: "reveal", h: "hide", n: "ask", g: "guests",
  u: "undo", a: "check", j: "code", f: "fullscreen", arrowleft: "previous", arrowright: "next", pageup: "previous",
  " ": "onward", pagedown: "onward",
};
const byId = (id) => document.getElementById(id);
const button = (name) => document.querySelector(`[data-do=${name}]`);
const screen = byId("presenter"), stage = byId("stage"), polls = byId("polls");
const urls = screen.dataset;
const countdown = new Countdown(byId("timer"));

let view = { state: "unopened" };
let seconds = null;
let queue = Promise.resolve();

function complain(text) {
  Object.assign(byId("trouble"), { textContent: text, hidden: !text });
}

function fit() {
  for (let scale = 1; scale > 0.45; scale -= 0.05) {
    stage.style.setProperty("--fit", scale);
    if (stage.scrollHeight <= stage.clientHeight) break;
  }
}

/** The step that the space bar takes. */
function onward() {
  if (view.state === "closed") return view.spread ? "reveal" : "spread";
  return { unopened: "open", open: "close", revealed: "next" }[view.state];
}

const undoesAll = () => view.ad_hoc && !(view.round > 1);

function draw(next) {
  const changed = next.html !== view.html;
  view = next;
  const words = { unopened: "Not open yet", open: "Voting is open", closed: "Voting has closed", revealed: "Revealed" };
  byId("state").textContent = (view.round > 1 ? `Round ${view.round} · ` : "") + words[view.state];
  byId("state").className = `badge ${view.state === "open" ? "good" : "quiet"}`;
  byId("voted").textContent = view.voted.toLocaleString("en");
  byId("open-label").textContent = view.round && view.state !== "open" ? `Open round ${view.round + 1}` : "Open";
  byId("undo-label").textContent = undoesAll() ? "Remove the question" : `Remove round ${view.round}`;
  button("undo").hidden = !(view.round || view.ad_hoc);
  button("check").hidden = !view.typed;
  countdown.set(view.closes_at);
  for (const name of ["open", "close", "spread", "reveal", "next"]) button(name).classList.toggle("primary", name === onward());
  if (changed) {
    stage.innerHTML = view.html;
    fit();
  }
}

async function refresh() {
  const slug = polls.value;
  if (!slug) return;
  const reply = await fetch(urls.stage.replace("/POLL/stage", `/${slug}/stage`), { signal: AbortSignal.timeout(10000) });
  if (reply.redirected) return location.reload(); // the sign-in has expired
  countdown.synchronise(reply);
  draw(await reply.json());
}

function turnTo(slug) {
  if (view.state === "open" && slug !== view.poll) {
    polls.value = view.poll;
    throw new Error("Close voting before you move on.");
  }
  polls.value = slug;
  history.replaceState(null, "", `#${slug}`);
}

const turn = (by) => polls.options[polls.selectedIndex + by] && turnTo(polls.options[polls.selectedIndex + by].value);
const step = (name, body = {}) => polls.value && api("POST", `${urls.api}${polls.value}/${name}/`, body);
const isPressed = (name) => button(name).getAttribute("aria-pressed") === "true";

function setTimer(chosen) {
  seconds = chosen;
  byId("timer-label").textContent = seconds ? `${seconds} s` : "No timer";
}

/** Remove the latest round, or the whole of a question typed on the spot that has had just one. */
async function undo() {
  const whole = undoesAll(), votes = view.voted;
  const loss = votes ? `, with ${votes} vote${votes > 1 ? "s" : ""} and any points earned` : "";
  if (!(whole || view.round) || ((whole || votes) && !confirm(`${byId("undo-label").textContent}${loss}?`))) return;
  await step(whole ? "remove" : `rounds/${view.round}/remove`, { votes });
  if (!whole) return;
  location.hash = polls.options[polls.selectedIndex - 1]?.value ?? "";
  polls.selectedOptions[0].remove();
  location.reload();
}

const ask = askDialog(byId("ask"), TIMERS, async (question, chosen) => {
  const poll = await api("POST", urls.api, { question, lecture: urls.lecture, seconds: chosen });
  setTimer(chosen);
  act(() => {
    polls.append(element("option", { value: poll.slug }, `${polls.length + 1}. ${poll.title}`));
    view.state = "closed"; // asking has closed whatever was open
    turnTo(poll.slug);
  });
});

const ACTIONS = {
  open: () => step("open", { seconds }),
  close: () => step("close"),
  spread: () => step("spread"),
  reveal: () => step("reveal"),
  hide: () => step("hide"),
  undo,
  previous: () => turn(-1),
  next: () => turn(1),
  onward: () => ACTIONS[onward()](),
  timer() {
    setTimer(TIMERS[(TIMERS.indexOf(seconds) + 1) % TIMERS.length]);
    return view.state === "open" && api("PUT", `${urls.api}${polls.value}/timer/`, { seconds });
  },
  async guests() {
    const hall = await api("PUT", urls.hall, { guests: !isPressed("guests") });
    button("guests").setAttribute("aria-pressed", hall.guests);
  },
  async end() {
    if (!confirm("End the lecture? Voting closes, the phones clear, and the code stops working.")) return;
    await api("POST", `${urls.hall}end/`);
    location.assign(screen.querySelector("header a").href);
  },
};
// These need no server, and a browser allows full screen only straight after a key or a click.
const AT_ONCE = {
  ask: () => ask(seconds),
  check: () => view.typed && open(urls.typed.replace("/POLL/typed", `/${view.poll}/typed`), "answers", "width=480,height=640"),
  code: () => button("code").setAttribute("aria-pressed", screen.classList.toggle("big-code")),
  fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};

/** Actions and refreshes take turns, so that quick keys act in order and on the current state. */
function act(action) {
  queue = queue.then(action).then(refresh).then(() => complain(""), (error) => complain(error.message));
}

const run = (name) => (name in AT_ONCE ? AT_ONCE[name]() : act(ACTIONS[name]));

async function follow() {
  const lost = "No connection to the server. This screen keeps trying.";
  for (;;) {
    await (queue = queue.then(refresh).then(() => byId("trouble").textContent === lost && complain(""), () => complain(lost)));
    await pause(1000);
  }
}

document.addEventListener("keydown", (event) => {
  const name = KEYS[event.key.toLowerCase()];
  const typing = event.target.closest("dialog, select") || (event.key === " " && event.target.closest("button"));
  if (!name || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  run(name);
});
screen.querySelector("footer").addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-do]");
  if (event.detail) stage.focus(); // after a mouse click, the space bar still goes onward
  if (clicked) run(clicked.dataset.do);
});
polls.addEventListener("change", () => {
  const slug = polls.value;
  act(() => turnTo(slug));
  stage.focus();
});
new ResizeObserver(fit).observe(stage); // the window, and also the keys or a notice, change its room

const listed = (slug) => [...polls.options].some((option) => option.value === slug);
polls.value = [location.hash.slice(1), urls.current].find(listed) ?? polls.value;
follow();
