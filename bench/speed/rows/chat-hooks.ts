import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import manifest from '../../../skills/.claude-plugin/plugin.json';
import { type Row, repeat, timed } from '../figures';
import { sourceFiles } from '../inputs/repository';
import { MB } from '../inputs/transcripts';
import { type Stage, withStage } from '../stage';
import { workIn } from './drift-and-sync';

const TIMES = 15;

/** The plugin's own hook command, run as a CLI runs it. Both CLIs have the same one. */
export const chatHooks: Row = (tell) =>
  withStage(sourceFiles(2000), async (stage) => {
    const measure = async (setting: string, session: string, bytes: number): Promise<void> => {
      const hook = hooksOf(stage, session, bytes);
      await hook('SessionStart', { source: 'startup' });
      const prompts = await repeat(TIMES, () => timed(() => hook('UserPromptSubmit', { prompt: 'Go on' })));
      const calls = await repeat(TIMES, (index) => {
        const call = { tool_name: 'Bash', tool_use_id: `call${index}`, tool_input: { command: 'npm test' } };
        return timed(async () => {
          await hook('PreToolUse', call);
          await hook('PostToolUse', { ...call, tool_response: { stdout: 'Passed.' } });
        });
      });
      const ends = await repeat(TIMES, () => timed(() => hook('Stop', {})));
      tell({ what: `Chat: both hooks of a tool call, ${setting}`, samples: calls, target: 10 });
      tell({ what: `Chat: the hook of a prompt, ${setting}`, samples: prompts });
      tell({ what: `Chat: the hook at a turn's end, ${setting}`, samples: ends });
    };
    const idle = (): Promise<unknown> => execa('/bin/sh', ['-c', ':'], { env: stage.env, extendEnv: false, input: '' });
    const floor = await repeat(TIMES, () => timed(() => idle().then(idle)));
    tell({ what: 'Chat: the floor of a tool call, two hooks that do nothing', samples: floor });
    await measure('drift and sync off', 'off', MB);
    await stage.client.call('goal_set', { statement: 'Tidy up', scope: ['src'] });
    for (const feature of ['drift', 'sync'] as const) await stage.client.call('watch_chats', { feature, on: true });
    await measure('drift and sync on', 'small', MB);
    await measure('both on, 200 MB transcript', 'large', 200 * MB);
  });

function hooksOf({ root, env, home }: Stage, session: string, bytes: number) {
  const transcript = join(home.root, `${session}.jsonl`);
  writeFileSync(transcript, workIn(root, transcript, bytes));
  return async (name: keyof typeof manifest.hooks, fields: object): Promise<void> => {
    const payload = { hook_event_name: name, session_id: session, transcript_path: transcript, cwd: root, ...fields };
    const { stdout, stderr } = await execa('/bin/sh', ['-c', manifest.hooks[name][0].hooks[0].command], {
      cwd: root,
      env,
      extendEnv: false,
      input: JSON.stringify(payload),
    });
    if (stderr || /"deny"|"block"/.test(stdout)) throw new Error(`${name} answered: ${stderr}${stdout}`);
  };
}
