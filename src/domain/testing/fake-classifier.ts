import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  Classifier,
  ClassifierFailure,
  ClassifierHost,
  Clock,
  DecisionModel,
  DecisionScores,
  Result,
  TierAnswer,
  TierQuestion,
} from '../../ports/index.js';

export class FakeClassifier implements Classifier {
  readonly asked: (ClassifierHost & TierQuestion)[] = [];
  listings = 0;
  served: DecisionModel[] = [];
  cached: DecisionScores | undefined;
  /** Given in order, and the last one is repeated. A `timeout` takes all the time that it is allowed. */
  replies: (Partial<TierAnswer> | ClassifierFailure)[] = [{ choice: 'simple', confidence: 1 }];

  constructor(private readonly clock: Clock) {}

  models(): Promise<Either<ClassifierFailure, DecisionModel[]>> {
    this.listings += 1;
    return Promise.resolve(right(this.served));
  }

  async ask(
    host: ClassifierHost,
    question: TierQuestion,
    timeoutMs: number,
  ): Promise<Either<ClassifierFailure, TierAnswer>> {
    this.asked.push({ ...host, ...question });
    const reply = (this.replies.length > 1 ? this.replies.shift() : this.replies[0]) ?? {};
    if (!('kind' in reply)) return right({ inputTokens: 50, outputTokens: 1, ...reply });
    if (reply.kind === 'timeout') await new Promise<void>((resolve) => this.clock.after(timeoutMs, resolve));
    return left(reply);
  }

  scores(): Promise<DecisionScores | undefined> {
    return Promise.resolve(this.cached);
  }

  updateScores(): Promise<Result<DecisionScores>> {
    return Promise.resolve(
      this.cached ? right(this.cached) : left({ kind: 'unavailable', message: 'JevBench does not answer.' }),
    );
  }
}
