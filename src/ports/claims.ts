/** Keeps two processes from doing one piece of work. The claim of one that dies lapses within seconds. */
export interface Claims {
  /** Gives how to release it, or nothing while another process holds it. `name` is safe as a file's name. */
  claim(name: string): Promise<(() => Promise<void>) | undefined>;
}
