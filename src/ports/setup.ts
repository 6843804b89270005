export type ModelLists = object;
export type SetupFiles = object;
