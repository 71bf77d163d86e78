import type { Session } from '@inferloom/core';
import { GpuErrors } from '@inferloom/gpu/errors';
import pLimit from 'p-limit';
import type { Engine } from './engine';
import type { Guard } from './onnx/engine';

/** An engine on WebGPU whose models fail to open, or to run, when the device has refused any work. */
export function checkedEngine(engine: Engine, guard: Guard = (work) => work()): Engine {
  // One call and its check at a time, so that an error is attributed to the model that caused it.
  const queue = pLimit(1);
  const serially: Guard = (work) => queue(() => guard(work));
  let errors: GpuErrors | undefined;

  async function open(...given: Parameters<Engine['open']>): Promise<Session> {
    let session: Session | undefined;
    try {
      session = await engine.open(...given);
      errors = GpuErrors.of((await session.device?.()) as GPUDevice);
      await errors.check();
      return checked(session, errors);
    } catch (thrown) {
      await session?.dispose();
      await errors?.check().catch(() => errors?.clear());
      throw thrown;
    }
  }

  function checked(session: Session, own: GpuErrors): Session {
    let hasFailed = false;
    const check = (): Promise<void> =>
      own.check().catch((thrown) => {
        hasFailed = true;
        throw thrown;
      });
    return {
      ...session,
      run: (...given) => serially(() => session.run(...given).finally(check)),
      dispose: () => serially(() => session.dispose().finally(() => hasFailed && own.clear())),
    };
  }

  return { open: (...given) => serially(() => open(...given)) };
}
