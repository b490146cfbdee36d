// What a phone says about its owner's vote: a tone, and the words.

// The server sorts the ticks and trims the text, and that alone makes no other answer.
const gist = (answer) => JSON.stringify([...(answer?.choices ?? [])].sort().concat(answer?.text ?? answer?.cells ?? [])).replace(/\s|\\n/g, "");
export const alike = (a, b) => gist(a) === gist(b);

/** Why a draft did not count. One that is still being sent has been replaced by a later vote. */
function cause(draft) {
  if (draft.sent) return "was not confirmed";
  return { late: "came too late", refused: "could not be read" }[draft.fate] ?? "was never sent";
}

/** About a draft that a new round overtook before its fate was told. */
export function overtaken(draft, room) {
  const which = draft.poll === room.poll ? `in round ${draft.round}` : "to the last question";
  return `Your latest answer ${which} ${cause(draft)}${draft.sent ? "" : ", and was not counted"}.`;
}

function whileOpen({ draft, vote, earlier }) {
  const stands = vote ? " Your earlier vote still stands." : "";
  if (draft?.fault) return ["bad", draft.fault + stands];
  if (draft) return ["warning", `Not sent yet. Press Send.${stands}`];
  if (vote) return ["good", "✓ Your vote is saved. You can change it until voting closes."];
  if (!earlier) return ["quiet", "You have not voted yet."];
  const filled = earlier.vote.choices ? "" : ` Your answer from round ${earlier.round} is filled in: change it if you like, and press Send.`;
  return ["quiet", `You have not voted yet in this round.${filled}`];
}

function afterClosing({ draft, vote, earlier, result }) {
  const lost = Boolean(draft?.answer) && !alike(draft.answer, vote ?? earlier?.vote);
  if (!vote && !earlier) {
    if (!lost) return ["quiet", "Voting has closed. You did not vote."];
    if (draft.fate === "late") return ["bad", "Voting closed before your vote arrived. It was not counted."];
    return ["bad", `Voting has closed. Your answer ${cause(draft)}, so it was not counted.`];
  }
  const which = vote ? `your ${lost ? "earlier " : ""}vote` : `your vote in round ${earlier.round}`;
  const counted = lost ? `Your last change ${cause(draft)}, and ${which} was counted.` : `Y${which.slice(1)} was counted.`;
  if (!result || result.score === null) return [lost ? "warning" : "good", `Voting has closed. ${counted}`];
  const verdict = result.score === 1 ? "✓ You were right." : result.score ? "Partly right." : "Not this time.";
  return [result.score === 1 ? "good" : "bad", `${verdict} ${result.feedback} ${lost || !vote ? counted : ""}`];
}

/** `own` has this round's draft, vote and result, and the last vote in an earlier round. */
export function status(room, own) {
  if (!room.poll) return ["", ""];
  if (own.draft?.sent) return own.draft.fault ? ["warning", own.draft.fault] : ["quiet", "Sending…"];
  return room.state === "open" ? whileOpen(own) : afterClosing(own);
}
