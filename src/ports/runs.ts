export type Runs = object;
export type Supervisors = object;
export type WorkTrees = object;
