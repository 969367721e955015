/**
 * A desktop editor runs our programs with its own Electron. That reads an `.asar` file as a folder, which breaks copying
 * and removing one, and its variable would turn an Electron app that a hook or a check starts into Node.
 */
export function behaveAsPlainNode(): void {
  Object.assign(process, { noAsar: true });
  delete process.env.ELECTRON_RUN_AS_NODE;
}
