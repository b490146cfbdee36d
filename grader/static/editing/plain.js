// The form for choice and number questions. It edits its model in place, and the server writes the file.
import { element } from "../api.js";

const TYPES = { "one-choice": "One choice", "several-choices": "Several choices", number: "A number" };
export const hasFields = (question) => question.type in TYPES;

const newChoice = () => ({ origin: null, text: "", correct: false, explanation: "" });
const newQuestion = (type) => ({ origin: null, type, text: "", explanation: "", points: "1", answer: "", tolerance: "", choices: type === "number" ? [] : [newChoice(), newChoice()] });

export function drawForm(place, model, { isQuiz, changed }) {
  let ids = 0;

  function bound(tag, owner, key, attributes = {}) {
    const input = element(tag, { id: `plain-${ids++}`, ...attributes });
    input[attributes.type === "checkbox" ? "checked" : "value"] = owner[key];
    input.addEventListener("input", () => {
      owner[key] = input.type === "checkbox" ? input.checked : input.value;
      changed();
    });
    return input;
  }

  function field(label, tag, owner, key, help) {
    const input = bound(tag, owner, key);
    return element("div", { class: "field" }, element("label", { for: input.id }, label), ...(help ? [element("p", { class: "help" }, help)] : []), input);
  }

  function button(label, act, name = label) {
    const made = element("button", { type: "button", class: "small", "aria-label": name, id: `plain-${ids++}` }, label);
    made.addEventListener("click", () => {
      act();
      drawForm(place, model, { isQuiz, changed });
      document.getElementById(made.id)?.focus();
      changed();
    });
    return made;
  }

  const choices = (question) => [
    element("p", { class: "help" }, "Tick what is right."),
    ...question.choices.map((choice, at) => element("div", { class: "choice" },
      bound("input", choice, "correct", { type: "checkbox", "aria-label": `Choice ${at + 1} is right` }),
      bound(choice.text.includes("\n") ? "textarea" : "input", choice, "text", { "aria-label": `Choice ${at + 1}` }),
      button("✕", () => question.choices.splice(at, 1), `Remove choice ${at + 1}`),
      bound(choice.explanation.includes("\n") ? "textarea" : "input", choice, "explanation", { class: "why", placeholder: "Why (optional)", "aria-label": `Explanation of choice ${at + 1}` }),
    )),
    element("p", {}, button("Add a choice", () => question.choices.push(newChoice()))),
  ];

  const number = (question) => [element("div", { class: "grid" },
    field("Right answer", "input", question, "answer", "Such as 7, 1/3 or pi/2."),
    field("Tolerance", "input", question, "tolerance", "Such as 0.01 or 2%. Empty is exact."),
  )];

  const fields = (question) => hasFields(question) ? [
    field("Question", "textarea", question, "text", "Mathematics goes between dollar signs: $w \\cdot x$."),
    ...(question.type === "number" ? number(question) : choices(question)),
    field("Explanation", "textarea", question, "explanation", "Shown with the key."),
    field("Points", "input", question, "points"),
  ] : [element("p", { class: "muted" }, `Edit this ${question.type} question under Text.`)];

  place.replaceChildren(
    field("Title", "input", model, "title"),
    ...model.questions.map((question, at) => element("fieldset", { class: "card" },
      element("legend", {}, [isQuiz && `Question ${at + 1}`, TYPES[question.type]].filter(Boolean).join(" · ")),
      ...fields(question),
      ...(isQuiz ? [button("Remove this question", () => model.questions.splice(at, 1), `Remove question ${at + 1}`)] : []),
    )),
    element("p", { class: "row" }, ...Object.entries(isQuiz ? TYPES : {}).map(([type, label]) => button(`Add: ${label.toLowerCase()}`, () => model.questions.push(newQuestion(type))))),
  );
}
