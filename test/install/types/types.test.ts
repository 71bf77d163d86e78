import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/paths';

test.each([
  ['in-node.ts', { module: 'nodenext', lib: ['es2023'], types: ['node'] }],
  ['in-page.ts', { module: 'preserve', moduleResolution: 'bundler', lib: ['es2023', 'dom'], types: [] }],
])('the published types accept and refuse what they should: %s', (file, settings) => {
  const { options } = ts.convertCompilerOptionsFromJson(
    { target: 'es2023', strict: true, noEmit: true, ...settings },
    ROOT,
  );
  const program = ts.createProgram(
    ['uses.ts', 'faces.ts', file].map((name) => join(ROOT, 'test/install/types', name)),
    options,
  );
  // The declarations that we ship are checked too, as they are for a user without skipLibCheck.
  const ours = program.getSourceFiles().filter(({ fileName }) => !fileName.includes('node_modules'));
  expect(ours.some(({ fileName }) => fileName.includes('dist/types/'))).toBe(true);
  const diagnostics = ours.flatMap((source) => ts.getPreEmitDiagnostics(program, source));
  expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options))).toBe('');
});
