import * as z from 'zod';
import type { CliProblem } from '../agent';
import { forbidden } from '../program';
import type { Connection } from './connection';
import type { ThreadPolicy } from './permissions';

const names = z.array(z.unknown()).nullish();
const requirements = z.object({
  allowedApprovalPolicies: names,
  allowedSandboxModes: names,
  allowedPermissionProfiles: z.record(z.string(), z.boolean()).nullish(),
  allowManagedHooksOnly: z.boolean().nullish(),
  allowLocal: z.boolean().nullish(),
});
/** What an organisation's requirements.toml, device profile or workspace lays down. */
export type Requirements = z.infer<typeof requirements>;

/** From the one that asks least. */
const APPROVAL_POLICIES = ['never', 'on-request', 'untrusted'] as const;

export async function readRequirements(connection: Connection): Promise<Requirements> {
  const answer = z.object({ requirements: requirements.nullish() });
  return (await connection.ask(answer, 'configRequirements/read', {})).requirements ?? {};
}

/** Where the organisation wants more questions than we would ask, they go to the person like any other. */
export async function allowedPolicy(connection: Connection, wanted: ThreadPolicy): Promise<object> {
  const stricter = APPROVAL_POLICIES.slice(APPROVAL_POLICIES.indexOf(wanted.approvalPolicy));
  const { allowedApprovalPolicies: allowed } = await readRequirements(connection);
  return { ...wanted, approvalPolicy: stricter.find((each) => allowed?.includes(each)) ?? wanted.approvalPolicy };
}

export function policyProblem(found: Requirements): CliProblem | undefined {
  const lacks = (list: unknown[] | null | undefined, usable: readonly string[]): boolean =>
    Boolean(list && !usable.some((each) => list.includes(each)));
  const [cause] = [
    found.allowLocal === false && 'it allows no local sessions',
    found.allowedPermissionProfiles && "allowed_permission_profiles rules out a seat's own sandbox profile",
    lacks(found.allowedSandboxModes, ['workspace-write']) && 'allowed_sandbox_modes lacks workspace-write',
    lacks(found.allowedApprovalPolicies, APPROVAL_POLICIES) &&
      `allowed_approval_policies has none of ${APPROVAL_POLICIES.join(', ')}`,
  ].filter(Boolean);
  return cause ? forbidden('codex', cause) : undefined;
}
