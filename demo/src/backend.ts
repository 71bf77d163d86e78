import type { BackendInfo, PipelineOptions } from 'inferloom';
import { byId, counted } from './dom';

const TITLES: Record<string, string> = { webgpu: 'WebGPU', wasm: 'WebAssembly' };

const choices = byId('backends');

export const chosenBackend = () =>
  choices.querySelector<HTMLInputElement>(':checked')?.value as PipelineOptions['backend'];

export function chooseAuto(): void {
  choices.querySelector<HTMLInputElement>('[value="auto"]')?.click();
}

export function onBackendChange(listener: () => void): void {
  choices.addEventListener('change', listener);
}

let shown: BackendInfo | undefined;

export function showBackend(backend: BackendInfo | undefined): void {
  if (backend && backend === shown) return;
  shown = backend;
  const threads = backend?.name === 'wasm' ? `, ${counted(backend.threads, 'thread')}` : '';
  const reasons = [backend?.reason, threads && `Threads: ${backend?.threadsReason}`];
  byId('backend').textContent = backend ? `Running on ${TITLES[backend.name] ?? backend.name}${threads}.` : '';
  byId('backend-reason').textContent = backend ? reasons.filter(Boolean).join(' ') : 'The models are not loaded.';
}
