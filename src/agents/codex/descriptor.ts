import type { Descriptor } from '../descriptor';

export const codex: Descriptor = {
  title: 'Codex',
  aliases: /^codex(\s+(code|cli))*$/i,
  efforts: ['minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra'],
  models: /^(gpt|codex|o\d)/i,
  skillPrefix: '$',
  release: { package: '@openai/codex', oldest: '0.165.0' },
  sandboxNeeds: [],
  callIdKey: 'callId',
  variables: {
    profile: 'CODEX_HOME',
    inside: 'CODEX_THREAD_ID',
    session: 'CODEX_THREAD_ID',
    markers: /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|SANDBOX)/,
  },
  files: {
    folders: ['.codex', '.agents'],
    rules: ['AGENTS.md'],
    setup: ['AGENTS.override.md', '.agents/skills', '.codex/skills', '.codex/config.toml', '.codex/rules'],
    private: [],
    written: [],
  },
  home: { logins: ['.codex/auth.json', '$CODEX_HOME/auth.json'], transcripts: '.codex/sessions' },
  socketFolders: ['codex-daemon'],
};
