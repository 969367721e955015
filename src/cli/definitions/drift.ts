import type { Command } from 'commander';

export function addDriftCommands(_program: Command): void {}
