// Requests to the server.

/** What every address starts with: nothing, or a prefix such as `/source`. */
export const base = document.body.dataset.base ?? "";

/**
 * A page, or a part of one. A failure gives the reason that the server shows.
 * @param {string | URL} address
 * @param {AbortSignal} [signal]
 */
export async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.ok) throw await errorOf(response);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * An answer of the JSON API.
 * @param {string} route
 * @param {URLSearchParams} parameters
 * @param {AbortSignal} signal
 */
export async function fetchJson(route, parameters, signal) {
  return fetchData(`${base}/api/srcdex/v1/${route}?${parameters}`, signal);
}

/**
 * JSON from any address. A failure may come as JSON or as a page.
 * @param {string | URL} address
 * @param {AbortSignal} signal
 */
export async function fetchData(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.headers.get("content-type")?.includes("json")) throw await errorOf(response);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

/** @param {Response} response */
async function errorOf(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const reason = page.querySelector(".reason")?.textContent;
  return new Error(reason ?? `The server answered with status ${response.status}.`);
}

/**
 * A form's fields, but for the empty ones.
 * @param {HTMLFormElement | null} form
 */
export function parametersOf(form) {
  const parameters = new URLSearchParams();
  for (const [name, value] of new FormData(form ?? undefined)) {
    if (typeof value === "string" && value.trim()) parameters.append(name, value);
  }
  return parameters;
}

/** Runs only the latest of a series of tasks: each one cancels the one before. */
export class Debouncer {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  /**
   * @param {number} delay in milliseconds
   * @param {(signal: AbortSignal) => Promise<void>} task
   * @param {(reason: string) => void} failed
   */
  run(delay, task, failed) {
    this.cancel();
    const { signal } = this.#controller;
    setTimeout(async () => {
      try {
        if (!signal.aborted) await task(signal);
      } catch (error) {
        if (!signal.aborted) failed(reasonOf(error));
      }
    }, delay);
  }
}

/** @param {unknown} error */
export function reasonOf(error) {
  if (error instanceof TypeError) return "The server cannot be reached.";
  return error instanceof Error ? error.message : String(error);
}
