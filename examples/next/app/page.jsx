'use client';

import { InferloomError } from 'inferloom';
import { faces } from 'inferloom/faces';
import { usePipeline } from 'inferloom/react';
import { useState } from 'react';

const worker = () => new Worker(new URL('./steps.js', import.meta.url), { type: 'module' });
const explain = (error) => (error instanceof InferloomError ? error.message : 'Something went wrong.');

export default function Photo() {
  const finder = usePipeline(faces());
  const meter = usePipeline('/app/light.yaml', { worker });
  const [result, setResult] = useState('');

  async function describe(image) {
    const [found, { brightness }] = await Promise.all([finder.pipeline.run({ image }), meter.pipeline.run({ image })]);
    return `Faces: ${found.faces.length}. Brightness: ${brightness}. Threads: ${finder.pipeline.backend.threads}.`;
  }
  const onChange = ({ target }) => describe(target.files[0]).then(setResult, (error) => setResult(explain(error)));

  return (
    <>
      <label>
        Photo <input type="file" accept="image/*" disabled={!finder.pipeline || !meter.pipeline} onChange={onChange} />
      </label>
      <output>{String(finder.error ?? meter.error ?? result)}</output>
    </>
  );
}
