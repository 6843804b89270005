import * as acp from '@agentclientprotocol/sdk';

type Category = 'model' | 'thought_level';
const USUAL_ID = { model: 'model', thought_level: 'effort' };

/** A session's config options, as the agent last stated them. */
export class Settings {
  readonly #agent: acp.ClientContext;
  readonly #sessionId: string;
  #options: readonly acp.SessionConfigOption[];

  constructor(agent: acp.ClientContext, sessionId: string, options: readonly acp.SessionConfigOption[]) {
    this.#agent = agent;
    this.#sessionId = sessionId;
    this.#options = options;
  }

  idOf(category: Category): string | undefined {
    return this.#options.find((option) => option.category === category || option.id === USUAL_ID[category])?.id;
  }

  valueOf(id: string | undefined): string | undefined {
    const option = this.#options.find((each) => each.id === id);
    return option?.type === 'select' ? option.currentValue : undefined;
  }

  choicesOf(id: string): string[] {
    const option = this.#options.find((each) => each.id === id);
    if (option?.type !== 'select') return [];
    return option.options.flatMap((each) => ('group' in each ? each.options : [each])).map(({ value }) => value);
  }

  /** Gives the agent's reason when it refuses the value. */
  async set(configId: string, value: string): Promise<string | undefined> {
    if (this.valueOf(configId) === value) return undefined;
    try {
      const request = { sessionId: this.#sessionId, configId, value };
      const reply = await this.#agent.request<acp.SetSessionConfigOptionResponse>('session/set_config_option', request);
      this.#options = reply.configOptions;
      return undefined;
    } catch (error) {
      if (error instanceof acp.RequestError) return error.message;
      throw error;
    }
  }
}
