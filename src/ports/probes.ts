export type Probes = object;
