import { namedChecks } from '../core/check-plan';
import { type Configuration, SETTINGS_FILE } from '../core/settings';
import { type GitContext, resolveRevision } from '../system/git';
import { detectProject } from '../verify/detect';
import { describeMissing, missingTools } from '../verify/tools';
import type { DiagnosisItem } from './item';

/** The checks that a task would begin with, and whether their tools are here. Nothing of the project is run. */
export async function checkProject(main: GitContext, configuration: Configuration): Promise<DiagnosisItem[]> {
  if (!(await resolveRevision(main, 'HEAD'))) return [];
  const project = await detectProject(main, 'HEAD');
  const checks = namedChecks(configuration)?.checks ?? project.checks;
  const commands = checks.map(({ command }) => command);
  if (checks.length === 0)
    return [{ id: 'checks', status: 'ok', message: 'No check was found. The first task asks you for one.' }];
  const setup = configuration.settings.setup ?? [project.setup];
  const missing = missingTools([...setup, ...commands], main.env);
  const listed = `Checks: ${commands.join('; ')}`;
  if (missing.length === 0) return [{ id: 'checks', status: 'ok', message: listed }];
  return [
    {
      id: 'checks',
      status: 'warn',
      message: `This project lacks a tool: ${describeMissing(missing)}\n${listed}`,
      remedy: `Install ${missing.join(' and ')}, or name other commands in ${SETTINGS_FILE}.`,
    },
  ];
}
