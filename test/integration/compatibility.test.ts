// Plays each release's recorded calls on this build, which may add fields, reword prose, and break what it announces.
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { withoutAnnounced } from '../compatibility/announced.mjs';
import { differences } from '../compatibility/comparison.mjs';
import { Player } from '../compatibility/player.mjs';
import { isRecorded, readRecording, releases } from '../compatibility/recordings.mjs';
import { lacks } from '../support/builds';
import { prover } from '../support/project';

const strict = Boolean(process.env.STRICT_PROSE);
const scenarioOf = ({ id }) => id.split('/')[0];

describe.each(releases())('answers as release %s did', (release) => {
  const recording = readRecording(release, prover.name);

  test.for([...new Set(recording.map(scenarioOf))])('%s', async (scenario, { skip }) => {
    const lines = recording.filter((line) => scenarioOf(line) === scenario);
    skip(!isRecorded(release, prover.name), `the release was not recorded on ${prover.name}`);
    skip(lines.some(({ step }) => step.dune) && lacks('dune'), 'dune is not installed');
    const player = new Player(SERVER, prover);
    onTestFinished(() => player.close());
    const breaks = [];
    for (const { id, step, outcome } of lines) {
      const found = differences(outcome, withoutAnnounced(id, outcome, await player.perform(step)), { strict });
      if (found.length > 0) breaks.push([`${id} ${JSON.stringify(step)}`, ...found].join('\n  '));
    }
    expect(breaks.length, `${breaks.join('\n')}\n`).toBe(0);
  });
});
