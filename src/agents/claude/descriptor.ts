import type { Descriptor } from '../descriptor';

const inFolder = ['settings.json', 'settings.local.json', 'skills', 'commands', 'agents', 'rules', 'hooks'];

export const claude: Descriptor = {
  title: 'Claude Code',
  aliases: /^claude(\s+(code|cli))*$/i,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  models: /^(claude|opus|sonnet|haiku|fable)/i,
  skillPrefix: '/',
  release: { package: '@anthropic-ai/claude-code', oldest: '2.1.346', updateCommand: 'claude update' },
  sandboxNeeds: ['socat'],
  callIdKey: 'claudecode/toolUseId',
  variables: {
    profile: 'CLAUDE_CONFIG_DIR',
    inside: 'CLAUDECODE',
    session: 'CLAUDE_CODE_SESSION_ID',
    markers:
      /^(CLAUDECODE$|CLAUDE_(PID|EFFORT|PROJECT_DIR)$|CLAUDE_CODE_(CHILD_SESSION|(BRIDGE_)?SESSION_ID|ENTRYPOINT|SSE_PORT|MESSAGING_))/,
  },
  files: {
    folders: ['.claude'],
    rules: ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'],
    setup: ['CLAUDE.local.md', '.mcp.json', ...inFolder.map((name) => `.claude/${name}`)],
    private: ['CLAUDE.local.md', '.claude/settings.local.json'],
    written: ['.claude/settings.local.json', '.claude/*.lock'],
  },
  home: {
    logins: [
      '.claude.json',
      '.claude/.credentials.json',
      '$CLAUDE_CONFIG_DIR/.credentials.json',
      '$CLAUDE_CONFIG_DIR/.claude.json',
    ],
    // Claude Code keeps replacing this file, and a sandbox that mounts over it at that moment fails to start.
    secretIf: { '.claude.json': /"\w*(ApiKey|Token|Secret)"\s*:\s*"|"(mcpServers|env)"\s*:\s*\{\s*"/ },
    transcripts: '.claude/projects',
  },
  socketFolders: ['claude', 'cc-socks'],
};
