import { type FromPanel, type Reply, type ToPanel, toPanelSchema } from '../extension/decisions/messages';

export type Drafts = Record<string, Reply>;

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  /** What is stored here outlives the page, which is destroyed whenever the view is hidden. */
  getState(): Drafts | undefined;
  setState(drafts: Drafts): void;
};

export const host = acquireVsCodeApi();

export function listen(listener: (message: ToPanel) => void): void {
  window.addEventListener('message', ({ data, origin }) => {
    const parsed = toPanelSchema.safeParse(data);
    if (parsed.success && origin === window.origin) listener(parsed.data);
  });
}
