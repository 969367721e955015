export const driftEvents = [] as const;
