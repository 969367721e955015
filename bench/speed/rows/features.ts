import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { type Figure, type Row, repeat, timed } from '../figures';
import { sourceFiles, sourcePath } from '../inputs/repository';
import { costOf } from '../processes';
import { cliCommand, type Stage, withStage } from '../stage';
import { begin, playRound } from './repository';

/** Whole commands, Node's start included, on a task that has committed ten of 2,000 files. */
export const features: Row = (tell) =>
  withStage(sourceFiles(2000), async (stage) => {
    const started = await begin(stage);
    const { task, branch } = started;
    const paths = Array.from({ length: 10 }, (_, index) => sourcePath(index * 200));
    await playRound(stage, started, paths, 0, 1);
    const command = async (line: string, times = 1): Promise<void> => {
      const words = line.replace('TASK', task).replace('BRANCH', branch).split(' ');
      const costs = await repeat(times, () => costOf([...cliCommand, ...words], stage.root, stage.env));
      tell({ what: `\`${line}\``, samples: costs.map(({ wall }) => wall) });
    };
    for (const line of [
      '--help',
      'decisions',
      'wait TASK',
      'log TASK',
      'audit TASK',
      'sync status',
      'status --all',
      'hold TASK',
    ])
      await command(line, 5);
    stage.write({ '../report.md': `Added a constant to ${paths.join(', ')}.` });
    for (const line of ['audit --base main --head BRANCH --report ../report.md', 'doctor']) await command(line, 3);
    await command('start --from BRANCH --base main --plan');
    await overMcp(stage, task, tell);
    stage.write({ 'README.md': 'The base has moved.\n' });
    stage.git('add', 'README.md');
    stage.git('commit', '-qm', 'Add a README');
    for (const line of ['--yes land TASK', 'retire TASK', 'restore TASK']) await command(line);
  });

async function overMcp({ root, env }: Stage, task: string, tell: (figure: Figure) => void): Promise<void> {
  const [node, ...args] = [...cliCommand, 'mcp', 'claude'];
  const server = execa(node, args, { cwd: root, env, extendEnv: false });
  const lines = createInterface(server.stdout);
  const request = async (method: string, params: object): Promise<void> => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const [line] = await once(lines, 'line');
    const { result } = JSON.parse(line);
    if (!result || result.isError) throw new Error(`${method} failed: ${line}`);
  };
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
  tell({ what: 'MCP: server start', samples: [await timed(() => request('initialize', hello))] });
  for (const [name, input] of Object.entries({ status: {}, audit: { task }, diff: { task }, log: { task } })) {
    const samples = await repeat(9, () => timed(() => request('tools/call', { name, arguments: input })));
    tell({ what: `MCP: \`${name}\``, samples });
  }
  server.stdin.end();
  await server;
}
