interface Host<Sent, Kept> {
  postMessage(message: Sent): void;
  /** What is stored here outlives the page, which is destroyed whenever it is hidden. */
  getState(): Kept | undefined;
  setState(state: Kept): void;
}

declare function acquireVsCodeApi<Sent, Kept>(): Host<Sent, Kept>;

/** The page's line to the editor. It can be had only once. */
export function connect<Sent, Received, Kept = never>(): Host<Sent, Kept> & {
  listen(listener: (message: Received) => void): void;
} {
  return {
    ...acquireVsCodeApi<Sent, Kept>(),
    listen: (listener) =>
      window.addEventListener('message', ({ data, origin }) => origin === window.origin && listener(data)),
  };
}
