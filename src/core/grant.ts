import * as z from 'zod';

export const credentialStores = [
  'ssh',
  'git',
  'gnupg',
  'aws',
  'gcloud',
  'azure',
  'kube',
  'docker',
  'registries',
  'other',
] as const;
export type CredentialStore = (typeof credentialStores)[number];

export const STORE_NAMES: Record<CredentialStore, string> = {
  ssh: 'SSH keys and agent',
  git: 'git and GitHub logins',
  gnupg: 'GnuPG keys',
  aws: 'AWS credentials',
  gcloud: 'Google Cloud credentials',
  azure: 'Azure credentials',
  kube: 'Kubernetes credentials',
  docker: 'Docker logins',
  registries: 'package registry logins',
  other: 'browser profiles, password stores and other logins',
};

/** Something that the sandbox withholds until the user grants it. */
export const grantSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('write'), path: z.string() }),
  z.strictObject({ kind: z.literal('socket'), path: z.string() }),
  z.strictObject({ kind: z.literal('port'), port: z.int() }),
  z.strictObject({ kind: z.literal('credentials'), store: z.enum(credentialStores) }),
  z.strictObject({ kind: z.literal('variable'), name: z.string() }),
  z.strictObject({ kind: z.literal('unconfined'), command: z.string() }),
]);
export type Grant = z.infer<typeof grantSchema>;
