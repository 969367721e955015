import { ofAllClis } from './candidate';

/** The files of a project that belong to the agent CLIs, relative to its root. */
export const agentFiles = {
  folders: ofAllClis(({ files }) => files.folders),
  rules: ofAllClis(({ files }) => files.rules),
  all: ofAllClis(({ files }) => [...files.rules, ...files.setup]),
  private: ofAllClis(({ files }) => files.private),
  written: ofAllClis(({ files }) => files.written),
};

const NAMES = new Set([...agentFiles.folders, ...agentFiles.all].map((name) => name.toLowerCase()));

/** Whether a CLI might load this by itself, at any depth. Letter case is ignored, as it is on macOS. */
export function isAgentFile(path: string): boolean {
  return path
    .toLowerCase()
    .split('/')
    .some((part) => NAMES.has(part));
}
