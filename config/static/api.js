// Pages call the same REST API as scripts do, signed in by their session.

export class ApiError extends Error {
  /** `status` is 0 when the server was not reached, and 401 when this page's person is not signed in. */
  constructor(status, message, reply = {}) {
    super(message);
    Object.assign(this, { status, fields: reply.fields ?? {}, reply });
  }
}

/** Whose page this is. Another tab may since have signed someone else in. */
export const drawnFor = document.querySelector("meta[name=drawn-for]")?.content ?? "";
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** Send `body` (an object or FormData), and return the JSON reply or throw an ApiError. */
export async function api(method, url, body, headers = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  let response, text;
  try {
    response = await fetch(url, {
      method,
      body: json ? JSON.stringify(body) : body,
      headers: { "X-CSRFToken": csrfToken(), "X-Drawn-For": drawnFor, ...(json && { "Content-Type": "application/json" }), ...headers },
      signal: AbortSignal.timeout(body instanceof FormData ? 600000 : 30000),
    });
    text = await response.text();
  } catch {
    throw new ApiError(0, "The server cannot be reached. Check your connection.");
  }
  const data = response.headers.get("Content-Type")?.includes("json") && text ? JSON.parse(text) : null;
  if (response.ok) return data;
  throw new ApiError(response.status, data?.detail ?? "The server could not answer. Try again.", data ?? {});
}

/** Build an element. Strings among the children stay text. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
