export const syncEvents = [] as const;
