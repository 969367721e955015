import { claude } from './claude/descriptor';
import { codex } from './codex/descriptor';

/** Every CLI, by the name of its program. The first that is installed is the default. */
export const descriptors = { claude, codex };
