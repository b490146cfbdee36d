// A phone in the hall. It follows the room's feed, and calls a vote saved only once the server has.
import { api } from "../api.js";
import { Outbox, pause, readAnswer, say, showAnswer, unsent } from "../questions/answers.js";
import { Countdown } from "./countdown.js";
import { alike, overtaken, status } from "./status.js";

const FOLLOW_MS = 1500;
const MS_A_VOTER = 5;
const byId = (id) => document.getElementById(id);
const { seat: seatUrl, answers: answersUrl } = byId("phone").dataset;
const countdown = new Countdown(byId("timer"));
const form = () => byId("question").querySelector("form");
// By when it opened, since a round that is removed gives its number to the next.
const sameRound = (a, b) => Boolean(a && b) && a.poll === b.poll && a.opened === b.opened;

let room = { poll: null }; // what the feed last said
let seat = null; // the server's word on this person's vote
let draft = unsent.get(seatUrl); // { poll, round, opened, answer, sent, fault, fate, told }, until the server has it
let missed = null; // { during, text }: what became of a draft that a new round overtook
let seatIsStale = true;
let acknowledged = 0;
let etag = "";
let resultDue = null; // when to ask whether the vote was right

const mine = (thing) => (sameRound(thing, room) ? thing : null);

function keep(next) {
  draft = next;
  unsent.set(seatUrl, draft);
}

const drafted = (answer, more) => ({ poll: room.poll, round: room.round, opened: room.opened, answer, sent: false, ...more });

/** This person's last vote in an earlier round of the poll on the screen. */
function earlier() {
  if (!seat || seat.poll !== room.poll) return null;
  return !mine(seat) && seat.vote ? seat : seat.earlier;
}

/** Let go of a draft from another round, and say so unless that has been said. */
function release() {
  if (draft.answer && !draft.told) missed = { during: room.opened, text: overtaken(draft, room) };
  keep(null);
}

function draw() {
  if (draft && !draft.sent && !mine(draft) && etag) {
    const { poll, answer } = draft;
    release();
    if (poll === room.poll && room.state === "open" && answer && !answer.choices && !mine(seat)?.vote) {
      keep(drafted(answer));
      fill();
    }
  }
  const own = { draft: mine(draft), vote: mine(seat)?.vote, result: mine(seat)?.result, earlier: earlier() };
  let [tone, text] = status(room, own);
  if (own.draft && !draft.sent && room.state !== "open") draft.told = true;
  if (missed && missed.during === room.opened) [tone, text] = ["warning", `${missed.text} ${text}`];
  say(byId("status"), text ? "status notice" : "status", tone, text);
}

function fill() {
  const open = room.state === "open", before = earlier()?.vote;
  // A tap sends a choice, so one that is ticked already could not be sent.
  const saved = mine(seat)?.vote ?? (open && before?.choices ? null : before);
  if (form()) showAnswer(form(), open && mine(draft) ? draft.answer : saved);
}

function enter(next) {
  const redraw = next.html !== room.html || !sameRound(next, room);
  const moved = next.state !== room.state || !sameRound(next, room);
  const live = room.poll !== null;
  room = next;
  // The seat knows nothing of this poll's earlier rounds, or is of a round that has been removed.
  if (moved && seat && room.poll && !mine(seat) && (seat.poll === room.poll ? seat.round >= room.round : room.round > 1)) [seat, seatIsStale] = [{ feed: seat.feed }, true];
  byId("waiting").hidden = Boolean(room.poll);
  byId("heading").textContent = room.poll ? `Round ${room.round} · ${room.state}` : "In the hall";
  byId("phone").classList.toggle("decided", room.state !== "open");
  countdown.set(room.closes_at);
  if (redraw) {
    byId("question").innerHTML = room.html ?? "";
    fill();
    if (live && moved) scrollTo(0, 0);
    if (live && seat) seat.result = null; // the key may have been corrected, or hidden again
  }
  draw();
}

