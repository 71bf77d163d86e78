import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Short files that take a minute or more. */
const LONG = /(spark|lfw-\w+|(keras|tensorflow|pmml)\/oracle|limits\/limits|fuzz\/readers|archive)\.test\.ts$/;

/** With no earlier run to go by, Vitest starts the largest files first, and a long one then ends alone on one core. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONG.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}
