/**
 * Runs in a world of its own, whose requests pass by the page's service worker, and answers ask.js.
 * The request never leaves the browser: the broker forwards the port, and replies with the one to use.
 * @param {string} question The path to ask at, and the name of the events.
 */
export function answerPortQuestions(question) {
  if (!/^https?:\/\/(([\w-]+\.)*localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:|$)/.test(origin)) return;
  const Request = XMLHttpRequest;
  addEventListener(question, (event) => {
    event.stopImmediatePropagation();
    try {
      const request = new Request();
      // A WebSocket's constructor cannot wait for a promise.
      request.open('GET', origin + question + /** @type {CustomEvent} */ (event).detail, false);
      request.send();
      dispatchEvent(new CustomEvent(`${question}answer`, { detail: request.responseText }));
    } catch {
      // The page's own policy forbids it, and the port stays as it is.
    }
  });
}
