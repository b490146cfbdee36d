// A three-way merge of the answers that two devices gave to one question.

/** An answer as the parts that can change apart: a table's cells, or else the whole. */
function parts(answer, count) {
  if (!answer) return Array(count).fill("");
  if (answer.cells) return answer.cells.flat().map((cell) => cell.trim());
  return [answer.text?.trim() ?? [...answer.choices].sort().join()];
}

/**
 * `base` is what both started from, and `sent` what this device may have saved since.
 * Returns the merge that prefers `ours`, the one that prefers `theirs`, and the parts that clash.
 */
export function merge({ base, sent, ours, theirs }) {
  const table = (ours ?? theirs)?.cells;
  const split = (answer) => parts(answer, table?.flat().length ?? 1);
  const [was, here, there] = [base, ours, theirs].map(split);
  const isTheirs = there.map((part, at) => part !== here[at] && ![base, ...sent].some((known) => split(known)[at] === part));
  const clashes = there.flatMap((_, at) => (isTheirs[at] && here[at] !== was[at] ? [at] : []));
  const joined = (takesTheirs) => {
    if (!table) return takesTheirs(0) ? theirs : ours;
    const cell = (r, c) => (takesTheirs(r * table[0].length + c) ? theirs : ours)?.cells[r][c] ?? "";
    return { cells: table.map((row, r) => row.map((_, c) => cell(r, c))) };
  };
  return { ours: joined((at) => isTheirs[at] && !clashes.includes(at)), theirs: joined((at) => isTheirs[at]), clashes };
}
