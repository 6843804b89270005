export type AgentFiles = object;
export type ClientSettings = object;
export type ClaudeLauncher = object;