async function findSeat() {
  const before = acknowledged;
  const found = await api("GET", seatUrl);
  if (before !== acknowledged) return; // a vote was saved meanwhile, which this reply may predate
  [seat, seatIsStale] = [found, !found.feed];
  fill();
  draw();
}

/** A full hall asks over several seconds, and only after every phone has seen the reveal. */
function wantsResult() {
  if (room.state !== "revealed" || !(mine(seat)?.vote || earlier()) || seat.result) {
    resultDue = null;
    return false;
  }
  const spread = MS_A_VOTER * room.voted;
  resultDue ??= performance.now() + Math.min(spread, 2 * FOLLOW_MS) + spread * Math.random();
  if (performance.now() < resultDue) return false;
  resultDue = null;
  return true;
}

async function look() {
  if (seatIsStale) await findSeat();
  if (!seat?.feed) return;
  const headers = etag ? { "If-None-Match": etag } : {};
  const reply = await fetch(seat.feed, { headers, credentials: "omit", signal: AbortSignal.timeout(8000) });
  countdown.synchronise(reply);
  if (reply.status === 304) return;
  if (reply.status === 404) {
    [seatIsStale, etag] = [true, ""]; // the lecture has ended, and the next has another feed
    return enter({ poll: null });
  }
  if (!reply.ok) throw new Error(reply.statusText);
  const next = await reply.json();
  etag = reply.headers.get("ETag");
  enter(next);
  if (seatIsStale) await findSeat();
}

async function follow() {
  for (;;) {
    const started = performance.now();
    try {
      if (!document.hidden) await look();
      if (wantsResult()) await findSeat();
      byId("offline").hidden = true;
    } catch (error) {
      if ([401, 403, 404].includes(error.status)) return shutOut(error);
      byId("offline").hidden = false;
    }
    await pause(Math.max(100, FOLLOW_MS - (performance.now() - started)));
  }
}

function shutOut(error) {
  if (error.status === 401) return location.reload(); // to sign in, and then come back
  enter({ poll: null });
  byId("waiting").textContent = error.message;
}

/** Whether an earlier try of a late vote had arrived, although its reply did not. */
async function hadArrived({ poll, round, answer }) {
  for (;;) {
    try {
      const found = await api("GET", `${seatUrl}?poll=${poll}`), last = found.vote ? found : found.earlier;
      if (found.poll === room.poll) seat = found;
      return last?.round === round && alike(last.vote, answer);
    } catch (error) {
      if (error.status > 0 && error.status < 500) return false;
      await pause(2000);
    }
  }
}

const outbox = new Outbox({
  async deliver({ poll, round, opened, answer }) {
    await api("POST", answersUrl.replace("/POLL/answers", `/${poll}/answers`), { ...answer, round });
    acknowledged += 1;
    seat = { feed: seat?.feed, poll, round, opened, vote: answer };
  },
  saved(sent) {
    if (draft === sent) keep(null);
    if (!mine(draft)) fill();
    draw();
  },
  delayed(error) {
    if (draft?.sent) draft.fault = `Not saved yet. ${error.status === 429 ? error.message : "This page keeps trying."}`;
    draw();
  },
  async refused(error, sent) {
    if (error.status === 401) return shutOut(error);
    const late = Boolean(error.fields?.round) || [403, 404].includes(error.status);
    if (late && (await hadArrived(sent))) return this.saved(sent);
    if (draft === sent) keep({ ...sent, sent: false, fate: late ? "late" : "refused", fault: `Not saved. ${error.message}` });
    if (room.state !== "open") fill();
    draw();
  },
});

function note(send) {
  const answer = readAnswer(form());
  if (draft && !mine(draft)) release();
  keep(drafted(answer, { sent: send && Boolean(answer), fault: send && !answer && "Give an answer first." }));
  if (draft.sent) outbox.send(draft);
  draw();
}

byId("question").addEventListener("input", (event) => note(event.target.name === "choices"));
byId("question").addEventListener("submit", (event) => {
  event.preventDefault();
  note(true);
});
if (draft?.sent) outbox.send(draft);
follow();
