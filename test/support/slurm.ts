// A real Slurm of two nodes, all on this machine and in one temporary folder.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { expect } from 'vitest';
import { lines, tree } from './project';
import { eventually } from './supervision';

const DAEMONS = ['munged', 'slurmctld', 'slurmd'].map((name) => `/usr/sbin/${name}`);

export const obstacle = !DAEMONS.every(existsSync)
  ? 'Slurm is not installed: apt-get install slurmctld slurmd slurm-client munge'
  : process.getuid() !== 0 && "Slurm's daemons need root";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export async function startCluster() {
  const { root, path, write } = tree({ 'munge.key': randomBytes(128) });
  chmodSync(root, 0o755);
  chmodSync(path('munge.key'), 0o600);
  const [controller, ...ports] = await freePorts(3);
  write(
    'slurm.conf',
    lines(
      'ClusterName=test',
      `SlurmctldHost=${hostname().split('.')[0]}(127.0.0.1)`,
      `SlurmctldPort=${controller}`,
      `AuthInfo=socket=${path('munge.socket')}`,
      `StateSaveLocation=${path('state')}`,
      `SlurmdSpoolDir=${path('spool-%n')}`,
      `SlurmctldPidFile=${path('slurmctld.pid')}`,
      `SlurmdPidFile=${path('%n.pid')}`,
      'ProctrackType=proctrack/linuxproc',
      'TaskPlugin=task/none',
      'SlurmdParameters=config_overrides',
      'MessageTimeout=3',
      ...ports.map(
        (port, index) => `NodeName=n${index + 1} NodeHostname=localhost NodeAddr=127.0.0.1 Port=${port} CPUs=1`,
      ),
      'PartitionName=all Nodes=n1,n2 Default=YES State=UP',
    ),
  );
  const env = { SLURM_CONF: path('slurm.conf') };
  const ask = (program, ...args) =>
    spawnSync(program, args, { env: { ...process.env, ...env }, encoding: 'utf8' }).stdout.trim();
  const start = (program, ...args) => spawn(program, args, { env: { ...process.env, ...env }, stdio: 'ignore' });
  const [munged, slurmctld, slurmd] = DAEMONS;
  const files = ['socket', 'key-file', 'pid-file', 'seed-file'].map(
    (name) => `--${name}=${path(`munge.${name.split('-')[0]}`)}`,
  );
  const daemons = [start(munged, '--foreground', '--force', ...files)];
  const stop = (daemon) => daemon.kill('SIGKILL') && once(daemon, 'exit');
  const close = async () => {
    for (const daemon of daemons.toReversed()) await stop(daemon);
  };
  try {
    await eventually(() => expect(existsSync(path('munge.socket'))).toBe(true));
    daemons.push(start(slurmctld, '-D'), start(slurmd, '-D', '-N', 'n1'), start(slurmd, '-D', '-N', 'n2'));
    await eventually(() => expect(ask('sinfo', '-hN', '-o', '%t')).toBe('idle\nidle'));
  } catch (error) {
    await close();
    throw error;
  }
  return {
    env,
    ask,
    close,
    stopController: () => stop(daemons[1]),
    /** The controller is told at once, where it would otherwise take minutes to find out. */
    loseNode: (name) => ask('scontrol', 'update', `NodeName=${name}`, 'State=DOWN', 'Reason=lost'),
  };
}
