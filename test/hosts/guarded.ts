import { machine } from './machine.js';
import { scriptedModel } from './model.js';

/** A machine with one coding agent on it, which `setUp` has guarded, and a model that plays these scripts. */
export async function guarded(agent, scripts, setUp = `gatelatch hook install --yes`) {
  const model = await scriptedModel(scripts);
  const box = await machine(agent.files(model.url), agent.env(model.url));
  await box.sh(setUp);
  await agent.trust?.(box);

  /** Plays a turn. The user says yes to the steps in `yes` and no to any other. Gives the step of each question. */
  async function play(prompt, { yes = [], ...options } = {}) {
    const asked = [];
    function agrees() {
      asked.push(model.step);
      return yes.includes(model.step);
    }
    await box.answering(agrees, () => agent.play(box, prompt, agrees, options));
    return asked;
  }
  return { model, box, play };
}
