export const driftOperations = {};
