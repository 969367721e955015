/** What any layer may know of a CLI without running it. Plain data, which imports nothing. */
export interface Descriptor {
  title: string;
  /** Other names that a person may write for it. */
  aliases: RegExp;
  efforts: readonly string[];
  /** How the names of its models begin. */
  models: RegExp;
  /** What a person types before a skill's name. */
  skillPrefix: string;
  /** `oldest` is the earliest release that was tested. An older one may ignore a sandbox setting and say nothing. */
  release: { package: string; oldest: string; updateCommand?: string };
  /** Programs that its own sandbox needs on Linux. */
  sandboxNeeds: string[];
  /** The key under which an MCP call's `_meta` holds the id of the model's call. */
  callIdKey: string;
  variables: {
    /** Chooses the account and its history. */
    profile: string;
    /** Set for each command that it runs. */
    inside: string;
    session: string;
    /** All that tie a process to one of its sessions. */
    markers: RegExp;
  };
  /** Relative to a project's root. */
  files: {
    /** It may load anything in these. */
    folders: string[];
    /** The project's shared instructions. */
    rules: string[];
    /** The rest that it reads: a person's instructions, settings, skills and MCP servers. */
    setup: string[];
    /** Never part of the work unless the repository tracks them. */
    private: string[];
    /** Patterns of what it writes by itself. */
    written: string[];
  };
  /** Relative to the person's home, or beginning with a variable. */
  home: {
    logins: string[];
    /** Files of settings that hold a credential only when they match. */
    secretIf?: Record<string, RegExp>;
    transcripts: string;
  };
  /** Its folders of sockets in /tmp, less the user's id. */
  socketFolders: string[];
}
