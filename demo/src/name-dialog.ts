// The dialog that asks for a name.
import { messageOf, VisitorError } from './advice';
import { byId, make } from './dom';
import { focusOn, keepFocus } from './focus';
import { readName } from './names';
import { tellFailure } from './news';

export interface Choice {
  label: string;
  choose(): Promise<void>;
}

/** A refusal that the visitor may answer. Its choices hold only for the name that was refused. */
export class Doubt extends VisitorError {
  constructor(
    question: string,
    readonly choices: Choice[],
  ) {
    super(question);
  }
}

export interface Question {
  title: string;
  picture?: string;
  name: string;
  action: string;
  onName(name: string): Promise<void>;
  /** What can be done without a name. */
  others?: Choice[];
  /** Shown from the start. */
  warning?: string;
  /** What gets the focus afterwards. Whatever opened the dialog may be gone by then. */
  returnTo(): HTMLElement;
}

const dialog = byId<HTMLDialogElement>('naming');
const input = byId<HTMLInputElement>('name');
const portrait = byId<HTMLImageElement>('naming-face');
const submit = byId('naming-submit');
let open: { question: Question; isBusy?: boolean } | undefined;

function showRefusal(text: string, choices?: Choice[]): void {
  const buttons = (choices ?? open?.question.others ?? []).map(({ label, choose }) =>
    make('button', { type: 'button', onclick: () => attempt(choose) }, label),
  );
  keepFocus(() => {
    byId('naming-error').textContent = text;
    byId('naming-choices').replaceChildren(...buttons);
    submit.hidden = Boolean(choices);
  }, input);
}

async function attempt(work: () => Promise<void>): Promise<void> {
  const [asked, typed] = [open, input.value];
  if (!asked || asked.isBusy) return;
  asked.isBusy = true;
  try {
    await work();
    if (open === asked) close();
  } catch (error) {
    if (open !== asked) tellFailure(error);
    else if (input.value === typed) showRefusal(messageOf(error), error instanceof Doubt ? error.choices : undefined);
  }
  asked.isBusy = false;
}

function close(): void {
  const target = open?.question.returnTo();
  open = undefined;
  dialog.close();
  if (target) focusOn(target);
}

export function ask(question: Question): void {
  open = { question };
  byId('naming-title').textContent = question.title;
  portrait.hidden = !question.picture;
  if (question.picture) portrait.src = question.picture;
  input.value = question.name;
  submit.textContent = question.action;
  showRefusal(question.warning ?? '');
  dialog.showModal();
  input.select();
}

byId('naming-form').addEventListener('submit', (event) => {
  event.preventDefault();
  // The last refusal's choices would take clicks, and do nothing, until this try is answered.
  showRefusal('');
  attempt(async () => open?.question.onName(readName(input.value)));
});
input.addEventListener('input', () => showRefusal(open?.question.warning ?? ''));
byId('naming-cancel').addEventListener('click', close);
// Escape's "close" event comes a frame late, and would then take the focus from wherever the visitor had moved it.
dialog.addEventListener('cancel', close);
// A browser may send only that one, when the next question may be open already.
dialog.addEventListener('close', () => dialog.open || close());
